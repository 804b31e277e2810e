"""The files that the user's editor works on. One whose edit was refused stays, so that nothing typed is lost."""

from collections.abc import Callable
from pathlib import Path

from goldset.model.hashes import digest
from goldset.store.layout import Layout
from goldset.store.transaction import scratch, write_atomically


def file_for(layout: Layout, id: str, text: str) -> Path:
    """A file outside git that holds `text`, or what an earlier edit of that same text left. A new case has no id."""
    scratch(layout.root)
    path = layout.edits / f"{id}.{_mark(text)}.json"
    if not path.exists():
        write_atomically(path, text.encode())
    return path


def drop_outdated(layout: Layout, current_text: Callable[[str], str | None]) -> None:
    """They may hold text that has been scrubbed, sealed or rejected since."""
    for path in layout.edits.glob("[!.]*.json"):
        id, _, based_on = path.stem.rpartition(".")
        if _mark(current_text(id)) != based_on:
            path.unlink(missing_ok=True)


def _mark(text: str | None) -> str:
    return digest(text)[:8]
