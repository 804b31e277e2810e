"""Reading releases. `goldset.load` comes through here, so nothing heavy is imported."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from goldset.errors import IntegrityError, InvalidError, NotFoundError
from goldset.model.manifest import Manifest
from goldset.model.text import some
from goldset.model.version import WORK, Version, is_exact, parse_range
from goldset.store import dvc, dvc_remote
from goldset.store.layout import MERGE_CONFLICT, STORE, Layout

MANIFEST = "manifest.json"
ENTRIES = "entries.jsonl"
HOLDOUT = "holdout.jsonl"


class Releases:
    """Found from their folders, never from tags or history, which shallow clones and squash merges lose."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def versions(self) -> list[Version]:
        """Oldest first."""
        names = {path.parent.name for name in (MANIFEST, "*.dvc") for path in self.layout.releases.glob(f"v*/{name}")}
        versions = {Version.parse(name) for name in names if is_exact(name)}
        return sorted(version for version in versions if not self.layout.pending(version).exists())

    def manifest(self, version: Version) -> Manifest:
        path = self.layout.release(version) / MANIFEST
        where = self.layout.show(path)
        if not path.exists():
            raise IntegrityError(f"{where} is missing. Restore it with git checkout.")
        content = path.read_bytes()
        if MERGE_CONFLICT in content:
            raise InvalidError(
                f"{where} has merge conflicts: two branches released v{version}. Keep one side's folder whole, "
                "then release the merged entries under a new version."
            )
        manifest = Manifest.parse(content, where)
        if manifest.number != version:
            raise IntegrityError(f"{where} is the manifest of v{manifest.version}.")
        return manifest

    def newest_first(self, wanted: str | None = None) -> Iterator[Manifest]:
        """The releases that match a version or a range, and aren't withdrawn."""
        matches = parse_range(wanted or "*")
        manifests = (self.manifest(version) for version in reversed(self.versions()) if matches(version))
        return (manifest for manifest in manifests if not manifest.withdrawn)

    def newest(self) -> Manifest | None:
        """Withdrawn or not: the next release is counted from it."""
        versions = self.versions()
        return self.manifest(versions[-1]) if versions else None

    def history(self) -> list[Manifest]:
        """Every release, newest first."""
        return [self.manifest(version) for version in reversed(self.versions())]

    def select(self, wanted: str | None = None) -> Manifest:
        """The newest release that matches a version or a range."""
        if manifest := next(self.newest_first(wanted), None):
            return manifest
        name, versions = self.layout.name, self.versions()
        if not versions:
            raise NotFoundError(f"{name} has no release yet. Make one: goldset release 1.0.0")
        if wanted and is_exact(wanted) and (version := Version.parse(wanted)) in versions:
            withdrawal = self.manifest(version).withdrawn
            raise NotFoundError(f"{name} v{version} was withdrawn: {withdrawal and withdrawal.reason}")
        if known := [f"v{manifest.version}" for manifest in self.newest_first()]:
            raise NotFoundError(f"{name} has no release {wanted}. It has: {some(known, 10)}")
        raise NotFoundError(f"Every release of {name} is withdrawn. See why: goldset log")

    def choose(self, wanted: str | None) -> Manifest | None:
        """Like `select`. None is the work tree, which is named "work" and is the default until there is a release."""
        is_work_tree = wanted.strip().lower() == WORK if wanted else not self.versions()
        return None if is_work_tree else self.select(wanted)

    def snapshot(self, manifest: Manifest, name: str = ENTRIES) -> bytes:
        """The verified content of a release's file: from this disk, or else from the DVC remote, and then kept."""
        if copy := next(self.copies(manifest, name), None):
            return self.verified(manifest, name, copy)
        from goldset.store.transaction import write_atomically

        content = self.stored(manifest, name)
        with suppress(OSError):  # A read-only checkout fetches it each time.
            write_atomically(self.layout.release(manifest.version) / name, content)
        return content

    def copies(self, manifest: Manifest, name: str) -> Iterator[Path]:
        """Each copy on this disk."""
        file = self.layout.release(manifest.version) / name
        if file.exists():
            yield file
        stored = (self.layout.root / folder / dvc.object_name(file) for folder in (STORE, dvc.CACHE))
        yield from (copy for copy in stored if copy.exists())

    def verified(self, manifest: Manifest, name: str, copy: Path) -> bytes:
        if _matches(manifest, name, content := copy.read_bytes()):
            return content
        in_git = copy.is_relative_to(self.layout.root / STORE)
        fix = "Restore it with git checkout." if in_git else "Delete it, and it will be fetched again."
        raise IntegrityError(f"{self.layout.show(copy)} doesn't match the manifest of v{manifest.version}. {fix}")

    def stored(self, manifest: Manifest, name: str) -> bytes:
        """The verified content that a fresh clone would get."""
        root, file = self.layout.root, self.layout.release(manifest.version) / name
        if (in_git := root / STORE / dvc.object_name(file)).exists():
            return self.verified(manifest, name, in_git)
        if dvc.uses_store(root):
            raise IntegrityError(f"{self.layout.show(in_git)} is missing. Restore it with git checkout.")
        content = dvc_remote.read(root, dvc.object_name(file))
        if content is None or not _matches(manifest, name, content):
            fault = "is missing from" if content is None else "is damaged on"
            raise IntegrityError(
                f"{self.layout.show(file)} {fault} the DVC remote. Upload a good copy as {dvc.object_name(file)}."
            )
        return content


def _matches(manifest: Manifest, name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == (manifest.sha256 if name == ENTRIES else manifest.holdout_sha256)
