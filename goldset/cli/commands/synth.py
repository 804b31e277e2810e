"""goldset synth."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from goldset.cli import options
from goldset.cli.output import say
from goldset.cli.reports import report_intake

if TYPE_CHECKING:
    from goldset.actions.context import Context
    from goldset.model.fields import Tier


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--count", type=click.IntRange(1, 10_000), metavar="N", help="How many in all. Default: 3 per ID, or 10.")
@click.option("--fill", is_flag=True, help="Make whatever the balance lacks.")
@click.option("--offline", is_flag=True, help="Use rules and no model. The default where there is no API key.")
@options.tier("Make only this tier.")
@options.category("Make cases only for this capability.")
@options.patterns_only
@options.approve
@options.dry_run
@options.as_json
@options.with_context
def synth(
    context: Context,
    ids: tuple[str, ...],
    count: int | None,
    fill: bool,
    offline: bool,
    tier: Tier | None,
    category: str | None,
    approve: bool,
    as_json: bool,
) -> None:
    """Make variants of the open entries, or of those named."""
    from goldset.actions import synth as action

    if fill and count:
        raise click.UsageError("Choose one: a number (--count), or whatever the balance lacks (--fill).")
    result = action.synth(context, ids, action.SynthOptions(count, fill, offline, tier, category), approve=approve)
    say(f"Requested {result.requested.total()}; made {len(result.intake.drafts)} by rule, with no model.")
    report_intake(context, result.intake, as_json=as_json)
