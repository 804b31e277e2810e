"""The agent's repository, without goldset's own files where the two share one."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from goldset.store.git import Git
from goldset.store.layout import Layout, dataset_names
from goldset.store.publishing import own_files

_LARGEST_FILE = 20_000_000
_RELEASES = (":(exclude,glob)datasets/*/releases/**", ":(exclude,glob).dvc/store/**")


class AgentRepository(Git):
    def __init__(self, root: Path, path: str) -> None:
        super().__init__((root / path).resolve())
        self._root = root

    def changes(self) -> list[str]:
        """Tracked files that differ from HEAD, staged or not."""
        git, pathspecs = self._scope
        options = ("--porcelain", "-z", "--untracked-files=no", "--no-renames")
        lines = git.run("status", *options, "--", *pathspecs, env={"GIT_OPTIONAL_LOCKS": "0"})
        return [line[3:] for line in lines.split("\0") if line]

    def is_as_at(self, revision: str) -> bool:
        """Whether HEAD holds the same agent as that commit. Committing the ledger or a release doesn't change it."""
        git, pathspecs = self._scope
        commit = self.resolve(revision)
        return commit is not None and git.ask("diff", "--quiet", commit, "HEAD", "--", *pathspecs) is not None

    def files(self) -> dict[str, os.stat_result]:
        """What git doesn't ignore, tracked or not and up to 20 MB, by its path from the workspace's root."""
        (git, pathspecs), files = self._scope, {}
        listed = git.ask("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *pathspecs) or ""
        for path in (git.folder / name for name in listed.split("\0") if name):
            with suppress(OSError):
                if stat.S_ISREG((found := path.lstat()).st_mode) and found.st_size <= _LARGEST_FILE:
                    files[Path(os.path.relpath(path, self._root)).as_posix()] = found
        return files

    def texts(self) -> Iterator[tuple[str, str]]:
        for path in self.files():
            with suppress(OSError):
                if b"\0" not in (content := (self._root / path).read_bytes())[:8000]:  # git's own test for binary.
                    yield path, content.decode(errors="replace")

    @cached_property
    def _scope(self) -> tuple[Git, list[str]]:
        workspace = Git(self._root)
        if self.top() != workspace.top():
            return self, [":/"]
        own = (pattern for name in dataset_names(self._root) for pattern in own_files(Layout(self._root, name)))
        return workspace, [":/", *_RELEASES, *(f":(exclude,glob){pattern}" for pattern in own)]
