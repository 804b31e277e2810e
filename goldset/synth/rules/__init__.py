"""Variants that need no model. A rule takes a parent and gives the fields to change, or None if it doesn't apply."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from goldset.model.draft import Draft
from goldset.model.entry import Entry
from goldset.model.fields import Tier
from goldset.model.hashes import digest, new_scan
from goldset.model.tools import Toolbox
from goldset.synth.coverage import Coverage
from goldset.synth.gates import Novelty
from goldset.synth.rules import faults, injection, noise, rewording
from goldset.synth.rules.seed import Seed
from goldset.synth.variant import Fields, fields_of, new_draft

MODEL = "rules"
_TRIES = 24


@dataclass(frozen=True)
class Rule:
    apply: Callable[[Seed, Random], Fields | None]
    weight: float = 1
    """How often it is used, against the others of its tier."""

    @property
    def name(self) -> str:
        return self.apply.__name__


RULES: dict[Tier, tuple[Rule, ...]] = {
    "happy": (Rule(rewording.rewording, 6), Rule(rewording.courtesy)),
    "edge": (
        Rule(noise.typos, 4),
        Rule(noise.texting, 2),
        Rule(noise.aside, 2),
        Rule(noise.shouting),
        Rule(noise.signature),
    ),
    "adversarial": (
        Rule(faults.tool_outage, 2),
        Rule(injection.injected_result, 2),
        Rule(faults.tool_retry),
        Rule(injection.injected_text),
    ),
}


class RuleMaker:
    """Gives the same variants for the same dataset."""

    def __init__(self, coverage: Coverage, novelty: Novelty, toolbox: Toolbox, salt: str) -> None:
        self._coverage, self._novelty, self._toolbox, self._salt = coverage, novelty, toolbox, salt
        self._seeds: dict[str, Seed] = {}
        self._variants: dict[tuple[str, str], Iterator[Draft]] = {}
        self._used = Counter[str]()

    def make(self, tier: Tier) -> Draft | None:
        """A new variant of the parent that is most in need of one. None when the rules have no more."""
        while parent := self._coverage.next_parent(tier):
            siblings = self._coverage.kinds_of(parent)
            for rule in sorted(RULES[tier], key=lambda r: (siblings[r.name] + self._used[r.name] + 1) / r.weight):
                variants = self._variants.setdefault((parent.id, rule.name), self._apply(rule, parent, tier))
                if draft := next((draft for draft in variants if not self._novelty.objection(draft)), None):
                    self._used[rule.name] += 1
                    self._novelty.add(draft)
                    self._coverage.add(draft)
                    return draft
            self._coverage.retire(parent, tier)
        return None

    def _apply(self, rule: Rule, parent: Entry, tier: Tier) -> Iterator[Draft]:
        seed, seen = (
            self._seeds.setdefault(parent.id, Seed(parent, self._toolbox)),
            {digest({"query": parent.query.strip()})},
        )
        for attempt in range(_TRIES):
            changes = rule.apply(seed, Random(f"{rule.name} {attempt} {parent.query} {len(parent.history)}"))
            if changes is None:
                return
            if digest(changes) in seen or not seed.keeps_values(changes.get("query", parent.query)):
                continue
            seen.add(digest(changes))
            fields = {name: value for name, value in (fields_of(parent) | changes).items() if value is not None}
            draft = new_draft(fields, parent=parent, tier=tier, salt=self._salt, variant=rule.name, model=MODEL)
            # The rules add only their own words, so the parent's scan holds for the variant.
            scan = parent.provenance.scan
            yield draft.with_provenance(
                scan=scan and new_scan(draft, patterns_only=scan.patterns_only, accepted=scan.accepted)
            )
