"""What a report says. It holds counts and ids, and no text of an entry."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Self

from goldset.model.balance import Balance
from goldset.model.counts import Counts
from goldset.model.facts import Facts
from goldset.model.fields import TIERS, Tier
from goldset.model.finding import Finding
from goldset.model.ledger import KeyUse
from goldset.model.results import Rate, Results
from goldset.model.version import WORK

Coverage = dict[str, dict[str, int]]
"""By name, the open entries of each tier and the `sealed` ones. The largest comes first."""


@dataclass(frozen=True)
class Stage:
    """A release, or the work tree, whose version is "work" and which has no date."""

    version: str
    at: str | None
    agent_commit: str | None
    open: Counts
    holdout: Counts
    changes: list[str]


@dataclass(frozen=True)
class Run:
    at: str
    version: str
    agent_commit: str | None
    agent_dirty: bool
    pass_rate: Rate
    tiers: dict[Tier, Rate]
    gates_passed: bool | None
    """None if it had none."""

    @classmethod
    def of(cls, run: Results) -> Self:
        gates_passed = run.ok if run.gates else None
        return cls(run.at, run.version, run.agent_commit, run.agent_dirty, run.metrics["pass"], run.tiers, gates_passed)

    @classmethod
    def per_commit(cls, runs: Iterable[Results]) -> list[Self]:
        """For each commit and version the fullest run, and of those the last. Oldest first."""
        graded = sorted((run for run in runs if "pass" in run.metrics), key=lambda run: (len(run.entries), run.at))
        chosen = {(run.agent_commit, run.agent_dirty, run.version): run for run in graded}
        return [cls.of(run) for run in sorted(chosen.values(), key=lambda run: (run.at, run.id))]


@dataclass(frozen=True)
class Report:
    dataset: str
    version: str
    description: str
    balance: Balance
    capabilities: Coverage
    tools: Coverage
    stages: list[Stage]
    """Oldest first. The last is the one that the report is about."""
    findings: list[Finding]
    ledger: list[KeyUse]
    budget: int
    budget_used: int
    runs: list[Run]

    @property
    def is_release(self) -> bool:
        return self.version != WORK

    def to_html(self) -> str:
        from goldset.report.page import render

        return render(self)


def coverage(
    open_split: Collection[Facts],
    sealed: Collection[Facts],
    known: Iterable[str],
    names_of: Callable[[Facts], Iterable[str]],
) -> Coverage:
    """Of tools or of capabilities. Those that are `known` are listed even with no entry."""
    rows = defaultdict[str, Counter[str]](Counter, {name: Counter() for name in known})
    for facts in open_split:
        for name in names_of(facts):
            rows[name][facts.tier] += 1
    for facts in sealed:
        for name in names_of(facts):
            rows[name]["sealed"] += 1
    ordered = sorted(rows.items(), key=lambda row: (-row[1].total(), row[0]))
    return {name: {part: row[part] for part in (*TIERS, "sealed")} for name, row in ordered}
