"""Hand the open split, or the drafts, to another program."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from goldset.actions.context import Context
from goldset.errors import InvalidError
from goldset.exchange import native
from goldset.loading import read_release
from goldset.model.entry import Case
from goldset.model.text import did_you_mean

FORMATS: dict[str, Callable[[Iterable[Case]], bytes]] = {"json": native.to_json, "jsonl": native.to_json_lines}


@dataclass(frozen=True)
class Export:
    content: bytes
    entries: int
    version: str | None
    """None for the work tree or the drafts."""
    sha256: str | None
    """The release's hash, by which a score can be traced to its data."""


def export(context: Context, version: str | None, format: str, *, drafts: bool) -> Export:
    """Without a version, the work tree."""
    store = context.store
    if format not in FORMATS:
        raise InvalidError(f"{format!r} is no format{did_you_mean(format, FORMATS) or '.'} Known: {', '.join(FORMATS)}")
    if version and drafts:
        raise InvalidError("Drafts belong to no release. Give a version or --drafts, not both.")
    if version:
        golden = read_release(store.releases, store.releases.select(version))
        return Export(FORMATS[format](golden), len(golden), golden.version, golden.sha256)
    cases: Sequence[Case] = store.queue() if drafts else store.entries.read_all()
    return Export(FORMATS[format](cases), len(cases), None, None)
