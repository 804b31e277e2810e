"""What `check` found before, so that it looks only at what changed. A release never reads this."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import Field

import goldset
from goldset.errors import InvalidError
from goldset.model.base import Model
from goldset.model.facts import Facts
from goldset.model.finding import Finding
from goldset.model.hashes import digest
from goldset.store.transaction import write_atomically


class Remembered(Model):
    """It holds ids, hashes and findings, and no entry's text."""

    basis: str = ""
    """A hash of all that these results rest on, the entries aside."""
    facts: dict[str, Facts] = Field(default_factory=dict)
    """For each open entry that was checked, by a hash of its content."""
    findings: dict[str, list[Finding]] = Field(default_factory=dict)
    """By the same hash, for those that had any."""
    passes: dict[str, tuple[str, list[Finding]]] = Field(default_factory=dict)
    """For each costly pass over the whole set: a hash of what it looked at, and its findings."""


@contextmanager
def remembered(path: Path, basis: str, *, save: bool) -> Iterator[Remembered]:
    """Changes to its dictionaries are saved. Another basis, or another goldset, starts anew."""
    before = Remembered(basis=digest(basis, _code_stamp()))
    with suppress(OSError, InvalidError):
        saved = Remembered.parse(path.read_bytes(), path.name)
        before = saved if saved.basis == before.basis else before
    after = before.replace(facts=dict(before.facts), findings=dict(before.findings), passes=dict(before.passes))
    yield after
    if save and vars(after) != vars(before):
        with suppress(OSError):  # A read-only checkout works without a cache.
            write_atomically(path, after.model_dump_json().encode())


def _code_stamp() -> int:
    """Installs from git share a version number, so the files' times say when the checks may have changed."""
    return max((path.stat().st_mtime_ns for path in Path(goldset.__path__[0]).rglob("*.py")), default=0)
