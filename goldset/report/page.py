"""The report as one HTML file, with no script and nothing to load."""

from collections import defaultdict
from itertools import islice

from jinja2 import Environment, PackageLoader, StrictUndefined

from goldset.model.fields import TIERS
from goldset.model.finding import Finding
from goldset.model.text import count, some
from goldset.model.version import version_title
from goldset.report import charts
from goldset.report.summary import Coverage, Report

_MOST_BARS = 30
_MOST_STAGES = 12
_MOST_RUNS = 30


def render(report: Report) -> str:
    templates = Environment(
        loader=PackageLoader("goldset.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters.update(
        counted=count, titled=version_title, some=some, number="{:,}".format, percent="{:.0%}".format
    )
    templates.filters["rate"] = "{:.1%}".format  # Or a run that just missed a gate of 90% would show as 90%.
    now, runs = report.stages[-1], report.runs[-_MOST_RUNS:]
    sources: Coverage = {
        name: {"open": now.open.sources.get(name, 0), "sealed": now.holdout.sources.get(name, 0)}
        for name in now.open.sources | now.holdout.sources
    }
    rows = {"capabilities": report.capabilities, "tools": report.tools, "sources": sources}
    with charts.drawing():
        drawn = {name: charts.bars(dict(islice(table.items(), _MOST_BARS))) for name, table in rows.items() if table}
        drawn |= {"mix": charts.tier_mix(report.balance), "growth": charts.growth(report.stages[-_MOST_STAGES:])}
        if runs:
            drawn["results"] = charts.results(runs)
    return templates.get_template("report.html").render(
        report=report,
        now=now,
        runs=runs,
        charts=drawn,
        findings=_by_check(report.findings),
        TIERS=TIERS,
        most_bars=_MOST_BARS,
        most_releases=_MOST_STAGES,
    )


def _by_check(findings: list[Finding]) -> dict[tuple[str, str], list[Finding]]:
    groups = defaultdict[tuple[str, str], list[Finding]](list)
    for finding in findings:
        groups[finding.severity, finding.check].append(finding)
    return groups
