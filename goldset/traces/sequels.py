"""Without a span around the agent's loop, each request to the model is a trace. The last one tells the whole turn."""

from collections import OrderedDict
from collections.abc import Iterator

from goldset.traces.recording import Recording

Mark = tuple[object, ...]
"""A turn as far as one of its calls. It is no hash, as it must be the same in every process."""

_MOST_PASSED = 1000
"""Far more turns than are under way where an input begins."""


class Sequels:
    """Holds back a request that gave no answer, until one comes that repeats its query and its calls.

    The oldest are given up once all that wait have more than `window` characters.
    """

    def __init__(self, window: int) -> None:
        self._window, self._size = window, 0
        self._waiting: OrderedDict[Mark, Recording] = OrderedDict()
        self._passed: set[Mark] = set()
        """Early parts of the turns whose first requests weren't seen here."""

    def add(self, recording: Recording) -> Iterator[Recording]:
        """The recordings that nothing will continue."""
        if not recording.is_one_request:
            yield recording
            return
        turn, marks = recording.exchanges[-1], _marks(recording)
        if earlier := next(filter(None, map(self._take, reversed(marks))), None):
            _add_facts(recording, earlier)
        elif len(self._passed) < _MOST_PASSED:
            self._passed.update(marks[1:] if turn.response or turn.error else marks[1:-1])
        if turn.response or not (turn.calls or turn.error):
            yield recording
            return
        self._waiting[marks[-1]] = recording
        self._size += recording.size
        while self._size > self._window:
            _, oldest = self._waiting.popitem(last=False)
            self._size -= oldest.size
            yield oldest

    def merge(self, other: "Sequels") -> Iterator[Recording]:
        """Take over from one that was given another part of the input."""
        self._passed |= other._passed
        for recording in other._waiting.values():
            yield from self.add(recording)

    def rest(self) -> list[Recording]:
        """What still waits, unless the turn is known to have gone on. A failure is never dropped."""
        waiting = self._waiting.items()
        return [request for mark, request in waiting if request.exchanges[-1].error or mark not in self._passed]

    def _take(self, mark: Mark) -> Recording | None:
        if recording := self._waiting.pop(mark, None):
            self._size -= recording.size
        return recording


def _marks(recording: Recording) -> list[Mark]:
    """Of the last turn, before its first call and after each."""
    turn = (recording.conversation_id, *(exchange.query for exchange in recording.exchanges))
    calls = enumerate(recording.exchanges[-1].calls)
    return [turn, *((turn, number, str(call.id), str(call.tool)) for number, call in calls)]


def _add_facts(recording: Recording, earlier: Recording) -> None:
    turn, before = recording.exchanges[-1], earlier.exchanges[-1]
    turn.error = turn.error or before.error
    if turn.latency_ms and before.latency_ms:
        turn.latency_ms += before.latency_ms
    recording.feedback = [*earlier.feedback, *recording.feedback]
