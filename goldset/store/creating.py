"""Writing a new dataset, and the workspace around it where that is missing."""

import shutil
from pathlib import Path

from goldset.errors import RefusedError
from goldset.model.settings import DatasetSettings, WorkspaceSettings
from goldset.model.versioned import FORMAT
from goldset.store import dvc, holdout
from goldset.store.dataset import read_workspace_settings
from goldset.store.git import Git
from goldset.store.layout import MARKER, SCRATCH, Layout, dataset_names
from goldset.store.publishing import IGNORE, committable, outdated_schemas
from goldset.store.transaction import transaction
from goldset.store.yaml_files import settings_text

_MADE_AT_ROOT = (".git", ".dvc", ".dvcignore", SCRATCH, MARKER, "schemas", "datasets", "holdout")


def require_room(layout: Layout) -> None:
    """Refuse where a new dataset would overwrite something, or its first commit would fail."""
    root, git = layout.root, Git(layout.root)
    if layout.name.lower() in map(str.lower, dataset_names(root)):
        raise RefusedError(f"The dataset {layout.name} exists already. See it with: goldset status")
    if (root / MARKER).exists():
        read_workspace_settings(root)
    else:
        for path in filter(Path.exists, outdated_schemas(root)):
            raise RefusedError(f"goldset would overwrite {layout.show(path)}. Move it, or run init in a subfolder.")
    for path in layout.entries, layout.holdout:
        if path.is_dir() and any(path.iterdir()):
            raise RefusedError(f"{layout.show(path)} holds files that aren't goldset's. Pick another name or folder.")
    if not git.resolve("HEAD"):
        git.require_identity()


def create(layout: Layout, settings: DatasetSettings, tools: Path | None) -> str:
    """Write it all, with a copy of `tools`, or remove what was written. Gives the name of the DVC remote."""
    root, git = layout.root, Git(layout.root)
    new = [path for path in (*map(root.joinpath, _MADE_AT_ROOT), layout.folder, layout.holdout) if not path.exists()]
    try:
        if not git.top():
            git.run("init", "--quiet")
        remote = dvc.set_up(root, in_subfolder=git.top() != root)
        _write(layout, settings, tools)
        if not git.resolve("HEAD"):  # A release needs a commit to name as the agent's.
            git.commit(committable(layout), f"Start the golden dataset {layout.name}")
            git.stage(committable(layout))
    except BaseException:
        if root / ".dvc" in new:
            git.unstage(".dvc", ".dvcignore")
        for path in new:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        raise
    return remote


def _write(layout: Layout, settings: DatasetSettings, tools: Path | None) -> None:
    root = layout.root
    with transaction(root) as change:
        if not (root / MARKER).exists():
            change.write(root / MARKER, settings_text(WorkspaceSettings(format=FORMAT)))
        for path, text in outdated_schemas(root).items():
            change.write(path, text)
        if tools:
            change.write(layout.tools_copy, tools.read_bytes())
        change.write(layout.holdout / ".gitattributes", holdout.ATTRIBUTES)
        change.write(layout.holdout / ".gitignore", holdout.IGNORE)
        ignore = layout.folder / ".gitignore"
        change.write(ignore, (ignore.read_bytes() + b"\n" if ignore.exists() else b"") + IGNORE.encode())
        hint = "# yaml-language-server: $schema=../../schemas/dataset.schema.json\n"
        change.write(layout.settings, hint + settings_text(settings))
