"""People's names in Latin letters: find a word of one, then how far the name goes."""

from collections.abc import Iterator

from goldset.privacy import cues, evidence
from goldset.privacy.labels import is_role
from goldset.privacy.passage import Passage, Word
from goldset.privacy.spans import Span, fold, follows, starts

_MOST_WORDS = 6


def names(passage: Passage, *, with_model: bool) -> Iterator[Span]:
    text, known, done = passage.text, passage.known, 0
    for word in passage.words:
        if not word.is_free or word.start < done:
            continue
        is_sure = _is_introduced(passage, word) or (
            fold(word.text) in passage.names and not known.is_everyday(word.text)
        )
        if is_sure or (word.is_doubtful and evidence.is_name(passage, word, with_model=with_model)):
            first, last = _extent(passage, word, "before"), _extent(passage, word, "after")
            done = last.end
            if is_sure or not starts(cues.INSTITUTION, text, last.end):
                yield Span(first.start, last.end, "name")


def _is_introduced(passage: Passage, word: Word) -> bool:
    text, known = passage.text, passage.known
    is_plain = not word.is_doubtful and word.text.islower() and not known.is_given(word.text)
    if (
        is_plain
        or len(word.text) < 2
        or fold(word.text) in cues.TITLES
        or not follows(cues.INTRODUCED, text, word.start)
    ):
        return False
    if follows(r"\? ", text, word.start):
        return word.is_doubtful
    return (
        word.is_doubtful
        or word.text.istitle()
        or bool(word.after and word.after.is_doubtful)
        or not known.is_frequent(word.text)
    )


def _extent(passage: Passage, start: Word, side: str) -> Word:
    edge = word = start
    for _ in range(_MOST_WORDS):
        previous, word = word, getattr(word, side)
        if not word or not word.is_free or fold(word.text) in cues.TITLES:
            break
        is_joined = passage.text[min(previous.end, word.end)] == "-"
        if _continues(passage, start, word, is_joined, previous is not edge or len(previous.text) == 1):
            edge = word
        elif word.text not in cues.LINKS and word.text != "A":
            break
    return edge


def _continues(passage: Passage, name: Word, word: Word, is_joined: bool, is_expected: bool) -> bool:
    """`is_joined` by a hyphen, as in Min-seo; `is_expected` after an initial or a particle."""
    text, known, is_after = passage.text, passage.known, word.start > name.start
    if (
        is_joined
        and word.text != "s"
        and (word.text.istitle() or len(word.text) < 4 or not known.is_frequent(word.text))
    ):
        return word.text not in ("in", "ish", "to", "cv", "CV") and (not word.text.isupper() or name.text.isupper())
    if len(word.text) == 1:
        is_word = word.text in "AIaiyeosàé" and text[word.end : word.end + 1] != "."
        return not is_word and not follows(r"\w['’]", text, word.start)
    if name.text.islower() != word.text.islower() or name.text.isupper() > word.text.isupper():
        return False
    if not known.is_everyday(word.text):
        return word.is_doubtful or fold(word.text) in known.family
    if word.text.islower():
        return is_after and fold(word.text) in known.family and not known.is_frequent(word.text)
    if word.tag.person >= 0.5 and (is_after or known.is_name(word.text)) and not is_role(word.text):
        return True
    return is_after and word.text.istitle() and (is_expected or fold(word.text) in known.family)
