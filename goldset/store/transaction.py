"""Changes to a workspace: one writer at a time, and all files or none, even if the process is killed."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from goldset.errors import GoldsetError, InvalidError
from goldset.store.layout import SCRATCH

if TYPE_CHECKING:
    from filelock import BaseFileLock

LOCK_SECONDS = 600


class BusyError(GoldsetError):
    """Another command holds the workspace's lock."""


class Transaction:
    """Files are written aside first. Saving the plan commits them: after a crash, the next command carries it out."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._staging = root / SCRATCH / "staging"
        self._steps: dict[str, str | None] = {}

    def write(self, path: Path, content: str | bytes) -> None:
        try:
            content = content.encode() if isinstance(content, str) else content
        except UnicodeEncodeError:
            raise InvalidError(f"Some text for {path.name} is not valid UTF-8. Check where it came from.") from None
        if not self._steps:
            self._staging.mkdir(exist_ok=True)
        name = uuid.uuid4().hex
        self._steps[path.relative_to(self._root).as_posix()] = name
        (self._staging / name).write_bytes(content)

    def delete(self, path: Path) -> None:
        if not self._steps:
            self._staging.mkdir(exist_ok=True)
        self._steps[path.relative_to(self._root).as_posix()] = None

    def commit(self) -> None:
        if self._steps:
            write_atomically(self._staging / "plan.json", json.dumps(self._steps).encode())


@contextmanager
def transaction(root: Path) -> Iterator[Transaction]:
    """Transactions don't nest."""
    with locked(root):
        try:
            change = Transaction(root)
            yield change
            change.commit()
        finally:
            finish_transaction(root)


def has_unfinished_transaction(root: Path) -> bool:
    return (root / SCRATCH / "staging").exists()


def finish_transaction(root: Path) -> None:
    """Carry out a committed plan, or drop what was staged without one. It can be repeated."""
    staging = root / SCRATCH / "staging"
    plan = staging / "plan.json"
    if plan.exists():
        for target, staged in json.loads(plan.read_bytes()).items():
            if staged is None:
                (root / target).unlink(missing_ok=True)
            elif (staging / staged).exists():
                (root / target).parent.mkdir(parents=True, exist_ok=True)
                (staging / staged).replace(root / target)
    shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def locked(root: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold the workspace's lock. The same thread may take it again. A failed write becomes a `GoldsetError`."""
    from filelock import Timeout

    try:
        scratch(root)
        with _lock(root).acquire(timeout=LOCK_SECONDS if wait else 0):
            if _lock(root).lock_counter == 1:
                finish_transaction(root)
            yield
    except Timeout:
        raise BusyError("Another goldset command is changing this workspace. Try again when it has ended.") from None
    except OSError as error:
        raise GoldsetError(f"{error.filename or root}: {error.strerror or error}. Mend that and try again.") from error


@cache
def _lock(root: Path) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(root / SCRATCH / "lock")


def scratch(root: Path) -> Path:
    """The folder for drafts and caches. It ignores itself, so that the user's .gitignore needn't change."""
    ignore = root / SCRATCH / ".gitignore"
    if not ignore.exists():
        write_atomically(ignore, b"*\n")
    return ignore.parent


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        temporary.write_bytes(content)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
