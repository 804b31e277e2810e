"""Text without the differences of spelling that don't make it another value."""

import unicodedata
from functools import lru_cache

_END_OF_CYRILLIC = "\u0530"
"""In later scripts, such as Hangul, a letter's parts are no accents."""


@lru_cache(maxsize=2**16)
def _fold_letter(letter: str) -> str:
    parts = unicodedata.normalize("NFD", letter.lower())
    return parts[0] if parts[0] < _END_OF_CYRILLIC else letter


def fold(text: str) -> str:
    """Without letter case and accents. The length stays, so positions carry over."""
    return text.lower() if text.isascii() else "".join(map(_fold_letter, text))


def digits(text: str) -> str:
    return "".join(str(int(c)) for c in text if c.isdecimal())
