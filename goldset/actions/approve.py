"""Turn drafts into entries: scan them, check them, and put each new family in a split."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from goldset.actions.context import Context
from goldset.actions.lookup import find_editable
from goldset.actions.scrub import scrub_drafts
from goldset.checks import personal_data, stale_tools
from goldset.errors import InvalidError
from goldset.model.admission import Admission
from goldset.model.draft import Draft
from goldset.model.entry import Entry
from goldset.model.facts import Facts
from goldset.model.fields import Split, Tier
from goldset.model.finding import Finding
from goldset.model.hashes import is_scanned, new_scan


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
        drafts = store.queue() if ids is None else find_editable(store, ids)
        drafts = [draft.filed(tier=tier) for draft in drafts]
        return approve_drafts(context, drafts, reviewed=True, split=split, scrub=scrub, accept_pii=accept_pii)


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
    return Approval([e.id for e in placed["open"]], [e.id for e in placed["holdout"]], held + refusals, replaced)


def _incomplete(draft: Draft) -> Finding:
    fix = f"goldset approve {draft.id} --tier TIER" if draft.has_expectation else f"goldset edit {draft.id}"
    return Finding.error("incomplete", f"It needs {' and '.join(draft.missing)}: {fix}", draft.id)


def _checked(
    context: Context, drafts: list[Draft], held: list[Finding], *, reviewed: bool, accept_pii: bool
) -> Iterator[Entry]:
    """The entries that pass the checks of a single entry. Findings against the others go to `held`."""
    store = context.store
    scan_was = {draft.id: draft.provenance.scan for draft in drafts if is_scanned(draft)}
    due = [draft for draft in drafts if draft.id not in scan_was]
    personal = {finding.entries[0]: finding for finding in personal_data.scan(due, context.scrubber)} if due else {}
    who = store.git.user()
    for draft in drafts:
        findings = list(stale_tools.check_case(draft.with_provenance(free_params=None), store.toolbox))
        if draft.id in personal and not accept_pii:
            findings.append(personal[draft.id])
        held += findings
        if not findings:
            fresh = new_scan(draft, patterns_only=context.patterns_only, accepted=draft.id in personal)
            record = {"scan": scan_was.get(draft.id) or fresh, "reviewed": reviewed, "approved_by": who}
            if store.toolbox.tools:
                record["free_params"] = stale_tools.free_params(draft, store.toolbox)
            yield draft.with_provenance(**record).to_entry()
