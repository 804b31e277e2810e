"""What a check reports."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from goldset.model.base import Model
from goldset.model.text import count, some

_MOST_IDS = 8
_MOST_GROUPS = 10
_MOST_MESSAGES = 25
_COMMAND = re.compile(r"(goldset [a-z]+)((?: [A-Za-z0-9](?:[\w.-]*[\w-])?)+)")


class Finding(Model):
    check: str
    severity: Literal["error", "warning"]
    entries: list[str] = Field(default_factory=list)
    message: str
    """What is wrong and how to fix it. It never quotes personal data or a sealed entry."""

    @classmethod
    def error(cls, check: str, message: str, *entries: str) -> "Finding":
        return cls(check=check, severity="error", entries=list(entries), message=message)

    @classmethod
    def warning(cls, check: str, message: str, *entries: str) -> "Finding":
        return cls(check=check, severity="warning", entries=list(entries), message=message)


def describe(findings: Iterable[Finding]) -> str:
    """Indented lines for a terminal. Findings that differ only in their entries share them, and long lists are cut."""
    alike: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        alike[finding.check, _without_ids(finding)].append(finding)
    lines, shown, cut = [], Counter[str](), Counter[str]()
    for (check, general), group in alike.items():
        shown[check] += 1
        if shown[check] > _MOST_MESSAGES:
            cut[check] += len(group)
            continue
        text = group[0].message if len(group) == 1 else general
        lines.append(f"{heading}:\n{textwrap.indent(text, '  ')}" if (heading := _heading(group)) else text)
    lines += [f"And {count(number, f'more {check} finding')}: --json lists all." for check, number in cut.items()]
    return textwrap.indent("\n".join(lines), "  ")


def _without_ids(finding: Finding) -> str:
    """The message with ID in place of the ids in its commands."""

    def general(command: re.Match[str]) -> str:
        words = command[2].split()
        return f"{command[1]} ID" if set(words) <= set(finding.entries) else command[0]

    return _COMMAND.sub(general, finding.message)


def _heading(group: list[Finding]) -> str:
    """The ids. Those that belong together, as duplicates do, have a line of their own."""
    if all(len(finding.entries) <= 1 for finding in group):
        return some(dict.fromkeys(id for finding in group for id in finding.entries), _MOST_IDS)
    lines = [some(finding.entries, _MOST_IDS // min(len(group), 2)) for finding in group[:_MOST_GROUPS]]
    rest = len(group) - _MOST_GROUPS
    return "\n".join([*lines, f"and {count(rest, 'more group')}"] if rest > 0 else lines)
