"""Hand the open split, or the drafts, to another program."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from goldset.actions.context import Context
from goldset.actions.diff import WORK_TREE
from goldset.errors import InvalidError, NotFoundError
from goldset.exchange.exporting import OWN_FORMATS, Loss, choose, write_for_runner, write_own
from goldset.exchange.writing import Stamp
from goldset.loading import read_release
from goldset.model.entry import Case, Entry
from goldset.model.text import did_you_mean
from goldset.store.dataset import DatasetStore

WORK = "work"
C = TypeVar("C", bound=Case)


@dataclass(frozen=True)
class Export:
    content: bytes = field(repr=False)
    format: str
    entries: int
    dataset: str
    version: str | None
    """None for the work tree or the drafts."""
    sha256: str | None
    """The release's hash, by which a score can be traced to its data."""
    losses: list[Loss] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "content"}


def export(
    context: Context,
    version: str | None = None,
    format: str | None = None,
    *,
    drafts: bool = False,
    suffix: str = "",
    tiers: Collection[str] = (),
    categories: Collection[str] = (),
    tags: Collection[str] = (),
) -> Export:
    """Without a version, a runner gets the latest release, and goldset's own formats the work tree, to be edited.

    `suffix` is that of the file to be written. A case must have one of the values of each filter that is given.
    """
    store, (format, container) = context.store, choose(format, suffix)
    is_own, wanted = format in OWN_FORMATS, {"tier": tiers, "capability": categories, "tag": tags}
    if drafts and (version or not is_own):
        raise InvalidError(f"Drafts belong to no release, and can be exported only as {', '.join(OWN_FORMATS)}.")
    if drafts:
        queue = _filtered(store.queue(), wanted)
        return Export(write_own(queue, format, f"{store.name} drafts"), format, len(queue), store.name, None, None)
    everything, version, sha256 = _entries(store, version or (WORK if is_own or not _has_release(store) else "*"))
    entries = _filtered(everything, wanted)
    if is_own:
        content, losses = write_own(entries, format, f"{store.name} {version or WORK}"), list[Loss]()
    else:
        stamp = Stamp(store.name, version or WORK, sha256 or _hash(everything))
        content, losses = write_for_runner(entries, format, container, stamp)
    return Export(content, format, len(entries), store.name, version, sha256, losses)


def _has_release(store: DatasetStore) -> bool:
    return next(store.releases.newest_first(), None) is not None


def _entries(store: DatasetStore, version: str) -> tuple[Sequence[Entry], str | None, str | None]:
    if version.lower() in WORK_TREE:
        return store.entries.read_all(), None, None
    golden = read_release(store.releases, store.releases.select(version))
    return golden, golden.version, golden.sha256


def _hash(entries: Sequence[Entry]) -> str:
    return hashlib.sha256(write_own(entries, "jsonl", "")).hexdigest()


def _filtered(cases: Sequence[C], wanted: dict[str, Collection[str]]) -> Sequence[C]:
    """A value that no case has is a slip of the pen more often than not, and would pass a run on too few cases."""
    chosen = cases
    for kind, values in wanted.items():
        known = {label for case in cases for label in _labels(case, kind)} if values else set()
        for value in values:
            if value not in known:
                raise NotFoundError(f"No case has the {kind} {value!r}{did_you_mean(value, known) or '.'}")
        chosen = (
            [case for case in chosen if any(label in values for label in _labels(case, kind))] if values else chosen
        )
    if cases and not chosen:
        raise NotFoundError("No case fits all the filters at once. Leave one of them out.")
    return chosen


def _labels(case: Case, kind: str) -> list[str]:
    about = case.metadata
    return about.tags if kind == "tag" else [about.category if kind == "capability" else about.tier or ""]
