"""People's names in Latin letters: find a word of one, then how far the name goes."""

from collections.abc import Iterator

from goldset.privacy.find.labels.meaning import is_role
from goldset.privacy.find.names import wording
from goldset.privacy.find.names.candidates import Word
from goldset.privacy.find.names.passage import Passage
from goldset.privacy.find.names.verdict import is_name
from goldset.privacy.text.folding import fold
from goldset.privacy.text.patterns import match_at, match_before
from goldset.privacy.text.spans import Span
from goldset.privacy.words.name_parts import LINKS, TITLES

_MOST_WORDS = 6


def names(passage: Passage, *, with_model: bool) -> Iterator[Span]:
    text, done = passage.text, 0
    for word in passage.words:
        if not word.is_free or word.start < done:
            continue
        is_sure = (
            _is_introduced(passage, word)
            or _is_monsieur(passage, word)
            or _is_relative(passage, word)
            or (fold(word.text) in passage.names and not word.known.is_everyday(word.text))
        )
        if is_sure or (word.is_candidate and is_name(passage, word, with_model=with_model)):
            first, last = _extent(passage, word, "before"), _extent(passage, word, "after")
            done = last.end
            if is_sure or not match_at(wording.INSTITUTION, text, last.end):
                yield Span(first.start, last.end, "name")


def _is_introduced(passage: Passage, word: Word) -> bool:
    text, known = passage.text, word.known
    is_plain = not word.is_candidate and word.text.islower() and not known.is_given(word.text)
    if (
        is_plain
        or len(word.text) < 2
        or fold(word.text) in TITLES
        or not match_before(wording.INTRODUCED, text, word.start)
    ):
        return False
    if match_before(r"\? ", text, word.start):
        return word.is_candidate
    return (
        word.is_candidate
        or word.text.istitle()
        or bool(word.after and word.after.is_candidate)
        or not known.is_frequent(word.text)
    )


def _is_relative(passage: Passage, word: Word) -> bool:
    """After "my daughter", even Juniper is a name."""
    is_capitalised = word.text.istitle() and len(word.text) > 2 and not word.known.is_frequent(word.text)
    return is_capitalised and bool(match_before(wording.RELATIVE, passage.text, word.start))


def _is_monsieur(passage: Passage, word: Word) -> bool:
    """In French, M. is a title, after which even "Petit" is a name. It is also a size."""
    known, text = word.known, word.text
    if not text[0].isupper() or not match_before(wording.MONSIEUR, passage.text, word.start):
        return False
    if known.is_foreign:
        return known.is_name(text) or not known.is_frequent(text)
    return known.is_name(text) and not known.is_everyday(text)


def _extent(passage: Passage, start: Word, side: str) -> Word:
    edge = word = start
    for _ in range(_MOST_WORDS):
        previous, word = word, getattr(word, side)
        if not word or not word.is_free or fold(word.text) in TITLES:
            break
        is_joined = passage.text[min(previous.end, word.end)] == "-"
        if _continues(passage, start, word, is_joined, previous is not edge or len(previous.text) == 1):
            edge = word
        elif word.text not in LINKS and word.text != "A":
            break
    return edge


def _continues(passage: Passage, name: Word, word: Word, is_joined: bool, is_expected: bool) -> bool:
    """`is_joined` by a hyphen, as in Min-seo; `is_expected` after an initial or a particle."""
    known, text, is_after = word.known, word.text, word.start > name.start
    if len(text) == 1:
        is_word = text in "AIaiyeosàéwu" and passage.text[word.end : word.end + 1] != "."
        return not is_word and not match_before(r"\w['’]", passage.text, word.start)
    if text.lower() in wording.FUNCTION_WORDS and not (is_after and text.istitle() and word.tag.person >= 0.5):
        return False
    if is_joined or (
        not is_after and len(text) < 5 and match_before(r"\b\p{Lu}\p{Ll}{1,4}-", passage.text, word.start)
    ):
        is_plain = text.islower() and len(text) > 3 and known.is_everyday(text)
        return not is_plain and text.isupper() <= name.text.isupper()
    if name.text.islower() != text.islower() or name.text.isupper() > text.isupper():
        return False
    if not known.is_everyday(text):
        return word.is_candidate or fold(text) in known.family
    if text.islower():
        return is_after and fold(text) in known.family and not known.is_frequent(text)
    if word.tag.person >= 0.5 and (is_after or known.is_name(text)) and not is_role(text):
        return True
    return is_after and text.istitle() and (is_expected or fold(text) in known.family)
