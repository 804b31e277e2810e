"""Without a span around the agent's loop, each request to the model is a trace. The last one tells the whole turn."""

from collections import OrderedDict
from collections.abc import Iterator

from goldset.traces.recording import Recording

_MOST_WAITING = 10_000
"""Far more turns than are under way at one time."""


class Sequels:
    """Holds back a request that gave no answer, until one comes that repeats its query and its calls."""

    def __init__(self) -> None:
        self._waiting: OrderedDict[int, Recording] = OrderedDict()
        """By a hash of the turn so far."""

    def add(self, recording: Recording) -> Iterator[Recording]:
        """The recordings that nothing will continue."""
        if not recording.is_one_request:
            yield recording
            return
        marks = _marks(recording)
        if earlier := next(filter(None, (self._waiting.pop(mark, None) for mark in reversed(marks))), None):
            _add_facts(recording, earlier)
        turn = recording.exchanges[-1]
        if turn.response or not (turn.calls or turn.error):
            yield recording
            return
        self._waiting[marks[-1]] = recording
        if len(self._waiting) > _MOST_WAITING:
            yield self._waiting.popitem(last=False)[1]

    def rest(self) -> list[Recording]:
        return list(self._waiting.values())


def _marks(recording: Recording) -> list[int]:
    """A hash of the last turn before its first call, and after each."""
    marks = [hash((recording.conversation_id, *(exchange.query for exchange in recording.exchanges)))]
    for call in recording.exchanges[-1].calls:
        marks.append(hash((marks[-1], str(call.id), str(call.tool))))
    return marks


def _add_facts(recording: Recording, earlier: Recording) -> None:
    turn, before = recording.exchanges[-1], earlier.exchanges[-1]
    turn.error = turn.error or before.error
    if turn.latency_ms and before.latency_ms:
        turn.latency_ms += before.latency_ms
    recording.feedback = [*earlier.feedback, *recording.feedback]
