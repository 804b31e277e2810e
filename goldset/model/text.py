"""Small helpers for messages and for comparing text."""

import re
import unicodedata
from collections.abc import Iterable

_TELLING_START = 3
_WORD_IN_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def count(number: int, noun: str) -> str:
    """`count(2, "open entry")` is "2 open entries"."""
    if number != 1:
        noun = noun[:-1] + "ies" if re.search(r"[^aeiou]y$", noun) else noun + "s"
    return f"{number:,} {noun}"


def some(names: Iterable[str], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A suggestion to append to a message, or "" if no known name is near."""
    import difflib

    by_folded = {other.casefold(): other for other in known}
    begun = [other for other in by_folded if len(name) >= _TELLING_START and other.startswith(name.casefold())]
    near = difflib.get_close_matches(name.casefold(), by_folded, n=1) or begun
    return f'; did you mean "{by_folded[near[0]]}"?' if near else ""


def normalise(text: str) -> str:
    """The text without differences of Unicode form, letter case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def name_words(name: str) -> list[str]:
    """The lower-case words of an identifier in snake, kebab or camel case."""
    return [word.lower() for word in _WORD_IN_NAME.findall(name)]
