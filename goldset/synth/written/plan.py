"""Which requests to send."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from goldset.model.fields import Tier
from goldset.synth.rotation import Rotation
from goldset.synth.rules.injection import Attack, attack_on
from goldset.synth.rules.seed import Seed
from goldset.synth.written.kinds import Kind
from goldset.synth.written.sources import Source

_MOST_PER_REQUEST = 5


@dataclass(frozen=True)
class Job:
    """One request for cases."""

    source: Source
    kind: Kind
    tier: Tier
    count: int = 1

    @cached_property
    def attack(self) -> Attack | None:
        if not self.kind.injects:
            return None
        return attack_on(Seed(self.source.entry, self.source.toolbox), Random(self.source.entry.id))


def plan(quota: Counter[Tier], sources: Mapping[str, Source], kinds: Sequence[Kind], rotation: Rotation) -> list[Job]:
    """Fewer cases than the quota only where no kind suits any source."""
    picks = Counter(pick for tier in quota.elements() if (pick := _pick(tier, sources, kinds, rotation)))
    return [Job(sources[id], kind, tier, size) for (id, kind, tier), number in picks.items() for size in _sizes(number)]


def _pick(
    tier: Tier, sources: Mapping[str, Source], kinds: Sequence[Kind], rotation: Rotation
) -> tuple[str, Kind, Tier] | None:
    while parent := rotation.next_parent(tier):
        for kind in rotation.ranked(kinds, parent, tier):
            if kind.suits(sources[parent.id]):
                rotation.promise(parent, tier, kind.name)
                return parent.id, kind, tier
        rotation.retire(parent, tier)
    return None


def _sizes(number: int) -> Iterator[int]:
    return (min(_MOST_PER_REQUEST, number - done) for done in range(0, number, _MOST_PER_REQUEST))
