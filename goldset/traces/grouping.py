"""Finds the pieces of traces in the records of one file, and reports what it can't use."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from goldset.files import Record, Source, Table, read_parts
from goldset.files.records import GUESSED_ENCODING_DOUBT, shown_names
from goldset.messages.reading import is_message
from goldset.messages.values import MISSHAPEN, Json, as_text, decode, first
from goldset.model.problem import Location, Problem
from goldset.traces import tables
from goldset.traces.containers import CONTAINERS, HOME_MADE_TRANSCRIPTS, TRANSCRIPTS, logs, otlp, questions
from goldset.traces.containers.otlp_lines import spans_in
from goldset.traces.feedback import logged_feedback
from goldset.traces.joining import HOW_TO_CONVERT, Group, misshapen, no_query
from goldset.traces.types import ALONE, Container, Log, Span, Transcript

Pieces = list[tuple[str, Sequence[Span | Log]]]
"""What was found in a record, each with the name of its container."""

_PAGE_KEYS = ("data", "spans", "traces", "trace", "runs", "post", "patch", "batch", "result", "results")
"""Keys under which an API's page or a batch holds its items, whatever their format."""
_MOST_WRAPPERS = 4
"""How many levels of unknown keys and lists are looked through."""
_KEYS_WITHOUT_TRACES = ("attributes", "config", "settings", "examples")
"""Messages under these belong to a span or to a prompt."""
_REQUEST_ID_KEYS = ("request_id", "requestId", "correlation_id", "correlationId")
_MOST_OPEN_REQUESTS = 100
"""More than a log has under way at once."""

_UNKNOWN = "is not a trace or a message log in a format that goldset knows."
_DEEP_DOUBT = "The messages stood deep in a record of an unknown format, and may be a prompt's examples."
_SHARED_RATING_DOUBT = "A rating stands beside several conversations, and it is unknown which of them it is about."


def read_groups(source: Source) -> Iterator[Group | Problem]:
    """Yield the pieces of traces in a file, not yet joined."""
    file = _File(source.location)
    for part in read_parts(source, tables.rate, stream_json=True, fast_parser=spans_in):
        for record in tables.read(part) if isinstance(part, Table) else (part,):
            if isinstance(record, Problem):
                file.has_given = True
                yield record
            else:
                yield from file.read(record)
    yield from file.finish()


class _File:
    """The state of one file: the conversations that span its lines, and the records that fit no format."""

    def __init__(self, location: Location) -> None:
        self.has_given = False
        self._location = location
        self._is_export = False
        self._pairing = _Pairing()
        self._sessions: dict[tuple[Transcript, str], list[Record]] = {}
        self._last_session: dict[Transcript, str] = {}
        self._first_unknown: Record | None = None
        self._unknown = 0

    def read(self, record: Record) -> list[Group | Problem]:
        if type(record.value) is tuple:  # The spans of a line that took the short cut.
            self.has_given = True
            return _grouped([(otlp.CONTAINER.name, record.value)], record)
        transcript = _transcript_of(record.value, TRANSCRIPTS)
        search = _Search()
        if not transcript and search.in_record(record.value):
            groups = self._to_groups(search, record)
            if len(groups) == 1 and isinstance(groups[0], Group) and groups[0].log:
                self._pairing.note_request(record, groups[0].log)
            return groups
        pair = None if transcript else self._pairing.with_request(record)
        if pair:
            return self.read(pair)
        transcript = transcript or _transcript_of(record.value, HOME_MADE_TRANSCRIPTS)
        if transcript and transcript.session(record.value) is ALONE:
            search.read_lines(transcript, [record.value])
            return self._to_groups(search, record)
        if transcript:
            self._add_line(transcript, record)
        else:
            self._first_unknown = self._first_unknown or record
            self._unknown += 1
        return []

    def finish(self) -> Iterator[Group | Problem]:
        for (transcript, _), records in self._sessions.items():
            search = _Search()
            search.read_lines(transcript, [record.value for record in records])
            whole = replace(records[0], size=sum(record.size for record in records))
            yield from self._to_groups(search, whole)
        if not self.has_given:
            yield self._explain_nothing()
        elif self._first_unknown:
            problem = self._first_unknown.location.problem(_UNKNOWN, HOW_TO_CONVERT, skipped=True)
            yield replace(problem, repeats=self._unknown - 1)

    def _add_line(self, transcript: Transcript, record: Record) -> None:
        """A line that names no session belongs to that of the line before."""
        session = as_text(transcript.session(record.value)) or self._last_session.get(transcript, "")
        self._last_session[transcript] = session
        self._sessions.setdefault((transcript, session), []).append(record)

    def _to_groups(self, search: "_Search", record: Record) -> list[Group | Problem]:
        found = _grouped(search.found, record)
        for container, missing in search.misshapen.items():
            found.append(misshapen(record.location, container, missing))
        self._is_export = self._is_export or not self._sessions
        self.has_given = self.has_given or bool(found)
        return found

    def _explain_nothing(self) -> Problem:
        value = self._first_unknown.value if self._first_unknown else None
        if self._is_export:
            cause = "has the shape of a trace export, but no spans in it."
            return self._location.problem(cause, "Check the step that wrote it.")
        if self._sessions:
            return no_query(self._location)
        if not isinstance(value, dict):
            return self._location.problem(_UNKNOWN, HOW_TO_CONVERT)
        if "attributes" in value:
            cause = "seems to hold spans, but they lack a trace_id or a span_id."
            return self._location.problem(cause, "Export them with their ids.")
        keys = shown_names(value)
        cause = f"{_UNKNOWN} Its first record has: {keys}." if keys else _UNKNOWN
        return self._location.problem(cause, f"{HOW_TO_CONVERT} For an eval set, use goldset import.")


def _grouped(found: Pieces, record: Record) -> list[Group | Problem]:
    """Return a group for each log and each trace among the pieces of a record. They share its size."""
    groups: dict[object, Group] = {}
    for container, pieces in found:
        for piece in pieces:
            if type(piece) is Log:
                groups[piece] = Group(container, record.location, 0, log=piece)
            elif piece.trace in groups:
                groups[piece.trace].spans.append(piece)
            else:
                groups[piece.trace] = Group(container, record.location, 0, [piece])
    for group in groups.values():
        group.size = max(record.size // len(groups), 1)
        if record.guessed_encoding:
            group.doubt = GUESSED_ENCODING_DOUBT
    return list(groups.values())


def _transcript_of(value: Any, transcripts: tuple[Transcript, ...]) -> Transcript | None:
    if type(value) is dict:
        for transcript in transcripts:
            if transcript.recognises(value):
                return transcript
    return None


class _Search:
    """Looks through one record. Each method returns whether it met anything that a container knows."""

    def __init__(self) -> None:
        self.found: Pieces = []
        self.misshapen: dict[str, str] = {}
        """By container, the field that a misshapen item lacks, where that is known."""

    def in_record(self, value: Any) -> bool:
        if self._in_known_shapes(value):
            return True
        is_line = _transcript_of(value, HOME_MADE_TRANSCRIPTS)
        return not is_line and self._under_unknown_keys(value, _MOST_WRAPPERS)

    def read_lines(self, transcript: Transcript, lines: list[Json]) -> None:
        self._read(Container(transcript.name, transcript.recognises, lambda _: transcript.read(lines)), {})

    def _in_known_shapes(self, value: Any) -> bool:
        if type(value) is list:
            return self._in_list(value)
        if type(value) is not dict or is_message(value):
            return False
        for container in CONTAINERS:
            if container.recognises(value):
                self._read(container, value)
                return True
        if "messages" not in value and self._in_each([value[key] for key in _PAGE_KEYS if _is_page(value, key)]):
            return True
        if questions.brings_history(value):
            return False
        if logs.are_keyed_conversations(value):
            return self._in_collections(value)
        return self._read(logs.CONTAINER, value) or self._in_collections(value)

    def _in_list(self, items: list[Any]) -> bool:
        lines = [item for item in items if type(item) is dict]
        transcript = _transcript_of(lines[0], TRANSCRIPTS) if lines else None
        if transcript:
            return self._in_sessions(transcript, lines)
        if not any(map(is_message, items)):
            if self._in_each(items):
                return True
            if any(map(questions.TRANSCRIPT.recognises, lines)):
                return self._in_sessions(questions.TRANSCRIPT, list(filter(questions.TRANSCRIPT.recognises, lines)))
        return self._read(logs.CONTAINER, {"messages": items})

    def _in_sessions(self, transcript: Transcript, lines: list[Json]) -> bool:
        sessions: dict[object, list[Json]] = {}
        key: object = ""
        for index, line in enumerate(lines):
            session = transcript.session(line)
            key = index if session is ALONE else as_text(session) or key
            sessions.setdefault(key, []).append(line)
        for session_lines in sessions.values():
            self.read_lines(transcript, session_lines)
        return True

    def _in_each(self, values: list[Any]) -> bool:
        results = [self._in_known_shapes(value) for value in values]
        return any(results)

    def _in_collections(self, record: Json) -> bool:
        """Look for conversations in the lists of a record, or among its values if they are keyed by their ids."""
        collections = [value for value in record.values() if type(value) is list and value and self._are_records(value)]
        values = list(record.values())
        if values and all(map(logs.is_conversation, values)):
            collections = [values]
        before = len(self.found)
        results = [self._in_list(collection) for collection in collections]
        self._pass_on_feedback(record, self._logs_since(before))
        return any(results)

    @staticmethod
    def _are_records(items: list[Any]) -> bool:
        head = items[0]
        is_known = type(head) is dict and any(container.recognises(head) for container in CONTAINERS)
        return (
            is_known
            or bool(_transcript_of(head, (*TRANSCRIPTS, questions.TRANSCRIPT)))
            or any(map(logs.is_conversation, items))
        )

    def _under_unknown_keys(self, value: Any, levels: int) -> bool:
        """A dump may file its traces under keys of its own, or encode them once more."""
        if type(value) is str and value.startswith(('{"', "[{", "{\n")):
            value = decode(value)
        if type(value) is dict and any(container.recognises(value) for container in CONTAINERS):
            return self._in_known_shapes(value)
        before = len(self.found)
        if levels < _MOST_WRAPPERS and type(value) is dict:
            if self._in_collections(value):
                return True
            if logs.is_conversation(value) and self._read(logs.CONTAINER, value):
                for log in self._logs_since(before):
                    log.doubts = [*log.doubts, _DEEP_DOUBT]
                return True
        if not levels or type(value) not in (dict, list):
            return False
        items = value
        if type(value) is dict:
            items = [item for key, item in value.items() if key not in _KEYS_WITHOUT_TRACES]
        results = [self._under_unknown_keys(item, levels - 1) for item in items]
        if type(value) is dict:
            self._pass_on_feedback(value, self._logs_since(before))
        return any(results)

    def _logs_since(self, index: int) -> list[Log]:
        return [piece for _, pieces in self.found[index:] for piece in pieces if isinstance(piece, Log)]

    @staticmethod
    def _pass_on_feedback(record: Json, inner_logs: list[Log]) -> None:
        """Give a record's feedback to the conversations in it that have none of their own."""
        unrated = [log for log in inner_logs if not log.feedback]
        feedback = logged_feedback(record) if unrated else []
        for log in unrated:
            if len(inner_logs) == 1:
                log.feedback = feedback
            elif any(given.verdict != "positive" for given in feedback):
                log.doubts = [*log.doubts, _SHARED_RATING_DOUBT]

    def _read(self, container: Container, value: Json) -> bool:
        pieces: list[Span | Log] = []
        self.found.append((container.name, pieces))
        try:
            pieces.extend(container.read(value))
        except MISSHAPEN as error:
            self.misshapen[container.name] = str(error) if isinstance(error, KeyError) else ""
            return True
        return bool(pieces)


def _is_page(value: Json, key: str) -> bool:
    return type(value.get(key)) in (list, dict) and (key != "result" or len(value) == 1)


class _Pairing:
    """Gives a response its request, where a log has each on a line of its own.

    That is the request with the same id. Without ids, it must be the only one that is under way.
    """

    def __init__(self) -> None:
        self._latest: dict[str, tuple[Record | None, int]] = {}
        """By id, the last request and the number of requests that are under way."""

    def note_request(self, record: Record, log: Log) -> None:
        if type(record.value) is not dict or log.messages[-1].role == "assistant" or log.errors:
            return
        id = _request_id(record)
        _, under_way = self._latest.pop(id, (None, 0))
        self._latest[id] = record, under_way + 1
        if len(self._latest) > _MOST_OPEN_REQUESTS:
            del self._latest[next(iter(self._latest))]

    def with_request(self, record: Record) -> Record | None:
        """Return the two as one record, which continues the request as a later request would."""
        response = logs.lone_response(record.value) if self._latest and type(record.value) is dict else None
        if not response:
            return None
        id = _request_id(record)
        request, under_way = self._latest.pop(id, (None, 0))
        if under_way > 1:
            self._latest[id] = None, under_way - 1
        elif request:
            return replace(request, value=request.value | {"response": response}, size=request.size + record.size)
        return None


def _request_id(record: Record) -> str:
    return as_text(first(record.value, *_REQUEST_ID_KEYS))
