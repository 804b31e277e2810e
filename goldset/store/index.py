"""A cache of the facts of each file, so that approving one draft needn't read ten thousand entries."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from goldset.errors import InvalidError
from goldset.model.base import Model
from goldset.model.facts import Facts
from goldset.store.folder import Folder, M
from goldset.store.transaction import write_atomically

_SETTLED_NS = 50_000_000
"""A file changed this recently could change again without its time showing it."""


class _Index(Model):
    salt: str
    facts: dict[str, Facts]
    """By the stamp of the file that they were read from."""


def indexed_facts(
    folder: Folder[M], describe: Callable[[M], Facts], path: Path, salt: str, *, save: bool
) -> list[Facts]:
    cached, started = _read(path, salt), time.time_ns()
    files = folder.files()
    stamps = {id: _stamp(id, file) for id, file in files.items()}
    stale = [id for id, stamp in stamps.items() if stamp not in cached]
    fresh = {stamps[facts.id]: facts for facts in map(describe, folder.read_all(stale))}
    current = {stamp: cached.get(stamp) or fresh[stamp] for stamp in stamps.values()}
    if save and (fresh or len(current) != len(cached)):
        unsettled = {stamps[id] for id in stale if started - files[id].stat().st_mtime_ns < _SETTLED_NS}
        index = _Index(salt=salt, facts={stamp: facts for stamp, facts in current.items() if stamp not in unsettled})
        with suppress(OSError):  # A read-only checkout works without a cache.
            write_atomically(path, index.model_dump_json().encode())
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
