"""Which words may be part of a name at all, judged by word lists and the words next to them."""

from dataclasses import dataclass, field

from goldset.privacy.find.labels.meaning import kind_of_label
from goldset.privacy.find.names import wording
from goldset.privacy.find.names.model import Tag
from goldset.privacy.text.dates import MONTH_NUMBERS
from goldset.privacy.text.folding import fold
from goldset.privacy.text.patterns import fullmatch, match_at, match_before
from goldset.privacy.words.lexicon import Lexicon
from goldset.privacy.words.name_parts import LINKS, TITLES

_NEVER = TITLES | wording.SPEAKERS | wording.FUNCTION_WORDS
_UNREAD = Tag(0.0, 0.0, 0.0)


@dataclass(eq=False)
class Word:
    text: str
    start: int
    end: int
    known: Lexicon = field(repr=False)
    """The words of its sentence's language."""
    is_free: bool = False
    """A word of prose in Latin letters that nothing else explains."""
    is_candidate: bool = False
    tag: Tag = _UNREAD
    before: "Word | None" = None
    """The neighbours that only a space, a hyphen or an initial's full stop parts from it."""
    after: "Word | None" = None


def may_be_name(text: str, word: Word, is_unknown_language: bool) -> bool:
    known = word.known
    is_everyday = known.is_everyday(word.text)
    if is_everyday and not known.is_name(word.text):
        # The dictionaries of other languages hold names too.
        is_rare = word.text.istitle() and not known.is_english(word.text) and not known.is_frequent(word.text)
        return is_rare and bool(match_before(r"[\p{Ll},] ", text, word.start))
    if _is_something_else(text, word):
        return False
    if is_unknown_language and word.text.islower() and not match_before(wording.BEFORE_A_NAME, text, word.start):
        return False
    if is_everyday:
        return _is_placed_as_a_name(text, word)
    return known.is_name(word.text) or len(word.text) > (4 if word.text.isupper() else 2)


def _is_something_else(text: str, word: Word) -> bool:
    """A particle, a title, a greeting, a label, a month in a date, or a piece of a longer word or a URL."""
    known, folded = word.known, fold(word.text)
    if len(word.text) < 2 or word.text in LINKS or folded in _NEVER or word.text == "IBAN":
        return True
    if folded in MONTH_NUMBERS and (
        match_before(r"\d\w{0,2} ", text, word.start) or match_at(r"\.? \d", text, word.end)
    ):
        return True
    return bool(
        (known.is_foreign and fullmatch(wording.GREETING, word.text))
        or (not known.is_name(word.text) and kind_of_label(word.text) is not None)
        or match_before(r"\w['’]|://\S*|\S\.", text, word.start)
    )


def _is_placed_as_a_name(text: str, word: Word) -> bool:
    """For a word that is both a name and an everyday one, such as Dawn."""
    known, after = word.known, word.after
    is_given, is_frequent = known.is_given(word.text), known.is_frequent(word.text)
    if match_before(wording.BEFORE_A_NAME, text, word.start) or match_before(wording.DEALT_WITH, text, word.start):
        return word.text[0].isupper() or (is_given and not is_frequent)
    if word.text.islower():
        return is_given and not is_frequent and not (after and known.is_frequent(after.text))
    if not is_given:
        return bool(match_at(wording.ACTS, text, word.end))
    if not is_frequent:
        return True
    if match_at(r"\W{0,2}:", text, word.end):
        return False
    is_inside = match_before(r"\p{Ll},? ", text, word.start) or match_at(r"[,!]|$", text, word.end)
    return bool(is_inside or (after and after.text.istitle() and after.text != "I"))
