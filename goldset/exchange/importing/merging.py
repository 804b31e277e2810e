"""Telling an edit in a file from one that was made in goldset since, by what the case held before either."""

from typing import NamedTuple

from goldset.exchange.dotted import field_hashes, flatten, nest, short
from goldset.exchange.rows import Hashes
from goldset.model.draft import Draft
from goldset.model.hashes import digest, is_scanned, scanned_text


class Merge(NamedTuple):
    draft: Draft
    kept: list[str]
    """The fields that only goldset changed, and that stay so."""
    conflicts: list[str]
    """Those that both changed. The draft has the file's value."""


def merged(old: Draft, new: Draft, row: Hashes, bases: list[Hashes]) -> Merge:
    """`new` is `old` with all that the `row` says. `bases` are earlier states of that row, the latest first."""
    if not bases:
        return Merge(new, [], [])
    before, after = field_hashes(old), field_hashes(new)
    changed = sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
    kept = [name for name in changed if row.get(name) == bases[0].get(name)]
    edited = (name for name in changed if name not in kept)
    conflicts = [name for name in edited if all(before.get(name) != base.get(name) for base in bases)]
    if kept:
        fields = {name: value for name, value in flatten(new.to_dict()).items() if short(name) not in kept}
        fields |= {name: value for name, value in flatten(old.to_dict()).items() if short(name) in kept}
        new = Draft.parse(nest(fields), "")
    return Merge(new, kept, conflicts)


def base_from_scan(exported: Draft, old: Draft) -> Hashes | None:
    """An entry as JSON carries no hashes of its fields, but that of its last scan tells which side has changed.

    None unless goldset's side has. Of a field that is missing from the result, the earlier value is unknown.
    """
    scan = exported.provenance.scan
    if scan is None or exported.revises or scan.hash == digest(scanned_text(old)):
        return None
    unedited = field_hashes(exported) if is_scanned(exported) else {}
    return {name: hash for name, hash in unedited.items() if name not in ("tier", "difficulty")}  # No scan covers them.
