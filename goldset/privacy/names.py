"""People's names, from the model's opinion, the word lists and the words around them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from goldset.privacy.addresses import PARTICLES
from goldset.privacy.lexicon import lexicon
from goldset.privacy.spans import CJK, WORD, Span, any_of, fold, follows, is_a, matches, starts
from goldset.privacy.tagger import Sentence, Tag

TITLES = "mr mrs ms miss mx dr prof sir herr herrn frau sr sra srta señor señora mme mlle monsieur madame dona senhor senhora"
LINKS = {*PARTICLES.split(), "bin", "binti", "ibn", "al", "ten", "ter"} - {
    "of",
    "the",
    "and",
    "am",
    "an",
    "im",
    "e",
    "y",
}
_INTRODUCTION = any_of(
    "my_(?:full_|first_|last_|maiden_)?name(?:_is|['’]?s) (?:sur|last_|first_|maiden_)name(?:_is)? under_the_name "
    "(?:his|her)_name_is ich_hei(?:ß|ss)e mein_name_ist me_llamo mi_nombre_es je_m['’]appelle mon_nom_est "
    "meu_nome_é me_chamo chamo-me меня_зовут اسمي"
)
_SURE_CUE = rf"(?i)\b(?:{any_of(TITLES)}\.?|{_INTRODUCTION}:?) "
_CUE = (
    r"(?i)(?:\b(?:i['’]?m|i am|this is|it['’]?s|hi|hello|hey|dear|thanks|thank you|regards|cheers|sincerely|best|named|"
    r"called|name|ask for|attn|cc|c/o|signed|wife|husband|son|daughter|mother|father|mom|mum|dad|brother|sister|friend|"
    r"colleague|partner|boss|manager|customer|patient|hallo|grüße|gruß|hola|soy|saludos|bonjour|cordialement|olá|sou)"
    r"[,:!]?\s{1,3}|(?:^|\s)[-–—~]{1,2} ?)"
)
_THING_BEFORE = r"(?i)\b(?:the|an?|\d+x?|two|three|these|those|some|pair of|hurricane|saint|st\.?|san|são) "
_PLACE_AFTER = (
    r"(?i)(?:['’]s)? (?:airport|international|station|hotel|hall|cent(?:er|re)|university|college|school|hospital|museum|"
    r"library|stadium|arena|bridge|theat(?:er|re)|foundation|institute|inc|llc|ltd|gmbh|& (?:co|sons)|disease|syndrome)\b"
)
_TOKEN = rf"{WORD}|\d+|\n|\S"
_CONTEXT, _LONGEST = 7, 44
_LATIN = r"[\p{Latin}\p{M}'’]+"


@dataclass
class _Word:
    text: str
    start: int
    end: int
    is_free: bool
    """A word of prose that nothing else explains."""
    is_doubtful: bool = False
    tag: Tag | None = None


class Passage:
    """One text. The model reads only around words that may be names, which is most of what keeps a scan fast."""

    def __init__(self, text: str, explained: bytearray, settled: set[str]) -> None:
        """`settled` are words that are known to be names, or surrogates of names."""
        self.text, self.known, self.settled = text, lexicon(), settled
        self.words = [_Word(m[0], m.start(), m.end(), self._is_free(m, explained)) for m in matches(_TOKEN, text)]
        for place, word in enumerate(self.words):
            word.is_doubtful = word.is_free and fold(word.text) not in settled and self._may_be_name(place)
        self.sentences = {(a, b): tuple(map(self._recased, self.words[a:b])) for a, b in self._windows()}

    def _is_free(self, match: object, explained: bytearray) -> bool:
        start, end = match.span()  # type: ignore[attr-defined]
        word, around = self.text[start:end], self.text[start - 1 : start] + self.text[end : end + 1]
        in_code = any(c == "_" or c.isdigit() for c in around) or (len(word) > 30 and word.isascii())
        return word[0].isalpha() and not explained[start] and not in_code

    def _may_be_name(self, place: int) -> bool:
        word, known = self.words[place], self.known
        if (
            len(word.text) < 2
            or not is_a(_LATIN, word.text)
            or (self.text[word.start - 1 : word.start] in ("'", "’")
            and len(word.text) < 3)
        ):
            return False
        if not known.is_everyday(word.text):
            return known.is_name(word.text) or len(word.text) > (4 if word.text.isupper() else 2)
        before, after = self._beside(place, -1), self._beside(place, 1)
        if known.is_name(word.text) and follows(_CUE, self.text, word.start):
            return word.text[0].isupper() or (known.is_given(word.text) and not known.is_frequent(word.text))
        if word.text.islower():
            pair = known.is_given(word.text) and after and known.is_name(after.text)
            return bool(pair and after and not (known.is_frequent(word.text) and known.is_frequent(after.text)))
        if known.is_given(word.text):
            is_inside = before is not None and before.text.islower()
            return (
                is_inside
                or not known.is_frequent(word.text)
                or bool(after and after.text[0].isupper() and len(after.text) > 1)
            )
        return known.is_name(word.text) and not known.is_frequent(word.text)

    def _beside(self, place: int, step: int) -> _Word | None:
        """The next word, if only a space or a hyphen parts them."""
        for other in place + step, place + 2 * step:
            if 0 <= other < len(self.words) and self.words[other].text[0].isalpha():
                left, right = sorted((place, other))
                gap = self.text[self.words[left].end : self.words[right].start]
                return (
                    self.words[other]
                    if gap in (" ", "-") or (gap == ". " and len(self.words[left].text) == 1)
                    else None
                )
        return None

    def _recased(self, word: _Word) -> str:
        """A cased model knows a name by its capital, so doubtful words get one, and shouting loses the rest."""
        if word.is_doubtful:
            return word.text.title() if word.text.islower() or word.text.isupper() else word.text
        return (
            word.text.lower()
            if word.text.isupper() and len(word.text) > 2 and self.known.is_everyday(word.text)
            else word.text
        )

    def _windows(self) -> Iterator[tuple[int, int]]:
        start = end = 0
        for place in (place for place, word in enumerate(self.words) if word.is_doubtful):
            left, right = self._reach(place, -1), self._reach(place, 1) + 1
            if left >= end or right - start > _LONGEST:
                if end:
                    yield start, end
                start = left
            end = right
        if end:
            yield start, end

    def _reach(self, place: int, step: int) -> int:
        """As far as the sentence goes, within `_CONTEXT` words."""
        edge = place
        while abs(edge - place) < _CONTEXT and 0 <= edge + step < len(self.words):
            left = self.words[min(edge, edge + step)]
            is_end = (
                left.text in ".!?"
                and follows(r"\w{4}[.!?]", self.text, left.end)
                and starts(r"\s", self.text, left.end)
            )
            if is_end or (left.text == "\n" and not follows(r",\s*", self.text, left.end)):
                break
            edge += step
        return edge

    def names(self, tags: Mapping[Sentence, list[Tag]] | None) -> Iterator[Span]:
        for (start, end), sentence in self.sentences.items() if tags else ():
            for word, tag in zip(self.words[start:end], tags[sentence] if tags else (), strict=True):
                word.tag = max(tag, word.tag or tag)
        done = 0
        for place, word in enumerate(self.words):
            if word.is_free and word.start >= done and (is_sure := self._evidence(place)) is not None:
                first, last = self._extent(place, -1), self._extent(place, 1)
                done = last.end
                if is_sure or not self._is_thing(first, last):
                    yield Span(first.start, last.end, "name")

    def _evidence(self, place: int) -> bool | None:
        """True for a name beyond doubt, False for a likely one, None for another word."""
        word, known = self.words[place], self.known
        if len(word.text) < 2 or fold(word.text) in TITLES.split():
            return None
        if not is_a(_LATIN, word.text):
            return None
        if fold(word.text) in self.settled and not known.is_everyday(word.text):
            return True
        tag, after, is_everyday = word.tag, self._beside(place, 1), known.is_everyday(word.text)
        if not word.is_doubtful and not word.text[0].isupper() and not known.is_name(word.text):
            return None
        if follows(_SURE_CUE, self.text, word.start) and (
            word.is_doubtful or word.text.istitle() or known.is_given(word.text)
        ):
            return not follows(r"(?i)dr\.? ", self.text, word.start)
        if tag and tag.person >= 0.5 and (word.is_doubtful or word.text[0].isupper()):
            if (
                word.text[0].isupper()
                or (known.is_name(word.text) and not is_everyday)
                or (after and after.is_doubtful)
                or follows(_CUE, self.text, word.start)
            ):
                return False
        if not word.is_doubtful or not known.is_given(word.text) or is_everyday:
            return None
        if follows(_CUE, self.text, word.start):
            return False
        is_pair = after and after.is_free and self._continues(word, after)
        return False if is_pair and (not tag or tag.other < 0.9) else None

    def _continues(self, name: _Word, word: _Word) -> bool:
        if not word.is_free or fold(word.text) in TITLES.split() or name.text.islower() != word.text.islower():
            return False
        if len(word.text) == 1:
            return word.text.isupper() and (word.text not in "IA" or self.text[word.end : word.end + 1] == ".")
        if word.tag and word.tag.person >= 0.5 and (word.text[0].isupper() or self.known.is_name(word.text)):
            return True
        if self.known.is_everyday(word.text):
            return word.text.istitle() and self.known.is_name(word.text) and word.start > name.start
        return word.text.isupper() == name.text.isupper() or word.is_doubtful

    def _extent(self, place: int, step: int) -> _Word:
        """The name's last word in one direction."""
        edge = cursor = place
        while abs(cursor - place) < 8 and (word := self._beside(cursor, step)):
            cursor += step if self.words[cursor + step] is word else 2 * step
            if self._continues(self.words[place], word):
                edge = cursor
            elif word.text not in LINKS:
                break
        return self.words[edge]

    def _is_thing(self, first: _Word, last: _Word) -> bool:
        """A brand or a place that bears a person's name: "the Calvin Klein jacket", "Ben Gurion Airport"."""
        is_product = follows(_THING_BEFORE, self.text, first.start) and starts(r" [\p{L}\d]", self.text, last.end)
        if is_product and follows(r"\b(?:a|\d+) ", self.text, first.start):
            after = starts(r" (\p{L}+)", self.text, last.end)
            is_product = after and self.known.is_english(after[1]) and len(after[1]) > 3
        return bool(is_product or starts(_PLACE_AFTER, self.text, last.end))


def other_scripts(text: str) -> Iterator[Span]:
    """Names in scripts that the model can't read."""
    if text.isascii():
        return
    known = lexicon()
    is_guest = len(list(matches(r"\p{Latin}", text))) > len(list(matches(r"[^\W\d\p{Latin}]", text))) / 2
    for run in matches(rf"[{CJK}]+(?:[ ・][{CJK}]{{1,3}}(?![{CJK}]))?", text):
        compact = run[0].replace(" ", "")
        if (
            len(compact) <= 5 and any(compact[:n] in known.family for n in (1, 2, 3)) and len(compact) > 1
        ) or "・" in run[0]:
            yield Span(run.start(), run.end(), "name")
    cued = r"(?:(?<=我叫|我是|名字是|姓名:? ?)\p{Han}{2,3}|\p{Han}{2,4}(?=さん|様|と申します|先生|女士)|(?<=私は|名前は)\p{Han}{2,5}|(?<=이름은 |저는 )\p{Hangul}{3}|\p{Hangul}{3}(?= ?(?:님|씨)))"
    yield from (Span(m.start(), m.end(), "name") for m in matches(cued, text))
    letter = rf"[^\W\d_\p{{Latin}}{CJK}]"
    cased, uncased = rf"(?={letter})\p{{Lu}}{letter}+", rf"(?:(?={letter})[\p{{Lo}}\p{{M}}])+"
    for run in matches(rf"\b{cased}(?:[ -]{cased})*|{uncased}(?: {uncased})*", text):
        words = list(matches(r"[^ -]+", run[0]))
        listed = [
            w for w in words if any(known.is_name(form) for form in (w[0], w[0][:-1], w[0][:-2]) if len(form) > 2)
        ]
        is_short = len(words) <= 4 and (is_guest or run[0][0].isupper())
        if is_short and (
            listed
            or (is_guest and len(words) > 1 and run[0][0].isupper())
            or follows(f"{_SURE_CUE}|{_CUE}", text, run.start())
        ):
            yield Span(run.start(), run.end(), "name")
        elif pair := next(
            ((a, b) for a, b in zip(words, words[1:], strict=False) if known.is_given(a[0]) and known.is_name(b[0])),
            None,
        ):
            yield Span(run.start() + pair[0].start(), run.start() + pair[1].end(), "name")
