"""Gathers the pieces of each trace from a stream, holding only a window of it in memory."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field

from goldset.model.problem import Problem
from goldset.traces.assembly import assemble
from goldset.traces.pieces import ABOVE_ALL, Log, Span
from goldset.traces.recording import Recording, split_turns
from goldset.traces.speech import Said
from goldset.traces.values import MISSHAPEN


@dataclass(slots=True, eq=False)
class Group:
    """What has been seen of one trace: spans, or a log."""

    container: str
    where: str
    size: int
    """Its share of the input, in characters."""
    spans: list[Span] = field(default_factory=list)
    log: Log | None = None
    seen: tuple[int, int] = (0, 0)
    """How much input had come before its first piece and before its last."""

    @property
    def looks_whole(self) -> bool:
        if self.log:
            return True
        return any(span.parent in (None, ABOVE_ALL) and span.start for span in self.spans)

    def read(self) -> Recording | Problem | None:
        try:
            return _from_log(self.log, self.where) if self.log else assemble(self.spans, self.container, self.where)
        except MISSHAPEN:
            return misshapen(self.where, self.container)


def misshapen(where: str, container: str) -> Problem:
    cause = f"looks like {container} data, but a field is missing or has the wrong type."
    return Problem(where, f"{cause} Export the trace again or remove it.")


def _from_log(log: Log, where: str) -> Recording | Problem:
    opening, exchanges = split_turns(log.messages)
    if not any(exchange.query.strip() for exchange in exchanges):
        return Problem(where, "has no user message with text, so there is no query. Log the whole conversation.")
    for number, exchange in enumerate(exchanges, start=1):
        exchange.error, exchange.latency_ms = log.errors.get(number), log.latencies.get(number)
    return Recording(f"log/{log.dialect}", where, opening, exchanges, log.id, log.conversation_id, log.feedback)


class Joiner:
    """A trace is given up once `window` characters of other traces have followed its last piece.

    One that still lacks its root span waits in a second window of the same size.
    """

    def __init__(self, window: int) -> None:
        self._window = window
        self._recent: OrderedDict[object, Group] = OrderedDict()
        self._rootless: OrderedDict[object, Group] = OrderedDict()
        self._recent_size = self._rootless_size = 0
        self.position = 0
        """How many characters have been added."""
        self._open_logs: dict[object, list[Group]] = {}

    def add(self, group: Group) -> None:
        if group.log:
            key: object = group
            earlier = self._link(group, group.log)
        elif earlier := self._take(key := group.spans[0].trace):
            earlier.spans += group.spans
            group.spans = earlier.spans
        group.seen = (earlier.seen[0] if earlier else self.position, self.position)
        self.position += group.size
        if earlier:
            group.where, group.size = earlier.where, group.size + (0 if group.log else earlier.size)
        self._recent[key] = group
        self._recent_size += group.size

    def ripe(self) -> Iterator[Group]:
        while self._recent_size > self._window:
            key, group = self._recent.popitem(last=False)
            self._recent_size -= group.size
            if group.looks_whole:
                self._close(group)
                yield group
            else:
                self._rootless[key] = group
                self._rootless_size += group.size
        while self._rootless_size > self._window:
            _, group = self._rootless.popitem(last=False)
            self._rootless_size -= group.size
            yield group

    def rest(self) -> list[Group]:
        """All that is still held: logs in the order of the input, then traces by their start."""
        return sorted([*self._rootless.values(), *self._recent.values()], key=_start)

    def _take(self, key: object) -> Group | None:
        if group := self._recent.pop(key, None):
            self._recent_size -= group.size
        elif group := self._rootless.pop(key, None):
            self._rootless_size -= group.size
        return group

    def _link(self, group: Group, log: Log) -> Group | None:
        """A request continues the conversation whose messages it repeats, or whose last response it names."""
        marks = _prefixes(log)
        wanted = [log.follows] if log.follows else marks[::-1] if self._open_logs else []
        found = next((self._open_logs[mark][0] for mark in wanted if self._continues(mark, log, marks)), None)
        if found and found.log:
            self._close(found)
            self._take(found)
            _inherit(log, found.log)
        if not log.finished:
            for mark in _ends(log):
                self._open_logs.setdefault(mark, []).append(group)
        return found

    def _continues(self, mark: object, log: Log, marks: list[object]) -> bool:
        """The same messages again are another conversation, unless they repeat a request that failed."""
        waiting = self._open_logs.get(mark)
        return bool(waiting and waiting[0].log and (mark != marks[-1] or waiting[0].log.errors or log.finished))

    def _close(self, group: Group) -> None:
        for mark in _ends(group.log) if group.log and not group.log.finished else ():
            self._open_logs[mark].remove(group)
            if not self._open_logs[mark]:
                del self._open_logs[mark]


def _start(group: Group) -> tuple[int, str]:
    if group.log:
        return 0, ""
    return min((span.start for span in group.spans if span.start), default=0), group.spans[0].trace


def _prefixes(log: Log) -> list[object]:
    marks: list[object] = [log.conversation_id]
    for said in log.messages:
        if said.role != "system":
            marks.append(hash((marks[-1], _gist(said))))
    return marks[1:]


def _gist(said: Said) -> object:
    if said.calls:
        return tuple((str(call.id), str(call.tool)) for call in said.calls)
    return said.role, said.text.strip()


def _ends(log: Log) -> list[object]:
    return [*_prefixes(log)[-1:], *([log.response_id] if log.response_id else [])]


def _inherit(log: Log, earlier: Log) -> None:
    if log.follows:
        turns = sum(said.role == "user" for said in earlier.messages)
        log.messages = [*earlier.messages, *(said for said in log.messages if said.role != "system")]
        log.errors = {turn + turns: error for turn, error in log.errors.items()}
        log.latencies = {turn + turns: time for turn, time in log.latencies.items()}
        log.follows = earlier.follows
    log.errors = earlier.errors | log.errors
    log.latencies = earlier.latencies | {n: time + earlier.latencies.get(n, 0) for n, time in log.latencies.items()}
    log.feedback = [*earlier.feedback, *log.feedback]
