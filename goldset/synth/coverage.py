"""What a dataset has least of, by tier, capability and tool, and so which parent is next."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from goldset.model.entry import Case, Entry
from goldset.model.fields import TIERS, Tier

_Cell = tuple[str, str]
_Queue = list[tuple[int, int, int]]


class Coverage:
    """No parent gets a second variant while another has none. Among equals, the thinnest capability and tool win."""

    def __init__(self, parents: Sequence[Entry], cases: Iterable[Case]) -> None:
        self._parents = sorted(parents, key=lambda parent: (parent.query, parent.id))
        self._counts = Counter[tuple[str | None, ...]]()
        self._kinds = defaultdict[str | None, Counter[str]](Counter)
        self._retired = set[tuple[str, Tier]]()
        for case in cases:
            self.add(case)
        self._queues = {tier: defaultdict[_Cell, _Queue](list) for tier in TIERS}
        for place, parent in enumerate(self._parents):
            # A variant can be harder than its parent, and never easier.
            for tier in TIERS[TIERS.index(parent.metadata.tier) :]:
                heapq.heappush(self._queues[tier][_cell(parent)], self._rank(place))

    def add(self, case: Case) -> None:
        category, tool = _cell(case)
        tier, origin = case.metadata.tier, case.provenance
        self._counts.update([("capability", category, tier), ("capability", category), ("tool", tool, tier)])
        if origin.source == "synthetic":
            self._kinds[origin.parent][origin.variant or ""] += 1
            self._counts["family", case.family] += 1

    def kinds_of(self, parent: Entry) -> Counter[str]:
        """Its variants so far, by kind."""
        return self._kinds[parent.id]

    def retire(self, parent: Entry, tier: Tier) -> None:
        self._retired.add((parent.id, tier))

    def next_parent(self, tier: Tier) -> Entry | None:
        ranks = [
            (
                first[0],
                self._counts["capability", category, tier],
                self._counts["tool", tool, tier],
                self._counts["capability", category],
                *first[1:],
            )
            for (category, tool), queue in self._queues[tier].items()
            if (first := self._first(queue, tier))
        ]
        return self._parents[min(ranks)[-1]] if ranks else None

    def _first(self, queue: _Queue, tier: Tier) -> tuple[int, int, int] | None:
        """Ranks only rise, so it is enough to bring the one in front up to date."""
        while queue:
            place = queue[0][-1]
            if (self._parents[place].id, tier) in self._retired:
                heapq.heappop(queue)
            elif queue[0] != (rank := self._rank(place)):
                heapq.heapreplace(queue, rank)
            else:
                return rank
        return None

    def _rank(self, place: int) -> tuple[int, int, int]:
        parent = self._parents[place]
        return self.kinds_of(parent).total(), self._counts["family", parent.family], place


def _cell(case: Case) -> _Cell:
    return case.metadata.category, "".join(case.tools()[-1:])
