"""goldset holdout."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from goldset.cli import options
from goldset.cli.output import emit, emit_json, emit_table, suggest
from goldset.cli.reports import emit_cases
from goldset.model.text import count

if TYPE_CHECKING:
    from goldset.actions.context import Context


@click.group()
def holdout() -> None:
    """Work with the sealed entries."""


@holdout.command()
@options.as_json
@options.with_context
def status(context: Context, as_json: bool) -> None:
    """Show what is sealed, to which keys, and how often it was used."""
    from goldset.actions.holdout import holdout_status

    now = holdout_status(context)
    if as_json:
        emit_json(now)
    else:
        tiers = ", ".join(f"{number:,} {tier}" for tier, number in now.counts.tiers.items())
        emit(
            f"sealed  {count(now.counts.entries, 'entry')} in {count(now.counts.families, 'family')}: {tiers}\n"
            f"budget  used on {now.used} of {count(now.budget, 'agent commit')} during v{now.major}"
            + "".join(f"\nkey     {key}" for key in now.recipients)
        )
        if now.ledger:
            emit("")
            rows = (
                (use.at[:16], use.who, use.action + "*" * use.over_budget, (use.agent_commit or "")[:7], use.reason)
                for use in now.ledger
            )
            emit_table(("when (UTC)", "who", "what", "agent", "why"), rows)
            if any(use.over_budget for use in now.ledger):
                emit("* over budget")
    suggest("holdout rotate" if now.used >= now.budget else "holdout run --reason TEXT --agent MODULE:FUNCTION")


@holdout.command("open")
@options.reason
@options.over_budget
@options.as_json
@options.with_context
def open_(context: Context, reason: str, over_budget: bool, as_json: bool) -> None:
    """Print the sealed entries. It needs the key, and counts against the budget."""
    from goldset.actions.holdout import open_holdout

    entries = open_holdout(context, reason, over_budget=over_budget)
    emit_json(entries) if as_json else emit_cases(entries)
    suggest("holdout status", f"Opened {count(len(entries), 'entry')}. Commit the ledger, which records it. Next")
