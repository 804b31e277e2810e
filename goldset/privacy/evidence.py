"""How likely a doubtful word is to be part of a person's name: a sum of weighed signs."""

import math
from functools import cache
from importlib.resources import files

from goldset.privacy import cues
from goldset.privacy.lexicon import Lexicon
from goldset.privacy.passage import Passage, Word
from goldset.privacy.spans import fold, follows, search, starts
from goldset.privacy.spreading import Literals

# Log odds, from `python -m tests.privacy.fit_weights`: with the model, and without it.
WEIGHTS: dict[str, tuple[float, float]] = {
    "base": (-0.2, -0.6),
    "model: person": (3.3, 0.0),
    "model: place": (-0.6, 0.0),
    "model: organisation or product": (0.5, 0.0),
    "given name": (0.8, 1.7),
    "given name with no other meaning": (0.9, 0.3),
    "family name": (0.7, 1.4),
    "ends as names do": (0.2, 0.7),
    "everyday word": (-1.4, -2.4),
    "in the dictionary": (-0.7, -0.8),
    "lower case": (-0.2, -0.5),
    "capitals": (-0.8, -1.5),
    "short": (-0.4, -0.8),
    "after a given name": (0.7, 1.1),
    "beside another rare word": (2.3, 2.3),
    "beside an initial": (1.9, 1.8),
    "greeted or introduced": (2.6, 2.4),
    "dealt with": (2.7, 2.0),
    "speaks or acts": (0.6, 1.1),
    "a line or a turn of its own": (1.9, 1.0),
    "next to personal data": (1.3, 1.3),
    "after an article": (-0.7, -2.7),
    "between an article and a noun": (-0.4, 0.7),
    "after a verb of buying": (-2.4, -2.1),
    "after a word of place": (-0.7, -2.5),
    "before a model number": (-0.7, -1.5),
    "before a capitalised word": (-0.3, -0.9),
    "before a product": (-3.1, -2.2),
    "also a brand or a term": (-3.5, -2.7),
}


_OTHER_READINGS = ("everyday word", "in the dictionary", "capitals", "also a brand or a term")
_GROUNDS = (
    "given name",
    "family name",
    "after a given name",
    "greeted or introduced",
    "dealt with",
    "next to personal data",
)


def is_name(passage: Passage, word: Word, *, with_model: bool) -> bool:
    """That no dictionary has a word is never enough: jargon, typing errors and other languages are unknown too."""
    found = signs(passage, word)
    is_other = any(found[sign] for sign in _OTHER_READINGS)
    if with_model and not is_other and follows(cues.ADDRESSED, passage.text, word.start):
        return True
    if not any(found[sign] for sign in _GROUNDS) and not (with_model and _model_suffices(word, found)):
        return False
    if not with_model and not _lists_suffice(passage, word, found):
        return False
    return sum(WEIGHTS[sign][0 if with_model else 1] * strength for sign, strength in found.items()) > 0


def _model_suffices(word: Word, found: dict[str, float]) -> bool:
    return not word.text.islower() or bool(found["beside another rare word"] and word.tag.person > 0.9)


def _lists_suffice(passage: Passage, word: Word, found: dict[str, float]) -> bool:
    """The name lists hold Paris, China and "alpha" too, and only the model could tell."""
    phrase = fold(passage.text[_edge(word, "before").start : _edge(word, "after").end])
    if found["greeted or introduced"] or found["dealt with"]:
        return True
    is_full = found["beside another rare word"] or found["after a given name"]
    return phrase not in word.known.places and bool(is_full or not word.text.islower() or phrase == fold(passage.text))


def signs(passage: Passage, word: Word) -> dict[str, float]:
    first, last = _edge(word, "before"), _edge(word, "after")
    return {"base": 1, **_of_model(word), **_of_word(word), **_of_phrase(passage, first, last)}


def _of_model(word: Word) -> dict[str, float]:
    return {
        "model: person": math.log((word.tag.person + 0.001) / (1.001 - word.tag.person)) / 6,
        "model: place": word.tag.place,
        "model: organisation or product": word.tag.other,
    }


def _of_word(word: Word) -> dict[str, float]:
    known, text, before, after = word.known, word.text, word.before, word.after
    is_everyday = known.is_everyday(text)
    return {
        "given name": known.is_given(text),
        "given name with no other meaning": known.is_given(text) and not is_everyday and fold(text) not in known.listed,
        "family name": fold(text) in known.family,
        "ends as names do": known.ends_as_name(text),
        "everyday word": is_everyday,
        "in the dictionary": not is_everyday and fold(text) in known.listed,
        "lower case": text.islower(),
        "capitals": not text.islower() and not text.istitle() and not starts(r"Ma?c|\w['’]|De", text, 0),
        "short": len(text) < 4 and not any(o and _is_alike(word, o) for o in (before, after)),
        "after a given name": bool(before and _is_pair(known, before, word)),
        "beside another rare word": not is_everyday
        and any(
            o and o.is_doubtful and o.text.istitle() == text.istitle() and not known.is_everyday(o.text)
            for o in (before, after)
        ),
        "beside an initial": any(other and _is_initial(other) for other in (before, after)),
    }


def _of_phrase(passage: Passage, first: Word, last: Word) -> dict[str, float]:
    text, known, after = passage.text, first.known, last.after

    def preceded(pattern: str) -> bool:
        return bool(follows(pattern, text, first.start))

    def followed(pattern: str) -> bool:
        return bool(starts(pattern, text, last.end))

    is_cued = preceded(cues.BEFORE_A_NAME)
    is_owned = not is_cued and (preceded(cues.OWNED) or (preceded(cues.ENGLISH_ARTICLE) and not known.is_foreign))
    is_before_noun = bool(after and known.is_everyday(after.text) and after.text.lower() not in cues.FUNCTION_WORDS)
    is_namesake = not _single_namesakes().isdisjoint({fold(text[first.start : last.end]), fold(first.text)})
    return {
        "greeted or introduced": is_cued,
        "dealt with": preceded(cues.DEALT_WITH),
        "speaks or acts": followed(cues.ACTS) or preceded(cues.ASKED_ABOUT),
        "a line or a turn of its own": preceded(r"(?:^|\n)\W{0,4}") and followed(r"[.,]? *(?:$|\n|[:|<])"),
        "next to personal data": passage.touches_personal_data(first, last),
        "after an article": is_owned,
        "between an article and a noun": is_owned and is_before_noun,
        "after a verb of buying": preceded(cues.BOUGHT),
        "after a word of place": preceded(cues.OF_A_PLACE),
        "before a model number": followed(r"[ -](?:[A-Z]{0,4}-?\d{1,4}[A-Za-z]{0,3}\b(?![-/.: ]\d)|Pro\b)"),
        "before a capitalised word": bool(after and after.text.istitle() and len(after.text) > 1),
        "before a product": followed(cues.GOODS),
        "also a brand or a term": is_namesake and not preceded(cues.GREETED),
    }


def _is_alike(word: Word, other: Word) -> bool:
    return other.is_doubtful and word.text.islower() == other.text.islower()


def _is_pair(known: Lexicon, given: Word, other: Word) -> bool:
    is_rare = not known.is_everyday(other.text) or (other.text.istitle() and fold(other.text) in known.family)
    return known.is_given(given.text) and given.is_doubtful and is_rare and given.text.islower() == other.text.islower()


def _is_initial(word: Word) -> bool:
    return len(word.text) == 1 and not search(r"[aAIyeosx]", word.text)


def _edge(word: Word, side: str) -> Word:
    """The end of the run of doubtful words that this one is in."""
    edge = word
    for _ in range(4):
        other = getattr(edge, side)
        if not other or not (_is_alike(word, other) or _is_initial(other)):
            break
        edge = other
    return edge


@cache
def _namesakes() -> list[str]:
    lines = files(__package__).joinpath("namesakes.txt").read_text("utf-8").splitlines()
    return [name for line in lines if not line.startswith("#") for name in line.split(", ")]


@cache
def _single_namesakes() -> frozenset[str]:
    return frozenset(fold(name) for name in _namesakes() if " " not in name)


@cache
def brands() -> Literals:
    """Namesakes of several words. One word alone, such as Claude or Wilson, may well be a customer."""
    names = [name for name in _namesakes() if " " in name]
    return Literals((form, "") for name in names for form in (name, name.replace(" ", "-"), name.replace(".", "")))
