"""goldset import and export."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from goldset.cli import options
from goldset.cli.output import emit_bytes, say
from goldset.cli.reports import report_intake
from goldset.model.text import count

if TYPE_CHECKING:
    from goldset.actions.context import Context
    from goldset.model.fields import Tier


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.tier("The tier of cases that have none.")
@options.category("The capability of cases that have none.")
@click.option("--scrub", is_flag=True, help="Replace personal data with surrogates.")
@options.patterns_only
@options.approve
@options.dry_run
@options.as_json
@options.with_context
def import_(
    context: Context,
    files: tuple[str, ...],
    tier: Tier | None,
    category: str | None,
    scrub: bool,
    approve: bool,
    as_json: bool,
) -> None:
    """Turn existing eval files into drafts."""
    from goldset.actions.import_files import import_files

    intake = import_files(context, files, tier=tier, category=category, scrub=scrub, approve=approve)
    report_intake(context, intake, as_json=as_json)


@click.command()
@click.argument("version", required=False)
@click.option("--format", default="json", help="json or jsonl.")
@click.option("--drafts", is_flag=True, help="Export the drafts, to hand them to a teammate.")
@options.output
@options.with_context
def export(context: Context, version: str | None, format: str, drafts: bool, output: Path | None) -> None:
    """Write the open split for a runner or a spreadsheet."""
    from goldset.actions import export as action

    exported = action.export(context, version, format, drafts=drafts)
    emit_bytes(exported.content, output)
    origin = f"v{exported.version} (sha256 {exported.sha256})" if exported.version else "the work tree"
    say(f"Exported {count(exported.entries, 'draft' if drafts else 'open entry')} of {origin}.")
