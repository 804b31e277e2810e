"""The one reader of a tool call, in whatever keys it is spelled."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from goldset.messages.types import RawCall, RawResult
from goldset.messages.values import Json, as_object, decode, snake_case

# Keys are compared without letter case and punctuation. In each list, the likeliest comes first.
_TOOL_KEYS = "tool toolname functionname name function action".split()
_ARGUMENT_KEYS = (
    "params arguments args parameters inputparameters toolinput toolargs toolarguments toolparams functionargs "
    "functionarguments input inputs kwargs expectedargs expectedarguments expectedparams actioninput"
).split()
_ID_KEYS = "id callid toolcallid tooluseid".split()
_RESULT_KEYS = "result output toolresult tooloutput response observation".split()
_WRAPPER_KEYS = "function functioncall custom tooluse toolcall".split()
"""Keys under which a call's own fields may stand, as in OpenAI's `{"id": …, "function": {"name": …}}`."""
_VAGUE_ARGUMENT_KEYS = ("input", "inputs", "kwargs")
"""Beside a plain `name`, these don't show a call: spans, graph nodes and eval cases have them too."""

_CALL_LIST = re.compile(
    r"((tool|function)_)(calls?|uses?|invocations?)|(tools?|functions?)_(used|called|invoked)|(used|called)_tools"
)


class _Keys(NamedTuple):
    """The keys of one object by what they hold, each list with the likeliest first."""

    tool: list[str]
    arguments: list[str]
    id: list[str]
    result: list[str]
    wrappers: list[str]


def read_call(fields: Json) -> RawCall:
    """Return the call that an object spells, with its result if it holds that too. What it lacks is None."""
    keys = _sort_keys(tuple(fields))
    for key in keys.wrappers:
        if type(fields[key]) is dict:
            outer = {name: value for name, value in fields.items() if name != key and name not in keys.tool}
            inner = {name: value for name, value in fields[key].items() if value is not None}
            return read_call(outer | inner)
    call = RawCall(_first_value(fields, keys.id), _tool_name(fields, keys), _first_value(fields, keys.arguments))
    value = _first_value(fields, keys.result)
    error = fields.get("error")
    failed = bool(error or fields.get("is_error") or fields.get("isError")) or fields.get("status") == "error"
    if error and error is not True:
        value = error
    if failed or value is not None:
        call.result = RawResult(call.id, call.tool, value, failed)
    return call


def read_calls(value: Any) -> list[RawCall]:
    """Return the calls in a list of them, in a single one, or in either as JSON text. A bare name is a call too."""
    value = decode(value)
    if type(value) is dict and "tool_calls" in value:  # DSPy's list is an object.
        return read_calls(value["tool_calls"])
    calls = []
    for item in value if type(value) is list else [value]:
        item = decode(item)
        if type(item) is str and item:
            calls.append(RawCall(None, item, None))
        elif item:
            calls.append(read_call(item))
    return calls


def unread_keys(fields: Json) -> list[str]:
    """Return the keys of a call that hold something besides its tool, its arguments and its id."""
    keys = _sort_keys(tuple(fields))
    read = {*keys.tool, *keys.arguments, *keys.id, *keys.wrappers, "type"}
    return [key for key, value in fields.items() if key not in read and value not in (None, "", [], {})]


def looks_like_call(value: Any) -> bool:
    """Return whether a value is a call beyond doubt, whatever key it stands under."""
    if not isinstance(value, dict) or is_tool_definition(value):
        return False
    keys = _sort_keys(tuple(value))
    for key in keys.wrappers:
        if type(value[key]) is dict:
            return bool(read_call(value[key]).tool)
    if not _tool_name(value, keys) or not keys.arguments:
        return False
    says_tool = _fold(keys.tool[0]) != "name" or "tool" in str(value.get("type")).lower()
    return says_tool or _fold(keys.arguments[0]) not in _VAGUE_ARGUMENT_KEYS


def hides_calls(value: Any) -> bool:
    """Return whether a list seems to hold calls in a spelling that is not read: its objects have arguments."""
    if type(value) is not list or not value or type(value[0]) is not dict or is_tool_definition(value[0]):
        return False
    objects = [value[0], *(inner for inner in value[0].values() if type(inner) is dict)]
    return any(_sort_keys(tuple(fields)).arguments for fields in objects)


def is_tool_definition(value: Json) -> bool:
    """Return whether an object describes a tool that is on offer. Its `parameters` are a schema, not arguments."""
    if type(value.get("function")) is dict:
        value = value["function"]
    if not value.keys().isdisjoint(("input_schema", "inputSchema", "parameters_json_schema")):
        return True
    schema = as_object(value.get("parameters"))
    has_schema = "properties" in schema or str(schema.get("type")).lower() in ("object", "dict")
    return has_schema or ("description" in value and "parameters" in value)


@lru_cache(maxsize=1000)
def names_calls(key: str) -> bool:
    """Return whether a key says that it holds the calls that were made, as `toolCalls` and `tools_used` do."""
    return bool(_CALL_LIST.fullmatch(snake_case(key)))


@lru_cache(maxsize=1000)
def _sort_keys(keys: tuple[str, ...]) -> _Keys:
    by_folded = {_fold(key): key for key in keys}

    def among(known: list[str]) -> list[str]:
        return [by_folded[name] for name in known if name in by_folded]

    return _Keys(among(_TOOL_KEYS), among(_ARGUMENT_KEYS), among(_ID_KEYS), among(_RESULT_KEYS), among(_WRAPPER_KEYS))


def _fold(key: str) -> str:
    return snake_case(key).replace("_", "")


def _tool_name(fields: Json, keys: _Keys) -> str | None:
    for key in keys.tool:
        name = fields[key]
        if isinstance(name, str) and name.strip():
            return name
    return None


def _first_value(fields: Json, keys: list[str]) -> Any:
    """Return the first value that isn't empty or, failing that, the first that isn't None."""
    empty = None
    for key in keys:
        if fields[key]:
            return fields[key]
        if empty is None:
            empty = fields[key]
    return empty
