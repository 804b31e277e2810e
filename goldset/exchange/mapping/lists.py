"""Lists as people write them: as JSON, as Python prints them, or parted by commas, bars or line breaks."""

import re
from typing import Any

from goldset.exchange.mapping.values import UnfitError, bracketed, structured, text
from goldset.exchange.rows import is_blank, listed
from goldset.files import Cell
from goldset.messages.chunks import id_of_chunk

_SEPARATORS = "\n|;,"
"""A text is split at the first of these that it holds."""
_BULLET = re.compile(r"^(?:[-*•]|\d\d?[.)])\s+")
_QUOTED_ITEMS = re.compile(r'"[^"]++"(\s*+[,;|]\s*+"[^"]++")++')
_PATTERN = re.compile(r"(^|[|;\n])(re|regex):\S|\\[.$?(-]|\\[ds][*+?{]|(^|[\s(|])\\[bd]|\\b($|[\s)|])|\(\?[:i<!=]")
_AMOUNT = re.compile(r"(?<![\d,])(?:\d{1,3}(?:,\d{3})++(?!\d)|\d+,\d\d?\s?(?:[€%]|EUR|CHF))|[€$]\s?[\d.]+,\d\d\b")
"""As in $1,200 or 12,50 €."""
_FLAGS = re.compile(r"\(\?([aimsux]+)\)")


def names(value: Any) -> list[str]:
    """Return ids, tools or tags, which hold no separators."""
    return _items(value, split=isinstance(value, str))


def phrases(value: Any) -> list[str]:
    """Return the phrases in a cell or a list. Where a file can hold a list, a text is one phrase."""
    is_cell = isinstance(value, Cell)
    if is_cell and "," in value and not re.search(r"[\n|;,\[]", _AMOUNT.sub("", value)):
        return [str(value)]
    return _items(value, split=is_cell)


def patterns(value: Any) -> list[str]:
    """Return regular expressions. A text such as `[abc]` is one pattern, and no list."""
    if isinstance(value, str) and not value.startswith(('["', "['", "[]")):
        value = [value]
    try:
        return [re.compile(pattern).pattern for pattern in _items(value, split=False)]
    except (re.error, RecursionError, OverflowError):
        raise UnfitError("is not a regular expression in Python's syntax") from None


def absent_patterns(value: Any) -> list[str]:
    """Return for each regular expression one that matches only a reply in which it is not found."""
    negated = []
    for pattern in patterns(value):
        flags = _FLAGS.match(pattern)
        group = f"(?{flags[1]}:{pattern[flags.end() :]})" if flags else f"(?:{pattern})"
        negated.append(rf"^(?![\s\S]*{group})")
    return patterns(negated)


def depends_on_case(pattern: str) -> bool:
    """Return whether a regular expression has letters, other than those of its escapes, and heeds their case."""
    literal = re.sub(r"\\.", "", pattern)
    return literal.lower() != literal.upper() and not re.compile(pattern).flags & re.IGNORECASE


def any_phrase_pattern(texts: list[str], *, ignore_case: bool = True) -> str:
    """Return a regular expression that finds any of the texts."""
    return ("(?i)" if ignore_case else "") + "|".join(map(re.escape, texts))


def chunk_ids(value: Any) -> list[str]:
    """Return the ids in a list of ids or of chunks."""
    items = structured(value)
    if not isinstance(items, list):
        return names(value)
    ids = []
    for item in items:
        id = id_of_chunk(item) if isinstance(item, dict) else None
        ids.append(item if id is None else id)
    return names(ids)


def has_pattern(value: Any) -> bool:
    """Return whether phrases are in truth regular expressions, which no reply would hold letter for letter."""
    return any(isinstance(item, str) and _PATTERN.search(item) for item in listed(structured(value)))


def unbulleted(joined: str) -> str:
    """Return the lines without their bullets or numbers. One line such as "3. Mai" is no numbered list."""
    lines = [line.strip() for line in joined.strip().split("\n") if line.strip()]
    is_numbered = len(lines) > 1 and all(line.startswith((f"{n}.", f"{n})")) for n, line in enumerate(lines, 1))
    bare_lines = []
    for line in lines:
        keeps_number = line[0].isdigit() and not is_numbered
        bare_lines.append(line if keeps_number else _BULLET.sub("", line))
    return "\n".join(bare_lines)


def _items(value: Any, split: bool) -> list[str]:
    items = structured(bracketed(value) if split else value)
    if isinstance(items, str) and split:
        items = _split(items)
    if not isinstance(items, list):
        items = [items]
    if any(isinstance(item, dict | list) for item in items):
        raise UnfitError("is not a list of texts")
    return [text(item) for item in items if not is_blank(item)]


def _split(joined: str) -> list[str]:
    if joined.startswith("[") and (joined.endswith("]") or re.match(r"\[\s*['\"{]", joined)):
        if re.search(r"['\"{]", joined):
            raise UnfitError("looks like a list, and is not valid JSON")
        if "," in joined:
            joined = joined[1:-1]
    if _QUOTED_ITEMS.fullmatch(joined):
        return joined.split('"')[1::2]
    joined = unbulleted(joined)
    separator = next((mark for mark in _SEPARATORS if mark in joined), "\n")
    return [item.strip() for item in joined.split(separator)]
