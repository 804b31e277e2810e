"""Which words are everyday ones, and which are people's names."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from string import ascii_lowercase
from typing import Any

from goldset.privacy.text.folding import fold
from goldset.privacy.text.patterns import fullmatch
from goldset.privacy.words.lists import NAME_ENDING_LENGTHS, stems_of, word_lists

MIN_STEM_LENGTH = 4
"""A shorter English word starts many names by chance."""
MIN_FIRST_HALF_LENGTH = 5
MIN_SECOND_HALF_LENGTH = 4
"""With shorter halves, many surnames would read as compounds."""
MAX_FOREIGN_WORD_LENGTH = 30
"""A run of this many letters is a code, and isn't tried as a compound."""

FOREIGN_SHARE = 1 / 3
"""A text is foreign if more than this share of its frequent words is not English."""
MIN_FOREIGN_WORDS = 2
MIN_ENGLISH_WORDS = 6
"""What a part of a text needs to have a language of its own. Many English words are also words of the others."""

_LINE_ENDS = frozenset("\n")
_SENTENCE_ENDS = frozenset('.!?:"“”«»')
_CAMEL_CASE = r"(?P<part>\p{Lu}\p{Ll}{2,}){2,}"
_ELISION = r"(?:[cdjlmnst]|qu)['’](?P<word>.+)"  # c'est, qu'il
_ROMANCE_VERB = r"(?P<stem>\w{3,}?)(?:g?o|[aei]mos|[ae]n?|i?ei|ou|aba|[aei]ria|[ei]rais)"  # quiero, aimerais


@dataclass(frozen=True)
class Lexicon:
    """The words that count as known, in English alone or in all the languages."""

    english: frozenset[str]
    """Words that inflect, as names don't."""
    listed: frozenset[str]
    """The rest of the English dictionary, in which rare words and proper nouns are mixed."""
    foreign: Container[str]
    frequent: frozenset[str]
    given: frozenset[str]
    family: frozenset[str]
    name_endings: frozenset[str]
    places: frozenset[str]
    is_foreign: bool = False
    """Whether to read compounds and verb forms, which in English text are more often surnames."""

    def is_name(self, word: str) -> bool:
        folded = fold(word)
        return folded in self.given or folded in self.family

    def is_given(self, word: str) -> bool:
        return fold(word) in self.given

    def is_english(self, word: str) -> bool:
        """Return whether it is an English word. A rare or derived one must be in lower case, and no name."""
        lower = word.lower()
        if lower in self.english:
            return True
        if not word.islower() or self.is_name(word):
            return False
        if lower in self.listed:
            return True
        return any(len(stem) >= MIN_STEM_LENGTH and stem in self.english for stem in stems_of(lower))

    def is_frequent(self, word: str) -> bool:
        return fold(word) in self.frequent

    def is_everyday(self, word: str) -> bool:
        """Return whether it has a meaning besides any as a name, as "bill" and "will" do, and "john" doesn't."""
        folded = fold(word)
        if folded in self.foreign or self.is_english(word) or self._is_made_of_words(word):
            return True
        if not self.is_foreign or len(word) >= MAX_FOREIGN_WORD_LENGTH or self.is_name(word):
            return False
        if word.islower() and self._is_inflected(folded):
            return True
        return self._is_compound(folded)

    def _is_made_of_words(self, word: str) -> bool:
        """Return whether it is in camel case, and its parts are words but not given names, as with YouTube."""
        if word[1:].islower():
            return False
        match = fullmatch(_CAMEL_CASE, word)
        if not match or self.is_name(word):
            return False
        parts = match.captures("part")
        return not self.is_given(parts[0]) and all(part.lower() in self.english for part in parts)

    def _is_inflected(self, folded: str) -> bool:
        return any(form in self.frequent and not self.is_name(form) for form in _base_forms(folded))

    def _is_compound(self, folded: str) -> bool:
        for cut in range(MIN_FIRST_HALF_LENGTH, len(folded) - MIN_SECOND_HALF_LENGTH + 1):
            second_half = folded[cut:]
            if folded[:cut] in self.foreign and (second_half in self.foreign or second_half in self.frequent):
                return True
        return False

    def is_typo(self, word: str) -> bool:
        """Return whether it is a frequent English word with a letter left out, or with two letters swapped."""
        return any(
            meant in self.frequent and meant in self.english and not self.is_name(meant)
            for meant in _corrections(word.lower())
        )

    def for_words(self, words: Iterable[str], around: "Lexicon | None" = None) -> "Lexicon":
        """Return the lexicon for the language of these words.

        In English text, "nina" and "ravi" are names, whatever they mean in Spanish and French.
        A part of a text is in the language `around` it, unless its own words clearly say otherwise.
        """
        frequent = [word for word in map(fold, words) if word in self.frequent]
        foreign = [word for word in frequent if word not in self.english]
        is_foreign = len(foreign) > FOREIGN_SHARE * len(frequent)
        if around:
            surely_foreign = sum(not self.is_name(word) for word in foreign)
            if is_foreign:
                is_clear = surely_foreign >= MIN_FOREIGN_WORDS
            else:
                is_clear = surely_foreign == 0 and len(frequent) >= MIN_ENGLISH_WORDS
            if not is_clear:
                return around
        return self._all_languages if is_foreign else self._english_only

    @cached_property
    def _all_languages(self) -> "Lexicon":
        return replace(self, is_foreign=True)

    @cached_property
    def _english_only(self) -> "Lexicon":
        return replace(self, foreign=frozenset(), frequent=self.frequent & self.english)

    def ends_as_name(self, word: str) -> bool:
        """Return whether it has an ending such as "-ski", which more names have than words."""
        folded = fold(word)
        return any(folded[-length:] in self.name_endings for length in NAME_ENDING_LENGTHS)


def _corrections(typed: str) -> Iterator[str]:
    """Yield the word with each letter put in, and with each two neighbours swapped. Its first letter stays."""
    for cut in range(1, len(typed)):
        left = typed[:cut]
        right = typed[cut:]
        for letter in ascii_lowercase:
            yield left + letter + right
        yield left + right[1:2] + right[0] + right[2:]


def _base_forms(word: str) -> Iterator[str]:
    """Yield what the dictionaries may list for a word: "est" for "c'est", and "querer" for "quiero"."""
    elision = fullmatch(_ELISION, word)
    if elision:
        word = elision["word"]
        yield word
    verb = fullmatch(_ROMANCE_VERB, word)
    if not verb:
        return
    written = verb["stem"]
    for stem in (written, written.replace("ie", "e"), written.replace("ue", "o")):
        for ending in ("ar", "er", "ir"):
            yield stem + ending


@cache
def lexicon() -> Lexicon:
    sets: dict[str, Any] = word_lists()
    return Lexicon(**sets)


def lexicons(tokens: Sequence[str]) -> Iterator[Lexicon]:
    """Yield each token's lexicon, since a French question may quote an English email.

    A sentence that is too short to tell follows its line, and such a line follows the text.
    """
    everything = lexicon()
    of_text = everything.for_words(tokens)
    for line in _split_after(tokens, _LINE_ENDS):
        of_line = everything.for_words(line, of_text)
        for sentence in _split_after(line, _SENTENCE_ENDS):
            of_sentence = everything.for_words(sentence, of_line)
            yield from [of_sentence] * len(sentence)


def _split_after(tokens: Sequence[str], ends: frozenset[str]) -> Iterator[Sequence[str]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if token in ends or end == len(tokens):
            yield tokens[start:end]
            start = end
