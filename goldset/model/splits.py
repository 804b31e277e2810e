"""Which families go to the holdout."""

from collections import Counter
from collections.abc import Iterable, Sequence

from goldset.model.facts import Facts
from goldset.model.fields import Split

_Stratum = tuple[str, ...]


class Splitter:
    """Keeps the sealed share near its target overall, in each tier, and in each tier of each capability.

    Variants don't count: they stay with their parents, and would otherwise push real cases into the holdout.
    """

    def __init__(self, share: float, open_split: Iterable[Facts], sealed: Iterable[Facts]) -> None:
        self._share = share
        self._all: Counter[_Stratum] = Counter()
        self._sealed: Counter[_Stratum] = Counter()
        self.place(open_split, "open")
        self.place(sealed, "holdout")

    def choose(self, family: Sequence[Facts]) -> Split:
        """The split that leaves the smaller squared distance from the target, summed over strata."""
        return "holdout" if self._gains(family, is_new=True) else "open"

    def refill(self, families: Iterable[Sequence[Facts]]) -> list[Facts]:
        """Of families that are open so far, those that bring the sealed share back to its target."""
        chosen: list[Facts] = []
        for family in families:
            if self._gains(family, is_new=False) and self._sealed[()] < self._share * self._all[()]:
                self._sealed.update(_strata(family))
                chosen += family
        return chosen

    def _gains(self, family: Sequence[Facts], *, is_new: bool) -> bool:
        gain = 0.0
        for stratum, size in _strata(family).items():
            lack = self._share * (self._all[stratum] + size * is_new) - self._sealed[stratum]
            gain += lack**2 - (lack - size) ** 2
        return gain > 1e-9

    def place(self, family: Iterable[Facts], split: Split) -> None:
        strata = _strata(family)
        self._all.update(strata)
        if split == "holdout":
            self._sealed.update(strata)


def _strata(entries: Iterable[Facts]) -> Counter[_Stratum]:
    strata: Counter[_Stratum] = Counter()
    for cell, size in Counter((f.tier, f.category) for f in entries if f.source != "synthetic").items():
        strata.update({(): size, cell[:1]: size, cell: size})
    return strata
