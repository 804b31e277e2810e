"""AutoGen's calls and results, which have no `type` of their own."""

from typing import Any

from goldset.traces.speech import Call, Dialect, Part, Result
from goldset.traces.values import Json


def _call(part: Json) -> Call | None:
    return None if "type" in part else Call(part.get("id"), part.get("name"), part["arguments"])


def _results(message: Json) -> list[Part]:
    return [
        Result(result.get("call_id"), result.get("name"), result.get("content"), bool(result.get("is_error")))
        for result in message["content"]
    ]


def _reply(result: Json) -> Any:
    return {"role": "assistant", "content": result["content"]} if "content" in result else None


DIALECT = Dialect(
    "autogen",
    parts={"arguments": _call, "FunctionExecutionResultMessage": _results},
    envelopes={"finish_reason": _reply},
)
