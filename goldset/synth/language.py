"""Which language a message is in, by the share of its words that a dictionary knows."""

import re
from collections.abc import Container
from functools import cache

_SPACED_WORD = r"(?<![\w@#/.'’-])[^\W\d_]{2,}(?![\w@/-]|\.\w)"
_WORD = re.compile(rf"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]{{1,2}}|{_SPACED_WORD}")
"""In Thai, Chinese, Japanese and Korean, two characters count as a word."""
_OTHERS = ("de", "es", "fr", "it", "nl", "pt")
_SURE, _LIKELY, _FOREIGN = 0.85, 0.65, 0.5


def language_of(text: str) -> str | None:
    """The ISO code, or None for any other language and for text that has too few words to tell."""
    words = words_in(text)
    shares = {"en": _share(words, "en")}
    # A foreign word or two is enough to look further: English dictionaries know much French and Spanish.
    if words and shares["en"] < _SURE:
        shares |= {code: _share(words, code) for code in _OTHERS}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= _LIKELY else None


def is_other_language(text: str, original: str) -> bool:
    """Only where it is plain: a short or mixed message gets the benefit of the doubt."""
    new, old = words_in(text), words_in(original)
    if not new or not old or (ours := language_of(text)) == (theirs := language_of(original)):
        return False
    return bool((theirs and _share(new, theirs) <= _FOREIGN) or (ours and _share(old, ours) <= _FOREIGN))


def words_in(text: str) -> list[str]:
    """Without ids and, if enough is left, without the names that a capital marks."""
    words = _WORD.findall(text)
    plain = [word for place, word in enumerate(words) if not place or not word[0].isupper()]
    return [word.lower() for word in (plain if len(plain) > 2 else words)]


@cache
def dictionary(code: str) -> Container[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker(language=code).word_frequency.keys())


def _share(words: list[str], code: str) -> float:
    return sum(word in dictionary(code) for word in words) / len(words) if words else 0
