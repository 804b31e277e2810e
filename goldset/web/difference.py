"""A variant against its parent, or a waiting change against its entry."""

import difflib
import re
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup, escape

from goldset.model.draft import Draft
from goldset.model.entry import EXPECTATION_FIELDS, INPUT_FIELDS
from goldset.store.dataset import DatasetStore
from goldset.store.folder import Folder
from goldset.web.text import pretty

_MOST_WORDS = 3000
"""The cost of comparing grows with their square."""
_WORD = re.compile(r"\w+|\s+|.")
_BY_LINE = [name for name in (*INPUT_FIELDS, *EXPECTATION_FIELDS, "metadata") if name != "query"]


@dataclass(frozen=True)
class Difference:
    title: str
    id: str
    """Of the other case."""
    absent: str | None = None
    """Why the other case can't be shown."""
    query: Markup | None = None
    fields: dict[str, Markup] = field(default_factory=dict)


def difference(store: DatasetStore, case: Draft) -> Difference | None:
    origin = case.provenance
    if case.id in store.drafts and case.id in store.entries:
        title, id = "A change to the entry", case.id
    elif origin.parent:
        title, id = f"{origin.variant or ''} variant of".replace("_", " "), origin.parent
    else:
        return None
    folder: Folder[Any] = store.entries if id in store.entries else store.drafts
    if not (found := folder.read_each([id])[0] if id in folder else []):
        return Difference(title, id, absent="sealed" if id in store.holdout.seals else "gone")
    old, new = found[0].to_dict(), case.to_dict()
    fields = {name: _by_line(old.get(name), new.get(name)) for name in _BY_LINE if old.get(name) != new.get(name)}
    return Difference(title, id, query=_by_word(old["query"], new["query"]), fields=fields)


def _by_word(old: str, new: str) -> Markup:
    before, after = _WORD.findall(old), _WORD.findall(new)
    if max(len(before), len(after)) > _MOST_WORDS:
        before, after = [old], [new]
    parts = []
    for change, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        was, now = "".join(before[start:end]), "".join(after[new_start:new_end])
        if change == "equal":
            parts.append(escape(now))
        else:
            parts += [_tagged(tag, text) for tag, text in (("del", was), ("ins", now)) if text]
    return Markup("").join(parts)


def _by_line(old: Any, new: Any) -> Markup:
    """Of two JSON values, with two lines of context. None is a value that isn't there."""
    before, after = ([] if value is None else pretty(value).splitlines() for value in (old, new))
    lines = list(difflib.unified_diff(before, after, n=2, lineterm=""))[3:]  # Without the header.
    tags = {"-": "del", "+": "ins"}
    return Markup("").join(
        _tagged(tags.get(line[0], "span"), "…\n" if line[0] == "@" else f"{line}\n") for line in lines
    )


def _tagged(tag: str, text: str) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(tag, text)
