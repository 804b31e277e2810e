"""Charts as inline SVG. Their text stays text, and their colours are the page's, so they follow light and dark."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from goldset.model.balance import Balance
from goldset.model.fields import TIERS
from goldset.model.version import version_title
from goldset.report.summary import Run, Stage

_NAMES = (*TIERS, "sealed", "open", "gold", "ink", "soft", "line")
_COLOR = {name: f"#01020{number}" for number, name in enumerate(_NAMES)}
"""Stand-ins, since matplotlib knows no CSS variables."""
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "goldset",
    "text.parse_math": False,
    "font.size": 9,
    "text.color": _COLOR["ink"],
    "axes.axisbelow": True,
    "grid.color": _COLOR["line"],
    **{f"axes.spines.{side}": False for side in ("top", "right", "bottom", "left")},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
    **{f"{axis}tick.major.pad": 6 for axis in "xy"},
    **{f"{axis}tick.labelcolor": _COLOR["soft"] for axis in "xy"},
}
_HALF, _WHOLE = 5.2, 10.8
"""Widths in inches, of one column of the page and of both."""
_LONGEST_NAME = 32


@contextmanager
def drawing() -> Iterator[None]:
    """Charts are made inside this. A user's matplotlibrc has no say."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "(Glyph|Matplotlib currently does not support)")  # The browser sets the text.
        yield


def tier_mix(balance: Balance) -> Markup:
    axes = _rows(TIERS, pitch=0.42)
    for row, tier in enumerate(TIERS):
        (low, high), share = balance.shares(tier), balance.of(tier) / max(balance.total, 1)
        axes.barh(row, high - low, 0.8, left=low, color=_COLOR[tier], alpha=0.22)
        axes.barh(row, share, 0.3, color=_COLOR[tier])
        _at_the_end(axes, f"{balance.of(tier):,} · {share:.0%}", max(share, high), row)
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return _svg(axes)


def bars(rows: Mapping[str, Mapping[str, int]]) -> Markup:
    """A stacked bar for each name. Its parts are named as the colours are."""
    axes, ends = _rows(list(rows)), [0] * len(rows)
    for part in next(iter(rows.values())):
        sizes = [row[part] for row in rows.values()]
        axes.barh(range(len(rows)), sizes, 0.58, left=ends, color=_COLOR[part])
        ends = [end + size for end, size in zip(ends, sizes, strict=True)]
    for row, end in enumerate(ends):
        _at_the_end(axes, f"{end:,}" if end else "none", end, row)
    axes.set_xlim(0, max(*ends, 1) * 1.15)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return _svg(axes)


def growth(stages: Sequence[Stage]) -> Markup:
    axes, tops = _columns([version_title(stage.version) for stage in stages], _HALF), [0] * len(stages)
    parts: dict[str, list[int]] = {tier: [stage.open.tiers.get(tier, 0) for stage in stages] for tier in TIERS}
    for part, sizes in (parts | {"sealed": [stage.holdout.entries for stage in stages]}).items():
        axes.bar(range(len(stages)), sizes, 0.55, bottom=tops, color=_COLOR[part])
        tops = [top + size for top, size in zip(tops, sizes, strict=True)]
    for column, top in enumerate(tops):
        axes.annotate(f"{top:,}", (column, top), (0, 4), textcoords="offset points", ha="center")
    axes.set_ylim(0, max(*tops, 1) * 1.15)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return _svg(axes)


def results(runs: Sequence[Run]) -> Markup:
    """Runs on different versions aren't joined by a line, since they took different tests."""
    axes = _columns([_commit(run) for run in runs], _WHOLE)
    for column, run in enumerate(runs):
        if column and runs[column - 1].version == run.version:
            axes.plot(
                [column - 1, column], [runs[column - 1].pass_rate.value, run.pass_rate.value], color=_COLOR["gold"]
            )
        axes.vlines(column, run.pass_rate.low, run.pass_rate.high, color=_COLOR["gold"], alpha=0.3, linewidth=7)
        axes.plot(column, run.pass_rate.value, "o", color=_COLOR["gold"], markersize=5)
    axes.set_ylim(max(min(run.pass_rate.low for run in runs) - 0.1, -0.03), 1.03)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return _svg(axes)


def _commit(run: Run) -> str:
    return (run.agent_commit or "none")[:7] + ("+" if run.agent_dirty else "")


def _rows(names: Sequence[str], pitch: float = 0.24) -> Axes:
    axes = Figure((_HALF, 0.4 + pitch * len(names)), layout="constrained").subplots()
    axes.set_yticks(range(len(names)), list(map(_short, names)), color=_COLOR["ink"])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="x")
    return axes


def _columns(names: Sequence[str], width: float) -> Axes:
    axes = Figure((width, 2.4), layout="constrained").subplots()
    is_crowded = len(names) > 1.3 * width
    axes.set_xticks(range(len(names)), names, rotation=90 if is_crowded else 0)
    spare = max(4 - len(names), 0) / 2  # Or a single column would fill the chart.
    axes.set_xlim(-0.6 - spare, len(names) - 0.4 + spare)
    axes.grid(axis="y")
    return axes


def _at_the_end(axes: Axes, text: str, x: float, row: int) -> None:
    axes.annotate(text, (x, row), (5, 0), textcoords="offset points", va="center", annotation_clip=False)


def _short(name: str) -> str:
    """Cut in the middle, since the names of tools differ at both ends."""
    name, half = " ".join(name.split()), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def _svg(axes: Axes) -> Markup:
    figure, out = axes.get_figure(root=True), io.StringIO()
    assert figure
    figure.savefig(out, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = "<svg" + out.getvalue().partition("<svg")[2]
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)  # Each chart has the same ids, which a page may hold only once.
    return Markup(re.sub(r"(?<=: )#01020(\d)(?=[;\"])", lambda match: f"var(--{_NAMES[int(match[1])]})", svg))
