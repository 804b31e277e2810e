"""Delete entries or drafts."""

from collections.abc import Sequence

from goldset.actions.context import Context
from goldset.actions.holdout import key_use
from goldset.actions.lookup import not_readable


def remove(context: Context, ids: Sequence[str], reason: str | None = None) -> None:
    """Their sources can be added again. A sealed one needs the key, and is recorded."""
    store = context.store
    with store.change() as change:
        if sealed := [id for id in dict.fromkeys(ids) if id in store.holdout.seals and id not in store.entries]:
            store.holdout.open(store.holdout.seals.read_all(sealed))
            why = context.masked(reason) if reason else "no reason given"
            store.holdout.record(change, key_use(store, "remove", why, sealed))
        for id in ids:
            if not any(id in folder for folder in (store.drafts, store.entries, store.holdout.seals)):
                raise not_readable(store, id)
            store.drafts.delete(change, id)
            store.entries.delete(change, id)
            if id in sealed:
                store.holdout.delete(change, id)
