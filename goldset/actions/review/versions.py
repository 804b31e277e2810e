"""A reviewer decides on a case as it was shown, so nothing is written over a change made meanwhile."""

from collections.abc import Mapping

from goldset.errors import RefusedError
from goldset.model.text import some
from goldset.store.cards import file_version
from goldset.store.dataset import DatasetStore

Seen = Mapping[str, str]
"""Ids, each with the version of the case that the reviewer had before them."""


class StaleError(RefusedError):
    """The case is no longer what the reviewer saw."""


def version(store: DatasetStore, id: str) -> str:
    """A waiting change stands for its entry."""
    return file_version(store.drafts, id) or file_version(store.entries, id)


def require_unchanged(store: DatasetStore, seen: Seen) -> None:
    if changed := [id for id, was in seen.items() if not was or version(store, id) != was]:
        raise StaleError(f"{some(changed)} changed elsewhere since this page read it, so nothing was written.")
