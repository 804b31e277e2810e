"""The parts of OpenTelemetry's GenAI conventions, and the events that came before them."""

from typing import Any

from goldset.messages.calls import read_call
from goldset.messages.types import Dialect, RawCall, RawResult
from goldset.messages.values import Json, as_object, decode, result_in


def call_id(id: Any, tool: Any) -> Any:
    """Return the id of a call, or None if it has no real one.

    Microsoft's agents give a list of the run's id and the call's. Their Gemini client gives the tool's name.
    """
    if type(id) is str and "[" not in id:
        return None if id == tool else id
    ids = decode(id)
    return ids[-1] if type(ids) is list and ids else id


def _call(part: Json) -> RawCall:
    try:
        call = RawCall(part["id"], part["name"], part["arguments"])  # Large archives hold millions of these.
    except KeyError:
        call = read_call(part)
    call.id = call_id(call.id, call.tool)
    return call


def _result(part: Json) -> RawResult:
    value = result_in(part, "response", "result", "content", "server_tool_call_response")
    return RawResult(call_id(part.get("id"), None), part.get("name"), value)


def _server_call(part: Json) -> RawCall:
    details = as_object(part.get("server_tool_call"))
    arguments = {key: value for key, value in details.items() if key != "type"}
    return RawCall(part.get("id"), part.get("name"), arguments)


def _event(event: Json) -> Any:
    """Return the message of an event such as `gen_ai.user.message`, which may leave the role to its name."""
    name = str(event["event.name"])
    if name.startswith("gen_ai.") and name.endswith(".message"):
        return {**event, "role": name.split(".")[1]}
    return None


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
