"""Results as text for a terminal, Markdown, JUnit XML and JSON. Names and failures stay text in each."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from goldset.model.grading import JUDGE_CHECKS, Metric
from goldset.model.results import Rate, Results
from goldset.model.text import count, shortened

HEADER = ("", "rate", "95% interval", "entries", "families")
MOST_FAILED = 20
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def brief(text: str, most: int = 300) -> str:
    return shortened(" ".join(text.split()), most)


def subject(results: Results) -> str:
    data = f"v{results.version}" if results.version else "work tree"
    commit = f" at {results.agent_commit[:7]}{' with changes' * results.agent_dirty}" if results.agent_commit else ""
    return f"{results.dataset} {data} (sha256 {results.sha256[:12]}), {results.agent}{commit}"


def tally(results: Results) -> str:
    statuses = Counter(entry.status for entry in results.entries)
    parts = [f"{statuses['passed']:,} passed", f"{statuses['failed']:,} failed"]
    parts += [f"{statuses['not judged']:,} not judged"] if statuses["not judged"] else []
    parts += [f"{len(results.missing):,} without an outcome"] if results.missing else []
    partly = sum(e.status == "passed" and any(grade.not_judged for grade in e.grades) for e in results.entries)
    rest = f" Of those that passed, {partly:,} had a check that was not judged." if partly else ""
    return f"{count(len(results.entries) + len(results.missing), 'entry')}: {', '.join(parts)}.{rest}"


def row(name: str, rate: Rate) -> tuple[str, str, str, int, int]:
    return name, f"{rate.value:.1%}", f"{rate.low:.0%}–{rate.high:.0%}", rate.entries, rate.families


def rows(results: Results) -> list[tuple[str, str, str, int, int]]:
    """Each is named as a gate would name it."""
    scoped = {f"pass:{name}": rate for name, rate in (*results.tiers.items(), *results.capabilities.items())}
    overall = {name: rate for name, rate in results.metrics.items() if name == "pass"}
    advisory = bool(results.judge and not results.judge.gates)
    return [
        row(name + " (advisory)" * (advisory and Metric.parse(name).kind in JUDGE_CHECKS), rate)
        for name, rate in (overall | scoped | results.metrics).items()
    ]


def failed_entries(results: Results) -> str:
    failed, lines = [entry for entry in results.entries if entry.status == "failed"], []
    for entry in failed[:MOST_FAILED]:
        passed = f", passed {entry.share:.0%} of its runs" if entry.share else ""
        lines += [
            f"{entry.id} ({entry.tier}, {entry.category}){passed}",
            *(f"  {brief(why)}" for why in entry.failures),
        ]
    lines += [f"and {len(failed) - MOST_FAILED:,} more: --json lists all"] if failed[MOST_FAILED:] else []
    return "\n".join([*lines, "", ""]) if failed else ""


def markdown(results: Results) -> str:
    lines = [f"### {_plain(subject(results))}", "", tally(results), ""]
    lines += [*(f"- {_plain(str(gate))}" for gate in results.gates), ""] if results.gates else []
    lines += [_cells(HEADER), "|---|--:|--:|--:|--:|", *map(_cells, rows(results)), ""]
    if failed := [entry for entry in results.entries if entry.status == "failed"]:
        lines += [_cells(("failed", "why")), "|---|---|"]
        lines += (_cells((entry.id, why)) for entry in failed[:MOST_FAILED] for why in map(brief, entry.failures))
        lines += ["", f"And {len(failed) - MOST_FAILED:,} more.", ""] if failed[MOST_FAILED:] else [""]
    return "\n".join(lines)


def _cells(cells: Sequence[object]) -> str:
    return f"| {' | '.join(_plain(str(cell)) for cell in cells)} |"


def _plain(text: str) -> str:
    """No markup, mention or link. A forge would link a bare address, but not one with an invisible joiner in it."""
    text = re.sub(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"@(?=[A-Za-z])|:(?=//)|www(?=\.)", "\\g<0>\u2060", text)


def junit(results: Results) -> str:
    """A test for each entry and each gate. An entry that nothing could check is skipped."""
    suite = Element("testsuite", name=f"goldset.{results.dataset}", timestamp=results.at.removesuffix("Z"))
    facts = SubElement(suite, "properties")
    for name in "version", "sha256", "agent_commit":
        SubElement(facts, "property", name=name, value=getattr(results, name) or "")

    def case(group: str, name: str, kind: str | None, lines: list[str], seconds: float = 0) -> None:
        test = SubElement(suite, "testcase", classname=f"{results.dataset}.{group}", name=name, time=f"{seconds:.3f}")
        if kind:
            SubElement(test, kind, message=brief(lines[0] if lines else "")).text = "\n".join(lines)

    for entry in results.entries:
        kind = {"passed": None, "failed": "failure", "not judged": "skipped"}[entry.status]
        seconds = sum(grade.latency_ms or 0 for grade in entry.grades) / 1000
        case(f"{entry.tier}.{entry.category}", entry.id, kind, entry.failures or entry.grades[0].not_judged, seconds)
    for id in results.missing:
        case("missing", id, "skipped", ["no outcome was found"])
    for gate in results.gates:
        case("gates", gate.metric, None if gate.passed else "failure", [str(gate)])
    totals = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in totals.items()}
    (root := Element("testsuites")).append(suite)
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"


FORMATS: dict[str, Callable[[Results], str]] = {"json": Results.to_json, "junit": junit, "markdown": markdown}
