"""What the user asked for, and the refusals where it can't be had."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from goldset.errors import InvalidError, RefusedError
from goldset.model.draft import Draft
from goldset.model.fields import TIERS, Tier
from goldset.model.hashes import is_scanned
from goldset.model.problem import Problem
from goldset.model.text import did_you_mean
from goldset.synth.quota import Goal
from goldset.synth.rotation import R, Recipe
from goldset.synth.stock import Stock, tiers_of

_PER_ID, _IN_ALL = 3, 10


@dataclass(frozen=True)
class SynthOptions:
    count: int | None = None
    fill: bool = False
    offline: bool = False
    tier: Tier | None = None
    category: str | None = None
    kinds: Sequence[str] = ()
    """Such as `typos` or `paraphrase`. Default: all."""

    def covers(self, draft: Draft, ids: Sequence[str]) -> bool:
        """Whether this same command could have made the draft, as it stands. Only then may it approve it."""
        labels, origin = draft.metadata, draft.provenance
        filed = is_scanned(draft) and self.tier in (None, labels.tier) and self.category in (None, labels.category)
        return filed and (not ids or origin.parent in ids) and (not self.kinds or origin.variant in self.kinds)


def chosen_kinds(names: Sequence[str], kinds: Sequence[R], others: Sequence[Recipe], where_others: str) -> list[R]:
    wanted, known = [name.lower().replace("-", "_") for name in names], [kind.name for kind in kinds]
    for name in wanted:
        if name not in known:
            is_other = any(name == other.name for other in others)
            fault = f"{where_others}." if is_other else f"is not known{did_you_mean(name, known) or '.'}"
            raise InvalidError(f'The kind "{name}" {fault} Here, the kinds are: {", ".join(known)}.')
    return [kind for kind in kinds if not wanted or kind.name in wanted]


def goal_for(
    stock: Stock, ids: Sequence[str], options: SynthOptions, possible: Collection[Tier], waiting: Sequence[Draft]
) -> Goal:
    """`waiting` are the drafts that count towards a fill."""
    tiers = [tier for tier in TIERS if options.tier in (None, tier)]
    if options.fill:
        return Goal(stock.settings.balance, tiers_of([*stock.entries.values(), *waiting]), tiers, None)
    if not (tiers := [tier for tier in tiers if tier in possible]):
        what = " ".join(filter(None, [options.tier, " or ".join(options.kinds)]))
        raise RefusedError(
            f"These entries give no {what} variant. A variant is never easier than its parent, and some kinds need "
            "a tool call or a value in the query. Choose other entries, or leave out --tier and --kind."
        )
    count = (_PER_ID * len(set(ids)) or _IN_ALL) if options.count is None else options.count
    return Goal(stock.settings.balance, tiers_of(stock.cases), tiers, count)


def nothing_to_start_from(
    stock: Stock, options: SynthOptions, problems: Sequence[Problem], *, by_rule: bool
) -> RefusedError:
    if problems:
        return RefusedError("\n".join([*map(str, problems), "No entry is left to make variants of."]))
    if options.category and stock.entries:
        near = did_you_mean(options.category, {entry.metadata.category for entry in stock.entries.values()})
        return RefusedError(f'None of these open entries has the capability "{options.category}"{near or "."}')
    add = "Approve some drafts: goldset review" if stock.drafts else "Add some: goldset add-from-trace FILE"
    other = (
        "With an API key, a model can also start from the tool definitions or the chunk index."
        if by_rule
        else "Or name the agent's tools, or a chunk index with texts, in dataset.yaml."
    )
    return RefusedError(f"There is no open entry to make variants of. {add}\n{other}")
