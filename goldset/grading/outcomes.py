"""From what an agent returned, or a file holds, to an outcome."""

import json
from contextlib import suppress
from typing import Any

from pydantic_core import from_json, to_json

from goldset.errors import InvalidError
from goldset.model.draft import Observed

SHAPE = 'the reply as text, or an object with "response" and "tool_calls": [{"tool", "params", "result", "error"}]'
_CALL_KEYS = {"name": "tool", "args": "params", "arguments": "params", "input": "params"}
_CALL_FIELDS = ("tool", "params", "result", "error", "chunk_ids")


def to_outcome(value: Any, where: str = "outcome") -> Observed:
    """Null is the same as absent, and other keys, such as token counts, are left aside."""
    if isinstance(value, Observed):
        return value
    try:
        # Inside an outcome a strange object may stand as its text. Alone, that text would pass for a reply.
        value = from_json(to_json(value, inf_nan_mode="null", serialize_unknown=isinstance(value, dict)))
    except ValueError:
        raise InvalidError(f"{where} can't be read as JSON. It must be {SHAPE}.") from None
    if isinstance(value, str):
        return Observed(response=value)
    if not isinstance(value, dict) or (value and value.keys().isdisjoint(Observed.model_fields)):
        raise InvalidError(f"{where} must be {SHAPE}.")
    fields = _tidy({name: value.get(name) for name in Observed.model_fields})
    if isinstance(calls := fields.get("tool_calls"), list):
        fields["tool_calls"] = [_call(call) if isinstance(call, dict) else call for call in calls]
    return Observed.parse(fields, where)


def _call(given: dict[str, Any]) -> dict[str, Any]:
    """Also as OpenAI, Anthropic and LangChain spell a call."""
    given = given | given["function"] if isinstance(given.get("function"), dict) else given
    given = {ours: given[theirs] for theirs, ours in _CALL_KEYS.items() if theirs in given} | given
    call = _tidy({name: given.get(name) for name in _CALL_FIELDS})
    if isinstance(call.get("params"), str):
        with suppress(ValueError, RecursionError):
            call["params"] = json.loads(call["params"] or "{}")
    return call


def _tidy(fields: dict[str, Any]) -> dict[str, Any]:
    if isinstance(ids := fields["chunk_ids"], list):
        fields["chunk_ids"] = [str(id) if type(id) is int else id for id in ids]
    if not isinstance(error := fields["error"], str):
        fields["error"] = json.dumps(error, ensure_ascii=False) if error else None
    return {name: value for name, value in fields.items() if value is not None}
