"""goldset edit and remove."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from goldset.cli import options
from goldset.cli.output import say, suggest
from goldset.cli.typing_in import assignment, edit_in_private, editing
from goldset.model.text import count

if TYPE_CHECKING:
    from goldset.actions.context import Context
    from goldset.model.fields import Tier


@click.command()
@click.argument("id")
@click.option(
    "--set",
    "assignments",
    metavar="PATH=VALUE",
    multiple=True,
    help="Change one field, as in expected_tool_calls[0].params.id='\"7\"'. VALUE is JSON, or else text.",
)
@options.tier("Change its tier.")
@options.category("Change its capability.")
@click.option(
    "--reason", metavar="TEXT", callback=options.not_blank, help="Why a sealed entry is changed. It is recorded."
)
@options.accept_pii
@options.patterns_only
@options.with_context
def edit(
    context: Context,
    id: str,
    assignments: tuple[str, ...],
    tier: Tier | None,
    category: str | None,
    reason: str | None,
    accept_pii: bool,
) -> None:
    """Change a draft or an entry, with options or in your editor.

    A changed entry goes through the checks of approve again. A sealed one needs the key and --reason.
    """
    from goldset.actions import edit as action
    from goldset.actions.edit_sealed import edit_sealed
    from goldset.actions.lookup import is_sealed

    labels = {"metadata.tier": tier, "metadata.category": category}
    if changes := dict(map(assignment, assignments)) | {path: value for path, value in labels.items() if value}:
        approval = action.set_fields(context, id, changes, reason=reason, accept_pii=accept_pii)
    elif is_sealed(context.store, id):
        approval = edit_sealed(
            context, id, lambda entry: edit_in_private(entry.to_json()), reason, accept_pii=accept_pii
        )
    else:
        before = action.source_text(context, id)
        with editing(context, id, before) as case:
            approval = action.edit(context, id, case, based_on=before, accept_pii=accept_pii)
            id = case["id"]
    if approval and approval.held:
        from goldset.model.finding import describe

        say(f"The entry is as it was, and your change waits as a draft:\n{describe(approval.held)}")
        sys.exit(1)
    suggest("check" if approval else f"approve {id}", f"Changed {id}. Next")


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--reason", metavar="TEXT", callback=options.not_blank, help="Why a sealed entry goes, for the ledger.")
@options.with_context
def remove(context: Context, ids: tuple[str, ...], reason: str | None) -> None:
    """Delete entries. Releases keep theirs, and a sealed one needs the key."""
    from goldset.actions import remove as action

    action.remove(context, ids, reason)
    suggest("status", f"Removed {count(len(set(ids)), 'entry')}. Next")
