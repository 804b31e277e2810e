"""Two runs, entry by entry."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from goldset.grading.statistics import detectable, mcnemar
from goldset.model.results import EntryResult, Results

SIGNIFICANCE = 0.05
USUAL_FLIPPING = 0.2
"""The share of results that differ between two runs of one agent, assumed unless more are seen to."""
_SMALL_CHANGE = 0.05


@dataclass(frozen=True)
class Change:
    id: str
    before: float
    after: float
    """The share of its repeats that passed."""
    failures: list[str]
    """Of the run in which it did worse."""


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    verdict: Literal["worse", "better", "no difference", "too small to tell"]
    p_value: float
    """Of the exact McNemar test, in which a family counts once, by its net change."""
    detectable: float
    """The least change of the pass rate that this many families would show, at 80% power."""
    compared: int
    families: int
    before: float
    after: float
    regressions: list[Change]
    fixes: list[Change]
    never_pass: list[Change]
    changed: list[str]
    """Entries whose input or expectation differs between the runs. They and the next are left out."""
    unpaired: list[str]
    """Graded in one run only."""
    rules_only: bool
    """The runs had different judges, so no verdict of either was counted."""
    preference: dict[str, list[str]] | None = None
    """With a judge: the entries by whose reply it preferred, "a", "b", "tie" or "not judged"."""


def paired(a: Results, b: Results) -> list[tuple[EntryResult, EntryResult]]:
    earlier = {entry.id: entry for entry in a.entries}
    pairs = ((earlier[entry.id], entry) for entry in b.entries if entry.id in earlier)
    return [(old, new) for old, new in pairs if old.grading_hash == new.grading_hash]


def compare(a: Results, b: Results) -> Comparison | None:
    """None if the runs have no graded entry in common."""
    rules_only = _deciding_judge(a) != _deciding_judge(b)
    pairs = [(_by_rules(old), _by_rules(new)) if rules_only else (old, new) for old, new in paired(a, b)]
    net: defaultdict[str, float] = defaultdict(float)
    changes = []
    for old, new in pairs:
        if (before := old.share) is not None and (after := new.share) is not None:
            changes.append(Change(new.id, before, after, (old if after > before else new).failures))
            net[new.family] += after - before
    if not changes:
        return None
    worse, better = (sum(sign * change > 1e-9 for change in net.values()) for sign in (-1, 1))
    p_value = mcnemar(worse, better)
    least = min(1.0, detectable(len(net), max(USUAL_FLIPPING, (worse + better) / len(net))))
    listed = Counter(entry.id for run in (a, b) for entry in run.entries)
    changed = {id for id, times in listed.items() if times == 2} - {new.id for _, new in pairs}
    return Comparison(
        a=a.id,
        b=b.id,
        verdict=("worse" if worse > better else "better")
        if p_value < SIGNIFICANCE
        else ("no difference" if least <= _SMALL_CHANGE else "too small to tell"),
        p_value=p_value,
        detectable=least,
        compared=len(changes),
        families=len(net),
        before=fmean(change.before for change in changes),
        after=fmean(change.after for change in changes),
        regressions=[change for change in changes if change.after < change.before],
        fixes=[change for change in changes if change.after > change.before],
        never_pass=[change for change in changes if not change.before and not change.after],
        changed=sorted(changed),
        unpaired=sorted(listed.keys() - changed - {change.id for change in changes}),
        rules_only=rules_only,
    )


def _deciding_judge(results: Results) -> str | None:
    return results.judge.fingerprint if results.judge and results.judge.gates else None


def _by_rules(entry: EntryResult) -> EntryResult:
    grades = [grade.replace(checks=[one for one in grade.checks if not one.by_judge]) for grade in entry.grades]
    return entry.replace(grades=grades)
