"""A text as words. The model reads only around those that may be names, which is what keeps a scan fast."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from goldset.privacy.find.names import wording
from goldset.privacy.find.names.candidates import Word, may_be_name
from goldset.privacy.find.names.model import Sentence, Tag
from goldset.privacy.text.folding import fold
from goldset.privacy.text.patterns import WORD, fullmatch, match_at, match_before, matches, search
from goldset.privacy.words.languages import lexicons

_TOKEN = rf"{WORD}|\d+|\n|\S"
_CONTEXT, _LONGEST = 8, 44
"""How many words the model reads on each side of a candidate, and at once."""


def _is_code(word: Word) -> bool:
    return word.text.isupper() and not word.known.is_name(word.text)


class Passage:
    def __init__(
        self, text: str, explained: bytearray, things: bytearray, names: Collection[str], surrogates: Collection[str]
    ) -> None:
        """`things` marks what the document calls a product or a place. `names` and `surrogates` are folded words."""
        self.text, self.names, self._surrogates, self._explained = text, names, surrogates, explained
        tokens = list(matches(_TOKEN, text))
        languages = zip(tokens, lexicons([token[0] for token in tokens]), strict=True)
        self.words = [Word(token[0], token.start(), token.end(), known) for token, known in languages]
        plain = [word for word in self.words if word.text.islower() and not word.known.is_name(word.text)]
        strange = sum(not word.known.is_everyday(word.text) for word in plain)
        is_unknown_language = strange > 2 and strange > 0.45 * len(plain)
        self._link([word for word in self.words if word.text[0].isalpha()], explained)
        for word in self.words:
            is_thing = things[word.start] and (_is_code(word) or not match_before(wording.GREETED, text, word.start))
            is_open = word.is_free and not is_thing and not self._is_settled(word)
            word.is_candidate = is_open and may_be_name(text, word, is_unknown_language)
        self.sentences = {(a, b): tuple(self._as_read(word) for word in self.words[a:b]) for a, b in self._windows()}

    def take(self, tags: Mapping[Sentence, list[Tag]]) -> None:
        for (start, end), sentence in self.sentences.items():
            for word, tag in zip(self.words[start:end], tags[sentence], strict=True):
                word.tag = max(tag, word.tag)

    def touches_personal_data(self, first: Word, last: Word) -> bool:
        """As a name does in a signature, on an envelope or in a row of a table."""
        gap = match_at(r" ?[,;|<(\n]\s{0,3}", self.text, last.end)
        return bool(gap) and first.text[0].isupper() and any(self._explained[gap.end() : gap.end() + 2])

    @cached_property
    def is_about_medicine(self) -> bool:
        return bool(search(wording.ABOUT_MEDICINE, self.text))

    def _is_settled(self, word: Word) -> bool:
        return (folded := fold(word.text)) in self.names or folded in self._surrogates

    def _link(self, words: list[Word], explained: bytearray) -> None:
        for place, word in enumerate(words):
            around = self.text[word.start - 1 : word.start] + self.text[word.end : word.end + 1]
            in_code = any(c == "_" or c.isdigit() for c in around) and not match_at(
                wording.FILE_NAME, self.text, word.end
            )
            is_latin = len(word.text) <= 30 and (word.text.isascii() or fullmatch(r"[\p{Latin}\p{M}'’]+", word.text))
            word.is_free = bool(is_latin) and not explained[word.start] and not in_code
            left = words[place - 1]
            gap = self.text[left.end : word.start] if place and word.start - left.end < 3 else ""
            is_ticket = gap == "/" and left.text.isupper() and word.text.isupper()
            if gap in (" ", "-", "_") or (gap in (". ", ".") and len(left.text) == 1) or is_ticket:
                left.after, word.before = word, left

    def _windows(self) -> Iterator[tuple[int, int]]:
        start = end = 0
        for place in (place for place, word in enumerate(self.words) if word.is_candidate):
            left, right = self._reach(place, -1), self._reach(place, 1) + 1
            if left >= end or right - start > _LONGEST:
                if end:
                    yield start, end
                start = left
            end = right
        if end:
            yield start, end

    def _reach(self, place: int, step: int) -> int:
        """As far as the sentence goes, within `_CONTEXT` words. A question belongs with its answer."""
        edge = place
        while abs(edge - place) < _CONTEXT and 0 <= edge + step < len(self.words):
            left = self.words[min(edge, edge + step)]
            is_end = left.text in ".!" and match_before(r"\w{4}[.!]\s", self.text, left.end + 1)
            if is_end or (left.text == "\n" and not match_before(r"[,?]\s*", self.text, left.end)):
                break
            edge += step
        return edge

    def _as_read(self, word: Word) -> str:
        """Numbers and settled names are read alike, so that a sentence is the same before and after scrubbing."""
        text = word.text
        if text.isdigit():
            return text if len(text) < 3 else "100"
        if self._is_settled(word) and not word.known.is_everyday(text):
            return "Smith" if word.before and self._is_settled(word.before) else "Anna"
        if self._explained[word.start] and text.isalpha() and not word.known.is_frequent(text):
            return "x"
        # A cased model knows a name by its capital, so candidates get one, and shouting loses the rest.
        if word.is_candidate:
            return text.title() if text.islower() or text.isupper() else text
        return text.lower() if text.isupper() and len(text) > 1 and word.known.is_everyday(text) else text
