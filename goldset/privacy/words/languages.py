"""The language of each part of a text, since a French question may quote an English email."""

from collections.abc import Collection, Iterator, Sequence

from goldset.privacy.words.lexicon import Lexicon, lexicon

_LINE_ENDS = frozenset("\n")
_SENTENCE_ENDS = frozenset('.!?:"“”«»')


def lexicons(tokens: Sequence[str]) -> Iterator[Lexicon]:
    """One for each token. A sentence too short to tell follows its line, and such a line follows the text."""
    known = lexicon()
    of_text = known.for_words(tokens)
    for line in _parts(tokens, _LINE_ENDS):
        of_line = known.for_words(line, of_text)
        for sentence in _parts(line, _SENTENCE_ENDS):
            yield from [known.for_words(sentence, of_line)] * len(sentence)


def _parts(tokens: Sequence[str], ends: Collection[str]) -> Iterator[Sequence[str]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if token in ends or end == len(tokens):
            yield tokens[start:end]
            start = end
