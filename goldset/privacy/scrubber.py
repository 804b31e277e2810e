"""The scrubber. Presidio and the model load when it is first used."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goldset.errors import InvalidError, ScanError
from goldset.model.hashes import digest
from goldset.model.privacy import PrivacySettings
from goldset.privacy.document import Document
from goldset.privacy.escapes import Unescaped
from goldset.privacy.spans import Span, fold, merged
from goldset.progress import Progress, silent

if TYPE_CHECKING:
    from goldset.privacy.detector import Detector
    from goldset.privacy.inquiry import Found

Known = Sequence[Collection[str]]
_BATCH = 100
_MOST_ROUNDS = 10


@dataclass(frozen=True)
class Scrubbed:
    value: Any
    masked: Any
    """The same shape, with a placeholder such as `<EMAIL>` for each value, and 0 for a number."""
    surrogates: dict[str, str]
    """Each surrogate that was put in, and its kind."""
    counts: Counter[str]
    """Distinct values by kind."""


@dataclass(frozen=True)
class Hit:
    kind: str
    path: str
    """Such as `history[0].content`. A key that is itself personal data is given as `*`."""


class Scrubber:
    """A document is one conversation or case, as JSON. Its result doesn't depend on the others."""

    def __init__(
        self,
        settings: PrivacySettings | None = None,
        *,
        root: Path | None = None,
        patterns_only: bool = False,
        progress: Progress = silent,
    ) -> None:
        self.settings = settings or PrivacySettings()
        self.root, self.patterns_only, self.progress = root, patterns_only, progress

    def scrub(
        self, documents: Sequence[Any], known: Known | None = None, *, keep_reserved: bool = False
    ) -> list[Scrubbed]:
        """`known` are each document's earlier surrogates, which stay."""
        with _failing_closed():
            return [one for batch in self._batches(documents, known) for one in self._scrub(*batch, keep_reserved)]

    def scan(self, documents: Sequence[Any], known: Known | None = None) -> list[list[Hit]]:
        """Reserved values and known surrogates are no findings."""
        with _failing_closed():
            return [
                _hits(document, found)
                for batch, surrogates in self._batches(documents, known)
                for document, found in zip(batch, self._detector.find(batch, surrogates, True), strict=True)
            ]

    def replace(self, documents: Sequence[Any], value: str, kind: str) -> list[Scrubbed]:
        """Give one value, which a person picked out, the same surrogate in all documents. It needs no model."""
        from goldset.privacy.spreading import Literals, Spread

        if not any(c.isalnum() for c in value):
            raise InvalidError("The value to replace has no letter or digit. Select the personal data itself.")
        with _failing_closed():
            parsed = [Document(document) for document in documents]
            finders = Literals(chosen := [(value.strip(), kind)]), Spread(chosen)
            found = [[merged(s for f in finders for s in f.find(field.text)) for field in d.fields] for d in parsed]
            return _replaced(parsed, found, ())

    @cached_property
    def _detector(self) -> "Detector":
        from goldset.privacy.detector import Detector

        return Detector(self.settings, self.root, self.patterns_only, self.progress)

    def _batches(self, documents: Sequence[Any], known: Known | None) -> Iterator[tuple[list[Document], Known]]:
        for start in range(0, len(documents), _BATCH):
            batch = [Document(document) for document in documents[start : start + _BATCH]]
            yield batch, known[start : start + _BATCH] if known else [()] * len(batch)
            self.progress("Looking for personal data", start + len(batch), len(documents))

    def _scrub(self, documents: list[Document], known: Known, keep_reserved: bool) -> list[Scrubbed]:
        """Each result is scanned, since surrogates change what the model sees. What that finds is replaced too."""
        found = self._detector.find(documents, known, keep_reserved)
        results = [_replaced([d], [f], k)[0] for d, f, k in zip(documents, found, known, strict=True)]
        extra: list[dict[tuple[str, str], None]] = [{} for _ in documents]
        unsure = [i for i, result in enumerate(results) if result.surrogates]
        for _ in range(_MOST_ROUNDS):
            outputs = [Document(results[i].value) for i in unsure]
            rest = self._detector.find(outputs, [[*known[i], *results[i].surrogates] for i in unsure], True)
            left = {i: values for i, d, f in zip(unsure, outputs, rest, strict=True) if (values := _values(d, f))}
            if not (unsure := list(left)):
                return results
            for i, values in left.items():
                original = fold("\n".join(field.text for field in documents[i].fields))
                if missed := {v: None for v in values if fold(v[0]) in original and v not in extra[i]}:
                    extra[i] |= missed
                    again = self._detector.find([documents[i]], [known[i]], keep_reserved, extra[i])
                    results[i] = _replaced([documents[i]], again, known[i])[0]
                else:  # The text holds these no longer, so they are made of surrogates.
                    results[i].surrogates.update(values.keys())
        raise ScanError(
            "A conversation still holds personal data after scrubbing, so nothing was let through. "
            "Scrub fewer records at a time to find it, and take the value out by hand."
        )


def _values(document: Document, found: "Found") -> dict[tuple[str, str], None]:
    return {
        (s.of(field.text), s.kind): None for field, spans in zip(document.fields, found, strict=True) for s in spans
    }


def _replaced(documents: Sequence[Document], found: Sequence["Found"], known: Collection[str]) -> list[Scrubbed]:
    """The documents share their surrogates."""
    from goldset.privacy.surrogates import Surrogates

    pairs = list(zip(documents, found, strict=True))
    masked = [d.render([[(a, b, f"<{kind.upper()}>") for a, b, kind in spans] for spans in f]) for d, f in pairs]
    values = [_values(d, f) for d, f in pairs]
    text = "\n".join(dict.fromkeys(field.text for document in documents for field in document.fields))
    new = Surrogates(digest(masked), text, known).of({v: None for vs in values for v in vs}) if any(values) else {}

    def edits(text: str, spans: list[Span]) -> list[tuple[int, int, str]]:
        return [(span.start, span.end, new[span.of(text), span.kind]) for span in spans]

    return [
        Scrubbed(
            document.render([edits(field.text, spans) for field, spans in zip(document.fields, f, strict=True)]),
            blank,
            {new[value]: value[1] for value in own},
            _distinct(own),
        )
        for (document, f), blank, own in zip(pairs, masked, values, strict=True)
    ]


def _distinct(values: Collection[tuple[str, str]]) -> Counter[str]:
    """Spellings of one value count once, and a part of a name doesn't count beside the whole."""
    parts = {(word, kind) for value, kind in values if kind == "name" and " " in value for word in fold(value).split()}
    spellings = {("".join(filter(str.isalnum, fold(value))), kind) for value, kind in values}
    return Counter(kind for _, kind in sorted(spellings - parts))


def _hits(document: Document, found: "Found") -> list[Hit]:
    fields = [(field, spans) for field, spans in zip(document.fields, found, strict=True) if spans]
    hidden = {
        field.path
        for field, _ in fields
        if field.form == "key" and field.path and field.text == Unescaped(str(field.path[-1])).text
    }

    def spelled(path: tuple[str | int, ...]) -> str:
        steps = (
            f"[{p}]" if isinstance(p, int) else ".*" if path[: i + 1] in hidden else f".{p}" for i, p in enumerate(path)
        )
        return "".join(steps).removeprefix(".")

    return list(dict.fromkeys(Hit(span.kind, spelled(field.path)) for field, spans in fields for span in spans))


@contextmanager
def _failing_closed() -> Iterator[None]:
    from goldset.inference import ModelError

    try:
        yield
    except ModelError as error:
        raise ScanError(
            f"{error}\n  Nothing was let through. Set privacy.model in goldset.yaml to a hub name or a local folder, "
            "or pass --patterns-only, which misses many names."
        ) from None
    except TimeoutError:
        raise ScanError(
            "The search for personal data timed out, so nothing was let through. Shorten the longest text."
        ) from None
    except RecursionError:
        raise ScanError(
            "A record is nested too deeply to search for personal data. Flatten it, or leave it out."
        ) from None
