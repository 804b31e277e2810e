"""Presidio's analyzer, with some of its recognizers and with ours, kept off the network and from failing open."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from presidio_analyzer import AnalyzerEngine, EntityRecognizer, RecognizerRegistry, RecognizerResult
from presidio_analyzer import predefined_recognizers as stock
from presidio_analyzer.nlp_engine import NlpArtifacts, SpacyNlpEngine

from goldset.errors import ScanError
from goldset.privacy.find.labels.answers import answers_in_transcript
from goldset.privacy.find.labels.credentials import credentials
from goldset.privacy.find.labels.key_values import key_values
from goldset.privacy.find.labels.sentences import labelled
from goldset.privacy.find.labels.tables import cells
from goldset.privacy.find.shapes.addresses import addresses
from goldset.privacy.find.shapes.emails import emails
from goldset.privacy.find.shapes.government_ids import national_ids
from goldset.privacy.find.shapes.ips import ip_addresses
from goldset.privacy.find.shapes.payments import cards, ibans
from goldset.privacy.find.shapes.phones import phones, spoken_phones
from goldset.privacy.find.shapes.secrets import random_keys, secrets
from goldset.privacy.find.shapes.usernames import handles, named_ids
from goldset.privacy.text.patterns import CJK, UUID, compiled, find_spans, fullmatch, search
from goldset.privacy.text.spans import BUSINESS, KINDS, Span, coverage

Rule = Callable[[str], Iterable[Span]]

_BLOB = r"(?<![A-Za-z\d+/_-])(?:[A-Za-z\d+/_-]{200,}+|(?:[A-Za-z\d+/]{60,80}+\r?\n){4,}+[A-Za-z\d+/]*+)"
# Presidio compares each result with every other, so long text goes in windows.
_WINDOW, _MARGIN = 4000, 400
# Presidio's scores. A business label overrules a shape, and no other label.
_SHAPE, _LABEL = 0.6, 0.9
_STOCK: dict[Any, str] = {
    stock.EsNifRecognizer: "government_id",
    stock.EsNieRecognizer: "government_id",
    stock.ItFiscalCodeRecognizer: "government_id",
    stock.FiPersonalIdentityCodeRecognizer: "government_id",
    stock.CryptoRecognizer: "account_id",
    stock.MacAddressRecognizer: "account_id",
}


class _Recognizer(EntityRecognizer):
    def __init__(self, name: str, rule: Rule, score: float) -> None:
        super().__init__([*KINDS, BUSINESS], name=name)
        self._rule, self._score = rule, score

    def load(self) -> None:
        """A rule has nothing to load."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: Any = None) -> list[RecognizerResult]:
        return [RecognizerResult(kind, start, end, self._score) for start, end, kind in self._rule(text)]


def _from_stock(recognizer: Any, kind: str) -> Rule:
    """Its patterns and checksum. Its own loop would log a timeout and let the text through."""

    def rule(text: str) -> Iterator[Span]:
        for pattern in recognizer.patterns:
            for span in find_spans(pattern.regex, text, kind):
                valid = recognizer.validate_result(span.of(text))
                if valid or (valid is None and pattern.score >= 0.5):
                    yield span._replace(start=span.start + text[span.start].isspace())

    return rule


class Analyzer:
    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._patterns = patterns
        by_shape = [cards, ibans, national_ids, phones, ip_addresses, addresses]
        by_shape += [_from_stock(recognizer(), kind) for recognizer, kind in _STOCK.items()]  # type: ignore[misc]

        def numbers(text: str) -> Iterator[Span]:
            if search(r"\d|\bliv|corner of", text):  # Only two forms of address have no digit.
                for rule in by_shape:
                    yield from rule(text)

        recognizers = [
            _Recognizer("numbers", numbers, _SHAPE),
            _Recognizer("spoken", spoken_phones, _SHAPE),
            _Recognizer("handles", handles, _LABEL),
            _Recognizer("named ids", named_ids, _SHAPE),
            _Recognizer("labelled", labelled, _LABEL),
            _Recognizer("answers", answers_in_transcript, _LABEL),
            _Recognizer("key values", key_values, _LABEL),
            _Recognizer("credentials", credentials, _LABEL),
        ]
        # With no pipeline to load and its artifacts given, Presidio neither runs spaCy nor downloads a model for it.
        language = SpacyNlpEngine()
        language.nlp = {}  # type: ignore[assignment]
        self._nothing = NlpArtifacts([], [], [], [], None, "en")  # type: ignore[arg-type]
        self._engine = AnalyzerEngine(RecognizerRegistry(recognizers), language)

    def find(self, text: str) -> list[Span]:
        """Everything but names. A span of the kind BUSINESS is a code that no shape or spreading may claim."""
        if len(text) < 20 and fullmatch(r"[A-Za-z_]*|\d{1,6}(?:\.\d+)?", text):
            return list(self.custom(text))
        spans = [*emails(text), *self.custom(text)]
        # Chinese and Japanese put no space around a number, so the text is also read without their letters.
        for view in dict.fromkeys((text, compiled(f"[{CJK}]").sub(" ", text))):
            plain = without_blobs(view)
            spans += [*secrets(view), *cells(plain), *random_keys(plain), *self._in_windows(plain)]
        return spans

    def _in_windows(self, text: str) -> Iterator[Span]:
        for start in range(0, len(text), _WINDOW):
            left = max(0, start - _MARGIN)
            inside = self._analyze(text[left : start + _WINDOW + _MARGIN])
            yield from (Span(left + a, left + b, kind) for a, b, kind in inside if start <= left + a < start + _WINDOW)

    def _analyze(self, text: str) -> Iterator[Span]:
        if not text.strip():
            return
        results = self._engine.analyze(text, "en", entities=list(KINDS), nlp_artifacts=self._nothing)
        codes = [Span(r.start, r.end, BUSINESS) for r in results if r.entity_type == BUSINESS]
        needed = coverage(text, [*codes, *find_spans(UUID, text, BUSINESS)])
        for result in results:
            span = Span(result.start, result.end, result.entity_type)
            is_sure = result.score == _LABEL or span.kind in ("iban", "address") or fullmatch(r"\+.*", span.of(text))
            if is_sure or not all(needed[span.start : span.end]):
                yield span

    def custom(self, text: str) -> Iterator[Span]:
        for kind, pattern in self._patterns.items():
            try:
                yield from find_spans(pattern, text, kind)
            except TimeoutError:
                raise ScanError(
                    f"The pattern privacy.patterns.{kind} in goldset.yaml timed out, so nothing was let through. "
                    "Simplify it: a repeat inside a repeat is the usual cause."
                ) from None


def without_blobs(text: str) -> str:
    """With encoded data, such as an image, blanked. Emails, keys and custom patterns are still looked for in it."""
    return str(compiled(_BLOB).sub(lambda m: " " * len(m[0]), text))
