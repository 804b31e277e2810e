"""The make-up of a split."""

from collections import Counter
from collections.abc import Collection
from typing import TYPE_CHECKING, Self

from pydantic import Field

from goldset.model.base import Model
from goldset.model.fields import TIERS, Tier
from goldset.model.provenance import Source

if TYPE_CHECKING:
    from goldset.model.facts import Facts


class Counts(Model):
    """The make-up of one split."""

    entries: int = Field(description="How many entries there are.")
    families: int = Field(description="How many of them are independent of each other.")
    tiers: dict[Tier, int] = Field(description="Entries by tier.")
    capabilities: dict[str, int] = Field(description="Entries by capability.")
    sources: dict[Source, int] = Field(description="Entries by how they came in.")
    unreviewed: int = Field(description="Entries that were approved without a person's reading.")
    patterns_only: int = Field(description="Entries that were scanned without the model that finds names.")

    @classmethod
    def of(cls, split: Collection["Facts"]) -> Self:
        tiers = Counter(facts.tier for facts in split)
        return cls(
            entries=len(split),
            families=len({facts.family for facts in split}),
            tiers={tier: tiers[tier] for tier in TIERS},
            capabilities=dict(sorted(Counter(facts.category for facts in split).items())),
            sources=dict(sorted(Counter(facts.source for facts in split).items())),
            unreviewed=sum(facts.unreviewed for facts in split),
            patterns_only=sum(facts.patterns_only for facts in split),
        )
