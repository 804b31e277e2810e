"""Make new cases from the open entries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from goldset.actions.context import Context
from goldset.actions.intake import Intake, take
from goldset.actions.lookup import not_readable
from goldset.checks import personal_data, stale_tools
from goldset.errors import InvalidError, RefusedError
from goldset.model.draft import Draft
from goldset.model.entry import Entry
from goldset.model.fields import TIERS, Tier
from goldset.model.hashes import is_scanned, new_scan
from goldset.model.problem import Problem
from goldset.model.text import did_you_mean
from goldset.synth.coverage import Coverage
from goldset.synth.gates import Novelty
from goldset.synth.quota import to_fill, to_share
from goldset.synth.rules import RuleMaker


@dataclass(frozen=True)
class SynthOptions:
    count: int | None = None
    fill: bool = False
    offline: bool = False
    tier: Tier | None = None
    category: str | None = None


@dataclass
class Synthesis:
    intake: Intake = field(default_factory=Intake)
    model: str = "rules"
    requested: Counter[Tier] = field(default_factory=Counter)
    waiting: list[str] = field(default_factory=list)


def synth(context: Context, ids: Sequence[str], options: SynthOptions, *, approve: bool) -> Synthesis:
    if options.fill and options.count is not None:
        raise InvalidError("Choose one: a number (--count), or whatever the balance lacks (--fill).")
    store, result = context.store, Synthesis()
    entries, drafts = store.entries.read_all(), store.queue()
    parents = _parents(context, entries, ids, options.category, result.intake.problems)
    have = Counter(entry.metadata.tier for entry in entries)
    variants = [d for d in drafts if d.provenance.source == "synthetic" and not d.missing and d.id not in store.entries]
    if options.fill:
        quota = to_fill(have, store.settings.balance)
        quota = Counter({tier: number for tier, number in quota.items() if options.tier in (None, tier)})
        for draft in variants:
            if (tier := draft.metadata.tier) and quota[tier] and not any(stale_tools.check_case(draft, store.toolbox)):
                quota[tier] -= 1
                result.waiting.append(draft.id)
    else:
        easiest = min(TIERS.index(parent.metadata.tier) for parent in parents)
        tiers = [options.tier] if options.tier else TIERS[easiest:]
        have.update(draft.metadata.tier for draft in variants if draft.metadata.tier)
        quota = to_share(options.count or 3 * len(ids) or 10, tiers, have, store.settings.balance)
    result.requested = +quota
    novelty = Novelty([*entries, *drafts], store.sealed_facts(), store.rejected(), context.salt)
    maker = RuleMaker(Coverage(parents, [*entries, *variants]), novelty, store.toolbox, context.salt)
    made: list[Draft | None] = [maker.make(tier) for tier in TIERS for _ in range(quota[tier])]
    result.intake.drafts = [draft for draft in made if draft]
    take(context, result.intake, approve=approve, waiting=result.waiting)
    return result


def _parents(
    context: Context, entries: list[Entry], ids: Sequence[str], category: str | None, problems: list[Problem]
) -> list[Entry]:
    """Open entries that are free of personal data and fit the tools. A variant is a parent only on request."""
    store, by_id = context.store, {entry.id: entry for entry in entries}
    for id in ids:
        if id in store.holdout.seals:
            raise RefusedError(f"{id} is sealed, and a variant of it would give it away. Choose an open entry.")
        if id not in by_id:
            is_draft = id in store.drafts
            raise RefusedError(f"{id} is a draft. First: goldset approve {id}") if is_draft else not_readable(store, id)
    chosen = [by_id[id] for id in dict.fromkeys(ids)] or [e for e in entries if e.provenance.parent not in by_id]
    known = {entry.metadata.category for entry in chosen}
    chosen = [entry for entry in chosen if category in (None, entry.metadata.category)]
    sealed = {facts.family for facts in store.sealed_facts()}
    unfit = {entry.id: "its family is in the holdout" for entry in chosen if entry.family in sealed}
    unfit |= {e.id: "it doesn't fit the tools" for e in chosen if any(stale_tools.check_case(e, store.toolbox))}
    due = {entry.id: entry for entry in chosen if not is_scanned(entry)}
    for finding in personal_data.scan(list(due.values()), context.scrubber) if due else ():
        unfit[finding.entries[0]] = "it holds personal data"
    problems += [Problem(id, f"left out, since {why}. See: goldset check") for id, why in unfit.items()]
    parents = [
        entry.with_provenance(scan=new_scan(entry, patterns_only=context.patterns_only)) if entry.id in due else entry
        for entry in chosen
        if entry.id not in unfit
    ]
    if not parents:
        lack = (
            f'No open entry has the capability "{category}"{did_you_mean(category, known) or "."}' if category else ""
        )
        raise RefusedError(
            "\n".join(map(str, problems))
            or lack
            or "There is no open entry to vary. Add some: goldset add-from-trace FILE"
        )
    return parents
