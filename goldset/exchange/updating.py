"""A case from a file, as a change to the entry or draft that has its id."""

import re
from typing import Any

from goldset.exchange.containers.cells import is_retyped_by_spreadsheets
from goldset.exchange.mapping.fields import EXTRA_CALLS
from goldset.exchange.paths import EXTRA, flatten, nest, short
from goldset.exchange.rows import Found, Json
from goldset.model.text import some

_NEVER_BLANK = ("metadata.tier", "metadata.category")
_RECORDS = ("id", "$schema", "provenance", "observed", "notes", "order")


def updated(old: Json, found: Found, *, named: bool) -> tuple[Json, list[str]]:
    """The case, and what to tell the user.

    A field that the file has no place for stays. A blank clears its field only in a row that `named` its entry.
    """
    before, notices = flatten(old), list[str]()
    after = {name: value for name, value in before.items() if name in (*_NEVER_BLANK, *_RECORDS)}
    if found.covers is not None:
        cleared = found.covers if named else set()
        kept = {name: value for name, value in before.items() if name not in cleared or name in after}
        new = {name: value for name, value in found.fields.items() if name in found.covers or name not in kept}
        new |= {name: found.fields[name] for name in (EXTRA_CALLS,) if name in found.fields}
        for group in "context", EXTRA:
            if group not in found.covers:
                inner = {key: v for key, v in before.get(group, {}).items() if f"{group}.{key}" not in cleared}
                if group in before or group in found.fields:
                    new[group] = inner | found.fields.get(group, {})
        after = kept | new
        if untold := [short(name) for name in kept.keys() - new.keys() - {*_RECORDS, *_NEVER_BLANK} if kept[name]]:
            notices.append(f"the file doesn't give {some(sorted(untold))}, which stayed as before.")
    else:
        after |= found.fields
    for name in found.unmarked:
        if _is_retyped(before.get(name), after.get(name)):
            after[name] = before[name]
            notices.append(
                f'a spreadsheet seems to have retyped "{short(name)}", so it stayed as before. '
                "To change it, start the cell's text with an apostrophe."
            )
    return nest(after), notices


def _is_retyped(old: Any, new: Any) -> bool:
    """Whether `new` is `old` as a spreadsheet shows it: 7 for 007, TRUE for true, 3/4/2031 for 2031-03-04."""
    if not (isinstance(old, str) and isinstance(new, str)) or old == new or not is_retyped_by_spreadsheets(old):
        return False
    try:
        return abs(float(old) - float(new)) <= (1e-5 * abs(float(old)) if "E+" in new.upper() else 0)
    except ValueError:
        was, now = ({int(digits) % 100 for digits in re.findall(r"\d+", text)} - {0} for text in (old, new))
        return old.lower() == new.lower() or (bool(was) and was == now and is_retyped_by_spreadsheets(new))
