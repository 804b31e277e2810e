"""Weigh all the evidence in a document, and say where its personal data is."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from goldset.model.privacy import PrivacySettings
from goldset.privacy.analyzer import Analyzer, without_blobs
from goldset.privacy.document import Document, Field
from goldset.privacy.labelled import answers, whole_value
from goldset.privacy.labels import BUSINESS, kind_of_keys, kind_of_label
from goldset.privacy.lexicon import lexicon
from goldset.privacy.names import Passage, other_scripts
from goldset.privacy.reserved import is_reserved
from goldset.privacy.spans import WORD, Span, coverage, fold, is_a, matches, merged, search
from goldset.privacy.spreading import NOT_NAMES, Literals, Spread
from goldset.privacy.tagger import Tagger
from goldset.progress import Progress

Found = list[list[Span]]
"""For each field of a document, its spans in order."""
_MESSAGE_KEYS = ("content", "query", "text", "response", "message")


class Detector:
    def __init__(self, settings: PrivacySettings, root: Path | None, patterns_only: bool, progress: Progress) -> None:
        self.allowed = Literals((value, "") for value in settings.allow)
        self.analyzer = Analyzer(settings.patterns)
        self.tagger = None if patterns_only else Tagger(settings.model, root, progress)
        self._by_rule: dict[str, list[Span]] = {}

    def find(
        self,
        documents: Sequence[Document],
        known: Sequence[Collection[str]],
        keep_reserved: bool,
        extra: Collection[tuple[str, str]] = (),
    ) -> list[Found]:
        """The model reads for all documents at once, since batches are faster."""
        searches = [Search(self, d, k, keep_reserved, extra) for d, k in zip(documents, known, strict=True)]
        if self.tagger:
            self.tagger.read(s for one in searches for p in one.passages.values() for s in p.sentences.values())
        return [one.result() for one in searches]

    def by_rule(self, text: str) -> list[Span]:
        if text not in self._by_rule:
            self._by_rule[text] = self.analyzer.find(text)
        return self._by_rule[text]


class Search:
    """One document's evidence. `extra` are values that are known to be personal."""

    def __init__(
        self,
        detector: Detector,
        document: Document,
        known: Collection[str],
        keep_reserved: bool,
        extra: Collection[tuple[str, str]] = (),
    ) -> None:
        self.detector, self.fields, self.keep_reserved, self.extra = detector, document.fields, keep_reserved, extra
        self.known = Literals((value, "") for value in known)
        self.known_words = {fold(word[0]) for value in known for word in matches(WORD, value)}
        self.kinds = [self._announced(field) for field in self.fields]
        self.ruled = [list(self._by_rule(field, kind)) for field, kind in zip(self.fields, self.kinds, strict=True)]
        self._add_answers()
        self._safe: dict[str, bytearray] = {}

    def _announced(self, field: Field) -> str | None:
        if field.form == "key":
            return (
                "account_id"
                if field.keys and kind_of_label(field.keys[-1].removesuffix("s")) in ("role", "account_id")
                else None
            )
        return kind_of_keys(field.keys, field.siblings)

    def _by_rule(self, field: Field, kind: str | None) -> Iterator[Span]:
        text = field.text
        if kind == BUSINESS and is_a(r"[#\w.-]*\d[\w.-]*", text[:200]):
            yield from (Span(0, len(text), BUSINESS), *self.detector.analyzer.custom(text))
            return
        spans = self.detector.by_rule(text)
        yield from spans
        is_inside = kind in ("address", "role") and any(span.kind in ("address", "email") for span in spans)
        if not is_inside:
            yield from whole_value(text, kind)

    def _add_answers(self) -> None:
        messages = [i for i, f in enumerate(self.fields) if f.form == "text" and f.keys and f.keys[-1] in _MESSAGE_KEYS]
        if messages and self.fields[messages[0]].path == ("query",):
            messages = [*(i for i in messages if self.fields[i].path[0] == "history"), messages[0]]
        for asking, answering in zip(messages, messages[1:], strict=False):
            question, answer = self.fields[asking].text, self.fields[answering].text
            if len(answer) < 200 and search(r"(?i)[?？]|please|bitte|por favor|veuillez", question[-300:]):
                self.ruled[answering] += answers(question, answer)

    def safe(self, text: str) -> bytearray:
        """The characters that are allowed, or part of a surrogate."""
        if text not in self._safe:
            self._safe[text] = coverage(text, [*self.detector.allowed.find(text), *self.known.find(text)])
        return self._safe[text]

    def _values(self, found: Found) -> list[tuple[str, str]]:
        values = {
            (s.of(f.text), s.kind): 0
            for f, spans in zip(self.fields, found, strict=True)
            for s in self._unsafe(f.text, spans)
        }
        return [*values, *self.extra]

    @cached_property
    def passages(self) -> dict[str, Passage]:
        """The texts in which to look for names. What the rules found, here or elsewhere, needs no second look."""
        spread, passages = Spread(self._values(self.ruled)), {}
        for field, spans in zip(self.fields, self.ruled, strict=True):
            text = field.text
            if (
                (text not in passages
                and field.form != "number"
                and not is_a(r"[\W\d]*|[a-z\d]*_\w*", text[:300]))
                or len(text) > 300
            ):
                sure = [span for span in (*spans, *spread.find(text)) if span.kind != "name" or " " in span.of(text)]
                passages[text] = Passage(without_blobs(text), coverage(text, sure), spread.words | self.known_words)
        return passages

    def result(self) -> Found:
        tags = self.detector.tagger.tags if self.detector.tagger else None
        names = {text: [*passage.names(tags), *other_scripts(text)] for text, passage in self.passages.items()}
        direct = [
            [*spans, *(names.get(field.text, ()) if kind != BUSINESS or " " in field.text else ())]
            for field, kind, spans in zip(self.fields, self.kinds, self.ruled, strict=True)
        ]
        spread = Spread(self._values(direct))
        elsewhere = {text: list(spread.find(text)) for text in {field.text for field in self.fields}}
        result = []
        for field, spans in zip(self.fields, direct, strict=True):
            more = [span for span in elsewhere[field.text] if _may_spread(field, span, spans)]
            result.append(_joined(field.text, list(self._unsafe(field.text, [*spans, *more]))))
        return result

    def _unsafe(self, text: str, spans: list[Span]) -> Iterator[Span]:
        for span in _joined(text, merged(span for span in spans if span.kind != BUSINESS)):
            safe = self.safe(text)
            if self.keep_reserved and is_reserved(span.of(text), span.kind):
                continue
            if span.kind == "name":
                for word in matches(WORD, span.of(text)):
                    if not safe[span.start + word.start()] and fold(word[0]) not in self.known_words | NOT_NAMES:
                        yield Span(span.start + word.start(), span.start + word.end(), "name")
            elif not all(safe[i] or not text[i].isalnum() for i in range(span.start, span.end)):
                yield span


def _may_spread(field: Field, span: Span, own: list[Span]) -> bool:
    is_short = span.end - span.start < 7 and span.kind != "name"
    if is_short and any(code.kind == BUSINESS and code.start <= span.start < code.end for code in own):
        return False
    if field.form == "key" and span.kind == "name":
        return not field.text.islower() or not all(lexicon().is_everyday(word[0]) for word in matches(WORD, field.text))
    return field.form != "number" or span.of(field.text) == field.text


def _joined(text: str, spans: list[Span]) -> list[Span]:
    """The words of one name as one span."""
    result: list[Span] = []
    for span in spans:
        if (
            result
            and span.kind == result[-1].kind == "name"
            and text[result[-1].end : span.start] in (" ", "-", ". ")
            and (text[result[-1].end] != "." or text[result[-1].end - 2 :][:1] == " ")
        ):
            result[-1] = result[-1]._replace(end=span.end)
        else:
            result.append(span)
    return result
