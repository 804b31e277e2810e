"""A short cut for what large archives consist of: a line of OTLP JSON, decoded straight into spans."""

from sys import intern
from typing import Any

from msgspec import DecodeError, Struct, json

from goldset.messages.values import MISSHAPEN, Json
from goldset.traces.containers.otlp import hex_id, read_events, read_value, span_error
from goldset.traces.types import Span

_HEX_TRACE_ID = 32


class _Message(Struct, rename="camel", gc=False):
    pass


class _Value(_Message, forbid_unknown_fields=True):
    string_value: str | None = None
    int_value: int | None = None
    double_value: Any = None
    bool_value: Any = None
    array_value: Any = None
    kvlist_value: Any = None


class _Attribute(_Message):
    key: str
    value: _Value


class _Span(_Message):
    trace_id: str
    span_id: str
    parent_span_id: str = ""
    name: str = ""
    start_time_unix_nano: int = 0
    end_time_unix_nano: int = 0
    attributes: tuple[_Attribute, ...] = ()
    events: tuple[Json, ...] = ()
    status: Json | None = None


class _Scope(_Message):
    spans: list[_Span]


class _Resource(_Message):
    scope_spans: list[_Scope]


class _Request(_Message, forbid_unknown_fields=True):
    resource_spans: list[_Resource]


_decode = json.Decoder(_Request, strict=False).decode


def spans_in(line: str) -> tuple[Span, ...] | None:
    """Return the spans of a line that is plainly such a request. The general reader takes or explains any other."""
    if not line.startswith('{"resourceSpans"'):
        return None
    spans: list[Span] = []
    try:
        for resource in _decode(line).resource_spans:
            for scope in resource.scope_spans:
                spans += map(_span, scope.spans)
    except (DecodeError, *MISSHAPEN):
        return None
    return tuple(spans)


def _span(recorded: _Span) -> Span:
    attributes = {}
    for pair in recorded.attributes:
        value = pair.value
        # Thousands of spans are held at once. Shared keys make them smaller, and so quicker to read.
        attributes[intern(pair.key)] = value.string_value or value.int_value or _rare_value(value)
    span = Span(
        recorded.trace_id,
        recorded.span_id,
        recorded.parent_span_id or None,
        recorded.name,
        recorded.start_time_unix_nano,
        recorded.end_time_unix_nano,
        attributes,
    )
    is_usual_id = len(span.trace) == _HEX_TRACE_ID and span.trace == span.trace.lower()
    if not is_usual_id or recorded.parent_span_id.startswith("0000"):
        span.trace = hex_id(span.trace)
        span.id = hex_id(span.id)
        span.parent = hex_id(span.parent) or None
    if recorded.events:
        span.events = read_events(recorded.events)
    if recorded.status:
        span.error = span_error(recorded.status.get("code"), recorded.status.get("message"), span.events)
    return span


def _rare_value(value: _Value) -> Any:
    if value.array_value is not None or value.kvlist_value is not None:
        return read_value({"arrayValue": value.array_value, "kvlistValue": value.kvlist_value})
    for given in (value.bool_value, value.double_value, value.int_value):
        if given is not None:
            return given
    return value.string_value
