"""Stretches of text that hold personal data, and the plain text tools that every recognizer shares."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import regex  # type: ignore[import-untyped]

KINDS = (
    "email",
    "iban",
    "card",
    "secret",
    "government_id",
    "birth_date",
    "ip",
    "phone",
    "postcode",
    "account_id",
    "username",
    "address",
    "name",
)
"""Of two kinds that claim the same text, the earlier one wins."""

TIMEOUT_SECONDS = 20.0
CJK = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー"
WORD = rf"[{CJK}]+|(?:[^\W\d_{CJK}]['’](?=\p{{L}}{{3}}))?[^\W\d_{CJK}]+"


class Span(NamedTuple):
    start: int
    end: int
    kind: str

    def of(self, text: str) -> str:
        return text[self.start : self.end]


@cache
def compiled(pattern: str) -> Any:
    return regex.compile(pattern)


def matches(pattern: str, text: str) -> Iterator[Any]:
    """Raises TimeoutError rather than skip any text."""
    return iter(list(compiled(pattern).finditer(text, timeout=TIMEOUT_SECONDS)))


def search(pattern: str, text: str) -> Any:
    return compiled(pattern).search(text, timeout=TIMEOUT_SECONDS)


def is_a(pattern: str, text: str) -> Any:
    return compiled(pattern).fullmatch(text, timeout=TIMEOUT_SECONDS)


def follows(pattern: str, text: str, position: int) -> Any:
    """The match of a pattern that ends at the position."""
    return compiled(f"(?r){pattern}").match(text, max(0, position - 120), position)


def starts(pattern: str, text: str, position: int) -> Any:
    return compiled(pattern).match(text, position, timeout=TIMEOUT_SECONDS)


def found(pattern: str, text: str, kind: str) -> Iterator[Span]:
    """A span for each match, or for its group `value`."""
    group = "value" if "value" in compiled(pattern).groupindex else 0
    return (Span(match.start(group), match.end(group), kind) for match in matches(pattern, text) if match[group])


def any_of(phrases: str) -> str:
    """A pattern for phrases that spaces separate, in which `_` stands for a space."""
    return "(?:" + "|".join(sorted(phrases.split(), key=len, reverse=True)).replace("_", " ") + ")"


@lru_cache(maxsize=2**16)
def _fold_letter(letter: str) -> str:
    parts = unicodedata.normalize("NFD", letter.lower())
    return parts[0] if parts[0] < "\u0530" else letter


def fold(text: str) -> str:
    """Without letter case and accents. The length stays, so positions carry over."""
    return text.lower() if text.isascii() else "".join(map(_fold_letter, text))


def digits(text: str) -> str:
    return "".join(str(int(c)) for c in text if c.isdecimal())


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order and without overlaps. Spans that overlap become one, of the kind of the longer."""

    def weight(span: Span) -> tuple[int, int]:
        return span.end - span.start, -KINDS.index(span.kind) if span.kind in KINDS else 1

    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start < (last := result[-1]).end:
            result[-1] = Span(last.start, max(last.end, span.end), max(last, span, key=weight).kind)
        else:
            result.append(span)
    return result


def coverage(text: str, spans: Iterable[Span]) -> bytearray:
    """For each character, whether a span holds it."""
    covered = bytearray(len(text))
    for start, end, _ in spans:
        covered[start:end] = b"\1" * (end - start)
    return covered
