"""The checks before a commit, on every dataset of the repository."""

from collections.abc import Iterator
from dataclasses import replace

from goldset.actions.check import check
from goldset.actions.context import Context
from goldset.model.finding import Finding
from goldset.store.git import Git
from goldset.store.layout import MARKER, dataset_names


def errors_by_dataset(context: Context) -> Iterator[tuple[str, list[Finding]]]:
    """Each dataset's name and errors. It uses no key and no embedding model, so it changes no file and stays quick.

    The balance doesn't count here: a set is off balance for as long as it is being built.
    """
    for each in _datasets(context):
        errors = check(each, holdout=False, similarity=False).errors
        yield each.store.name, [error for error in errors if error.check != "balance"]


def _datasets(context: Context) -> list[Context]:
    """Hooks run at the top of the repository, and a workspace may be in a folder below it."""
    roots = [context.root] if context.root else []
    if not roots:
        markers = Git(context.start).ask("ls-files", "-z", "--", f":(glob)**/{MARKER}") or ""
        roots = [(context.start / path).parent for path in markers.split("\0") if path]
    found = [(root, name) for root in roots for name in dataset_names(root) if context.dataset in (None, name)]
    return [replace(context, start=root, dataset=name) for root, name in found] or [context]
