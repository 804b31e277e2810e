"""Add, change and drop single cases by hand."""

from collections.abc import Mapping, Sequence
from typing import Any

from goldset.actions.approve import Approval, approve_drafts
from goldset.actions.context import Context
from goldset.actions.correct_sealed import correct_sealed
from goldset.actions.holdout import key_use
from goldset.actions.import_files import parse_draft, rejection_key
from goldset.actions.intake import Intake, take
from goldset.actions.lookup import find, is_sealed, not_readable
from goldset.errors import InvalidError, RefusedError
from goldset.model.draft import Draft
from goldset.model.entry import Case
from goldset.model.hashes import input_hash, opaque_id
from goldset.model.patch import patched
from goldset.store.dataset import DatasetStore


def add(context: Context, case: Mapping[str, Any] | Case, *, approve: bool) -> Intake:
    store = context.store
    if not isinstance(case, Case | Mapping):
        raise InvalidError('A case is a dict with a "query", a Draft or an Entry.')
    draft = parse_draft(case.to_dict() if isinstance(case, Case) else dict(case), "The new case", "manual")
    draft = draft if draft.id else draft.replace(id=opaque_id(context.salt, input_hash(draft)))
    with store.locked():
        _require_free(store, draft.id)
        intake = take(context, Intake([draft]), approve=False)
        intake.approval = approve_drafts(context, [draft], reviewed=True) if approve else None
    return intake


def source_text(context: Context, id: str) -> str:
    """The file of a draft or an open entry as it stands, valid or not."""
    if (text := context.store.source_text(id)) is None:
        raise not_readable(context.store, id)
    return text


def edit(
    context: Context, id: str, edited: Any, *, based_on: str | None = None, accept_pii: bool = False
) -> Approval | None:
    """Replace a case. A change to an entry is approved anew; if it is held back, it waits as a draft.

    `based_on` is the `source_text` that the change was made from, so that one made meanwhile isn't overwritten.
    """
    store, draft = context.store, Draft.parse(edited, id)
    with store.locked():
        current = source_text(context, id)
        if based_on not in (None, current):
            raise RefusedError(f"{id} was changed by someone else while you edited it.")
        is_revision = id in store.entries and (id not in store.drafts or draft.revises is not None)
        if draft.id != id:
            if is_revision:
                raise RefusedError(f"An entry keeps its id, by which results and releases know it. Put back {id}.")
            _require_free(store, draft.id, but=id)
        with store.change() as change:
            store.drafts.delete(change, id)
            store.save_draft(change, draft)
        return approve_drafts(context, [draft], reviewed=True, accept_pii=accept_pii) if is_revision else None


def change(
    context: Context, id: str, changes: Mapping[str, Any], *, reason: str | None = None, accept_pii: bool = False
) -> Approval | None:
    """Set single fields, by paths such as `metadata.tier`. A sealed entry needs the key and a reason."""
    store = context.store
    with store.locked():
        if is_sealed(store, id):
            return correct_sealed(
                context, id, lambda entry: patched(entry.to_dict(), changes), reason, accept_pii=accept_pii
            )
        return edit(context, id, patched(find(store, id).to_dict(), changes), accept_pii=accept_pii)


def remove(context: Context, ids: Sequence[str], reason: str | None = None) -> None:
    """Delete entries or drafts. Their sources can be added again. A sealed one needs the key, and is recorded."""
    store = context.store
    with store.change() as change:
        if sealed := [id for id in dict.fromkeys(ids) if id in store.holdout.seals and id not in store.entries]:
            store.holdout.open(store.holdout.seals.read_all(sealed))
            store.holdout.record(change, key_use(store, "remove", reason or "no reason given", sealed))
        for id in ids:
            if not any(id in folder for folder in (store.drafts, store.entries, store.holdout.seals)):
                raise not_readable(store, id)
            store.drafts.delete(change, id)
            store.entries.delete(change, id)
            if id in sealed:
                store.holdout.delete(change, id)


def reject(context: Context, ids: Sequence[str]) -> None:
    """Delete drafts, and keep their fingerprints in git so that their sources don't come back for anyone."""
    store = context.store
    with store.change() as change:
        for id in ids:
            if id not in store.drafts:
                is_entry = id in store.entries or id in store.holdout.seals
                raise (
                    RefusedError(f"{id} is no draft. Use: goldset remove {id}") if is_entry else not_readable(store, id)
                )
            for draft in store.drafts.read_each([id])[0]:
                if id not in store.entries and draft.provenance.source != "manual":
                    store.reject(change, rejection_key(draft))
            store.drafts.delete(change, id)


def _require_free(store: DatasetStore, id: str, but: str = "") -> None:
    for other in (*store.drafts.ids(), *store.entries.ids(), *store.holdout.seals.ids()):
        if other.lower() == id.lower() and other != but:
            raise RefusedError(f"{other} exists already, with this id or this input. Change it: goldset edit {other}")
