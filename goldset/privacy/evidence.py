"""How likely a doubtful word is to be part of a person's name: a sum of weighed signs."""

import math
from functools import cache
from importlib.resources import files

from goldset.privacy import cues
from goldset.privacy.lexicon import Lexicon, lexicon
from goldset.privacy.passage import Passage, Word
from goldset.privacy.spans import fold, follows, search, starts
from goldset.privacy.spreading import Literals

# Log odds, from `python -m tests.privacy.fit_weights`: with the model, and without it.
WEIGHTS: dict[str, tuple[float, float]] = {
    "base": (-0.2, -0.5),
    "model: person": (3.5, 0.0),
    "model: place": (-1.2, 0.0),
    "model: organisation or product": (0.9, 0.0),
    "given name": (1.1, 1.8),
    "family name": (0.5, 1.3),
    "ends as names do": (0.4, 0.7),
    "everyday word": (-1.6, -2.2),
    "frequent word": (0.1, -0.6),
    "in the dictionary": (-0.8, -0.8),
    "lower case": (-0.3, -0.7),
    "capitals": (-0.7, -1.5),
    "short": (-0.5, -1.0),
    "given name, then a rare word": (-0.0, 0.1),
    "after a given name": (0.3, 1.2),
    "capitalised beside another rare word": (2.0, 2.1),
    "beside an initial": (1.8, 1.8),
    "greeted or introduced": (2.5, 2.4),
    "dealt with": (2.9, 2.3),
    "speaks or acts": (0.7, 1.1),
    "starts a line and ends it, or a turn": (2.0, 1.1),
    "after an article or a verb of buying": (-1.1, -2.4),
    "after a word of place": (-0.7, -3.0),
    "before a model number": (-0.9, -2.1),
    "before a capitalised word": (-0.2, -0.9),
    "before a plural or a product": (-3.3, -2.3),
    "also a brand or a term": (-3.7, -2.7),
    "listed with a likely name": (0.0, 0.7),
}


def is_name(passage: Passage, word: Word, *, with_model: bool) -> bool:
    column = 0 if with_model else 1
    return sum(WEIGHTS[sign][column] * strength for sign, strength in signs(passage, word).items()) > 0


def signs(passage: Passage, word: Word) -> dict[str, float]:
    first, last = _edge(word, "before"), _edge(word, "after")
    return {"base": 1, **_of_model(word), **_of_word(passage.known, word), **_of_phrase(passage, word, first, last)}


def _of_model(word: Word) -> dict[str, float]:
    return {
        "model: person": math.log((word.tag.person + 0.001) / (1.001 - word.tag.person)) / 6,
        "model: place": word.tag.place,
        "model: organisation or product": word.tag.other,
    }


def _of_word(known: Lexicon, word: Word) -> dict[str, float]:
    text, before, after = word.text, word.before, word.after
    is_everyday = known.is_everyday(text)
    return {
        "given name": known.is_given(text),
        "family name": fold(text) in known.family,
        "ends as names do": known.ends_as_name(text),
        "everyday word": is_everyday,
        "frequent word": known.is_frequent(text),
        "in the dictionary": not is_everyday and fold(text) in known.listed,
        "lower case": text.islower(),
        "capitals": not text.islower() and not text.istitle() and not starts(r"Ma?c|\w['’]|De", text, 0),
        "short": len(text) < 4 and not any(o and _is_alike(word, o) for o in (before, after)),
        "given name, then a rare word": bool(after and _is_pair(known, word, after)),
        "after a given name": bool(before and _is_pair(known, before, word)),
        "capitalised beside another rare word": not is_everyday
        and any(
            o and o.is_doubtful and o.text.istitle() == text.istitle() and not known.is_everyday(o.text)
            for o in (before, after)
        ),
        "beside an initial": any(other and _is_initial(other) for other in (before, after)),
    }


def _of_phrase(passage: Passage, word: Word, first: Word, last: Word) -> dict[str, float]:
    text, after = passage.text, last.after
    is_cued = follows(cues.BEFORE_A_NAME, text, first.start)
    is_namesake = fold(text[first.start : last.end]) in _single_namesakes() or fold(first.text) in _single_namesakes()
    return {
        "greeted or introduced": bool(is_cued),
        "dealt with": bool(follows(cues.DEALT_WITH, text, first.start)),
        "speaks or acts": bool(starts(cues.ACTS, text, last.end)),
        "starts a line and ends it, or a turn": bool(
            follows(r"(?:^|\n)\W{0,4}", text, first.start) and starts(r"[.,]? *(?:$|\n|[:|<])", text, last.end)
        ),
        "after an article or a verb of buying": bool(follows(cues.OF_A_THING, text, first.start)) and not is_cued,
        "after a word of place": bool(follows(cues.OF_A_PLACE, text, first.start)),
        "before a model number": bool(
            starts(r"[ -](?:[A-Z]{0,4}-?\d{1,4}[A-Za-z]{0,3}\b(?![-/.: ]\d)|Pro\b)", text, last.end)
        ),
        "before a capitalised word": bool(after and after.text.istitle() and len(after.text) > 1),
        "before a plural or a product": bool(starts(cues.GOODS, text, last.end)),
        "also a brand or a term": is_namesake,
        "listed with a likely name": _is_listed(passage, first, last),
    }


def _is_listed(passage: Passage, first: Word, last: Word) -> bool:
    joint = r"(?:, | and | & | und | y | et )"
    around = (
        follows(rf"\b(\p{{L}}+){joint}", passage.text, first.start),
        starts(rf"{joint}(\p{{L}}+)", passage.text, last.end),
    )
    return any(match and lexicon().is_given(match[1]) and not lexicon().is_frequent(match[1]) for match in around)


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
