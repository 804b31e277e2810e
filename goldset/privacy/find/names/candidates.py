"""A text as words. The model reads only around those that may be names, which is what keeps a scan fast."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from goldset.privacy.find.labels.meaning import is_role
from goldset.privacy.find.names import wording
from goldset.privacy.find.names.model import Sentence, Tag
from goldset.privacy.text.dates import MONTH_NUMBERS
from goldset.privacy.text.folding import fold
from goldset.privacy.text.patterns import WORD, fullmatch, match_at, match_before, matches
from goldset.privacy.words.languages import lexicons
from goldset.privacy.words.lexicon import Lexicon
from goldset.privacy.words.name_parts import LINKS, TITLES

_TOKEN = rf"{WORD}|\d+|\n|\S"
_CONTEXT, _LONGEST = 8, 44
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
        self._is_unknown_language = strange > 2 and strange > 0.45 * len(plain)
        self._link([word for word in self.words if word.text[0].isalpha()], explained)
        for word in self.words:
            is_thing = things[word.start] and (_is_code(word) or not match_before(wording.GREETED, text, word.start))
            is_open = word.is_free and not is_thing and not self._is_settled(word)
            word.is_candidate = is_open and self._may_be_name(word)
        self.sentences = {(a, b): tuple(self._as_read(word) for word in self.words[a:b]) for a, b in self._windows()}

    def take(self, tags: Mapping[Sentence, list[Tag]]) -> None:
        for (start, end), sentence in self.sentences.items():
            for word, tag in zip(self.words[start:end], tags[sentence], strict=True):
                word.tag = max(tag, word.tag)

    def touches_personal_data(self, first: Word, last: Word) -> bool:
        """As a name does in a signature, on an envelope or in a row of a table."""
        gap = match_at(r" ?[,;|<(\n]\s{0,3}", self.text, last.end)
        return bool(gap) and first.text[0].isupper() and any(self._explained[gap.end() : gap.end() + 2])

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

    def _may_be_name(self, word: Word) -> bool:
        known, text, after = word.known, word.text, word.after
        if known.is_everyday(text) and not known.is_name(text):
            # The dictionaries of other languages hold names too.
            is_rare = text.istitle() and not known.is_english(text) and not known.is_frequent(text)
            return is_rare and bool(match_before(r"[\p{Ll},] ", self.text, word.start))
        if (
            len(text) < 2
            or text in LINKS
            or fold(text) in _NEVER
            or text == "IBAN"
            or (known.is_foreign and fullmatch(wording.GREETING, text))
            or (not known.is_name(text) and is_role(text))
            or match_before(r"\w['’]|://\S*|\S\.", self.text, word.start)
        ):
            return False
        if fold(text) in MONTH_NUMBERS and (
            match_before(r"\d\w{0,2} ", self.text, word.start) or match_at(r"\.? \d", self.text, word.end)
        ):
            return False
        if (
            self._is_unknown_language
            and text.islower()
            and not match_before(wording.BEFORE_A_NAME, self.text, word.start)
        ):
            return False
        if not known.is_everyday(text):
            return known.is_name(text) or len(text) > (4 if text.isupper() else 2)
        if match_before(wording.BEFORE_A_NAME, self.text, word.start) or match_before(
            wording.DEALT_WITH, self.text, word.start
        ):
            return text[0].isupper() or (known.is_given(text) and not known.is_frequent(text))
        if text.islower():
            return (
                known.is_given(text) and not known.is_frequent(text) and not (after and known.is_frequent(after.text))
            )
        if known.is_given(text):
            if known.is_frequent(text) and match_at(r"\W{0,2}:", self.text, word.end):
                return False
            is_inside = match_before(r"\p{Ll},? ", self.text, word.start) or match_at(r"[,!]|$", self.text, word.end)
            return bool(
                is_inside or not known.is_frequent(text) or (after and after.text.istitle() and after.text != "I")
            )
        return bool(match_at(wording.ACTS, self.text, word.end))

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
