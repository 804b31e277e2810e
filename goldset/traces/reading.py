"""From files to traces."""

from collections.abc import Iterable, Iterator
from typing import Any

from goldset.model.problem import Problem
from goldset.model.trace import Trace
from goldset.sources import Record, Source, read_records
from goldset.traces.containers import CONTAINERS
from goldset.traces.dialects import read_messages
from goldset.traces.joining import Group, Joiner, misshapen
from goldset.traces.pieces import Log
from goldset.traces.recording import Recording
from goldset.traces.values import MISSHAPEN, Json, first

WINDOW = 256_000_000

_UNKNOWN = "is not a trace or a message log in a format that goldset knows. docs/traces.md lists the formats."
_NO_AGENT = "has spans, but none from a model or a tool. Instrument the agent: docs/traces.md lists the conventions."


def read_traces(sources: Iterable[Source]) -> Iterator[Trace | Problem]:
    """Every conversation in the files, and a `Problem` for each part of them that gives none."""
    joiner, found, plain = Joiner(WINDOW), False, None
    for group in _joined(sources, joiner):
        item = group.read() if isinstance(group, Group) else group
        if item is None:
            plain = plain or group.where
        else:
            found = True
            yield to_trace(item) if isinstance(item, Recording) else item
    if plain and not found:
        yield Problem(plain, _NO_AGENT)


def to_trace(recording: Recording) -> Trace | Problem:
    try:
        return recording.to_trace()
    except MISSHAPEN:
        return misshapen(recording.where, recording.format)


def _joined(sources: Iterable[Source], joiner: Joiner) -> Iterator[Group | Problem]:
    for source in sources:
        for group in read_groups(source):
            if isinstance(group, Problem):
                yield group
            else:
                joiner.add(group)
                yield from joiner.ripe()
    yield from joiner.rest()


def read_groups(source: Source) -> Iterator[Group | Problem]:
    """The pieces of traces in one file, not yet joined. Records of an unknown kind are reported once."""
    loose: dict[str, tuple[str, list[Any]]] = {}
    unknown: list[str] = []
    known = False
    for record in read_records(source):
        if isinstance(record, Problem):
            known = True
            yield record
        elif groups := _groups(record.value, record):
            known = True
            yield from groups
        elif _is_message(record.value):
            session = str(first(record.value, "conversation_id", "session_id", "sessionId", "thread_id") or "")
            loose.setdefault(session, (record.where, []))[1].append(record.value)
        elif len(unknown) < 2:
            unknown.append(record.where)
    for session, (where, messages) in loose.items():
        whole = {"messages": messages, "conversation_id": session or None}
        groups = _groups(whole, Record(whole, where))
        known = known or bool(groups)
        yield from groups
    if not known:
        yield Problem(source.name, _UNKNOWN)
    elif unknown and not loose:
        yield Problem(unknown[0], _UNKNOWN + " So are later records of this file." * (len(unknown) > 1))


def _is_message(value: Any) -> bool:
    """Whether the record is one message of a conversation that fills the file."""
    try:
        return isinstance(value, dict) and bool(read_messages(value))
    except MISSHAPEN:
        return False


def _groups(value: Any, record: Record) -> list[Group | Problem]:
    if isinstance(value, list):
        if any(isinstance(item, dict) and "role" in item for item in value):
            return _read({"messages": value}, record)
        inner = [group for item in value for group in _groups(item, record)]
        return inner or _read({"messages": value}, record)
    return _read(value, record) if isinstance(value, dict) and "role" not in value else []


def _read(value: Json, record: Record) -> list[Group | Problem]:
    container = CONTAINERS[0]
    groups: dict[object, Group] = {}
    problems: list[Problem] = []
    try:
        container = next(container for container in CONTAINERS if container.recognises(value))
        for piece in container.read(value):
            if isinstance(piece, Log):
                groups[len(groups)] = Group(container.name, record.where, 0, log=piece)
            elif piece.trace in groups:
                groups[piece.trace].spans.append(piece)
            else:
                groups[piece.trace] = Group(container.name, record.where, 0, [piece])
    except MISSHAPEN:
        problems.append(misshapen(record.where, container.name))
    for group in groups.values():
        group.size = record.size // len(groups)
    return [*groups.values(), *problems]
