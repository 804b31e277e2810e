"""Turn drafts into entries: scan them, check them, and put each new family in a split."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from goldset.actions.context import Context
from goldset.actions.lookup import find_editable
from goldset.actions.scrub import scrub_drafts
from goldset.checks import expectations, personal_data, stale_chunks, stale_tools
from goldset.checks.sealed_drafts import exposing
from goldset.errors import InvalidError
from goldset.model.admission import Admission
from goldset.model.chunks import ChunkIndex
from goldset.model.draft import Draft
from goldset.model.entry import Entry
from goldset.model.facts import Facts
from goldset.model.fields import Split, Tier
from goldset.model.finding import Finding
from goldset.model.hashes import expectation_hash, is_scanned, new_scan
from goldset.store.dataset import DatasetStore


@dataclass(frozen=True)
class Approval:
    open: list[str] = field(default_factory=list)
    sealed: list[str] = field(default_factory=list)
    held: list[Finding] = field(default_factory=list)
    """Why drafts stay drafts. The first id of each finding is the draft's."""
    replaced: Counter[str] = field(default_factory=Counter)
    """Personal values that were replaced, by kind."""

    @property
    def held_ids(self) -> list[str]:
        return list(dict.fromkeys(finding.entries[0] for finding in self.held))


def approve(
    context: Context,
    ids: Sequence[str] | None,
    *,
    split: Split | None,
    tier: Tier | None,
    scrub: bool,
    accept_pii: bool,
) -> Approval:
    """`ids` may name open entries too, to record that they were read or to settle a finding in them."""
    if scrub and accept_pii:
        raise InvalidError("Choose one: replace the values (--scrub), or say that they aren't personal (--accept-pii).")
    store = context.store
    with store.locked():
        drafts, faults = store.drafts.read_each() if ids is None else (find_editable(store, ids), {})
        if ids is None:
            drafts.sort(key=lambda draft: draft.order or 0)
        drafts = [draft.filed(tier=tier) for draft in drafts]
        approval = approve_drafts(context, drafts, reviewed=True, split=split, scrub=scrub, accept_pii=accept_pii)
    return replace(approval, held=[*(Finding.error("schema", why, id) for id, why in faults.items()), *approval.held])


def approve_drafts(
    context: Context,
    drafts: Sequence[Draft],
    *,
    reviewed: bool,
    split: Split | None = None,
    scrub: bool = False,
    accept_pii: bool = False,
) -> Approval:
    store = context.store
    held = [_incomplete(draft) for draft in drafts if draft.missing]
    ready, replaced = [draft for draft in drafts if not draft.missing], Counter[str]()
    if scrub:
        ready, replaced = scrub_drafts(context, ready)
    with store.locked():
        entries = list(_checked(context, ready, held, reviewed=reviewed, accept_pii=accept_pii))
        facts = [Facts.of(entry, context.salt) for entry in entries]
        admission = Admission(store.open_facts(), store.sealed_facts(), store.settings.holdout)
        unfinished = {finding.entries[0] for finding in held}
        splits, refusals = admission.decide(facts, split, {d.family for d in drafts if d.id in unfinished})
        placed = defaultdict[Split | None, list[Entry]](list)
        for entry in entries:
            placed[splits.get(entry.id)].append(entry)
        with store.change() as change:
            for entry in placed["open"]:
                store.entries.write(change, entry)
            store.holdout.seal(change, placed["holdout"], store.settings.holdout.recipients, context.salt)
            for id in splits:
                store.drafts.delete(change, id)
            for draft in ready if scrub else ():
                if draft.id not in splits and draft.id in store.drafts:
                    store.drafts.write(change, draft)
        # Both calls index what was just written, so that the next command needn't read it.
        store.open_facts()
        sealed = store.sealed_facts()
        held += _with_conflicts(store, refusals, entries)
        left = [draft for draft in drafts if draft.id not in splits and draft.id in store.drafts]
        held += exposing(left, sealed, context.salt)
    return Approval([e.id for e in placed["open"]], [e.id for e in placed["holdout"]], held, replaced)


def _incomplete(draft: Draft) -> Finding:
    fix = f"goldset approve {draft.id} --tier TIER" if draft.has_expectation else f"goldset edit {draft.id}"
    return Finding.error("incomplete", f"It needs {' and '.join(draft.missing)}: {fix}", draft.id)


def _with_conflicts(store: DatasetStore, refusals: list[Finding], entries: list[Entry]) -> Iterator[Finding]:
    """Tell a second entry that expects something else from a mere copy, which the public facts can't do."""
    new = {entry.id: entry for entry in entries}
    for refusal in refusals:
        id, twin = refusal.entries[0], refusal.entries[-1]
        if refusal.check == "duplicate" and id.lower() != twin.lower():
            other = new.get(twin) or store.entries.read(twin)
            if expectation_hash(other) != expectation_hash(new[id]):
                conflict = f"It conflicts with {twin}, which has the same input and other expectations."
                fix = f"If this one is wrong: goldset reject {id}. If that one is: goldset remove {twin}"
                refusal = Finding.error("conflict", f"{conflict} {fix}", id, twin)
        yield refusal


def _checked(
    context: Context, drafts: list[Draft], held: list[Finding], *, reviewed: bool, accept_pii: bool
) -> Iterator[Entry]:
    """The entries that pass the checks of a single entry. Findings against the others go to `held`."""
    store = context.store
    due = {draft.id: draft for draft in drafts if _needs_scan(context, draft)}
    personal = {f.entries[0]: f for f in personal_data.scan(list(due.values()), context.scrubber)} if due else {}
    index = ChunkIndex(store.chunks) if any(draft.chunk_ids() for draft in drafts) else ChunkIndex()
    who = store.git.user()
    for draft in drafts:
        findings = [
            *stale_tools.check_case(draft.with_provenance(free_params=None), store.toolbox),
            *stale_chunks.check_case(draft, index),
            *expectations.check_case(draft, store.toolbox),
        ]
        errors = [finding for finding in findings if finding.severity == "error"]
        if draft.id in personal and not accept_pii:
            errors.append(personal[draft.id])
        held += errors
        if errors:
            continue
        record: dict[str, Any] = {"reviewed": reviewed, "approved_by": who}
        if draft.id in due:
            record["scan"] = new_scan(draft, patterns_only=context.patterns_only, accepted=draft.id in personal)
        if store.toolbox.tools:
            record["free_params"] = stale_tools.free_params(draft, store.toolbox)
        if (hashes := stale_chunks.chunk_hashes(draft, index)) or draft.provenance.chunk_hashes:
            record["chunk_hashes"] = hashes
        yield draft.with_provenance(**record).to_entry()


def _needs_scan(context: Context, draft: Draft) -> bool:
    """Approving an entry again is also the way to replace a scan that used patterns only."""
    scan = draft.provenance.scan
    is_light = scan is not None and scan.patterns_only and not context.patterns_only
    return not is_scanned(draft) or (is_light and draft.id in context.store.entries)
