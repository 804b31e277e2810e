"""goldset check."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from goldset.cli import options
from goldset.cli.output import emit, emit_json, say, suggest
from goldset.model.text import count

if TYPE_CHECKING:
    from goldset.actions.context import Context


@click.command()
@click.option("--rescan", is_flag=True, help="Scan every open entry for personal data, not only those that changed.")
@options.patterns_only
@options.as_json
@options.with_context
def check(context: Context, rescan: bool, as_json: bool) -> None:
    """Find all that would block a release, and what deserves a look. Exits 1 on an error."""
    from goldset.actions.check import inspect
    from goldset.model.finding import describe

    findings = inspect(context, rescan=rescan).findings
    errors = [finding for finding in findings if finding.severity == "error"]
    warnings = findings[len(errors) :]
    if as_json:
        emit_json(findings)
    else:
        for title, group in ("Errors", errors), ("Warnings", warnings):
            if group:
                emit(f"{title}:\n{describe(group)}")
    say(f"{count(len(errors), 'error')}, {count(len(warnings), 'warning')}.")
    if errors:
        sys.exit(1)
    suggest("release minor" if context.store.releases.versions() else "release 1.0.0")
