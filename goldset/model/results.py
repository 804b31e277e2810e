"""A grade, and the results file that holds a run's grades. docs/grading.md lists the stored fields."""

from typing import Literal, Self

from pydantic import Field, JsonValue

from goldset.model.base import Model
from goldset.model.draft import Observed
from goldset.model.entry import Entry
from goldset.model.fields import Id, Tier
from goldset.model.hashes import grading_hash
from goldset.model.labels import Question
from goldset.model.version import WORK
from goldset.model.versioned import Versioned

Status = Literal["passed", "failed", "not judged"]


def _overall(parts: set[Status]) -> Status:
    """Of an outcome by its checks, and of an entry by its repeats."""
    if "failed" in parts:
        return "failed"
    return "passed" if "passed" in parts else "not judged"


class Check(Model):
    """What one rule, or the judge, made of an outcome."""

    name: str
    status: Status
    expected: str = ""
    reason: str = ""
    """What happened instead, or why it was not judged."""
    by_judge: bool = False
    advisory: bool = False
    """The verdict of a judge that may not gate. It is shown, and decides nothing."""
    needs_scrub: bool = Field(False, exclude=True, repr=False)
    """`reason` quotes the agent's own text."""

    def __str__(self) -> str:
        if not self.expected:
            return f"{self.name}: {self.status}"
        return f"{self.name}: expected {self.expected}; {self.reason}"


class Retrieval(Model):
    """Where the expected chunks came, which gives precision and recall at any K."""

    expected: int
    ranks: list[int]
    """For each one that was retrieved, its best place in any search, from 1."""
    searches: int

    def recall(self, k: int) -> float:
        return sum(rank <= k for rank in self.ranks) / self.expected

    def precision(self, k: int) -> float:
        return sum(rank <= k for rank in self.ranks) / (k * max(self.searches, 1))


class Grade(Model):
    """How one outcome met one entry."""

    checks: list[Check]
    retrieval: Retrieval | None = None

    @property
    def status(self) -> Status:
        return _overall({check.status for check in self.checks if not check.advisory})

    @property
    def passed(self) -> bool:
        """At least one check ran, and none failed."""
        return self.status == "passed"

    @property
    def failures(self) -> list[str]:
        """For each failed check: its name, what was expected and what happened."""
        return [str(check) for check in self.checks if check.status == "failed" and not check.advisory]

    @property
    def not_judged(self) -> list[str]:
        """The checks that need a judge, or something that the outcome doesn't record."""
        return [str(check) for check in self.checks if check.status == "not judged"]

    def __bool__(self) -> bool:
        """So that `assert grade(...)` can fail."""
        return self.passed


class Attempt(Grade):
    """One repeat of an entry in a run."""

    latency_ms: float | None = None
    outcome: Observed | None = None
    """A results file has this and the next two, scrubbed, where the run had `--keep-outcomes` or `--judge`."""
    input: dict[str, JsonValue] = Field(default_factory=dict)
    """The query, and any history, context and criterion."""
    questions: list[Question] = Field(default_factory=list)


class EntryResult(Model):
    id: Id
    status: Status
    tier: Tier
    category: str
    family: Id
    grading_hash: str
    """Two runs are compared only on entries where it is the same."""
    attempts: list[Attempt] = Field(min_length=1)

    @classmethod
    def of(cls, entry: Entry, attempts: list[Attempt]) -> Self:
        return cls(
            id=entry.id,
            status=_overall({attempt.status for attempt in attempts}),
            tier=entry.metadata.tier,
            category=entry.metadata.category,
            family=entry.family,
            grading_hash=grading_hash(entry),
            attempts=attempts,
        )

    @property
    def passes(self) -> list[bool]:
        """For each repeat of which something could be checked, whether it passed."""
        statuses = (attempt.status for attempt in self.attempts)
        return [status == "passed" for status in statuses if status != "not judged"]

    @property
    def pass_rate(self) -> float | None:
        passes = self.passes
        return sum(passes) / len(passes) if passes else None

    @property
    def failures(self) -> list[str]:
        return list(dict.fromkeys(failure for attempt in self.attempts for failure in attempt.failures))

    def without_judge(self) -> Self:
        attempts = [one.replace(checks=[check for check in one.checks if not check.by_judge]) for one in self.attempts]
        return self.replace(attempts=attempts, status=_overall({attempt.status for attempt in attempts}))


class Rate(Model):
    """A mean over entries, with its 95% interval."""

    value: float
    low: float
    high: float
    entries: int
    families: int


class Gate(Model):
    metric: str
    min: float
    value: float | None
    passed: bool
    reason: str = ""
    """Why it failed, where its value doesn't say."""

    def __str__(self) -> str:
        # Rounded down, so that a near miss doesn't read as the least value itself.
        found = self.reason or f"it is {int((self.value or 0) * 1000 + 1e-6) / 1000:g}"
        return f"Gate {self.metric} >= {self.min:g} {'passed' if self.passed else 'FAILED'}: {found}."


class JudgeUse(Model):
    model: str
    fingerprint: str
    """Of the model, the rubrics and the examples."""
    kappa: float | None
    advisory: bool
    """Its verdicts decide nothing: it is not calibrated, and the user didn't say to trust it."""


def version_title(version: str) -> str:
    return "work tree" if version == WORK else f"v{version}"


class Results(Versioned):
    """.goldset/results/NAME/ID.json, and what `run --json` prints. It never holds a sealed entry."""

    id: Id
    at: str
    ok: bool
    """The gates passed, and the judge, if there was one, could be reached to the end."""
    dataset: str
    version: str
    """A release's number, or "work"."""
    sha256: str
    agent: str
    agent_commit: str | None
    agent_dirty: bool
    judge: JudgeUse | None
    patterns_only: bool
    """The agent's text was scrubbed without the model that finds names."""
    metrics: dict[str, Rate]
    """By name: `pass`, `pass^K`, `recall@K`, `precision@K` and each check. What nothing measured is absent."""
    tiers: dict[Tier, Rate]
    capabilities: dict[str, Rate]
    gates: list[Gate]
    missing: list[Id]
    """Entries for which `score` found no outcome."""
    entries: list[EntryResult]
