"""Whether a candidate is part of a person's name: the sum of its weighed signs."""

from goldset.privacy.find.names import wording
from goldset.privacy.find.names.candidates import Word
from goldset.privacy.find.names.passage import Passage
from goldset.privacy.find.names.signs import run_edge, signs
from goldset.privacy.text.folding import fold
from goldset.privacy.text.patterns import match_before

# Log odds, from `python -m tests.privacy.fit_weights`: with the model, and without it.
WEIGHTS: dict[str, tuple[float, float]] = {
    "base": (-0.2, -0.4),
    "model: person": (3.2, 0.0),
    "model: place": (-0.4, 0.0),
    "model: organisation or product": (0.4, 0.0),
    "model: organisation or product, not in English": (0.7, 0.0),
    "given name": (0.9, 1.8),
    "given name with no other meaning": (0.7, 0.5),
    "family name": (0.8, 1.4),
    "ends as names do": (0.2, 0.7),
    "everyday word": (-1.4, -2.5),
    "in the dictionary": (-0.7, -0.7),
    "lower case": (0.1, -0.3),
    "capitals": (-0.3, -1.0),
    "short": (-0.9, -1.1),
    "after a given name": (0.4, 0.9),
    "beside another rare word": (2.4, 2.2),
    "beside an initial": (2.1, 2.0),
    "greeted or introduced": (3.2, 2.7),
    "dealt with": (2.7, 2.0),
    "speaks or acts": (0.6, 1.0),
    "a line or a turn of its own": (1.8, 0.9),
    "next to personal data": (1.5, 1.4),
    "after an article": (-1.1, -2.8),
    "between an article and a noun": (-0.2, 0.7),
    "after a verb of buying": (-2.3, -2.0),
    "after a verb of using": (-2.1, -2.0),
    "unlisted, in talk of medicine": (-1.0, -0.6),
    "after a word of place": (-0.8, -2.6),
    "before a model number": (-0.8, -1.4),
    "before a capitalised word": (-0.3, -1.1),
    "before a product": (-2.5, -1.6),
    "also a brand or a term": (-3.3, -2.7),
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
    if with_model and not is_other and match_before(wording.ADDRESSED, passage.text, word.start):
        return True
    if not any(found[sign] for sign in _GROUNDS) and not (with_model and _model_suffices(passage, word, found)):
        return False
    if not with_model and not _lists_suffice(passage, word, found):
        return False
    return sum(WEIGHTS[sign][0 if with_model else 1] * strength for sign, strength in found.items()) > 0


def _model_suffices(passage: Passage, word: Word, found: dict[str, float]) -> bool:
    """The model takes typing errors and most unknown words in lower case for names, so those need a second sign."""
    has_no_telling_capital = word.text.islower() or match_before(r"(?:^|[.!?]\s)\s*", passage.text, word.start)
    if has_no_telling_capital and not found["beside another rare word"] and word.known.is_typo(word.text):
        return False
    has_second_sign = found["beside another rare word"] or (found["ends as names do"] and word.tag.person > 0.97)
    return not word.text.islower() or bool(has_second_sign and word.tag.person > 0.9)


def _lists_suffice(passage: Passage, word: Word, found: dict[str, float]) -> bool:
    """The name lists hold Paris, China and "alpha" too, and only the model could tell."""
    phrase = fold(passage.text[run_edge(word, "before").start : run_edge(word, "after").end])
    if found["greeted or introduced"] or found["dealt with"]:
        return True
    is_full = found["beside another rare word"] or found["after a given name"]
    if found["also a brand or a term"] and not is_full:
        return False
    return phrase not in word.known.places and bool(is_full or not word.text.islower() or phrase == fold(passage.text))
