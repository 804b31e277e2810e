"""A case from a file, as a change to the entry or draft that has its id."""

from typing import NamedTuple

from goldset.exchange.dotted import CATEGORY, EXTRA, EXTRA_CALLS, RECORDS, TIER, flatten, nest, short
from goldset.exchange.importing.retyping import is_retyping
from goldset.exchange.rows import Found, Json

_NEVER_CLEARED = {"id", TIER, CATEGORY, *RECORDS}


class Update(NamedTuple):
    case: Json
    not_given: list[str]
    """The fields that stayed as they were, since the file doesn't give them."""
    retyped: list[str]
    """Those that stayed, since only a spreadsheet changed them."""


def updated(old: Json, found: Found, *, clears: bool) -> Update:
    """A field that the file has no place for stays. A blank `clears` its field only in the case's own row."""
    before = flatten(old)
    if found.covers is None:
        kept = {name: value for name, value in before.items() if name in _NEVER_CLEARED}
        new = found.fields
    else:
        cleared = found.covers - _NEVER_CLEARED if clears else set()
        kept = {name: value for name, value in before.items() if name not in cleared}
        # "Calls no tool" sets the rule on extra calls, although no column stands for that.
        given = found.covers | {EXTRA_CALLS}
        new = {name: value for name, value in found.fields.items() if name in given or name not in kept}
        for group in {"context", EXTRA} - found.covers:  # Each key of these may be a column.
            if group in before or group in found.fields:
                others = {key: value for key, value in before.get(group, {}).items() if f"{group}.{key}" not in cleared}
                new[group] = others | found.fields.get(group, {})
    after = kept | new
    retyped = sorted(name for name in found.retypable if is_retyping(before.get(name), after.get(name)))
    after |= {name: before[name] for name in retyped}
    not_given = sorted(short(name) for name in kept.keys() - new.keys() - _NEVER_CLEARED if kept[name])
    return Update(nest(after), not_given, [short(name) for name in retyped])
