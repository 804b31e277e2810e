"""Follow the agent when it renames tools or chunks: in entries, drafts, the holdout and dataset.yaml, or in none."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from goldset.actions.context import Context
from goldset.actions.holdout import key_use
from goldset.errors import InvalidError
from goldset.model.renaming import C, Renaming
from goldset.model.text import count, did_you_mean, some
from goldset.store.dataset import DatasetStore
from goldset.store.folder import Folder
from goldset.store.keys import NoKeyError
from goldset.store.tool_lists import with_tools_renamed
from goldset.store.transaction import Transaction

_MOST_NAMED = 20


@dataclass(frozen=True)
class Renamed:
    open: list[str]
    sealed: list[str]
    drafts: list[str]
    settings: bool
    """Whether dataset.yaml changed."""
    unrepaired: list[str]
    """What may still hold an old name, and what to do about it."""


def rename(
    context: Context,
    *,
    tools: Mapping[str, str] | None = None,
    chunks: Mapping[str, str] | None = None,
    holdout: bool = True,
) -> Renamed:
    """Each maps old names to new ones. Running it again changes only what was missed, unless it swaps names."""
    store, renaming = context.store, Renaming(tools or {}, chunks or {})
    if renaming.tools:
        _require_known(renaming.tools, store.toolbox.tools, "a tool in the tools file")
        _require_gone(renaming.tools, store.toolbox.tools)
    if renaming.chunks:
        _require_known(renaming.chunks, store.chunks.texts, "a chunk in the index")
    unrepaired: list[str] = []
    with store.change() as change:
        entries = _in_folder(change, store.entries, renaming, unrepaired)
        drafts = _in_folder(change, store.drafts, renaming, unrepaired)
        sealed = _in_holdout(change, store, renaming, unrepaired, holdout=holdout)
        before = store.layout.settings.read_bytes().decode()
        if (after := with_tools_renamed(before, renaming.tools)) != before:
            change.write(store.layout.settings, after)
    return Renamed(entries, sealed, drafts, after != before, unrepaired)


def _require_known(names: Mapping[str, str], known: Collection[str], what: str) -> None:
    """A mistyped new name would make every entry that gets it stale."""
    if not all(name.strip() for pair in names.items() for name in pair):
        raise InvalidError("Nothing was renamed: a name must not be blank.")
    unknown = [new for new in names.values() if known and new not in known]
    if faults := [f'"{new}" is not {what}{did_you_mean(new, known) or "."}' for new in unknown[:_MOST_NAMED]]:
        raise InvalidError("\n  ".join(["Nothing was renamed:", *faults]))


def _require_gone(names: Mapping[str, str], known: Collection[str]) -> None:
    """Entries of two tools that the agent still tells apart could never be told apart again.

    A name that another tool takes over counts as gone. Chunks are exempt: a new index often reuses the old ids.
    """
    if kept := [old for old in names if old in known and old not in names.values()]:
        raise InvalidError(
            f"Nothing was renamed: the tools file still has {some(kept, _MOST_NAMED)}, so this would merge two "
            "tools for good. If the new tool replaces the old one, take the old one out of that file first."
        )


def _in_folder(change: Transaction, folder: Folder[C], renaming: Renaming, unrepaired: list[str]) -> list[str]:
    cases, faults = folder.read_each()
    if faults:
        which = some(faults, _MOST_NAMED)
        unrepaired.append(f"Not repaired, since their files are invalid: {which}. Mend them, and repeat.")
    renamed = list(filter(None, map(renaming.apply, cases)))
    for case in renamed:
        folder.write(change, case)
    return [case.id for case in renamed]


def _in_holdout(
    change: Transaction, store: DatasetStore, renaming: Renaming, unrepaired: list[str], *, holdout: bool
) -> list[str]:
    intact, faults = store.holdout.audit()
    if faults:
        which = some(faults, _MOST_NAMED)
        unrepaired.append(f"Not repaired, since their seals are broken: {which}. Restore them, and repeat.")
    if not (seals := [seal for seal, _ in intact]):
        return []
    try:
        if not holdout:
            raise NoKeyError("Repeat it without --no-holdout.")
        renamed = list(filter(None, map(renaming.apply, store.holdout.open(seals))))
    except NoKeyError as error:
        certain = [seal.entry.id for seal in seals if not renaming.tools.keys().isdisjoint(seal.entry.tools)]
        which = f"These expect an old tool: {some(certain, _MOST_NAMED)}. " if certain else ""
        doubt = f"Not repaired: {count(len(seals), 'sealed entry')}, which may hold an old name."
        unrepaired.append(f"{doubt} {which}A key holder can repeat this command. {error}")
        return []
    ids = [entry.id for entry in renamed]
    store.seal(change, renamed)
    store.holdout.record(change, key_use(store, "rename", "follow renamed tools or chunks", ids))
    return ids
