"""Reads an archive in batches of files. The batches depend on the files alone, so any workers give one result."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from goldset.mining.coverage import Coverage
from goldset.mining.reasons import sight
from goldset.mining.tally import Tally
from goldset.mining.workers import in_order
from goldset.model.problem import Problem
from goldset.progress import Progress
from goldset.sources import Source
from goldset.traces.grouping import read_groups
from goldset.traces.joining import Group, Joiner, misshapen
from goldset.traces.values import MISSHAPEN

BATCH = 32_000_000
WINDOW = 32_000_000
EDGE = 2_000_000
"""A trace this near either end of a batch may go on in the next file, so it is joined where the batches meet."""

_LABEL = "Reading traces"
_REPORT_EVERY = 4_000_000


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
    batches, total, done = _batches(sources), sum(source.size for source in sources), 0

    def advance(characters: int) -> None:
        progress(_LABEL, min(done + characters, total - 1) if total else characters, total)

    work = partial(_scan_batch, coverage, Tally(tally.by, tally.keep))
    is_piped = any(not source.url and not (source.path and source.path.is_file()) for source in sources)
    results = in_order(work, batches, scheduler, here=partial(work, advance=advance), stay_here=is_piped)
    seams = Joiner(4 * WINDOW)
    advance(0)
    for batch, (part, edges) in zip(batches, results, strict=True):
        tally.merge(part)
        for group in edges:
            seams.add(group)
        for group in seams.ripe():
            _count(group, coverage, tally)
        done += batch.size
        advance(0)
    for group in seams.rest():
        _count(group, coverage, tally)
    progress(_LABEL, total or 1, total or 1)


def _batches(sources: list[Source]) -> list[_Batch]:
    runs: list[list[Source]] = []
    size = BATCH
    for source in sources:
        if size >= BATCH:
            runs.append([])
            size = 0
        runs[-1].append(source)
        size += source.size * (10 if source.name.endswith(".gz") else 1)
    return [_Batch(run, place == 0, place == len(runs) - 1) for place, run in enumerate(runs)]


def _scan_batch(
    coverage: Coverage, like: Tally, batch: _Batch, advance: Callable[[int], None] | None = None
) -> tuple[Tally, list[Group]]:
    """The count of the batch, and the traces that are left for joining."""
    tally, joiner, edges, reported = Tally(like.by, like.keep), Joiner(WINDOW), [], 0

    def settle(group: Group, may_go_on: bool) -> None:
        if may_go_on or (not batch.is_first and group.seen[0] < EDGE):
            edges.append(group)
        else:
            _count(group, coverage, tally)

    with _rare_collections():
        for piece in (piece for source in batch.sources for piece in read_groups(source)):
            if isinstance(piece, Problem):
                tally.report(piece)
                continue
            joiner.add(piece)
            for group in joiner.ripe():
                settle(group, may_go_on=False)
            if advance and joiner.position > reported + _REPORT_EVERY:
                advance(reported := joiner.position)
        for group in joiner.rest():
            is_near_end = not batch.is_last and group.seen[1] + group.size > joiner.position - EDGE
            settle(group, may_go_on=is_near_end or not group.looks_whole)
    return tally, edges


def _count(group: Group, coverage: Coverage, tally: Tally) -> None:
    if isinstance(read := group.read(), Problem):
        tally.report(read)
        return
    try:
        sighting = read and sight(read, coverage)
    except MISSHAPEN:
        tally.report(misshapen(group.where, group.container))
        return
    if sighting:
        tally.add(sighting, group.size)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Parsed JSON holds no cycles, and looking for some in the window would take a third of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        if usual[0] != 1_000_000:  # Another thread's scan will put it back.
            gc.set_threshold(*usual)
