"""How many cases of each tier to make."""

from collections import Counter
from collections.abc import Sequence

from goldset.errors import RefusedError
from goldset.model.balance import Balance
from goldset.model.fields import Tier
from goldset.model.settings import BalancePolicy


def to_fill(have: Counter[Tier], policy: BalancePolicy) -> Counter[Tier]:
    balance = Balance(have, policy)
    if (gap := balance.to_add) is None:
        raise RefusedError(f"No new entries can bring this set into balance.\n{balance.explain()}")
    return Counter(gap)


def to_share(number: int, tiers: Sequence[Tier], have: Counter[Tier], policy: BalancePolicy) -> Counter[Tier]:
    """Each one goes to the tier that is furthest below the middle of its range."""
    middle = {tier: sum(getattr(policy, tier)) / 2 or 1e-9 for tier in tiers}
    quota = Counter[Tier]()
    for _ in range(number if tiers else 0):
        quota[min(tiers, key=lambda tier: (have[tier] + quota[tier] + 0.5) / middle[tier])] += 1
    return quota
