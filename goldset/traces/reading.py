"""The one driver from files to conversations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from goldset.files import Source
from goldset.messages.values import MISSHAPEN
from goldset.model.problem import Problem
from goldset.model.trace import Trace
from goldset.traces.continuations import RequestMerger, mark_continued
from goldset.traces.grouping import read_groups
from goldset.traces.joining import Group, Joiner, misshapen
from goldset.traces.recording import Recording

WINDOW = 256_000_000
"""How many characters of other input may lie between two pieces of one trace."""


class TraceReader:
    """Takes the groups of an input in order, and gives each conversation once nothing more can belong to it."""

    def __init__(self, window: int) -> None:
        self.problems: list[Problem] = []
        self.without_conversation: list[Group] = []
        """The feedback for traces that aren't in the input, and the first trace in which no agent took part."""
        self._joiner = Joiner(window)
        self._merger = RequestMerger(window)

    @property
    def position(self) -> int:
        """How many characters it has been given."""
        return self._joiner.position

    def add(self, piece: Group | Recording | Problem) -> None:
        if isinstance(piece, Problem):
            self.problems.append(piece)
        else:
            self._joiner.add(piece)

    def pop_complete(self) -> list[Recording]:
        """Return the conversations that have left the window."""
        for piece in self._joiner.pop_complete():
            self._read(piece)
        return self._merger.pop_complete()

    def pop_all(self) -> list[Recording]:
        """Return all the conversations that are still held, at the end of the input."""
        for piece in self._joiner.pop_all():
            self._read(piece)
        return self._merger.pop_all()

    def _read(self, piece: Group | Recording) -> None:
        """Hand the piece's conversation to the merger, or note why it has none."""
        if isinstance(piece, Recording):
            self._merger.add(piece)
            return
        item = piece.read()
        if isinstance(item, Recording):
            self._merger.add(item)
        elif item:
            self.problems.append(item)
        elif piece.feedback or not self.without_conversation:
            self.without_conversation.append(piece)


def read_traces(sources: Iterable[Source]) -> Iterator[Trace | Problem]:
    """Yield a problem for each part of the input that can't be used, and every conversation."""
    reader = TraceReader(WINDOW)
    recordings = []
    for source in sources:
        for piece in read_groups(source):
            reader.add(piece)
            recordings += reader.pop_complete()
    recordings += reader.pop_all()
    recordings.sort(key=lambda recording: recording.order)

    yield from reader.problems
    yield from _place_feedback(reader.without_conversation, recordings)
    if reader.without_conversation and not recordings and not reader.problems:
        yield from _explain_no_agent(reader.without_conversation[0])
    mark_continued(recordings)
    for recording in recordings:
        yield to_trace(recording)
        if any(turn.doubts and not turn.query.strip() for turn in recording.turns[recording.history_turns :]):
            yield recording.location.problem("has a user message with an attachment and no text, which gives no draft.")


def to_trace(recording: Recording) -> Trace | Problem:
    try:
        return recording.to_trace()
    except MISSHAPEN:
        return misshapen(recording.location, recording.format)


def unplaced_feedback(group: Group) -> Problem:
    cause = "has feedback on a trace or a session that is not in the input."
    return group.location.problem(cause, "Give the scores and the traces in one command.")


def _place_feedback(groups: list[Group], recordings: list[Recording]) -> Iterator[Problem]:
    """Give feedback to the sessions and logs whose id it names, and report what is left."""
    by_id: defaultdict[str | None, list[Recording]] = defaultdict(list)
    for recording in recordings:
        for id in {recording.id, recording.conversation_id}:
            by_id[id].append(recording)
    for group in groups:
        if not group.feedback:
            continue
        rated = by_id.get(group.spans[0].trace, [])
        for recording in rated:
            recording.feedback = [*recording.feedback, *group.feedback]
        if not rated:
            yield unplaced_feedback(group)


def _explain_no_agent(group: Group) -> Iterator[Problem]:
    if not group.feedback:
        fix = "Instrument the agent, or convert its traces: docs/reference/traces.md has both."
        yield group.location.problem(
            "has spans, but none from a model or a tool in a convention that goldset knows.", fix
        )
