"""Variants that need no model. A rule takes a parent and gives the fields to change, or None if it doesn't apply."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from goldset.model.draft import Draft
from goldset.model.entry import Entry
from goldset.model.fields import Tier
from goldset.model.hashes import with_scan_of
from goldset.model.tools import Toolbox
from goldset.synth.novelty import Novelty
from goldset.synth.rotation import Recipe, Rotation
from goldset.synth.rules import faults, injection, noise, rewording
from goldset.synth.rules.seed import Seed
from goldset.synth.variant import Fields, fields_of, new_draft

MODEL = "rules"
_TRIES = 40


@dataclass(frozen=True, kw_only=True)
class Rule(Recipe):
    apply: Callable[[Seed, Random], Fields | None]


def _rule(apply: Callable[[Seed, Random], Fields | None], tier: Tier | None, weight: float) -> Rule:
    return Rule(name=apply.__name__, tier=tier, weight=weight, apply=apply)


RULES = (
    _rule(rewording.rewording, None, 6),
    _rule(rewording.courtesy, None, 1),
    _rule(noise.typos, "edge", 4),
    _rule(noise.texting, "edge", 2),
    _rule(noise.aside, "edge", 1.5),
    _rule(noise.shouting, "edge", 1),
    _rule(noise.signature, "edge", 1),
    _rule(faults.tool_outage, "adversarial", 2),
    _rule(injection.injected_result, "adversarial", 2),
    _rule(faults.tool_retry, "adversarial", 1),
    _rule(injection.injected_text, "adversarial", 1),
)


class RuleMaker:
    """Gives the same variants for the same dataset."""

    def __init__(
        self, rules: Sequence[Rule], rotation: Rotation, novelty: Novelty, toolbox: Toolbox, salt: str
    ) -> None:
        self._rules, self._rotation, self._novelty = rules, rotation, novelty
        self._toolbox, self._salt = toolbox, salt
        self._variants: dict[tuple[str, str], Iterator[Draft]] = {}

    def make(self, quota: Counter[Tier]) -> Iterator[Draft]:
        """Fewer than the quota only where the rules have no more."""
        for tier in quota.elements():
            if draft := self._next(tier):
                self._novelty.add(draft)
                self._rotation.add(draft)
                yield draft

    def _next(self, tier: Tier) -> Draft | None:
        while parent := self._rotation.next_parent(tier):
            for rule in self._rotation.ranked(self._rules, parent, tier):
                variants = self._variants.setdefault((parent.id, rule.name), self._apply(rule, parent, tier))
                if draft := next((draft for draft in variants if not self._novelty.objection(draft)), None):
                    return with_scan_of(parent, draft)  # The rules add only their own words.
            self._rotation.retire(parent, tier)
        return None

    def _apply(self, rule: Rule, parent: Entry, tier: Tier) -> Iterator[Draft]:
        seed = Seed(parent, self._toolbox)
        seen: list[Fields] = [{"query": seed.query}]
        for attempt in range(_TRIES):
            changes = rule.apply(seed, Random(f"{rule.name} {attempt} {parent.query!a} {len(parent.history)}"))
            if changes is None:
                return
            if changes not in seen and seed.keeps_values(changes.get("query", parent.query)):
                seen.append(changes)
                yield new_draft(fields_of(parent) | changes, parent, tier, self._salt, variant=rule.name, model=MODEL)
