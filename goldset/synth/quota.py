"""How many cases of each tier to make."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from goldset.errors import RefusedError
from goldset.model.balance import Balance
from goldset.model.draft import Draft
from goldset.model.fields import TIERS, Tier
from goldset.model.settings import BalancePolicy
from goldset.synth.stock import Stock, tiers_of

_ALMOST_NONE = 1e-9
"""The share of a tier that the policy doesn't want, which is then made only if it is asked for by name."""


@dataclass(frozen=True)
class Goal:
    policy: BalancePolicy
    have: Counter[Tier]
    tiers: Sequence[Tier]
    """Those that may be made."""
    count: int | None
    """None for whatever the balance lacks."""

    def quota(self, made: Counter[Tier]) -> Counter[Tier]:
        """What is still to do once `made` is there too."""
        have = self.have + made
        if self.count is None:
            return Counter({tier: n for tier, n in _gap(have, self.policy).items() if tier in self.tiers})
        # Each one goes to the tier that is furthest below the middle of its range.
        middle = {tier: sum(getattr(self.policy, tier)) / 2 or _ALMOST_NONE for tier in self.tiers}
        quota = Counter[Tier](dict.fromkeys(TIERS, 0))
        for _ in range(self.count - made.total()):
            quota[min(self.tiers, key=lambda tier: (have[tier] + quota[tier] + 0.5) / middle[tier])] += 1
        return +quota


def filling(stock: Stock, waiting: Sequence[Draft]) -> list[Draft]:
    """The most of these drafts that can be approved on the shortest way to balance.

    The first case of a tool is always among them.
    """
    covered = {tool for entry in stock.entries.values() for tool in entry.tools()}
    chosen = {}
    for draft in waiting:
        if not covered.issuperset(draft.tools()):
            chosen[draft.id] = draft
            covered.update(draft.tools())
    gap = _gap(tiers_of([*stock.entries.values(), *chosen.values()]), stock.settings.balance)
    for draft in waiting:
        if draft.id not in chosen and (tier := draft.metadata.tier) and gap[tier]:
            chosen[draft.id] = draft
            gap[tier] -= 1
    return list(chosen.values())


def _gap(have: Counter[Tier], policy: BalancePolicy) -> Counter[Tier]:
    balance = Balance(have, policy)
    if (gap := balance.to_add) is None:
        raise RefusedError(f"No new entries can bring this set into balance.\n{balance.explain()}")
    return Counter(gap)
