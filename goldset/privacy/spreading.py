"""A value found once is found wherever else it occurs in the document, in any spelling."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from goldset.privacy.cues import LINKS, TITLES
from goldset.privacy.dates import DATE, date_key
from goldset.privacy.lexicon import lexicon
from goldset.privacy.spans import CJK, WORD, Span, digits, fold, follows, found, is_a, matches, search, starts

_AFFIXES = TITLES | {"jr", "ii", "iii", "iv", "md", "phd", "dds", "dvm"}
_NUMERIC = {"phone", "card", "government_id", "account_id", "iban"}
_PIECE = re.compile(r"[a-z\u00df-\u06ff]+|\d+|\S")
_ID = r"(?<![^\W_])[^\W_]{1,40}+(?:[_.-][^\W_]{1,40}+){0,8}"


class Literals:
    """Finds any number of exact values, whatever their letter case, in one pass over a text."""

    def __init__(self, values: Iterable[tuple[str, str]]) -> None:
        self._by_start: dict[str, dict[int, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
        for value, kind in values:
            if folded := fold(value.strip()):
                self._by_start[_PIECE.findall(folded)[0]][len(folded)].setdefault(folded, kind)

    def find(self, text: str) -> Iterator[Span]:
        if not self._by_start:
            return
        folded = fold(text)
        if len(self._by_start) < 200 and not any(start in folded for start in self._by_start):
            return
        for piece in _PIECE.finditer(folded):
            for length, values in self._by_start.get(piece[0], {}).items():
                start, end = piece.start(), piece.start() + length
                if (kind := values.get(folded[start:end])) is not None and not _is_inside_a_word(folded, end):
                    yield Span(start, end, kind)


def _is_inside_a_word(folded: str, position: int) -> bool:
    return bool(re.fullmatch(r"[a-z\u00df-\u06ff]{2}|\d\d", folded[position - 1 : position + 1]))


class Spread:
    def __init__(self, values: Iterable[tuple[str, str]]) -> None:
        literals, self.words = [], set[str]()
        self._numbers: dict[str, str] = {}
        self._dates = set()
        for value, kind in values:
            if kind == "name":
                self.words |= {fold(word.of(value)) for word in own_words(value) if len(word.of(value)) > 1}
                literals += [(value, kind)] if " " in value or search(f"[{CJK}]", value) else []
                literals += [(part, kind) for part in _cjk_parts(value)]
            elif len(value) >= 4 and not (
                value.isalpha() and kind in ("secret", "username") and lexicon().is_everyday(value)
            ):
                literals.append((value, kind))
            if kind == "email" and search(r"[\d._]", local := value.partition("@")[0]) and len(local) > 5:
                literals.append((local, "username"))
            if kind == "birth_date":
                self._dates.add(date_key(value))
            if kind in _NUMERIC and len(number := digits(value)) >= 7:
                self._numbers[number[-9:] if kind == "phone" else number] = kind
        self._literals = Literals(literals)

    def find(self, text: str) -> Iterator[Span]:
        yield from (span for span in self._literals.find(text) if _stands_alone(text, span))
        for match in matches(r"(?:\+|\((?=\d+\)))?\d(?:[ .()-]{0,2}\d){6,30}", text) if self._numbers else ():
            number = digits(match[0])
            if kind := self._numbers.get(number) or (len(number) < 15 and self._numbers.get(number[-9:])):
                yield Span(match.start(), match.end(), kind)
        for match in matches(DATE, text) if self._dates else ():
            if date_key(match[0]) in self._dates:
                yield Span(match.start(), match.end(), "birth_date")
        folded = fold(text)
        if len(self.words) > 50 or any(word in folded for word in self.words):
            yield from self._names(text, folded)

    def _names(self, text: str, folded: str) -> Iterator[Span]:
        for match in matches(WORD, text):
            if folded[match.start() : match.end()] in self.words and _is_used_as_name(text, match.start(), match.end()):
                yield Span(match.start(), match.end(), "name")
        for token in matches(_ID, text):
            if not token[0].isdigit() and not (token[0].isalpha() and lexicon().is_everyday(token[0])):
                yield from self._in_id(token[0], token.start())

    def _in_id(self, token: str, offset: int) -> Iterator[Span]:
        """Names in an id such as `ann_brown_12`, `abrown` or `AnnBrown.pdf`."""
        parts = [
            (offset + m.start() + a, offset + m.start() + b)
            for m in matches(r"\p{L}+", token)
            for a, b in name_parts(m[0], self.words)
        ]
        words = [token[a - offset : b - offset] for a, b in parts]
        if len(parts) < 2 and all(lexicon().is_everyday(word) for word in words):
            return
        if is_a(r"\p{L}+(?:[_.]\p{L}+)?[_.]?\d{2,}", token) and parts[0][0] - offset < 2:
            yield Span(offset, offset + len(token), "username")
        else:
            yield from (Span(a, b, "name") for a, b in parts)


def own_words(name: str) -> list[Span]:
    """A name without its titles and particles. At the end, Le or Das is a surname."""
    words = list(found(WORD, name, "name"))
    own = [word for word in words if fold(word.of(name)) not in _AFFIXES]
    return [word for word in own if fold(word.of(name)) not in LINKS or word is own[-1]]


def name_words(surrogates: Iterable[str]) -> dict[str, str]:
    """The words of those surrogates that are names, by their folded form."""
    names = (value for value in surrogates if not search(r"[\d@]", value))
    return {fold(word[0]): word[0] for name in names for word in matches(WORD, name)}


def name_parts(run: str, names: set[str] | dict[str, str]) -> list[tuple[int, int]]:
    """Where names are in a run of letters that is a name, two names, or a name and an initial."""
    folded = fold(run)
    if folded in names:
        return [(0, len(run))]
    for cut in range(1, len(run)):
        left, right = folded[:cut] in names, folded[cut:] in names
        if left and right:
            return [(0, cut), (cut, len(run))]
        is_hump = run[cut].isupper() and run[cut - 1].islower()
        if (left or right) and not lexicon().is_everyday(run):
            if right and len(run) - cut > 3 and (cut == 1 or is_hump):
                return [(cut, len(run))]
            if left and cut > 3 and (cut == len(run) - 1 or is_hump):
                return [(0, cut)]
    return []


def _cjk_parts(name: str) -> list[str]:
    if not is_a(f"[{CJK} ]+", name):
        return []
    return [
        part
        for part in (name.split() if " " in name else [name[:2], name[2:]] if len(name) == 4 else [])
        if len(part) > 1
    ]


def _is_used_as_name(text: str, start: int, end: int) -> bool:
    """For Mr Brown, "Brown" is and "brown" isn't. Nor is "Will" in "Will you"."""
    word = text[start:end]
    if not lexicon().is_everyday(word):
        return True
    if word.islower():
        return bool(follows(r"(?i)\b(?:hi|hello|thanks|dear|mrs?|ms|i['’]?m),? ", text, start))
    return not starts(r" (?:I|you|we|it|they|the|this|that|\d+)\b", text, end) or fold(word) not in (
        "will",
        "may",
        "mark",
        "april",
        "june",
        "august",
    )


def _stands_alone(text: str, span: Span) -> bool:
    """A short number inside a price or another code is a coincidence."""
    if span.end - span.start > 6 or not span.of(text).isdigit():
        return True
    return not follows(r"[$€£#A-Za-z]|\w[.,-]", text, span.start) and not starts(r"[.,-]\d|[A-Za-z]", text, span.end)
