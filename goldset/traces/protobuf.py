"""OTLP in protobuf: requests back to back, or each after its length as the Collector's file exporter writes them."""

import io
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from goldset.model.problem import Problem
from goldset.sources import Record
from goldset.sources.parsing import MAX_CHARACTERS

# Field 1 with its length, then a field of the resource. Text that starts with a line break has no such control bytes.
_PLAIN = re.compile(rb"\n[\x80-\xff]{0,4}[\x00-\x7f][\n\x12].{0,500}?[\x01-\x08\x0e-\x1f]", re.DOTALL)
_FRAMED = re.compile(rb"[\x00-\x07].{3}\n[\x80-\xff]{0,4}[\x00-\x7f][\n\x12]", re.DOTALL)


def read_protobuf(stream: io.BufferedReader, name: str) -> Iterator[Record | Problem] | None:
    """The requests in the shape of OTLP JSON, or None if the stream is not protobuf."""
    head = stream.peek(1024)
    framed = bool(_FRAMED.match(head))
    return _requests(stream, name, framed) if framed or _PLAIN.match(head) else None


def _requests(stream: io.BufferedReader, name: str, framed: bool) -> Iterator[Record | Problem]:
    for number in count(1):
        if not stream.peek(1):
            return
        where = f"{name}, message {number}"
        header, size = (b"", int.from_bytes(stream.read(4))) if framed else _field_header(stream)
        if size > MAX_CHARACTERS or (header and not header.startswith(b"\n")):
            yield Problem(where, f"is damaged, or more than {MAX_CHARACTERS:,} bytes long. Export smaller batches.")
            return
        if len(body := stream.read(size)) < size:
            yield Problem(where, "is cut short: the file ends inside this message. Export it again.")
            return
        if (request := _decode(header + body)) is None:
            yield Problem(where, "is not valid OTLP protobuf. Export it again.")
        else:
            yield Record(request, where, size=size)


def _field_header(stream: io.BufferedReader) -> tuple[bytes, int]:
    """A request is a run of `resource_spans` fields, and each of them is a request by itself."""
    header, size = stream.read(1), 0
    for shift in range(0, 35, 7):  # The length has up to five bytes of seven bits each.
        header += (byte := stream.read(1))
        size |= (int.from_bytes(byte) & 0x7F) << shift
        if byte < b"\x80":
            break
    return header, size


def _decode(message: bytes) -> Any:
    from google.protobuf.json_format import MessageToDict  # type: ignore[import-untyped]
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
    from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    try:
        traces = TracesData.FromString(message)
        if all(span.trace_id for one in traces.resource_spans for scope in one.scope_spans for span in scope.spans):
            return {"resourceSpans": [], **MessageToDict(traces)}
    except DecodeError:
        pass  # Logs come in the same frame.
    try:
        return MessageToDict(LogsData.FromString(message))
    except DecodeError:
        return None
