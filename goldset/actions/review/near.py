"""The drafts and open entries that mean nearly the same as one case."""

import heapq
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from goldset.actions.context import Context
from goldset.model.entry import Case
from goldset.model.hashes import expectation_hash
from goldset.store.cards import Card

if TYPE_CHECKING:
    from goldset.similarity import Embedder

_SHORTLIST = 40
"""Only so many drafts and so many entries, those that share the most words, are compared by meaning."""


@dataclass(frozen=True)
class Near:
    case: Case
    similarity: float
    same_expectation: bool


class Neighbours:
    """Keeps the model, and the vectors that it made, in memory."""

    def __init__(self) -> None:
        self._embedder: Embedder | None = None
        self._failure: str | None = None
        self._lock = threading.Lock()

    def of(self, context: Context, case: Case, drafts: Iterable[Card], entries: Iterable[Card]) -> list[Near]:
        from goldset.similarity import Embedder, SimilarityError, near_cases
        from goldset.store.vectors import VectorFile

        store, own = context.store, Card.of(case, "")
        settings = store.workspace.similarity
        if not settings.enabled:
            return []
        others: list[Case] = [
            *store.entries.read_each(_shortlist(own, entries))[0],
            *store.drafts.read_each(_shortlist(own, drafts))[0],
        ]
        with self._lock:
            if self._failure:  # Or each case would wait for the same download to time out.
                raise SimilarityError(self._failure)
            cache = VectorFile(store.layout.cache / "vectors.npz", writable=False)
            self._embedder = self._embedder or Embedder(settings, root=store.root, cache=cache)
            try:
                pairs = list(near_cases([case], others, self._embedder, settings.threshold))
            except SimilarityError as error:
                self._failure = str(error)
                raise
        return [Near(other, score, expectation_hash(other) == expectation_hash(case)) for _, other, score in pairs]


def _shortlist(own: Card, cards: Iterable[Card]) -> list[str]:
    words = set(own.words)

    def overlap(card: Card) -> float:
        return len(words.intersection(card.words)) / (len(words) + len(card.words) + 1)

    return [card.id for card in heapq.nlargest(_SHORTLIST, (c for c in cards if c.family != own.family), overlap)]
