"""Prove that releases and sealed entries are as they were written. No key is needed."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from goldset.actions.context import Context
from goldset.errors import GoldsetError
from goldset.model.entry import Entry
from goldset.model.facts import Counts, Facts, Seal
from goldset.model.manifest import Manifest
from goldset.model.version import Version
from goldset.store.dataset import DatasetStore
from goldset.store.releases import ENTRIES, HOLDOUT, MANIFEST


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
    faults = [fault for version in versions for fault in _release_faults(store, version)]
    return Verification(list(map(str, versions)), [*faults, *store.holdout.audit()[1].values()])


def _release_faults(store: DatasetStore, version: Version) -> Iterator[str]:
    try:
        manifest = store.releases.manifest(version)
        lines = _snapshot_lines(store, manifest, ENTRIES)
        open_split = [Facts.of(Entry.parse(line, f"v{version}"), store.settings.salt) for line in lines]
        records = map(json.loads, _snapshot_lines(store, manifest, HOLDOUT) if manifest.holdout_sha256 else [])
        sealed = [
            Seal.parse({k: v for k, v in record.items() if k != "age"}, f"v{version}").entry for record in records
        ]
    except GoldsetError as error:
        yield str(error)
        return
    where = store.layout.show(store.layout.release(version) / MANIFEST)
    for facts, hashes, counts in (
        (open_split, manifest.entries, manifest.counts.open),
        (sealed, manifest.holdout, manifest.counts.holdout),
    ):
        if {one.id: one.grading_hash for one in facts} != hashes or Counts.of(facts) != counts:
            yield f"{where} doesn't describe its snapshot: it, or the dataset's salt, was changed."


def _snapshot_lines(store: DatasetStore, manifest: Manifest, name: str) -> list[bytes]:
    """Every copy is checked, not only the one that `load` would use."""
    copies = [store.releases.verified(manifest, name, copy) for copy in store.releases.copies(manifest, name)]
    return copies[0].splitlines()
