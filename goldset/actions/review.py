"""One sitting of a reviewer: the commands' own actions, guarded against changes made meanwhile, with undo."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from goldset.actions import approve, edit, reject, remove
from goldset.actions.approve import Approval
from goldset.actions.context import Context
from goldset.actions.lookup import find_editable
from goldset.actions.review_context import WarmContext
from goldset.actions.review_queue import Filters, Listing, Ranking
from goldset.actions.review_replace import Replacement, replace_value
from goldset.actions.undo import History, Step
from goldset.errors import InvalidError, RefusedError
from goldset.model.draft import Draft
from goldset.model.fields import Tier, is_id
from goldset.model.patch import patched
from goldset.model.text import some
from goldset.privacy import Scrubber
from goldset.store.cards import Card, Cards, file_version
from goldset.store.dataset import DatasetStore

Seen = Mapping[str, str]
"""Ids, each with the version of the case that the reviewer had before them."""


class StaleError(RefusedError):
    """The case is no longer what the reviewer saw."""


def version(store: DatasetStore, id: str) -> str:
    return file_version(store.drafts, id) or file_version(store.entries, id)


def require_unchanged(store: DatasetStore, seen: Seen) -> None:
    if changed := [id for id, was in seen.items() if not was or version(store, id) != was]:
        raise StaleError(f"{some(changed)} changed elsewhere since this page read it, so nothing was written.")


def _edit(context: Context, id: str, case: Any) -> Approval | None:
    store = context.store
    if id not in store.drafts or (draft := Draft.parse(case, id)).id != id:
        return edit.edit(context, id, case)
    with store.change() as change:
        store.save_draft(change, draft)
    return None


class Review:
    def __init__(self, context: Context) -> None:
        self._root, self._name, self._patterns_only = context.store.root, context.store.name, context.patterns_only
        self._scrubbers: dict[str, Scrubber] = {}
        self._drafts, self._entries = Cards(), Cards()
        self._ranking: Ranking | None = None
        self.skipped: list[str] = []
        self.history = History()
        self._drafts.current(context.store.drafts, context.progress)
        self._entries.current(context.store.entries, context.progress)

    def context(self) -> Context:
        """A new one for each request, so that changed settings and tools count."""
        return WarmContext(self._root, self._name, self._patterns_only, scrubbers=self._scrubbers)

    def drafts(self, context: Context) -> dict[str, Card]:
        return self._drafts.current(context.store.drafts)

    def entries(self, context: Context) -> dict[str, Card]:
        return self._entries.current(context.store.entries)

    def ranking(self, context: Context, *, anew: bool = False) -> Ranking:
        if anew or not self._ranking:
            sealed = []
            with suppress(InvalidError):  # A damaged seal is for `check` to report.
                sealed = context.store.sealed_facts()
            self._ranking = Ranking(self.entries(context).values(), sealed, context.store.settings.balance)
        return self._ranking

    def queue(self, context: Context, drafts: Mapping[str, Card], filters: Filters, *, by_value: bool) -> Listing:
        ranking, skipped = self.ranking(context), {id: turn for turn, id in enumerate(self.skipped, 1)}
        cards = filters.apply(drafts.values())
        return Listing(sorted(cards, key=lambda c: (skipped.get(c.id, 0), -by_value * ranking.value(c), c.order)))

    def save(self, context: Context, id: str, seen: str, case: Any) -> Approval | None:
        """As `goldset edit`, but a draft stays one until it is approved, also where it is a change to an entry."""
        renamed = case.get("id") if isinstance(case, dict) else None
        with self._step(context, "edit", {id: seen}, *([renamed] if isinstance(renamed, str) else [])):
            return _edit(context, id, case)

    def approve(self, context: Context, seen: Seen, *, scrub: bool = False, accept_pii: bool = False) -> Approval:
        with self._step(context, "approval", seen):
            return approve.approve(context, list(seen), split=None, tier=None, scrub=scrub, accept_pii=accept_pii)

    def reject(self, context: Context, seen: Seen) -> None:
        with self._step(context, "rejection", seen):
            reject.reject(context, list(seen))

    def remove(self, context: Context, seen: Seen) -> None:
        with self._step(context, "removal", seen):
            remove.remove(context, list(seen))

    def set_tier(self, context: Context, seen: Seen, tier: Tier) -> Approval:
        """The entries among them are approved anew, in one go."""
        with self._step(context, "change of tier", seen):
            entries = find_editable(context.store, (id for id in seen if id not in context.store.drafts))
            for id in seen.keys() - {entry.id for entry in entries}:
                _edit(context, id, patched(context.store.drafts.read(id).to_dict(), {"metadata.tier": tier}))
            filed = [entry.replace(metadata=entry.metadata.replace(tier=tier)) for entry in entries]
            return approve.approve_drafts(context, filed, reviewed=True) if filed else Approval()

    def skip(self, ids: Collection[str]) -> None:
        """To the end of the queue, for this sitting."""
        self.skipped += ids
        self.history.add(Step("skip", list(ids)))

    def replace(self, context: Context, id: str, seen: str, value: str, kind: str) -> Replacement:
        with context.store.locked():
            require_unchanged(context.store, {id: seen})
            cards = [*self.drafts(context).values(), *self.entries(context).values()]
            family = next(card.family for card in cards if card.id == id)
            ids = list(dict.fromkeys([id, *(card.id for card in cards if card.family == family)]))
            with self._step(context, "replacement", {id: seen}, *ids):
                return replace_value(context, ids, value, kind)

    def undo(self, context: Context) -> Step:
        step = self.history.undo(context.store)
        if step.what == "skip":
            del self.skipped[-len(step.ids) :]
        return step

    @contextmanager
    def _step(self, context: Context, what: str, seen: Seen, *others: str) -> Iterator[None]:
        ids = list(dict.fromkeys(filter(is_id, [*seen, *others])))
        with self.history.step(context.store, what, ids):
            require_unchanged(context.store, seen)
            yield
