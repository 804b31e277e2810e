"""The order of the queue, and the part of it that a page lists. docs/review.md states the order."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from goldset.actions.review.versions import Seen, StaleError
from goldset.model.balance import Balance
from goldset.model.facts import Facts
from goldset.model.hashes import digest
from goldset.model.settings import BalancePolicy
from goldset.store.cards import Card

_PAGE = 50


def balance_of(entries: Collection[Card], policy: BalancePolicy) -> Balance:
    return Balance(Counter(card.tier for card in entries if card.tier), policy, len({card.family for card in entries}))


class Ranking:
    """A draft is valued once, against the set as it was at first, so the queue holds still under the reviewer."""

    def __init__(self, entries: Collection[Card], sealed: Sequence[Facts], policy: BalancePolicy) -> None:
        self._lacking = balance_of(entries, policy).to_add or {}
        self._tools = {tool for known in (entries, sealed) for case in known for tool in case.tools}
        self._families = {card.family for card in entries}
        self._sealed = {facts.family for facts in sealed}
        sizes = Counter(card.category for card in entries)
        self._ample = {name for name, size in sizes.items() if size >= policy.min_per_capability}
        self._values: dict[str, tuple[int, list[str]]] = {}

    def value(self, card: Card) -> int:
        return self._valued(card)[0]

    def reasons(self, card: Card) -> list[str]:
        """The weightiest first."""
        return self._valued(card)[1]

    def _valued(self, card: Card) -> tuple[int, list[str]]:
        if card.id not in self._values:
            merits = [
                (32, "its family is sealed", card.family in self._sealed),
                (8, "something failed", card.failed),
                (6, "uses a tool that no entry expects", not self._tools.issuperset(card.tools)),
                (4, "the balance needs its tier", card.tier in self._lacking),
                (3, "a real case", card.source != "synthetic"),
                (2, "a new family", card.family not in self._families and card.family not in self._sealed),
                (1, "its capability is thin", card.category not in self._ample),
            ]
            earned = {reason: points for points, reason, applies in merits if applies}
            self._values[card.id] = sum(earned.values()), list(earned)
        return self._values[card.id]


@dataclass(frozen=True)
class Filters:
    """An empty one lets everything through."""

    search: str = ""
    tier: str = ""
    category: str = ""
    source: str = ""
    state: str = ""

    def apply(self, cards: Iterable[Card]) -> list[Card]:
        found = [
            card
            for card in cards
            if self.tier in ("", card.tier or "none")
            and self.category in ("", card.category)
            and self.source in ("", card.source)
            and self.state in ("", card.state)
        ]
        for word in self.search.casefold().split():
            found = [card for card in found if word in card.text]
        return found


@dataclass(frozen=True)
class Listing:
    """The cards that the filters let through, in order."""

    cards: list[Card]

    @classmethod
    def of_drafts(cls, drafts: Iterable[Card], ranking: Ranking | None, skipped: Mapping[str, int]) -> Self:
        """Without a ranking, as they came in."""

        def position(card: Card) -> tuple[int, int, int]:
            return skipped.get(card.id, 0), -ranking.value(card) if ranking else 0, card.order

        return cls(sorted(drafts, key=position))

    @classmethod
    def of_entries(cls, entries: Iterable[Card], drafts: Mapping[str, Card]) -> Self:
        """A decision on an entry that has a waiting change is on that change, so it gives the version."""
        return cls([replace(card, version=drafts[card.id].version) if card.id in drafts else card for card in entries])

    @property
    def version(self) -> str:
        """Stands for all of them as they are, for a decision on more than a page shows."""
        return digest("".join(sorted([card.version for card in self.cards])))

    def all_seen(self, version: str) -> Seen:
        if version != self.version:
            raise StaleError("The list changed since you selected all of it, so nothing was written.")
        return {card.id: card.version for card in self.cards}

    def place(self, id: str | None) -> int | None:
        return next((place for place, card in enumerate(self.cards) if card.id == id), None)

    def at(self, place: int) -> str | None:
        return self.cards[place].id if 0 <= place < len(self.cards) else None

    def page(self, place: int) -> range:
        """The places on the same page as this one."""
        start = place - place % _PAGE
        return range(start, min(start + _PAGE, len(self.cards)))

    def after(self, id: str | None, gone: Collection[str]) -> str | None:
        """Where to go on once these are decided: the nearest that is left, forwards first."""
        place = self.place(id) or 0
        onward = (*self.cards[place:], *reversed(self.cards[:place]))
        return next((card.id for card in onward if card.id not in gone), None)
