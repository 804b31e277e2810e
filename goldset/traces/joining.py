"""Gathers the pieces that share an id from a stream, of which only a window is held in memory.

Spans share the id of their trace. A request to OpenAI's Responses API may name the response that holds its history.
"""

from collections import OrderedDict

from msgspec import Struct, field

from goldset.messages.types import count_queries
from goldset.messages.values import MISSHAPEN
from goldset.model.problem import Location, Problem
from goldset.model.trace import Feedback
from goldset.traces.assembly import assemble
from goldset.traces.doubts import LOST_HISTORY
from goldset.traces.recording import Recording, split_turns
from goldset.traces.types import ROOT_SPAN_ID, Log, Span

HOW_TO_CONVERT = "docs/reference/traces.md lists the formats, and shows how to convert any other."


class Group(Struct, eq=False, gc=False):
    """What has been seen of one trace: spans, or a log."""

    container: str
    location: Location
    size: int
    """Its share of the input, in characters."""
    spans: list[Span] = field(default_factory=list)
    log: Log | None = None
    doubt: str | None = None
    """Why the file that it came from may be misread."""
    first_position: int = 0
    last_position: int = 0
    """How much input had come before its first piece and before its last."""

    @property
    def looks_whole(self) -> bool:
        """Whether it is a log or has its root span, which exporters write last."""
        for span in reversed(self.spans):
            if span.start and span.parent in (None, ROOT_SPAN_ID):
                return True
        return self.log is not None

    @property
    def feedback(self) -> list[Feedback]:
        """The feedback that came in records of its own."""
        return [feedback for span in self.spans if not span.id for feedback in span.feedback]

    def read(self) -> Recording | Problem | None:
        """Return the conversation, or None if no model or tool took part in the trace."""
        try:
            if self.log:
                recording: Recording | Problem | None = _from_log(self.log, self.location)
            else:
                recording = assemble(self.spans, self.container, self.location)
        except MISSHAPEN:
            return misshapen(self.location, self.container)
        if isinstance(recording, Recording):
            recording.size = self.size
            recording.first_position = self.first_position
            recording.last_position = self.last_position
            if self.doubt:
                recording.doubts = [*recording.doubts, self.doubt]
        return recording


def misshapen(location: Location, container: str, missing: str = "") -> Problem:
    fault = f"lacks {missing}" if missing else "a field is missing or has the wrong type"
    return location.problem(f"looks like {container} data, but {fault}.", "Export the trace again or remove it.")


def no_query(location: Location) -> Problem:
    cause = "has no user message with text in a form that goldset knows, so there is no query."
    return location.problem(cause, f"Log the whole conversation in one file. {HOW_TO_CONVERT}")


def _from_log(log: Log, location: Location) -> Recording | Problem:
    opening, turns = split_turns(log.messages)
    if not any(turn.query.strip() for turn in turns):
        return no_query(location)
    for number, turn in enumerate(turns, start=1):
        turn.error = log.errors.get(number)
        turn.latency_ms = log.latencies.get(number)
    turns[-1].time = turns[-1].time or log.time
    return Recording(
        format=f"log/{log.format}",
        location=location,
        opening=opening,
        turns=turns,
        id=log.id,
        conversation_id=log.conversation_id,
        user_id=log.user_id,
        feedback=log.feedback,
        doubts=[*log.doubts, LOST_HISTORY] if log.previous_response_id else log.doubts,
        history_turns=log.history_turns,
        may_repeat=True,
        is_open=not log.finished,
    )


class Joiner:
    """A group is complete once `window` characters of other groups have followed its last piece.

    One that still lacks its root span waits in a second window of the same size.
    """

    def __init__(self, window: int) -> None:
        self.position = 0
        """How many characters have been added."""
        self._window = window
        self._complete: list[Group | Recording] = []
        self._recent = _Window()
        self._rootless = _Window()

    def add(self, piece: Group | Recording) -> None:
        piece.first_position = self.position
        piece.last_position = self.position
        self.position += piece.size
        if isinstance(piece, Recording):
            self._complete.append(piece)
        elif piece.log:
            self._add_log(piece, piece.log)
        else:
            self._add_spans(piece)

    def pop_complete(self) -> list[Group | Recording]:
        complete = self._complete
        self._complete = []
        while self._recent.size > self._window:
            key, group = self._recent.pop_oldest()
            if group.looks_whole:
                complete.append(group)
            else:
                self._rootless.put(key, group)
        while self._rootless.size > self._window:
            complete.append(self._rootless.pop_oldest()[1])
        return complete

    def pop_all(self) -> list[Group | Recording]:
        """Return all that is still held: logs in the order of the input, then traces by their start."""
        held = [*self._rootless.groups.values(), *self._recent.groups.values()]
        return [*self._complete, *sorted(held, key=_start)]

    def _add_spans(self, group: Group) -> None:
        trace_id = group.spans[0].trace
        earlier = self._recent.take(trace_id) or self._rootless.take(trace_id)
        if earlier:
            earlier.spans += group.spans
            earlier.size += group.size
            earlier.last_position = group.last_position
            earlier.doubt = earlier.doubt or group.doubt
        self._recent.put(trace_id, earlier or group)

    def _add_log(self, group: Group, log: Log) -> None:
        earlier = self._recent.take(("response", log.previous_response_id)) if log.previous_response_id else None
        if earlier and earlier.log:
            _prepend(log, earlier.log)
            group.location = earlier.location
            group.first_position = earlier.first_position
        key = ("response", log.response_id)
        if log.response_id and key not in self._recent.groups:
            self._recent.put(key, group)
        else:
            self._complete.append(group)


class _Window:
    """Groups by their ids, the one that was touched longest ago first."""

    def __init__(self) -> None:
        self.groups: OrderedDict[object, Group] = OrderedDict()
        self.size = 0

    def put(self, key: object, group: Group) -> None:
        self.groups[key] = group
        self.size += group.size

    def take(self, key: object) -> Group | None:
        group = self.groups.pop(key, None)
        if group:
            self.size -= group.size
        return group

    def pop_oldest(self) -> tuple[object, Group]:
        key, group = self.groups.popitem(last=False)
        self.size -= group.size
        return key, group


def _prepend(log: Log, earlier: Log) -> None:
    """Put the history that the provider kept in front of a request, which has only what is new."""
    turns = count_queries(earlier.messages)
    log.messages = [*earlier.messages, *(message for message in log.messages if message.role != "system")]
    log.errors = earlier.errors | {turn + turns: error for turn, error in log.errors.items()}
    latencies = dict(earlier.latencies)
    for turn, latency in log.latencies.items():
        latencies[turn + turns] = latencies.get(turn + turns, 0) + latency
    log.latencies = latencies
    log.feedback = [*earlier.feedback, *log.feedback]
    log.doubts = [*earlier.doubts, *log.doubts]
    log.previous_response_id = earlier.previous_response_id


def _start(group: Group) -> tuple[int, str]:
    if group.log:
        return 0, ""
    return min([span.start for span in group.spans if span.start], default=0), group.spans[0].trace
