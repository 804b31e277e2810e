"""Reading releases. `goldset.load` comes through here, so nothing heavy is imported."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from goldset.errors import IntegrityError, InvalidError, NotFoundError
from goldset.model.manifest import Manifest
from goldset.model.text import some
from goldset.model.version import Version, is_exact, parse_range
from goldset.store import dvc
from goldset.store.layout import STORE, Layout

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
        if b"\n<<<<<<< " in content:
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

    def history(self) -> list[Manifest]:
        """Every release, newest first."""
        return [self.manifest(version) for version in reversed(self.versions())]

    def select(self, wanted: str | None = None) -> Manifest:
        """The newest release that matches a version or a range."""
        if manifest := next(self.newest_first(wanted), None):
            return manifest
        if versions := self.versions():
            if wanted and is_exact(wanted) and (version := Version.parse(wanted)) in versions:
                withdrawal = self.manifest(version).withdrawn
                raise NotFoundError(f"{self.layout.name} v{version} was withdrawn: {withdrawal and withdrawal.reason}")
            known = some((f"v{version}" for version in reversed(versions)), 10)
            raise NotFoundError(f"{self.layout.name} has no release {wanted or 'left'}. It has: {known}")
        raise NotFoundError(f"{self.layout.name} has no release yet. Make one: goldset release 1.0.0")

    def snapshot(self, manifest: Manifest, name: str = ENTRIES) -> bytes:
        """The verified content of a release's file, from the first place that has it."""
        return self.verified(manifest, name, next(self.copies(manifest, name)))

    def verified(self, manifest: Manifest, name: str, copy: Path) -> bytes:
        content = copy.read_bytes()
        if hashlib.sha256(content).hexdigest() == (manifest.sha256 if name == ENTRIES else manifest.holdout_sha256):
            return content
        in_git = copy.is_relative_to(self.layout.root / STORE)
        fix = "Restore it with git checkout." if in_git else "Delete it, and it will be fetched again."
        raise IntegrityError(f"{self.layout.show(copy)} doesn't match the manifest of v{manifest.version}. {fix}")

    def copies(self, manifest: Manifest, name: str) -> Iterator[Path]:
        """Each copy on this disk. If there is none, DVC fetches one."""
        root, file = self.layout.root, self.layout.release(manifest.version) / name
        if file.exists():
            yield file
        stored = [root / folder / dvc.object_name(file) for folder in (STORE, ".dvc/cache")]
        yield from (copy for copy in stored if copy.exists())
        if not any(copy.exists() for copy in (file, *stored)):
            yield self._pull(file)

    def _pull(self, file: Path) -> Path:
        where = self.layout.show(file)
        try:
            dvc.run(self.layout.root, "pull", f"{where}.dvc")
        except dvc.DvcError as error:
            raise IntegrityError(f"{where} is not in {STORE}, and the DVC remote didn't give it.\n{error}") from None
        if not file.exists():
            raise IntegrityError(f"{where} is neither in {STORE} nor on the DVC remote.")
        return file
