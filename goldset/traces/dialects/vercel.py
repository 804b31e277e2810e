"""The Vercel AI SDK's parts."""

from goldset.traces.dialects.openai import tool_call
from goldset.traces.speech import Call, Dialect, Part, Result
from goldset.traces.values import Json, first


def _result(part: Json) -> Result:
    value = first(part, "output", "result", "error")
    failed = part["type"] == "tool-error" or bool(part.get("isError"))
    if type(value) is dict and value.keys() == {"type", "value"}:
        value, failed = value["value"], failed or str(value["type"]).startswith("error")
    return Result(part.get("toolCallId"), part.get("toolName"), value, failed)


def _shown(part: Json) -> list[Part]:
    """In the messages that `useChat` keeps, one part is both call and result."""
    use = part.get("toolInvocation") or part
    if "state" not in use:
        return []
    id, tool = use.get("toolCallId"), use.get("toolName") or str(part.get("type")).removeprefix("tool-")
    call, value = Call(id, tool, first(use, "input", "args")), first(use, "errorText", "output", "result")
    return [call] if value is None else [call, Result(id, tool, value, use["state"] == "output-error")]


DIALECT = Dialect(
    "vercel",
    parts={
        "tool-call": tool_call,
        "tool-result": _result,
        "tool-error": _result,
        "tool-invocation": _shown,
        "toolCallId": _shown,
    },
    envelopes={"toolName": lambda call: {"role": "assistant", "tool_calls": [call]}},
)
