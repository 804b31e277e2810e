"""Hand the open split, or the drafts, to another program."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from goldset.actions.context import Context
from goldset.bulk import collector_paused
from goldset.errors import InvalidError
from goldset.exchange.exporting.filters import Filter, filtered
from goldset.exchange.exporting.writing import OWN_FORMATS, Loss, choose_format, write_for_runner, write_own
from goldset.exchange.formats.base.sample import Stamp
from goldset.loading import read_release
from goldset.model.entry import Entry
from goldset.model.version import WORK
from goldset.store.dataset import DatasetStore

_LATEST = "*"


@dataclass(frozen=True)
class Export:
    content: bytes = field(repr=False)
    format: str
    entries: int
    dataset: str
    version: str
    """"work" for the work tree or the drafts."""
    sha256: str | None
    """The release's hash, by which a score can be traced to its data."""
    losses: list[Loss] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "content"}


@collector_paused()
def export(
    context: Context,
    version: str | None = None,
    format: str | None = None,
    *,
    drafts: bool = False,
    suffix: str = "",
    tier: Filter = None,
    category: Filter = None,
    tag: Filter = None,
) -> Export:
    """Without a version, a runner gets the latest release, and goldset's own formats the work tree, to be edited.

    `suffix` is that of the file to be written.
    """
    store = context.store
    format, container = choose_format(format, suffix)
    is_own = format in OWN_FORMATS
    if drafts and (version or not is_own):
        raise InvalidError(f"Drafts belong to no release, and can be exported only as {', '.join(OWN_FORMATS)}.")
    if drafts:
        queue = filtered(store.queue(), tier, category, tag)
        return Export(write_own(queue, format, f"{store.name} drafts"), format, len(queue), store.name, WORK, None)
    default = WORK if is_own or not _has_release(store) else _LATEST
    everything, version, sha256 = _entries(store, version or default)
    entries = filtered(everything, tier, category, tag)
    if is_own:
        content, losses = write_own(entries, format, f"{store.name} {version}"), list[Loss]()
    else:
        stamp = Stamp(store.name, version, sha256 or _hash(everything))
        content, losses = write_for_runner(entries, format, container, stamp)
    return Export(content, format, len(entries), store.name, version, sha256, losses)


def _has_release(store: DatasetStore) -> bool:
    return next(store.releases.newest_first(), None) is not None


def _entries(store: DatasetStore, version: str) -> tuple[Sequence[Entry], str, str | None]:
    if version.lower() == WORK:
        return store.entries.read_all(), WORK, None
    golden = read_release(store.releases, store.releases.select(version))
    return golden, golden.version, golden.sha256


def _hash(entries: Sequence[Entry]) -> str:
    return hashlib.sha256(write_own(entries, "jsonl", "")).hexdigest()
