"""Weigh all the evidence in one document, and say where its personal data is."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from goldset.privacy.find.analyzer import without_blobs
from goldset.privacy.find.case_data import case_ids, things, towns
from goldset.privacy.find.labels.answers import answers, exchanges
from goldset.privacy.find.labels.json_keys import announced_kinds
from goldset.privacy.find.labels.values import whole_value
from goldset.privacy.find.names.latin import names
from goldset.privacy.find.names.namesakes import brands
from goldset.privacy.find.names.other_scripts import other_scripts
from goldset.privacy.find.names.passage import Passage
from goldset.privacy.find.repeats import Repeats
from goldset.privacy.find.reserved import is_reserved
from goldset.privacy.find.shapes.secrets import secrets
from goldset.privacy.text.dates import LONG_AGO
from goldset.privacy.text.dictation import spoken_digits
from goldset.privacy.text.document import Document, Field, Found
from goldset.privacy.text.folding import fold
from goldset.privacy.text.literals import Literals
from goldset.privacy.text.patterns import WORD, fullmatch, match_at, match_before, matches, search
from goldset.privacy.text.spans import BUSINESS, Span, Value, coverage, merged
from goldset.privacy.words.lexicon import lexicon
from goldset.privacy.words.name_parts import name_words, own_words


@dataclass(frozen=True)
class Rules:
    find: Callable[[str], list[Span]]
    custom: Callable[[str], Iterable[Span]]
    allow: Collection[str]

    @cached_property
    def allowed(self) -> Literals:
        return Literals((value, "") for value in self.allow)


class DocumentScan:
    """Rules go first. What they find needs no second look, so the model reads only the rest, in `passages`."""

    def __init__(
        self, rules: Rules, document: Document, known: Collection[str], keep_reserved: bool, extra: Collection[Value]
    ) -> None:
        self._rules, self._fields, self._keep_reserved = rules, document.fields, keep_reserved
        self._missed = Literals(extra)
        surrogates = Literals((value, "") for value in known)
        self._safe = cache(lambda text: coverage(text, [*rules.allowed.find(text), *surrogates.find(text)]))
        self._known, self._known_words = set(known), name_words(known)
        self._kinds, self._case_ids = announced_kinds(self._fields), case_ids(self._fields)
        by_rule = cache(lambda text, kind: list(self._by_rule(text, kind)))
        self._ruled = [by_rule(field.text, kind) for field, kind in zip(self._fields, self._kinds, strict=True)]
        for question, place in exchanges(self._fields):
            text = self._fields[place].text
            given = (span for span in answers(question, text) if not self._is_case_id(span.of(text)))
            self._ruled[place] = [*self._ruled[place], *given]
        self.passages = self._passages()

    def _by_rule(self, text: str, kind: str | None) -> Iterator[Span]:
        if kind == BUSINESS and len(text) < 100 and fullmatch(r"[#\w.-]*\d[\w.-]*", text):
            yield from (Span(0, len(text), BUSINESS), *secrets(text), *self._rules.custom(text))
            return
        spans = self._rules.find(text)
        yield from self._missed.find(text)
        yield from (s for s in spans if s.kind not in ("account_id", "phone") or not self._is_case_id(s.of(text)))
        if kind not in ("address", "role") or not any(span.kind in ("address", "email") for span in spans):
            yield from whole_value(text, kind)

    def _is_case_id(self, value: str) -> bool:
        return (spoken_digits(value) or value) in self._case_ids

    def _passages(self) -> dict[str, Passage]:
        repeats, passages = self._repeats(self._ruled), {}
        not_personal = Literals((thing, "") for thing in things(self._fields, self._kinds))
        for field, kind, spans in zip(self._fields, self._kinds, self._ruled, strict=True):
            if (text := field.text) not in passages and _may_hold_names(text, field.form == "key", kind):
                sure = [
                    s
                    for s in (*spans, *repeats.find(text))
                    if s.kind != BUSINESS and (s.kind != "name" or " " in s.of(text))
                ]
                not_people = coverage(text, [*not_personal.find(text), *brands().find(text), *towns(text, sure)])
                passages[text] = Passage(
                    without_blobs(text), coverage(text, sure), not_people, repeats.words, self._known_words
                )
        return passages

    def result(self, *, with_model: bool) -> Found:
        by_text = {text: list(_people(passage, with_model)) for text, passage in self.passages.items()}
        direct = [
            list(_with_birth_dates(field.text, [*spans, *by_text.get(field.text, ())]))
            for field, spans in zip(self._fields, self._ruled, strict=True)
        ]
        repeats = self._repeats(direct)
        elsewhere = cache(lambda text: list(_with_birth_dates(text, repeats.find(text))))
        result: Found = []
        for field, spans in zip(self._fields, direct, strict=True):
            if not spans and not elsewhere(field.text):
                result.append([])
                continue
            codes = coverage(field.text, (span for span in spans if span.kind == BUSINESS))
            more = [span for span in elsewhere(field.text) if _may_repeat(field, span, codes)]
            result.append(_joined(field.text, self._personal(field.text, [*spans, *more])))
        return result

    def _repeats(self, found: Found) -> Repeats:
        pairs = zip(self._fields, found, strict=True)
        values = [
            (s.of(f.text), s.kind)
            for f, spans in pairs
            if spans
            for s in _joined(f.text, self._personal(f.text, spans))
        ]
        return Repeats(dict.fromkeys(values))

    def _personal(self, text: str, spans: list[Span]) -> Iterator[Span]:
        """Without what is allowed, reserved or already a surrogate. A name comes word by word."""
        for span in _joined(text, merged(span for span in spans if span.kind != BUSINESS)):
            safe = self._safe(text)
            if span.of(text) in self._known or (self._keep_reserved and is_reserved(span.of(text), span.kind)):
                continue
            if span.kind == "name":
                words = (
                    Span(span.start + start, span.start + end, kind) for start, end, kind in own_words(span.of(text))
                )
                yield from (w for w in words if not safe[w.start] and fold(w.of(text)) not in self._known_words)
            elif not all(safe[i] or not text[i].isalnum() for i in range(span.start, span.end)):
                yield span


@lru_cache(maxsize=4096)
def _may_hold_names(text: str, is_key: bool, kind: str | None) -> bool:
    if is_key:
        return bool(fullmatch(r"\p{Lu}\p{Ll}+(?:,? \p{Lu}[\p{L}.'-]*){0,3}|[^\p{Latin}\d]+", text))
    if kind == BUSINESS and " " not in text:
        return False
    return bool(search(r"\p{L}{2}", text)) and not fullmatch(r"[a-z\d]*+_\w*+", text)


def _people(passage: Passage, with_model: bool) -> Iterator[Span]:
    yield from names(passage, with_model=with_model)
    yield from other_scripts(passage.text)


def _with_birth_dates(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    for span in spans:
        yield span
        if span.kind == "name" and (born := match_at(rf"[ ,;(|-]{{1,3}}(?P<date>{LONG_AGO})", text, span.end)):
            yield Span(born.start("date"), born.end("date"), "birth_date")


def _may_repeat(field: Field, span: Span, codes: bytearray) -> bool:
    if span.end - span.start < 7 and span.kind != "name" and codes[span.start]:
        return False
    if field.form == "key" and span.kind == "name":
        return not field.text.islower() or not all(lexicon().is_everyday(word[0]) for word in matches(WORD, field.text))
    return field.form != "number" or span.of(field.text) == field.text


def _joined(text: str, spans: Iterable[Span]) -> list[Span]:
    """The words of one name as one span."""
    result: list[Span] = []
    for span in spans:
        is_name = result and span.kind == result[-1].kind == "name" and span.start - result[-1].end in (1, 2)
        gap = match_before(r"[ -]|(?<=\b\w)\. ", text, span.start) if is_name else None
        if gap and (gap.start() == result[-1].end or match_before(r"\b\w\. ", text, span.start)):
            result[-1] = result[-1]._replace(end=span.end)
        else:
            result.append(span)
    return result
