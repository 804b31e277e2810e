"""Move whole families between the open split and the holdout."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from goldset.actions.context import Context
from goldset.actions.holdout import key_use
from goldset.actions.lookup import not_readable
from goldset.actions.vetting import vet
from goldset.checks import personal_data
from goldset.errors import RefusedError
from goldset.model.admission import Admission
from goldset.model.entry import Entry
from goldset.model.facts import Facts, Seal
from goldset.model.finding import Finding, describe
from goldset.model.hashes import is_scanned, new_scan
from goldset.model.ledger import last_worn
from goldset.model.splits import Splitter
from goldset.store.dataset import DatasetStore
from goldset.store.results import forget
from goldset.store.transaction import Transaction


@dataclass(frozen=True)
class Moved:
    sealed: list[str]
    exposed: list[str]
    """Those of them whose text git or an earlier release still holds."""
    drafts: list[str]
    """Drafts of their families, which give the text away until they are approved or rejected."""
    retired: list[str] = field(default_factory=list)
    held: list[Finding] = field(default_factory=list)
    """Why drafts were of no use to a rotation."""


def seal(context: Context, ids: Sequence[str]) -> Moved:
    """It needs no private key."""
    store = context.store
    with store.change() as change:
        for id in ids:
            if id in store.drafts and id not in store.entries:
                raise RefusedError(f"{id} is a draft. Seal it with: goldset approve {id} --split holdout")
            if id not in store.entries and id not in store.holdout.seals:
                raise not_readable(store, id)
        open_split, named = store.open_facts(), set(ids)
        families = {facts.family for facts in (*open_split, *store.sealed_facts()) if facts.id in named}
        if not (moving := [facts for facts in open_split if facts.family in families]):
            raise RefusedError("Those entries are sealed already.")
        return _seal(context, change, moving)


def rotate(context: Context, reason: str, *, reuse: bool) -> Moved:
    """Retire the families that were sealed when the holdout was last opened or run, and seal fresh ones.

    Fresh are complete drafts of new families, and open families that git has never held. `reuse` admits the others.
    """
    store = context.store
    with store.change() as change:
        use, seals = key_use(store, "rotate", reason), store.holdout.seals.read_all()
        worn = _worn(store, seals)
        retired = {seal.entry.id: seal.entry for seal in worn}
        kept = [seal.entry for seal in seals if seal.entry.id not in retired]
        waiting, held = _fresh_drafts(context)
        chosen = _choose(context, worn, kept, waiting, reuse=reuse)
        if not chosen and not kept:
            raise RefusedError(
                "There is nothing fresh to seal. Add cases, and rotate before you commit them.\n"
                + f"These drafts couldn't be used:\n{describe(held)}\n" * bool(held)
                + "To seal entries that the team and old releases have seen: --reuse"
            )
        moved = _seal(context, change, [facts for facts in chosen if facts.id not in waiting])
        approved = [waiting[facts.id] for facts in chosen if facts.id in waiting]
        store.seal(change, approved)
        for entry in approved:
            store.drafts.delete(change, entry.id)
        for entry in store.holdout.open(worn):
            store.holdout.delete(change, entry.id)
            store.entries.write(change, entry)
        store.holdout.record(change, use.replace(entries=list(retired)))
    return replace(moved, sealed=[*(entry.id for entry in approved), *moved.sealed], retired=list(retired), held=held)


def _worn(store: DatasetStore, seals: list[Seal]) -> list[Seal]:
    used_at = last_worn(store.holdout.ledger())
    families = {seal.entry.family for seal in seals if seal.sealed_at < used_at}
    if not families:
        raise RefusedError("Nothing is worn: no entry was opened or run since it was sealed.")
    return [seal for seal in seals if seal.entry.family in families]


def _fresh_drafts(context: Context) -> tuple[dict[str, Entry], list[Finding]]:
    """As entries, the drafts of new families in which every draft would be approved; and what holds others back."""
    store, drafts = context.store, context.store.queue()
    open_split, sealed = store.open_facts(), store.sealed_facts()
    barred = {facts.family for facts in (*open_split, *sealed)} | {draft.family for draft in drafts if draft.missing}
    entries, held = vet(context, [draft for draft in drafts if draft.family not in barred], reviewed=False)
    admission = Admission(open_split, sealed, store.settings.holdout)
    admitted, refusals = admission.decide([Facts.of(entry, context.salt) for entry in entries], "holdout", ())
    barred |= {draft.family for draft in drafts if draft.id not in admitted}
    return {entry.id: entry for entry in entries if entry.family not in barred}, held + refusals


def _choose(
    context: Context, worn: list[Seal], kept: list[Facts], waiting: dict[str, Entry], *, reuse: bool
) -> list[Facts]:
    store, families = context.store, defaultdict[str, list[Facts]](list)
    for facts in *store.open_facts(), *(Facts.of(entry, context.salt) for entry in waiting.values()):
        families[facts.family].append(facts)
    retired = {id for use in store.holdout.ledger() if use.action == "rotate" for id in use.entries}
    exposed = store.exposed_ids()
    barred = retired if reuse else retired | exposed
    candidates = [family for family in families.values() if not any(facts.id in barred for facts in family)]
    candidates.sort(key=lambda family: (any(facts.id in exposed for facts in family), family[0].input_hash))
    everything = [facts for family in families.values() for facts in family] + [seal.entry for seal in worn]
    return Splitter(store.settings.holdout.share, everything, kept).refill(candidates)


def _seal(context: Context, change: Transaction, moving: list[Facts]) -> Moved:
    store, ids = context.store, [facts.id for facts in moving]
    entries = _scanned(context, store.entries.read_all(ids))
    store.seal(change, entries)
    forget(store.layout, change, ids)
    for id in ids:
        store.entries.delete(change, id)
    families, exposed = {facts.family for facts in moving}, store.exposed_ids()
    drafts = [draft.id for draft in store.queue() if draft.family in families]
    return Moved(ids, [id for id in ids if id in exposed], drafts)


def _scanned(context: Context, entries: list[Entry]) -> list[Entry]:
    """This is the last moment at which a release could find personal data in them."""
    due = [entry for entry in entries if not is_scanned(entry)]
    if findings := list(personal_data.scan(due, context.scrubber)):
        raise RefusedError(f"Nothing was sealed:\n{describe(findings)}")
    scans = {entry.id: new_scan(entry, patterns_only=context.patterns_only) for entry in due}
    return [entry.with_provenance(scan=scans[entry.id]) if entry.id in scans else entry for entry in entries]
