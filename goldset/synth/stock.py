"""What a dataset holds when synthesis starts, and which of it may be a parent."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from goldset.checks import expectations, personal_data, stale_chunks, stale_tools, variants
from goldset.model.chunks import ChunkIndex
from goldset.model.draft import Draft
from goldset.model.entry import Case, Entry
from goldset.model.facts import Facts
from goldset.model.fields import Tier
from goldset.model.problem import Problem
from goldset.model.settings import DatasetSettings
from goldset.model.tools import Toolbox
from goldset.synth.novelty import Novelty

if TYPE_CHECKING:
    from goldset.privacy import Scrubber


@dataclass(frozen=True)
class Stock:
    settings: DatasetSettings
    toolbox: Toolbox
    chunks: ChunkIndex
    entries: dict[str, Entry]
    """The open split, by id."""
    drafts: list[Draft]
    sealed: list[Facts]

    @cached_property
    def waiting(self) -> list[Draft]:
        """Synthetic drafts that lack only their approval."""
        made = [d for d in self.drafts if d.provenance.source == "synthetic" and d.id not in self.entries]
        if not made:
            return []
        known = Novelty(self.entries.values(), self.sealed, set(), self.settings.salt, ignore_marks=False)
        return [draft for draft in made if not (draft.missing or self.flaw(draft) or known.objection(draft))]

    @property
    def cases(self) -> list[Case]:
        return [*self.entries.values(), *self.waiting]

    @cached_property
    def _sealed_families(self) -> set[str]:
        return {facts.family for facts in self.sealed}

    def flaw(self, case: Case) -> str | None:
        """Why no variant of it could be approved."""
        if case.family in self._sealed_families:
            return "its family is in the holdout"
        if any(stale_tools.check_case(case, self.toolbox)):
            return "it doesn't fit the tools"
        if expectations.has_errors(case, self.toolbox):
            return "its expectation is empty or can't be met"
        if any(finding.severity == "error" for finding in stale_chunks.check_case(case, self.chunks)):
            return "it expects a chunk that is gone"
        if variants.is_outdated(case, self.entries.get(case.provenance.parent or ""), self.settings.salt):
            return "its own parent was changed or removed"
        return None

    def parents(
        self, ids: Sequence[str], category: str | None, scrubber: "Scrubber", *, to_send: bool
    ) -> tuple[list[Entry], list[Problem]]:
        """Those named, or else all but the variants. Each has been scanned, also if it was edited by hand.

        What is `to_send` to a model gets the full scan, unless this run too uses patterns only.
        """
        originals = (entry for entry in self.entries.values() if entry.provenance.parent not in self.entries)
        named = [self.entries[id] for id in dict.fromkeys(ids)]
        chosen = [entry for entry in named or originals if category in (None, entry.metadata.category)]
        flaws = {entry.id: f"{flaw}. See: goldset check" for entry in chosen if (flaw := self.flaw(entry))}
        sound = [entry for entry in chosen if entry.id not in flaws]
        parents, findings = personal_data.with_scans(sound, scrubber, by_model=to_send and not scrubber.patterns_only)
        flaws |= {finding.entries[0]: "it holds personal data. See: goldset check --rescan" for finding in findings}
        return parents, [Problem(id, f"left out, since {flaw}") for id, flaw in flaws.items()]


def tiers_of(cases: Sequence[Case]) -> Counter[Tier]:
    return Counter(case.metadata.tier for case in cases if case.metadata.tier)
