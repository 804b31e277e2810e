"""Which language a message is in, as far as a few words can tell."""

import re
from collections.abc import Container
from functools import cache

_SPACED_WORD = r"(?<![\w@#/.'’-])[^\W\d_]{2,}(?![\w@/-]|\.\w)"
_WORD = re.compile(rf"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]{{1,2}}|{_SPACED_WORD}")
"""In Thai, Chinese, Japanese and Korean, two characters count as a word."""
_COMMON = {
    "en": "the is are my me you your it to of and for with what where when how can please this that have not yes "
    "in on by was do no an at be",
    "de": "der die das in ist sind mein meine meinen ich sie und für mit was wo wann wie kann bitte nicht ein eine ja",
    "es": "el la los las es está mi mis de en que qué y por con un una dónde cuándo cómo puedo quiero me no sí",
    "fr": "le la les est mon ma mes je vous de du et pour avec un une où quand comment pas que oui merci",
    "it": "il la lo gli è mio mia di che per con un una dove quando come posso vorrei non sì grazie",
    "nl": "de het een in is mijn ik je van en voor met wat waar wanneer hoe kan niet graag ja",
    "pt": "os as é está meu minha de do da em que por com um uma onde quando como posso quero não sim",
}
_SURE, _HALF = 0.85, 0.5


def language_of(text: str) -> str | None:
    """The ISO code, or None for any other language and for text that has too few words to tell.

    Messages are too short for statistics on letters. Common words nominate a language, and its dictionary confirms it.
    """
    words = words_in(text)
    votes = {code: sum(word in common.split() for word in words) for code, common in _COMMON.items()}
    if not (most := max(votes.values())):
        return next((code for code in _COMMON if _share(words, code) >= _SURE), None)
    # Dictionaries are slow to load, so only those of the front runners are.
    shares = {code: _share(words, code) for code in votes if votes[code] == most or code == "en"}
    best = max(shares, key=lambda code: shares[code] + votes[code] / len(words))
    return best if shares[best] >= (_HALF if votes[best] else _SURE) else None


def is_other_language(text: str, original: str) -> bool:
    """Only where it is plain: a short or mixed message gets the benefit of the doubt."""
    new, old = words_in(text), words_in(original)
    if not new or not old or (ours := language_of(text)) == (theirs := language_of(original)):
        return False
    return bool((theirs and _share(new, theirs) <= _HALF) or (ours and _share(old, ours) <= _HALF))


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
