"""Compare two releases, or a release with the work tree."""

from goldset.actions.context import Context
from goldset.bulk import collector_paused
from goldset.loading import read_release
from goldset.model import bump
from goldset.model.diff import Diff, Side
from goldset.model.diff import diff as compare
from goldset.model.version import WORK
from goldset.store.dataset import DatasetStore


@collector_paused()
def diff(context: Context, old: str | None, new: str | None) -> Diff:
    """`old` defaults to the latest release, and `new` to the work tree."""
    store = context.store
    (before, was), (after, now) = _side(store, old or "latest"), _side(store, new or WORK)
    return compare(before, after, bump.changes(was, now), set(store.holdout.seals.ids()))


def _side(store: DatasetStore, wanted: str) -> tuple[Side, bump.Contents]:
    if not (manifest := store.releases.choose(wanted)):
        entries = store.entries.read_all()
        contents = store.snapshot(entries).contents(store.open_facts(), store.sealed_facts())
        return Side(WORK, entries, contents.holdout), contents
    side = Side(manifest.version, read_release(store.releases, manifest), manifest.holdout)
    return side, bump.Contents.of(manifest)
