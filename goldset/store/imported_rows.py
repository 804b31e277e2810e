"""What each imported row last held, as hashes, so that a row which no one edited changes nothing.

They stay on this machine: in git, the hash of a text that was scrubbed later would let anyone try candidates for it.
"""

from contextlib import suppress

from goldset.errors import InvalidError
from goldset.model.base import Model
from goldset.store.dataset import DatasetStore
from goldset.store.transaction import write_atomically

_FILE = "imported.json"


class _Imported(Model):
    rows: dict[str, dict[str, str]]


def read_imported_rows(store: DatasetStore) -> dict[str, dict[str, str]]:
    with suppress(OSError, InvalidError):
        return _Imported.parse((store.layout.cache / _FILE).read_bytes(), _FILE).rows
    return {}


def remember_imported_rows(store: DatasetStore, rows: dict[str, dict[str, str]]) -> None:
    if rows and store.may_cache:
        with store.locked():
            content = _Imported(rows=read_imported_rows(store) | rows).model_dump_json().encode()
            write_atomically(store.layout.cache / _FILE, content)
