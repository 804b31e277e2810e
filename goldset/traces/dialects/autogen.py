"""AutoGen: calls and results that have no `type` of their own, and AgentChat's messages, which have no role."""

from typing import Any

from goldset.traces.speech import Call, Dialect, Part, Result
from goldset.traces.values import Json

_SPOKEN = ("TextMessage", "MultiModalMessage", "ToolCallRequestEvent", "ToolCallSummaryMessage")


def _call(part: Json) -> Call | None:
    return None if "type" in part else Call(part.get("id"), part.get("name"), part["arguments"])


def _results(message: Json) -> list[Part]:
    return [
        Result(result.get("call_id"), result.get("name"), result.get("content"), bool(result.get("is_error")))
        for result in message["content"]
    ]


def _reply(result: Json) -> Any:
    return {"role": "assistant", "content": result["content"]} if "content" in result else None


def _chat_message(message: Json) -> Any:
    if message.get("type") not in _SPOKEN:
        return None
    return {"role": "user" if message["source"] == "user" else "assistant", "content": message.get("content")}


DIALECT = Dialect(
    "autogen",
    parts={"arguments": _call, "FunctionExecutionResultMessage": _results, "ToolCallExecutionEvent": _results},
    envelopes={"finish_reason": _reply, "source": _chat_message},
)
