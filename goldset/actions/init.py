"""Make a workspace, or add a dataset to one."""

import os
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from goldset.errors import InvalidError, RefusedError
from goldset.model.schemas import schemas
from goldset.model.settings import DatasetSettings, HoldoutSettings, WorkspaceSettings
from goldset.store import dvc, holdout, keys
from goldset.store.agent_files import read_chunk_index, read_tools
from goldset.store.dataset import read_workspace_settings
from goldset.store.git import Git
from goldset.store.layout import MARKER, SCRATCH, Layout, dataset_names, look_for_root
from goldset.store.publishing import IGNORE, committable
from goldset.store.transaction import transaction
from goldset.store.yaml_files import settings_text

_MADE_AT_ROOT = (".git", ".dvc", ".dvcignore", SCRATCH, MARKER, "schemas", "datasets", "holdout")


@dataclass(frozen=True)
class Created:
    root: Path
    name: str
    tools: int
    read_only_tools: list[str]
    new_key: Path | None
    """The private key, if it was made just now."""
    remote: str
    """The default DVC remote, which releases are pushed to."""
    ignored: list[str]
    """goldset's folders that the user's .gitignore hides."""


def init(
    folder: Path, name: str, agent_repo: Path | None, tools: Path | None, chunks: Path | None, recipients: Sequence[str]
) -> Created:
    root = look_for_root(folder) or folder.resolve()
    layout, git = Layout(root, name), Git(root)
    root.mkdir(parents=True, exist_ok=True)
    _require_room(layout, git)
    definitions = read_tools(tools) if tools else {}
    if chunks:
        read_chunk_index(chunks)
    read_only = [tool.name for tool in definitions.values() if tool.seems_read_only]
    agent = _agent_repo(agent_repo, git)
    recipients = list(map(keys.read_recipient, recipients))
    recipient, is_new = (None, False) if recipients else keys.own_recipient()
    # A tools file in either repository is referred to, so that the agent's changes show.
    homes = [git.top() or root, Git(root / agent).top() or root]
    copied = tools if tools and not any(tools.resolve().is_relative_to(home) for home in homes) else None
    if copied and (layout.folder / "tools.json").exists():
        raise RefusedError(f"goldset would overwrite {layout.show(layout.folder)}/tools.json. Move it, or name it.")
    settings = DatasetSettings(
        agent_repo=agent,
        tools=_relative(layout.folder / "tools.json" if copied else tools, root) if tools else None,
        read_only_tools=read_only if definitions else None,
        chunks=_relative(chunks, root) if chunks else None,
        holdout=HoldoutSettings(recipients=[recipient] if recipient else list(recipients)),
        salt=secrets.token_urlsafe(16),
    )
    remote = _create(layout, settings, copied)
    ignored = (
        git.ask("check-ignore", "--no-index", layout.show(layout.entries), layout.show(layout.holdout)) or ""
    ).split()
    return Created(root, name, len(definitions), read_only, keys.identity_file() if is_new else None, remote, ignored)


def _require_room(layout: Layout, git: Git) -> None:
    if layout.name.lower() in map(str.lower, dataset_names(layout.root)):
        raise RefusedError(f"The dataset {layout.name} exists already. See it with: goldset status")
    if (layout.root / MARKER).exists():
        read_workspace_settings(layout.root)
    schema_files = [] if (layout.root / MARKER).exists() else [layout.root / "schemas" / name for name in schemas()]
    for path in schema_files:
        if path.exists() and path.read_bytes() != schemas()[path.name].encode():
            raise RefusedError(f"goldset would overwrite {layout.show(path)}. Move it, or run init in a subfolder.")
    for path in layout.entries, layout.holdout:
        if path.is_dir() and any(path.iterdir()):
            raise RefusedError(f"{layout.show(path)} holds files that aren't goldset's. Pick another name or folder.")
    if not git.resolve("HEAD"):
        git.require_identity()


def _agent_repo(path: Path | None, git: Git) -> str:
    if path is None or path.resolve() == git.folder:
        return "."
    if not Git(path).top() and not (path.is_dir() and path.resolve().is_relative_to(git.folder)):
        raise InvalidError(f"--agent-repo: {path} is not in a git repository.")
    return _relative(path, git.folder)


def _relative(path: Path, root: Path) -> str:
    return Path(os.path.relpath(path.resolve(), root)).as_posix()


def _create(layout: Layout, settings: DatasetSettings, tools: Path | None) -> str:
    """Write it all, or remove what was written. Gives the name of the DVC remote."""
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
            git.ask("rm", "-r", "--cached", "--quiet", "--force", "--ignore-unmatch", "--", ".dvc", ".dvcignore")
        for path in new:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        raise
    return remote


def _write(layout: Layout, settings: DatasetSettings, tools: Path | None) -> None:
    root = layout.root
    with transaction(root) as change:
        if not (root / MARKER).exists():
            change.write(root / MARKER, settings_text(WorkspaceSettings()))
        for name, text in schemas().items():
            change.write(root / "schemas" / name, text)
        if tools:
            change.write(layout.folder / "tools.json", tools.read_bytes())
        change.write(layout.holdout / ".gitattributes", holdout.ATTRIBUTES)
        change.write(layout.holdout / ".gitignore", holdout.IGNORE)
        ignore = layout.folder / ".gitignore"
        change.write(ignore, (ignore.read_bytes() + b"\n" if ignore.exists() else b"") + IGNORE.encode())
        hint = "# yaml-language-server: $schema=../../schemas/dataset.schema.json\n"
        change.write(layout.settings, hint + settings_text(settings))
