"""Change a sealed entry, without its text ever standing in the workspace."""

from collections.abc import Callable
from typing import Any

from goldset.actions.approve import Approval
from goldset.actions.context import Context
from goldset.actions.holdout import key_use
from goldset.checks import personal_data, stale_tools
from goldset.errors import RefusedError
from goldset.model.entry import Entry
from goldset.model.facts import Facts
from goldset.model.finding import describe
from goldset.model.hashes import is_scanned, new_scan


def correct_sealed(context: Context, id: str, correct: Callable[[Entry], Any], reason: str | None) -> Approval:
    """`correct` gives the new entry as decoded JSON. The ledger is written before it sees the old one."""
    store = context.store
    with store.locked():
        with store.change() as change:
            use = key_use(store, "edit", reason or "", [id])
            [old] = store.holdout.open([store.holdout.seals.read(id)])
            store.holdout.record(change, use)
        entry = _passing(context, old, Entry.parse(correct(old), id))
        with store.change() as change:
            store.holdout.seal(change, [entry], store.settings.holdout.recipients, context.salt)
    return Approval(sealed=[id])


def _passing(context: Context, old: Entry, new: Entry) -> Entry:
    store = context.store
    if (new.id, new.family) != (old.id, old.family):
        raise RefusedError(f"A sealed entry keeps its id and its family. {old.id} is as it was.")
    given = Facts.of(new, context.salt).input_hash
    for other in *store.open_facts(), *store.sealed_facts():
        if other.input_hash == given and other.id != new.id:
            raise RefusedError(f"That would give it the same input as {other.id}. {old.id} is as it was.")
    findings = list(stale_tools.check_case(new, store.toolbox))
    if not is_scanned(new):
        findings += personal_data.scan([new], context.scrubber)
        new = new.with_provenance(scan=new_scan(new, patterns_only=context.patterns_only))
    if findings:
        raise RefusedError(f"{old.id} is as it was, because the change doesn't pass the checks:\n{describe(findings)}")
    return new.with_provenance(reviewed=True, approved_by=store.git.user())
