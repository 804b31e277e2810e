"""What a check reports."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from goldset.model.base import Model
from goldset.model.text import some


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
    """Indented lines for a terminal. Entries that have the same finding share one."""
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for finding in findings:
        alone = len(finding.entries) == 1
        groups[finding.message.replace(f" {finding.entries[0]}", " \0") if alone else finding.message] += (
            finding.entries
        )
    lines = []
    for message, ids in groups.items():
        text = message.replace("\0", ids[0] if len(ids) == 1 else "ID")
        lines.append(f"{some(dict.fromkeys(ids))}:\n{textwrap.indent(text, '  ')}" if ids else text)
    return textwrap.indent("\n".join(lines), "  ")
