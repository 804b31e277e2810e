"""The Vercel AI SDK's parts."""

from goldset.traces.dialects.openai import tool_call
from goldset.traces.speech import Dialect, Result
from goldset.traces.values import Json, first


def _result(part: Json) -> Result:
    value = first(part, "output", "result", "error")
    failed = part["type"] == "tool-error" or bool(part.get("isError"))
    if type(value) is dict and value.keys() == {"type", "value"}:
        value, failed = value["value"], failed or str(value["type"]).startswith("error")
    return Result(part.get("toolCallId"), part.get("toolName"), value, failed)


DIALECT = Dialect(
    "vercel",
    parts={"tool-call": tool_call, "tool-result": _result, "tool-error": _result},
    envelopes={"toolName": lambda call: {"role": "assistant", "tool_calls": [call]}},
)
