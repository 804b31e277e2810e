"""OTLP requests for spans and logs: the specification's JSON, protobuf's own JSON, and Tempo's `batches`."""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

from goldset.traces.pieces import Container, Span
from goldset.traces.values import Json, as_text, first

_RESOURCES = ("resourceSpans", "batches", "resource_spans")
_MARKS = frozenset({*_RESOURCES, "resourceLogs", "resource_logs"})
_SCOPES = ("scopeSpans", "instrumentationLibrarySpans", "scope_spans")
_FAILED = (2, "2", "STATUS_CODE_ERROR", "ERROR", "Error", "error")


def _read(request: Json) -> Iterator[Span]:
    for resource in first(request, *_RESOURCES) or ():
        for scope in first(resource, *_SCOPES) or ():
            yield from map(_span, scope.get("spans") or ())
    for resource in request.get("resourceLogs") or request.get("resource_logs") or ():
        for scope in first(resource, "scopeLogs", "scope_logs") or ():
            yield from filter(None, map(_log_record, first(scope, "logRecords", "log_records") or ()))


def _span(span: Json) -> Span:
    if "traceId" not in span:
        span = {_camel(key): value for key, value in span.items()}
    events, status = read_events(span.get("events") or ()), span.get("status") or {}
    return Span(
        hex_id(span["traceId"]),
        hex_id(span["spanId"]),
        hex_id(span.get("parentSpanId")) or None,
        str(span.get("name") or ""),
        int(span.get("startTimeUnixNano") or 0),
        int(span.get("endTimeUnixNano") or 0),
        attributes(span.get("attributes")),
        span_error(status.get("code"), status.get("message"), events),
        events,
    )


def read_events(events: Sequence[Json]) -> list[Json]:
    return [_event(event.get("name"), attributes(event.get("attributes"))) for event in events]


def span_error(code: Any, message: Any, events: Sequence[Json]) -> str | None:
    if code not in _FAILED:
        return None
    raised = next((event for event in events if event["event.name"] == "exception"), {})
    described = ": ".join(as_text(raised[key]) for key in ("exception.type", "exception.message") if raised.get(key))
    return as_text(message) or described or "The span failed."


def _log_record(record: Json) -> Span | None:
    """Older GenAI instrumentation logs each message, to be joined to its span."""
    record = {_camel(key): value for key, value in record.items()}
    fields, body = attributes(record.get("attributes")), read_value(record.get("body"))
    name = str(record.get("eventName") or fields.get("event.name"))
    if not name.startswith("gen_ai.") or not record.get("traceId"):
        return None
    event = _event(name, fields | (body if isinstance(body, dict) else {"content": body}))
    event["event.time"] = int(record.get("timeUnixNano") or record.get("observedTimeUnixNano") or 0)
    return Span(hex_id(record["traceId"]), hex_id(record.get("spanId")), events=[event])


def _event(name: Any, fields: Json) -> Json:
    return {**fields, "event.name": str(name)}


def attributes(pairs: Any) -> Json:
    if type(pairs) is dict:
        return pairs
    return {pair["key"]: read_value(pair.get("value")) for pair in pairs or ()}


def read_value(slots: Json | None) -> Any:
    for kind, value in (slots or {}).items():
        if value is None:
            continue
        if kind in ("intValue", "int_value"):
            return int(value)
        if kind in ("arrayValue", "array_value"):
            return [read_value(item) for item in value.get("values") or ()]
        return attributes(value.get("values")) if kind in ("kvlistValue", "kvlist_value") else value
    return None


def hex_id(id: Any) -> str:
    """One spelling for an id in hex, in base64 or as a number. An id of zeros is none."""
    if not id:
        return ""
    if type(id) is int:
        return f"{id:032x}" if id >> 64 else f"{id:016x}"
    text: str = base64.b64decode(id).hex() if id.endswith("=") else id.removeprefix("0x").lower()
    return text if text.strip("0") else ""


def _camel(key: str) -> str:
    head, *rest = key.split("_")
    return head + "".join(map(str.title, rest))


CONTAINER = Container("otlp", lambda record: not _MARKS.isdisjoint(record), _read)
