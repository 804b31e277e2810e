"""Prove that releases, sealed entries and the ledger are as they were written. No key is needed."""

from collections.abc import Iterator
from dataclasses import dataclass

from goldset.actions.context import Context
from goldset.errors import GoldsetError
from goldset.model.counts import Counts
from goldset.model.entry import Entry
from goldset.model.facts import Facts
from goldset.model.manifest import Manifest
from goldset.model.version import Version, is_exact
from goldset.store.dataset import DatasetStore
from goldset.store.releases import ENTRIES, HOLDOUT, MANIFEST
from goldset.store.snapshots import seals_in


@dataclass(frozen=True)
class Verification:
    versions: list[str]
    faults: list[str]

    @property
    def ok(self) -> bool:
        return not self.faults


def verify(context: Context, wanted: str | None) -> Verification:
    store = context.store
    versions = [store.releases.select(wanted).number] if wanted else store.releases.versions()
    faults = [] if wanted else list(_vanished(store, versions))
    for version in versions:
        try:
            faults += _release_faults(store, store.releases.manifest(version))
        except GoldsetError as error:
            faults.append(str(error))
    faults += store.holdout.audit()[1].values()
    return Verification(list(map(str, versions)), list(dict.fromkeys(faults)))


def _release_faults(store: DatasetStore, manifest: Manifest) -> Iterator[str]:
    where = store.layout.show(store.layout.release(manifest.version) / MANIFEST)
    if fault := store.holdout.ledger_fault(manifest):
        yield fault
    tagged = store.git.ask("cat-file", "blob", f"refs/tags/{manifest.tag}:./{where}")
    if tagged and Manifest.parse(tagged.encode(), manifest.tag).replace(withdrawn=manifest.withdrawn) != manifest:
        yield (
            f"{where} is not what the tag {manifest.tag} holds. Restore it with git checkout; or, if two branches "
            "released this version and the tag is that of the dropped one, delete the tag."
        )
    if manifest.withdrawn:
        for copy in store.layout.release(manifest.version).glob("*.jsonl"):
            yield f"{store.layout.show(copy)} is a copy of a withdrawn release. Delete it."
        return
    lines = _snapshot(store, manifest, ENTRIES).splitlines()
    open_split = [Facts.of(Entry.parse(line, where), store.settings.salt) for line in lines]
    seals = seals_in(_snapshot(store, manifest, HOLDOUT), where) if manifest.holdout_sha256 else []
    for facts, hashes, counts in (
        (open_split, manifest.entries, manifest.counts.open),
        ([seal.entry for seal in seals], manifest.holdout, manifest.counts.holdout),
    ):
        if {one.id: one.grading_hash for one in facts} != hashes or Counts.of(facts) != counts:
            yield f"{where} doesn't describe its snapshot: it, or the dataset's salt, was changed."


def _snapshot(store: DatasetStore, manifest: Manifest, name: str) -> bytes:
    """Every copy is checked, not only the one that `load` would use."""
    for copy in store.releases.copies(manifest, name):
        store.releases.verified(manifest, name, copy)
    return store.releases.stored(manifest, name)


def _vanished(store: DatasetStore, versions: list[Version]) -> Iterator[str]:
    """Releases that this branch's history has and its folders don't."""
    for tag in (store.git.ask("tag", "--merged", "HEAD", "--list", f"goldset/{store.name}/v*") or "").split():
        name = tag.rpartition("/")[2]
        if is_exact(name) and (version := Version.parse(name)) not in versions:
            folder = store.layout.show(store.layout.release(version))
            yield f"{folder} is gone, and a release never changes. Restore it: git checkout {tag} -- {folder}"
