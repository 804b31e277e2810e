"""A case from a file, as a change to the entry or draft that has its id."""

from goldset.exchange.mapping.fields import EXTRA_CALLS
from goldset.exchange.paths import EXTRA, RECORDS, flatten, nest, short
from goldset.exchange.retyping import is_retyping
from goldset.exchange.rows import Found, Json
from goldset.model.text import some

_NEVER_BLANK = ("metadata.tier", "metadata.category")


def updated(old: Json, found: Found, *, named: bool) -> tuple[Json, list[str]]:
    """The case, and what to tell the user.

    A field that the file has no place for stays. A blank clears its field only in a row that `named` its entry.
    """
    before, notices = flatten(old), list[str]()
    after = {name: value for name, value in before.items() if name in (*_NEVER_BLANK, "id", *RECORDS)}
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
        if untold := [short(name) for name in kept.keys() - new.keys() - {"id", *RECORDS, *_NEVER_BLANK} if kept[name]]:
            notices.append(f"the file doesn't give {some(sorted(untold))}, which stayed as before.")
    else:
        after |= found.fields
    for name in found.unmarked:
        if is_retyping(before.get(name), after.get(name)):
            after[name] = before[name]
            notices.append(
                f'a spreadsheet seems to have retyped "{short(name)}", so it stayed as before. '
                "To change it, start the cell's text with an apostrophe."
            )
    return nest(after), notices
