"""What `run`, `score` and `holdout run` share: choose the entries, grade the outcomes, and keep the results."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from goldset.actions.context import Context
from goldset.clock import now
from goldset.errors import InvalidError, NotFoundError, ScanError
from goldset.grading import metrics, questions, redaction
from goldset.grading.conduct import ended_badly
from goldset.grading.rules import grade_case
from goldset.grading.values import unchecked
from goldset.loading import read_release
from goldset.model.draft import Observed
from goldset.model.entry import Entry
from goldset.model.fields import TIERS
from goldset.model.grading import GradingSettings
from goldset.model.hashes import grading_hash
from goldset.model.results import Check, EntryResult, Gate, Grade, Results
from goldset.model.text import did_you_mean
from goldset.model.version import WORK
from goldset.model.versioned import FORMAT
from goldset.store.releases import ENTRIES
from goldset.store.results import save_results
from goldset.store.snapshots import Snapshot

if TYPE_CHECKING:
    from goldset.actions.judging import Judging

Outcomes = Sequence[tuple[Entry, Sequence[Observed]]]
_ON_CALLS = ("tool_selection", "required_tools", "forbidden_tools", "confirmation")


@dataclass(frozen=True)
class GradeOptions:
    version: str | None = None
    """Default: the latest release, or the work tree if there is none."""
    only: Sequence[str] = ()
    """Ids, tiers and capabilities. An entry is graded if any of them names it."""
    least: Mapping[str, float] = field(default_factory=dict)
    """Gates, in addition to those of dataset.yaml or in their place."""
    judge: bool = False
    trust_judge: bool = False
    keep_outcomes: bool = False


@dataclass(frozen=True)
class Assessment:
    results: Results
    warnings: list[str]
    ok: bool
    """The gates passed, and the judge, if there was one, could be reached to the end."""


class Assessor:
    """All that can be refused is refused on making one, before the agent has cost anything."""

    def __init__(
        self, context: Context, options: GradeOptions, repeats: int | None = None, *, own_gates_only: bool = False
    ) -> None:
        self.context, self.options, self.store = context, options, context.store
        self.warnings: list[str] = []
        self.version, self.sha256, self.all_entries = self._dataset()
        self.entries = _chosen(self.all_entries, options.only)
        own = GradingSettings.parse({"min": dict(options.least)}, "gates").min
        self.least = own if own_gates_only else self.store.settings.grading.min | own
        self.judging: Judging | None = None
        if options.judge or options.trust_judge:
            from goldset.actions import judging

            self.judging = judging.Judging(context, self.warnings, trust=options.trust_judge)
        self.judge = self.judging.use if self.judging else None
        scopes = {*TIERS, *(entry.metadata.category for entry in self.all_entries)}
        metrics.require_gateable(self.least, scopes, self.judge, repeats)
        if self.judging or options.keep_outcomes:
            context.scrubber.scrub(["Is the scrubber there?"])
        self.agent_commit = self.store.agent.resolve("HEAD")
        self._dirty = bool(self.agent_commit and self.store.agent.changes())

    def _dataset(self) -> tuple[str | None, str, Sequence[Entry]]:
        store, version = self.store, self.options.version
        if version.lower() == WORK if version else not store.releases.versions():
            entries = store.entries.read_all()
            return None, Snapshot(entries, ()).sha256[ENTRIES], entries
        manifest = store.releases.select(version)
        with suppress(InvalidError):  # A half-edited entry doesn't keep a release from being graded.
            if not version and {facts.id: facts.grading_hash for facts in store.open_facts()} != manifest.entries:
                self.warnings.append(
                    f"Entries changed since v{manifest.version}. To grade them as they are, give the version {WORK}."
                )
        return manifest.version, manifest.sha256, read_release(store.releases, manifest)

    def graded(self, outcomes: Outcomes, *, sealed: bool = False) -> list[EntryResult]:
        """What it gives holds no text of the agent's that wasn't scrubbed."""
        keep = bool(self.judging) or self.options.keep_outcomes
        flat = [(entry, outcome) for entry, own in outcomes for outcome in own]
        grades = [self._grade(entry, outcome, keep) for entry, outcome in flat]
        finished = [outcome for _, outcome in flat if not ended_badly(outcome)]
        if finished and not any("tool_calls" in outcome.model_fields_set for outcome in finished):
            grades = self._with_calls_unknown(grades)
        if sealed and not self.judging:
            grades = list(map(redaction.withheld, grades))
        try:
            grades = redaction.scrubbed(grades, [entry for entry, _ in flat], self.context.scrubber)
        except ScanError as error:
            if keep:
                raise
            self.warnings.append(f"Failures don't quote the agent, whose text couldn't be scanned: {error}")
            grades = list(map(redaction.withheld, grades))
        rest = iter(self.judging.judged(grades, cached=not sealed) if self.judging else grades)
        return [_result(entry, [next(rest) for _ in own]) for entry, own in outcomes]

    def _grade(self, entry: Entry, outcome: Observed, keep: bool) -> Grade:
        grade = grade_case(entry, outcome, self.store.toolbox)
        if not keep:
            return redaction.without_outcome(grade)
        on_chunks = questions.about_retrieval(entry, outcome, self.store.chunks.texts) if grade.retrieval else ()
        return grade.replace(input=questions.task(entry), questions=[*grade.questions, *on_chunks])

    def _with_calls_unknown(self, grades: list[Grade]) -> list[Grade]:
        """An agent that never reports a call would keep every rule against one."""
        if any(check.name in _ON_CALLS for grade in grades for check in grade.checks):
            shape = '{"tool_calls": [{"tool", "params"}], "response"}'
            self.warnings.append(f"The agent reports no calls, so no rule about them can pass. Give {shape}.")

        def unknown(check: Check) -> Check:
            is_unearned = check.name in _ON_CALLS and check.status == "passed"
            return unchecked(check.name, "its calls", "no outcome has tool_calls") if is_unearned else check

        return [grade.replace(checks=list(map(unknown, grade.checks))) for grade in grades]

    def finish(self, agent: str, outcomes: Outcomes, missing: Sequence[str] = ()) -> Assessment:
        entries, at = self.graded(outcomes), now(precise=True)
        fields = {
            "format": FORMAT,
            "id": f"{at[:10]}-{at[11:23].replace(':', '').replace('.', '')}-{secrets.token_hex(2)}",
            "at": f"{at[:19]}Z",
            "dataset": self.store.name,
            "version": self.version,
            "sha256": self.sha256,
            "agent": agent,
            "agent_commit": self.agent_commit,
            "agent_dirty": self._dirty,
            "judge": self.judge,
            "patterns_only": self.context.patterns_only,
            "metrics": metrics.all_metrics(entries, self.least),
            "tiers": metrics.pass_rates(entries, "tier"),
            "capabilities": metrics.pass_rates(entries, "category"),
            "gates": metrics.gates(self.least, entries, missing=len(missing)),
        }
        results = Results.parse(fields | {"missing": list(missing), "entries": entries}, "results")
        try:
            save_results(self.store.layout, results)
        except OSError as error:
            self.warnings.append(f"The results were not saved in the workspace: {error.strerror}.")
        return Assessment(results, self.warnings, self.is_ok(results.gates))

    def is_ok(self, gates: Sequence[Gate]) -> bool:
        return all(gate.passed for gate in gates) and not (self.judging and self.judging.broke)


def _chosen(entries: Sequence[Entry], only: Sequence[str]) -> list[Entry]:
    if not entries:
        raise NotFoundError("There is no open entry to grade. Approve some drafts: goldset review")
    names = [{entry.id, entry.metadata.tier, entry.metadata.category} for entry in entries]
    for name in only:
        if name not in (known := set[str]().union(*names)):
            raise NotFoundError(
                f'No open entry has the id, tier or capability "{name}"{did_you_mean(name, known) or "."}'
            )
    return [entry for entry, own in zip(entries, names, strict=True) if not only or not own.isdisjoint(only)]


def _result(entry: Entry, grades: list[Grade]) -> EntryResult:
    tier, category, basis = entry.metadata.tier, entry.metadata.category, grading_hash(entry)
    return EntryResult(
        id=entry.id, tier=tier, category=category, family=entry.family, grading_hash=basis, grades=grades
    )
