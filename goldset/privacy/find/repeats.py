"""A value found once is found wherever else it occurs in the document, in any spelling."""

from collections.abc import Iterable, Iterator

from goldset.privacy.text.dates import DATE, date_key
from goldset.privacy.text.folding import digits, fold
from goldset.privacy.text.literals import Literals
from goldset.privacy.text.patterns import CJK, WORD, fullmatch, match_at, match_before, matches, search
from goldset.privacy.text.spans import Span
from goldset.privacy.words.lexicon import lexicon
from goldset.privacy.words.name_parts import name_parts, own_words

_NUMERIC = {"phone", "card", "government_id", "account_id", "iban"}
_ID = r"(?<![^\W_])[^\W_]{1,40}+(?:[_.-][^\W_]{1,40}+){0,8}"


class Repeats:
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
        if fullmatch(r"\p{L}+(?:[_.]\p{L}+)?[_.]?\d{2,}", token) and parts[0][0] - offset < 2:
            yield Span(offset, offset + len(token), "username")
        else:
            yield from (Span(a, b, "name") for a, b in parts)


def _cjk_parts(name: str) -> list[str]:
    if not fullmatch(f"[{CJK} ]+", name):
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
        return bool(match_before(r"(?i)\b(?:hi|hello|thanks|dear|mrs?|ms|i['’]?m),? ", text, start))
    return not match_at(r" (?:I|you|we|it|they|the|this|that|\d+)\b", text, end) or fold(word) not in (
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
    return not match_before(r"[$€£#A-Za-z]|\w[.,-]", text, span.start) and not match_at(
        r"[.,-]\d|[A-Za-z]", text, span.end
    )
