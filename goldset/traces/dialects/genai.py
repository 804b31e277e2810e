"""The parts of OpenTelemetry's GenAI conventions, and the events that came before them."""

from typing import Any

from goldset.traces.dialects.openai import tool_call
from goldset.traces.speech import Call, Dialect, Result
from goldset.traces.values import Json, as_object, decode, first


def call_id(id: Any, tool: Any) -> Any:
    """Microsoft's agents give the run's id and then the call's. Their Gemini client gives the tool's name: no id."""
    if type(id) is str and "[" not in id:
        return None if id == tool else id
    return ids[-1] if type(ids := decode(id)) is list and ids else id


def _call(part: Json) -> Call:
    try:
        call = Call(part["id"], part["name"], part["arguments"])
    except KeyError:
        call = tool_call(part)
    call.id = call_id(call.id, call.tool)
    return call


def _result(part: Json) -> Result:
    value = first(part, "response", "result", "content", "server_tool_call_response")
    return Result(call_id(part.get("id"), None), part.get("name"), value)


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
