"""Find what a user said inside other text, whatever its letter case, punctuation, escapes and line breaks."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from goldset.model.entry import Case
from goldset.model.text import normalise

Phrase = tuple[str, ...]

_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt])")
# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_HEAD = 4
_TELLING_LATER = 7
"""A later turn with fewer words, such as "Yes, please go ahead", could have been said by anyone."""


def words(text: str) -> Phrase:
    unescaped = _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " ", text)
    return tuple(_WORD.findall(normalise(unescaped)))


def user_messages(case: Case) -> list[str]:
    return [*(message.content for message in case.history if message.role == "user"), case.query]


def telling_phrases(case: Case) -> Iterator[Phrase]:
    """The user's messages that are long enough to give the case away."""
    for turn, phrase in enumerate(map(words, user_messages(case))):
        if len(phrase) >= (_TELLING_LATER if turn else _HEAD):
            yield phrase


class Phrases:
    """Each phrase has owners. A search reads the text once, however many phrases there are."""

    def __init__(self, owned: Iterable[tuple[Phrase, str]]) -> None:
        self._owners: defaultdict[Phrase, set[str]] = defaultdict(set)
        self._lengths: defaultdict[Phrase, set[int]] = defaultdict(set)
        for phrase, owner in owned:
            self._owners[phrase].add(owner)
            self._lengths[phrase[:_HEAD]].add(len(phrase))

    def found_in(self, text: str) -> set[Phrase]:
        said = words(text)
        starts = range(len(said) - _HEAD + 1)
        candidates = (said[at : at + n] for at in starts for n in self._lengths.get(said[at : at + _HEAD], ()))
        return {phrase for phrase in candidates if phrase in self._owners}

    def owners(self, phrases: Iterable[Phrase]) -> set[str]:
        return {owner for phrase in phrases for owner in self._owners[phrase]}


def echoed_families(cases: Iterable[Case]) -> set[str]:
    """The families with a query that another family's user says too. Sealing those would hide nothing."""
    cases = list(cases)
    asked = ((words(case.query), case.family) for case in cases)
    phrases = Phrases((phrase, family) for phrase, family in asked if len(phrase) >= _TELLING_LATER)
    sayers = defaultdict[Phrase, set[str]](set)
    for text, family in {(text, case.family) for case in cases for text in user_messages(case)}:
        for phrase in phrases.found_in(text):
            sayers[phrase].add(family)
    return phrases.owners(phrase for phrase, families in sayers.items() if len(families) > 1)
