"""A cache of the facts of each file, so that approving one draft needn't read ten thousand entries."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic

from goldset.bulk import collector_paused
from goldset.errors import InvalidError
from goldset.model.base import M, Model
from goldset.model.facts import Facts
from goldset.store.folder import Folder
from goldset.store.transaction import write_atomically

_SETTLED_NS = 50_000_000
"""A file changed this recently could change again without its time showing it."""


class _Index(Model):
    salt: str
    facts: dict[str, Facts]
    """By the stamp of the file that they were read from."""


class FactsIndex(Generic[M]):
    def __init__(self, folder: Folder[M], describe: Callable[[M], Facts], path: Path, salt: str) -> None:
        self._folder, self._describe, self._path, self._salt = folder, describe, path, salt
        self._settled: dict[str, Facts] | None = None
        self._current: list[Facts] | None = None

    def facts(self, *, save: bool) -> list[Facts]:
        """The folder is looked at once, and again after `expire`."""
        if self._current is None:
            with collector_paused():
                self._current = self._refreshed(save=save)
        return list(self._current)

    def state(self, *, save: bool) -> str | None:
        """A hash that changes when any file does. None while one is too new to tell."""
        is_settled = len(self.facts(save=save)) == len(self._settled or ())
        return hashlib.sha256("\n".join(self._settled or ()).encode()).hexdigest() if is_settled else None

    def expire(self) -> None:
        self._current = None

    def _refreshed(self, *, save: bool) -> list[Facts]:
        cached = _read(self._path, self._salt) if self._settled is None else self._settled
        started, files = time.time_ns(), self._folder.files()
        stamps = {id: _stamp(id, file) for id, file in files.items()}
        stale = [id for id, stamp in stamps.items() if stamp not in cached]
        fresh = {stamps[facts.id]: facts for facts in map(self._describe, self._folder.read_all(stale))}
        current = {stamp: cached.get(stamp) or fresh[stamp] for stamp in stamps.values()}
        unsettled = {stamps[id] for id in stale if started - files[id].stat().st_mtime_ns < _SETTLED_NS}
        self._settled = {stamp: facts for stamp, facts in current.items() if stamp not in unsettled}
        # Reading a few entries again costs less than writing the index.
        if save and len(self._settled.keys() ^ cached.keys()) > len(cached) // 100:
            with suppress(OSError):  # A read-only checkout works without a cache.
                write_atomically(self._path, _Index(salt=self._salt, facts=self._settled).model_dump_json().encode())
        return list(current.values())


def _stamp(id: str, file: os.DirEntry[str]) -> str:
    stat = file.stat(follow_symlinks=file.is_file())
    return f"{id} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def _read(path: Path, salt: str) -> dict[str, Facts]:
    try:
        index = _Index.parse(path.read_bytes(), path.name)
    except (OSError, InvalidError):
        return {}
    return index.facts if index.salt == salt else {}
