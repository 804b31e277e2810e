"""Taking a release's snapshot out of every store. A run that fails or is killed can be repeated."""

from pathlib import Path

from goldset.model.datasheet import withdrawal_notice
from goldset.model.manifest import Manifest
from goldset.store import dvc, dvc_remote
from goldset.store.git import Git, GitError
from goldset.store.layout import STORE, Layout
from goldset.store.publishing import DATASHEET, folder_files, tracked_snapshots
from goldset.store.releases import ENTRIES, MANIFEST
from goldset.store.transaction import transaction


def withdraw(layout: Layout, manifest: Manifest) -> list[str]:
    """`manifest` says why. Gives the other releases with the same entries, for which the content stays."""
    root, folder, git = layout.root, layout.release(manifest.version), Git(layout.root)
    git.require_identity()
    git.require_calm()
    files = tracked_snapshots(layout, manifest.number)
    in_use = _objects_of_others(root, folder)
    twins = in_use.get(dvc.object_name(folder / ENTRIES), []) if folder / ENTRIES in files else []
    objects = [name for name in map(dvc.object_name, files) if name not in in_use]
    if objects and not dvc.uses_store(root):
        dvc_remote.delete(root, objects)
    # DVC's cache may have been moved out of the workspace since it was filled.
    for cache in dvc.cache_folder(root), root / dvc.CACHE:
        for name in objects:
            (cache / name).unlink(missing_ok=True)
    with transaction(root) as change:
        change.write(folder / MANIFEST, manifest.to_json())
        change.write(folder / DATASHEET, withdrawal_notice(manifest))
        copies = [root / STORE / name for name in objects]
        for path in *files, *map(dvc.pointer, files), *copies, folder / ".gitignore":
            change.delete(path)
    deleted = git.run("ls-files", "-z", "--deleted", "--", STORE).split("\0")
    paths = folder_files(layout, manifest.number)
    paths += [path for path in deleted if "/files/" in path and path.removeprefix(f"{STORE}/") not in in_use]
    try:
        git.commit(paths, f"Withdraw {layout.name} v{manifest.version}")
    except GitError as error:
        raise GitError(f"The withdrawal is not committed yet. Mend this and run it again. {error}") from None
    git.stage(paths)
    return list(map(layout.show, twins))


def _objects_of_others(root: Path, folder: Path) -> dict[str, list[Path]]:
    users: dict[str, list[Path]] = {}
    for pointer in sorted(root.glob("datasets/*/releases/*/*.dvc")):
        if pointer.parent != folder:
            users.setdefault(dvc.object_name(pointer.with_suffix("")), []).append(pointer.parent)
    return users
