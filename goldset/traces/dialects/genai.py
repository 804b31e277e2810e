"""The parts of OpenTelemetry's GenAI conventions, and the events that came before them."""

from typing import Any

from goldset.traces.dialects.openai import tool_call
from goldset.traces.speech import Call, Dialect, Result
from goldset.traces.values import Json, as_object, first

_CALL = {"name", "arguments"}


def _call(part: Json) -> Call:
    call = Call(part.get("id"), part["name"], part["arguments"]) if part.keys() >= _CALL else tool_call(part)
    if type(call.id) is list and call.id:  # The run's id, then the call's.
        call.id = call.id[-1]
    return call


def _result(part: Json) -> Result:
    return Result(
        part.get("id"), part.get("name"), first(part, "response", "result", "content", "server_tool_call_response")
    )


def _server_call(part: Json) -> Call:
    details = as_object(part.get("server_tool_call"))
    return Call(part.get("id"), part.get("name"), {key: value for key, value in details.items() if key != "type"})


def _event(event: Json) -> Any:
    """`gen_ai.user.message` and its like may leave the role to their name."""
    name = str(event["event.name"])
    return {**event, "role": name.split(".")[1]} if name.startswith("gen_ai.") and name.endswith(".message") else None


DIALECT = Dialect(
    "genai",
    parts={
        "tool_call": _call,
        "tool_call_response": _result,
        "server_tool_call": _server_call,
        "server_tool_call_response": _result,
    },
    envelopes={"event.name": _event},
)
