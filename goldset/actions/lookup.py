"""Find entries and drafts by id."""

from collections.abc import Iterable

from goldset.errors import GoldsetError, NotFoundError, RefusedError
from goldset.model.draft import Draft
from goldset.model.entry import Entry
from goldset.model.text import did_you_mean
from goldset.store.dataset import DatasetStore


def find(store: DatasetStore, id: str) -> Draft | Entry:
    """A draft comes first: one that has an entry's id is a change to that entry, waiting for approval."""
    if id in store.drafts:
        return store.drafts.read(id)
    if id in store.entries:
        return store.entries.read(id)
    raise not_readable(store, id)


def find_editable(store: DatasetStore, ids: Iterable[str]) -> list[Draft]:
    cases = (find(store, id) for id in dict.fromkeys(ids))
    return [case if isinstance(case, Draft) else Draft.of(case) for case in cases]


def not_readable(store: DatasetStore, id: str) -> GoldsetError:
    if id in store.holdout.seals:
        return RefusedError(f"{id} is sealed. Reading it needs the key and is recorded: goldset holdout open")
    near = did_you_mean(id, [*store.drafts.ids(), *store.entries.ids()])
    return NotFoundError(f"No entry or draft has the id {id!r}{near or '. See them: goldset list [--drafts]'}")
