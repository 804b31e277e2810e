"""A grade, and the results file that holds a run's grades."""

from typing import Literal

from pydantic import Field, JsonValue

from goldset.model.base import Model
from goldset.model.draft import Observed
from goldset.model.fields import Id, Tier
from goldset.model.labels import Question
from goldset.model.versioned import Versioned

Status = Literal["passed", "failed", "not judged"]


class Check(Model):
    """What one rule, or the judge, made of an outcome."""

    name: str
    status: Status
    expected: str = ""
    got: str = ""
    by_judge: bool = False
    advisory: bool = False
    """The verdict of a judge that may not gate. It is shown, and decides nothing."""
    quotes: bool = Field(False, exclude=True)
    """`got` holds the agent's own text, which is yet to be scrubbed."""

    def __str__(self) -> str:
        return f"{self.name}: expected {self.expected}; {self.got}" if self.expected else f"{self.name}: {self.status}"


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
    latency_ms: float | None = None
    outcome: Observed | None = None
    """A results file has this and the next two, scrubbed, where the run had `--keep-outcomes` or `--judge`."""
    input: dict[str, JsonValue] = Field(default_factory=dict)
    """The query, and any history, context and criterion."""
    questions: list[Question] = Field(default_factory=list)

    @property
    def status(self) -> Status:
        found = {check.status for check in self.checks if not check.advisory}
        return "failed" if "failed" in found else "passed" if "passed" in found else "not judged"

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


class EntryResult(Model):
    id: Id
    tier: Tier
    category: str
    family: Id
    grading_hash: str
    """Two runs are compared only on entries where it is the same."""
    grades: list[Grade]
    """One for each repeat."""

    @property
    def share(self) -> float | None:
        """Of its repeats, how many passed. None if nothing could be checked."""
        graded = [grade.passed for grade in self.grades if grade.status != "not judged"]
        return sum(graded) / len(graded) if graded else None

    @property
    def status(self) -> Status:
        return "not judged" if self.share is None else "passed" if self.share == 1 else "failed"

    @property
    def failures(self) -> list[str]:
        return list(dict.fromkeys(failure for grade in self.grades for failure in grade.failures))


class Rate(Model):
    """A mean over entries, with its 95% interval."""

    value: float
    low: float
    high: float
    entries: int
    families: int


class Gate(Model):
    metric: str
    least: float
    value: float | None
    passed: bool
    reason: str = ""
    """Why it failed, where its value doesn't say."""

    def __str__(self) -> str:
        # Rounded down, so that a near miss doesn't read as the least value itself.
        found = self.reason or f"it is {int((self.value or 0) * 1000 + 1e-6) / 1000:g}"
        return f"Gate {self.metric} >= {self.least:g} {'passed' if self.passed else 'FAILED'}: {found}."


class JudgeUse(Model):
    model: str
    fingerprint: str
    """Of the model, the rubrics and the examples."""
    kappa: float | None
    gates: bool
    """Whether its verdicts count: it is calibrated, or the user said so."""


class Results(Versioned):
    """.goldset/results/NAME/ID.json, and what `run --json` prints. It never holds a sealed entry."""

    id: Id
    at: str
    dataset: str
    version: str | None
    """None for the work tree."""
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

    @property
    def ok(self) -> bool:
        return all(gate.passed for gate in self.gates)
