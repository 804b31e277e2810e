"""Reads an archive in batches of files. The batches depend on the files alone, so any workers give one result."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from goldset.bulk import collector_paused
from goldset.files import Source
from goldset.messages.values import MISSHAPEN
from goldset.mining.batch_reader import BatchReader
from goldset.mining.coverage import Coverage
from goldset.mining.reasons import score_trace
from goldset.mining.tally import Tally
from goldset.mining.workers import in_order
from goldset.progress import Progress
from goldset.traces.grouping import read_groups
from goldset.traces.joining import Group, misshapen
from goldset.traces.reading import TraceReader, unplaced_feedback
from goldset.traces.recording import Recording

BATCH = 32_000_000
"""Bytes of files for one job: enough that handing it to a worker costs little beside it."""

WINDOW = 32_000_000
"""The pieces of a trace are joined if they are within this many characters of each other."""

EDGE = 2_000_000
"""A trace this near either end of a batch may go on in the next file, so it is joined where the batches meet."""

_ROUND = 400_000
"""Characters that are read before the traces that left the window are counted.

A round is small enough to fit the processor's cache.
"""

_SEAM_WINDOWS = 4
"""The pieces from the edges of batches are joined in a window this many times as large."""

_MOST_WAITING_PROBLEMS = 1000
"""A file of nothing but bad lines never fills a round, so its problems are counted in portions of this size."""

_PACKING_RATIO = 10
"""Traces shrink about so much when they are compressed."""

_ROTATED = re.compile(r"(.*?)(?:\.(\d{1,3})|[.-](\d{4}-?\d\d-?\d\d[\d_-]*))?(?:\.gz|\.zst)?", re.DOTALL)
"""A file's name, with the generation or the date that a log rotation added."""

_LABEL = "Reading traces"


@dataclass(frozen=True)
class _Batch:
    sources: list[Source]
    is_first: bool
    is_last: bool

    @property
    def size(self) -> int:
        return sum(source.size for source in self.sources)


def scan(sources: list[Source], coverage: Coverage, tally: Tally, progress: Progress, scheduler: str | None) -> None:
    """Count the archive into `tally`, which is empty."""
    if scheduler:
        sources = [replace(source, path=source.path and source.path.absolute()) for source in sources]
    batches = _batches(oldest_first(sources))
    total = sum(source.size for source in sources)
    done = 0

    def advance(characters: int) -> None:
        progress(_LABEL, min(done + characters, total - 1) if total else characters, total)

    work = partial(_scan_batch, coverage, partial(Tally, tally.by, tally.keep))
    is_piped = any(not source.url and not (source.path and source.path.is_file()) for source in sources)
    results = in_order(work, batches, scheduler, here=partial(work, advance=advance), stay_here=is_piped)
    seams = TraceReader(_SEAM_WINDOWS * WINDOW)
    advance(0)
    for batch, (batch_tally, left_over) in zip(batches, results, strict=True):
        tally.merge(batch_tally)
        for piece in left_over:
            seams.add(piece)
        _count(seams.pop_complete(), seams, coverage, tally)
        done += batch.size
        advance(0)
    _count(seams.pop_all(), seams, coverage, tally)
    progress(_LABEL, total or 1, total or 1)


def oldest_first(sources: list[Source]) -> list[Source]:
    """Return the files in the order of their writing, so that the halves of a trace are read one after the other.

    `part-9` comes before `part-10`, and `app.log.2`, `app.log.1` or `app.log-20260301` before `app.log`.
    """
    return sorted(sources, key=lambda source: _age(source.name))


def _age(name: str) -> tuple[str, int, bool, str]:
    stem, generation, date = _ROTATED.fullmatch(name).groups("")  # type: ignore[union-attr]
    return re.sub(r"\d+", lambda number: number[0].zfill(20), stem), -int(generation or 0), not date, date


def _batches(sources: list[Source]) -> list[_Batch]:
    runs: list[list[Source]] = []
    size = BATCH
    for source in sources:
        if size >= BATCH:
            runs.append([])
            size = 0
        runs[-1].append(source)
        is_packed = source.name.endswith((".gz", ".zst", ".parquet"))
        size += source.size * (_PACKING_RATIO if is_packed else 1)
    return [_Batch(run, index == 0, index == len(runs) - 1) for index, run in enumerate(runs)]


def _scan_batch(
    coverage: Coverage, new_tally: Callable[[], Tally], batch: _Batch, advance: Callable[[int], None] | None = None
) -> tuple[Tally, list[Group | Recording]]:
    """Return the count of the batch, and the traces that may have parts in other batches."""
    tally = new_tally()
    reader = BatchReader(WINDOW, edge=EDGE, cut_before=not batch.is_first, cut_after=not batch.is_last)
    next_round = _ROUND
    with collector_paused():
        for source in batch.sources:
            for piece in read_groups(source):
                reader.add(piece)
                if reader.position > next_round or len(reader.problems) > _MOST_WAITING_PROBLEMS:
                    next_round = reader.position + _ROUND
                    _count(reader.pop_complete(), reader, coverage, tally)
                    if advance:
                        advance(reader.position)
        _count(reader.pop_all(), reader, coverage, tally)
    return tally, reader.left_over


def _count(recordings: list[Recording], reader: TraceReader, coverage: Coverage, tally: Tally) -> None:
    """Count the recordings, and move the reader's problems to the tally.

    It goes stage by stage, since the interpreter is a quarter faster when it runs the same code many times over.
    """
    problems = [
        *reader.problems,
        *(unplaced_feedback(group) for group in reader.without_conversation if group.feedback),
    ]
    reader.problems.clear()
    reader.without_conversation.clear()
    scored_traces = []
    for recording in recordings:
        try:
            scored_traces.append(score_trace(recording, coverage))
        except MISSHAPEN:
            problems.append(misshapen(recording.location, recording.format))
    for scored in filter(None, scored_traces):
        tally.add(scored, scored.recording.size)
    for problem in problems:
        tally.report(problem)
