"""Writing a release: snapshot, DVC, commit and tag, whole or not at all."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from goldset.errors import GoldsetError, RefusedError
from goldset.model.manifest import Manifest
from goldset.model.schemas import schemas
from goldset.model.version import Version
from goldset.store import dvc
from goldset.store.git import Git
from goldset.store.layout import MARKER, SCRATCH, STORE, Layout
from goldset.store.releases import ENTRIES, HOLDOUT, MANIFEST, Releases
from goldset.store.transaction import write_atomically

DATASHEET = "DATASHEET.md"
IGNORE = "/releases/*/*.jsonl\n"
"""DVC would ignore a snapshot from within its release's folder, a rule that goes when the branch is switched."""


def own_files(layout: Layout) -> list[str]:
    """Patterns for all that goldset may commit of a dataset's work tree. A user's file beside them matches none."""
    folder, holdout = layout.show(layout.folder), layout.show(layout.holdout)
    return [
        MARKER,
        *(f"schemas/{name}.schema.json" for name in ("entry", "dataset", "manifest")),
        *dvc.OWN_FILES,
        *(f"{folder}/{name}" for name in (".gitignore", "dataset.yaml", "tools.json", "calibration.json")),
        *(f"{folder}/{name}" for name in ("entries/[!.]*.json", "labels/[!.]*.json", "rejected/" + "?" * 32)),
        *(f"{holdout}/{name}" for name in (".gitattributes", ".gitignore", "[!.]*.age", "[!.]*.json", "ledger.jsonl")),
    ]


def committable(layout: Layout) -> list[str]:
    """DVC's settings go with a release, since clones need its remote, unless they hold credentials."""
    return [name for name in own_files(layout) if name != dvc.CONFIG or not dvc.holds_credentials(layout.root)]


def require_ready(layout: Layout, manifest: Manifest) -> None:
    """Refuse before anything is written, where it is clear that git would fail."""
    git = Git(layout.root)
    git.require_identity()
    git.require_calm()
    if git.resolve(f"refs/tags/{manifest.tag}"):
        raise RefusedError(
            f"The tag {manifest.tag} exists: another branch released v{manifest.version}. Merge it first."
        )
    folder = layout.release(manifest.version)
    if rule := git.ignoring(layout.show(dvc.pointer(folder / ENTRIES))):
        raise RefusedError(f"The rule {rule} hides the release from git, and DVC refuses that. Narrow the rule.")
    if folder.exists() and any(path.name not in (ENTRIES, HOLDOUT) for path in folder.iterdir()):
        raise RefusedError(f"{layout.show(folder)} holds files but no manifest. Move them away first.")


def publish(layout: Layout, manifest: Manifest, snapshots: dict[str, bytes], datasheet: str) -> None:
    """The caller holds the lock."""
    git, folder = Git(layout.root), layout.release(manifest.version)
    before = git.resolve("HEAD")
    write_atomically(layout.pending(manifest.version), json.dumps(_stored_objects(layout.root)).encode())
    try:
        shutil.rmtree(folder, ignore_errors=True)  # What another branch's release of this version left.
        for name, content in snapshots.items():
            write_atomically(folder / name, content)
        dvc.track(layout.root, [folder / name for name in snapshots])
        for name in snapshots:
            Releases(layout).stored(manifest, name)
        for path, text in outdated_schemas(layout.root).items():
            write_atomically(path, text.encode())
        write_atomically(folder / DATASHEET, datasheet.encode())
        write_atomically(folder / MANIFEST, manifest.to_json().encode())
        git.commit(_release_files(layout, manifest.number), f"Release {layout.name} v{manifest.version}")
        try:
            _tag(git, manifest)
        except GoldsetError:
            git.run("update-ref", *(("HEAD", before) if before else ("-d", "HEAD")))
            raise
    except GoldsetError as error:
        raise type(error)(f"v{manifest.version} was not released, and nothing was changed. {error}") from None
    finally:
        settle(layout, manifest.number)


def outdated_schemas(root: Path) -> dict[Path, str]:
    """The text that they should have, for the files of schemas/ that are missing or differ."""
    wanted = {root / "schemas" / name: text for name, text in schemas().items()}
    return {
        path: text
        for path, text in wanted.items()
        if not path.exists() or path.read_text(encoding="utf-8", errors="replace") != text
    }


def interrupted(root: Path) -> list[tuple[Layout, Version]]:
    """The releases that are being made, or whose command was killed."""
    markers = (root / SCRATCH).glob("releasing/*/[0-9]*")
    return [(Layout(root, marker.parent.name), Version.parse(marker.name)) for marker in markers]


def settle(layout: Layout, version: Version) -> bool:
    """Complete a release whose commit was made, or else undo it. True if it now exists."""
    git, folder, marker = Git(layout.root), layout.release(version), layout.pending(version)
    committed = git.holds("HEAD", layout.show(folder / MANIFEST))
    if committed:
        _tag(git, Releases(layout).manifest(version))
        git.stage(_release_files(layout, version))
    else:
        for name in set(_stored_objects(layout.root)) - set(json.loads(marker.read_bytes())):
            if not git.holds("HEAD", name):
                (layout.root / name).unlink()
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
        git.unstage(layout.show(folder))  # With core.autostage, DVC stages its pointers.
    marker.unlink()
    return committed


def _tag(git: Git, manifest: Manifest) -> None:
    if not git.resolve(f"refs/tags/{manifest.tag}"):
        path = f"datasets/{manifest.dataset}/releases/v{manifest.version}/{MANIFEST}"
        commit = git.run("rev-list", "-1", "HEAD", "--", path)
        facts = f"agent_commit: {manifest.agent_commit}\nsha256: {manifest.sha256}"
        message = f"{manifest.dataset} v{manifest.version}\n\n{facts}"
        git.run("tag", "--annotate", "--message", message, manifest.tag, commit)


def folder_files(layout: Layout, version: Version) -> list[str]:
    """Patterns for what git holds of a release's folder."""
    return [f"{layout.show(layout.release(version))}/{name}" for name in (MANIFEST, DATASHEET, ".gitignore", "*.dvc")]


def tracked_snapshots(layout: Layout, version: Version) -> list[Path]:
    files = (layout.release(version) / name for name in (ENTRIES, HOLDOUT))
    return [file for file in files if dvc.pointer(file).exists()]


def _release_files(layout: Layout, version: Version) -> list[str]:
    objects = (f"{STORE}/{dvc.object_name(file)}" for file in tracked_snapshots(layout, version))
    return [*committable(layout), *folder_files(layout, version), *objects]


def _stored_objects(root: Path) -> list[str]:
    return [path.relative_to(root).as_posix() for path in (root / STORE).glob("files/md5/*/*")]
