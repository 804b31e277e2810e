"""Single objects on the default DVC remote.

DVC's commands don't serve here: `pull` and `push` succeed on corrupt data, and `gc` deletes other branches' objects.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from goldset.store.dvc import DvcError


def read(root: Path, name: str) -> bytes | None:
    """What the remote itself holds, whatever the local cache does."""
    with _remote(root) as remote:
        return bytes(remote.fs.cat_file(remote.oid_to_path(_md5(name)))) if remote.exists(_md5(name)) else None


def delete(root: Path, names: list[str]) -> None:
    with _remote(root) as remote:
        for name in names:
            if remote.exists(_md5(name)):
                remote.delete(_md5(name))


def _md5(name: str) -> str:
    return "".join(name.split("/")[-2:])


@contextmanager
def _remote(root: Path) -> Iterator[Any]:
    from dvc.repo import Repo  # type: ignore[import-untyped]

    try:
        with Repo(str(root)) as repo:
            yield repo.cloud.get_remote_odb()
    except Exception as error:  # Each kind of remote has errors of its own.
        raise DvcError(f"The DVC remote can't be used: {error}") from None
