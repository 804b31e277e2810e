"""From grades to metrics, and from metrics to gates."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from goldset.errors import InvalidError, RefusedError
from goldset.grading.statistics import pass_hat, rate
from goldset.model.fields import TIERS
from goldset.model.grading import JUDGE_CHECKS, RULE_CHECKS, Metric
from goldset.model.labels import LEAST_KAPPA, LEAST_LABELS
from goldset.model.results import EntryResult, Gate, Grade, JudgeUse, Rate
from goldset.model.text import count, did_you_mean

USUAL_K = 5


def measure(metric: Metric, entries: Iterable[EntryResult]) -> Rate | None:
    """None if no entry measures it."""
    within = (entry for entry in entries if metric.scope in ("", entry.tier, entry.category))
    return rate((entry.family, score) for entry in within if (score := _score(metric, entry)) is not None)


def _score(metric: Metric, entry: EntryResult) -> float | None:
    if metric.kind == "pass":
        return entry.share
    if metric.kind == "pass^":
        passes = [grade.passed for grade in entry.grades if grade.status != "not judged"]
        return pass_hat(sum(passes), len(passes), metric.k) if len(passes) >= metric.k else None
    scores = [score for grade in entry.grades if (score := _grade_score(metric, grade)) is not None]
    return fmean(scores) if scores else None


def _grade_score(metric: Metric, grade: Grade) -> float | None:
    if metric.k:
        found = grade.retrieval
        return (found.recall if metric.kind == "recall@" else found.precision)(metric.k) if found else None
    statuses = {check.status for check in grade.checks if check.name == metric.kind}
    crashed = statuses and any(check.name == "run" for check in grade.checks)
    return 0.0 if crashed or "failed" in statuses else 1.0 if statuses == {"passed"} else None


def all_metrics(entries: Sequence[EntryResult], gated: Iterable[str]) -> dict[str, Rate]:
    repeats = max((len(entry.grades) for entry in entries), default=1)
    present = {check.name for entry in entries for grade in entry.grades for check in grade.checks}
    metrics = [
        Metric("pass"),
        *([Metric("pass^", repeats)] if repeats > 1 else []),
        *(Metric(name) for name in (*RULE_CHECKS, *JUDGE_CHECKS) if name in present),
        Metric("recall@", USUAL_K),
        Metric("precision@", USUAL_K),
        *map(Metric.parse, gated),
    ]
    return {str(metric): found for metric in metrics if (found := measure(metric, entries))}


def pass_rates(entries: Sequence[EntryResult], by: str) -> dict[str, Rate]:
    """By "tier" or by "category"."""
    groups: dict[str, list[EntryResult]] = {tier: [] for tier in TIERS} if by == "tier" else {}
    for entry in sorted(entries, key=lambda entry: entry.category):
        groups.setdefault(getattr(entry, by), []).append(entry)
    return {name: found for name, own in groups.items() if (found := measure(Metric("pass"), own))}


def require_gateable(least: Mapping[str, float], scopes: set[str], judge: JudgeUse | None, repeats: int | None) -> None:
    """Refuse before the agent runs, where it is clear that a gate can't be measured."""
    for metric in map(Metric.parse, least):
        if metric.scope and metric.scope not in scopes:
            near = did_you_mean(metric.scope, scopes) or "."
            raise InvalidError(f'Gate {metric}: "{metric.scope}" is no tier or capability that can be gated here{near}')
        if metric.kind == "pass^" and repeats and metric.k > repeats:
            raise RefusedError(f"Gate {metric} needs {metric.k} runs of each entry: --repeats {metric.k}")
        if metric.kind in JUDGE_CHECKS and not judge:
            raise RefusedError(f"Gate {metric} needs a judge: --judge")
        if metric.kind in JUDGE_CHECKS and judge and not judge.gates:
            raise RefusedError(
                f"Gate {metric} needs a judge with κ above {LEAST_KAPPA} on {LEAST_LABELS} labels or more.\n"
                "Measure it: goldset calibrate. Or let it gate as it is: --trust-judge"
            )


def gates(least: Mapping[str, float], entries: Sequence[EntryResult], *, missing: int = 0) -> list[Gate]:
    """A gate fails if nothing measured it, and if outcomes that could have failed it are lacking."""
    found = []
    for name, bound in least.items():
        metric = Metric.parse(name)
        value = measured.value if (measured := measure(metric, entries)) else None
        graded = measure(Metric("pass", scope=metric.scope), entries) if metric.kind == "pass^" else None
        if missing:
            reason = f"no outcome was found for {count(missing, 'entry')}"
        elif measured and graded and (short := graded.entries - measured.entries):
            reason = f"there are fewer than {metric.k} outcomes for {count(short, 'entry')}"
        else:
            reason = "no entry measured it" if value is None else ""
        passed = not reason and (value or 0) >= bound
        found.append(Gate(metric=name, least=bound, value=value, passed=passed, reason=reason))
    return found
