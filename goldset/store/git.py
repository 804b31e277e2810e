"""git, through GitPython's command interface: its object API skips hooks and signing, and commits others' work."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from goldset.errors import GoldsetError, RefusedError

_UNDER_WAY = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


class GitError(GoldsetError):
    """git refused or failed."""


class Git:
    """The repository around a folder. Paths are relative to that folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, *arguments: str, stdin: Iterable[str] = (), env: dict[str, str] | None = None) -> str:
        """`stdin` is a list of paths, which git gets separated by NULs."""
        try:
            import git
        except ImportError:
            raise GitError("git was not found. Install it, or put it on the PATH.") from None
        if not self.folder.is_dir():
            raise GitError(f"{self.folder} is not a folder.")
        with tempfile.TemporaryFile() as paths:
            paths.writelines(os.fsencode(path) + b"\0" for path in stdin)
            paths.seek(0)
            command = [git.Git.GIT_PYTHON_GIT_EXECUTABLE, *arguments]
            status, out, errors = git.Git(self.folder).execute(
                command, istream=paths, env=env, with_extended_output=True, with_exceptions=False
            )
        if status:
            raise GitError(f"git {arguments[0]} failed:\n{(errors or out).strip()}".removesuffix(":\n"))
        return str(out)

    def ask(self, *arguments: str) -> str | None:
        """The output of a command whose failure is an answer."""
        try:
            return self.run(*arguments)
        except GitError:
            return None

    def ignoring(self, path: str) -> str | None:
        """The rule that hides the path, as file:line:pattern."""
        if self.ask("check-ignore", "--no-index", path) is None:  # With --verbose, a rule that un-hides it counts too.
            return None
        return self.run("check-ignore", "--no-index", "--verbose", path).partition("\t")[0]

    def top(self) -> Path | None:
        top = self.ask("rev-parse", "--show-toplevel")
        return Path(top).resolve() if top else None

    def resolve(self, revision: str) -> str | None:
        """The hash of a commit. Only hashes are passed on to other commands, where a name could be an option."""
        if "\0" in revision:
            return None
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", older, newer) is not None

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def holds(self, commit: str, path: str) -> bool:
        return self.ask("cat-file", "-e", f"{commit}:./{path}") is not None

    def user(self) -> str | None:
        identity = self.ask("var", "GIT_AUTHOR_IDENT")
        return (identity.partition("<")[0].strip() or None) if identity else None

    def require_identity(self) -> None:
        if any(self.ask("var", name) is None for name in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT")):
            self.run("--version")  # If git itself is missing, that is the error to give.
            raise RefusedError(
                "git doesn't know who you are, so it can't commit. Tell it:\n"
                '  git config --global user.name "Your Name"\n  git config --global user.email you@example.com'
            )

    def require_calm(self) -> None:
        """Refuse while a commit would conclude something of the user's, or the index can't be written."""
        for name, operation in _UNDER_WAY.items():
            if self._path(name).exists():
                raise RefusedError(f"A {operation} is under way. Finish or abort it first.")
        if (lock := self._path("index.lock")).exists():
            raise RefusedError(f"Another git command is running. If none is, delete {lock}.")

    def commit(self, patterns: list[str], message: str) -> None:
        """Commit just the files that match, with hooks and signing as configured. Follow it with `stage`.

        It uses an index of its own, so a failing hook or a kill leaves nothing staged and no stale lock.
        """
        with tempfile.TemporaryDirectory() as folder:
            env = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
            if (index := self._path("index")).exists():
                shutil.copy2(index, env["GIT_INDEX_FILE"])  # Its file times spare git from reading every file.
            self.run("read-tree", *(("--reset", "HEAD") if self.resolve("HEAD") else ("--empty",)), env=env)
            self.stage(patterns, env)
            self.run("commit", "--quiet", "--message", message, env=env)

    def stage(self, patterns: list[str], env: dict[str, str] | None = None) -> None:
        """Put the files that match into the index, ignored and deleted ones too."""
        pathspecs = (f":(glob){pattern}" for pattern in patterns)
        paths = self.run("ls-files", "-z", "--cached", "--others", "--", *pathspecs, env=env).split("\0")
        self.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=filter(None, paths), env=env)

    def unstage(self, *paths: str) -> None:
        """Take new files out of the index, if they are in it."""
        self.ask("rm", "-r", "--cached", "--quiet", "--force", "--ignore-unmatch", "--", *paths)

    def _path(self, name: str) -> Path:
        return self.folder / self.run("rev-parse", "--git-path", name)
