"""The one way by which an agent's text gets to a judge, a results file or the terminal."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from goldset.model.draft import Observed
from goldset.model.entry import Entry
from goldset.model.hashes import scanned_text
from goldset.model.json_values import leaves
from goldset.model.results import Check, Grade

if TYPE_CHECKING:
    from goldset.privacy import Scrubber

_EXAMPLE_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@example\.(?:com|org|net)\b")
_LONGEST_QUOTE = 10_000
_WITHHELD = "what it did is withheld, as it was not scanned for personal data"


def scrubbed(grades: Sequence[Grade], entries: Sequence[Entry], scrubber: "Scrubber") -> list[Grade]:
    """A grade is scrubbed whole, so that a value has one stand-in throughout. Its entry's own values stay.

    Grades that quote nothing of the agent's never reach the scrubber, which then needn't load.
    """
    grades = [grade.replace(checks=list(map(_quotable, grade.checks))) for grade in grades]
    documents = {place: document for place, grade in enumerate(grades) if (document := _text(grade))}
    known = [_own_values(entries[place]) for place in documents]
    results = scrubber.scrub(list(documents.values()), known) if documents else []
    clean = {place: result.value for place, result in zip(documents, results, strict=True)}
    return [_with_text(grade, clean[place]) if place in clean else grade for place, grade in enumerate(grades)]


def without_outcome(grade: Grade) -> Grade:
    return Grade(checks=grade.checks, retrieval=grade.retrieval, latency_ms=grade.latency_ms)


def withheld(grade: Grade) -> Grade:
    """With none of the agent's text."""
    checks = [check.replace(got=_WITHHELD, quotes=False) if check.quotes else check for check in grade.checks]
    return without_outcome(grade).replace(checks=checks)


def _quotable(check: Check) -> Check:
    """Cutting it short instead could leave half a value, which the scrubber might not know."""
    if not check.quotes or len(check.got) <= _LONGEST_QUOTE:
        return check
    return check.replace(got=f"what it gave is too long to quote ({len(check.got):,} characters)", quotes=False)


def _own_values(entry: Entry) -> list[str]:
    addresses = (found for text in leaves(scanned_text(entry)) for found in _EXAMPLE_ADDRESS.findall(str(text)))
    return [*entry.provenance.surrogates, *addresses]


def _text(grade: Grade) -> dict[str, Any]:
    parts = {
        "failures": [[check.expected, check.got] for check in grade.checks if check.quotes],
        "outcome": grade.outcome and grade.outcome.model_dump(mode="json", exclude_unset=True, exclude={"latency_ms"}),
        "input": grade.input,
        "questions": [question.material for question in grade.questions],
    }
    return {name: part for name, part in parts.items() if part}


def _with_text(grade: Grade, clean: dict[str, Any]) -> Grade:
    failures = iter(clean.get("failures", ()))

    def said(check: Check) -> Check:
        expected, got = next(failures)
        return check.replace(expected=expected, got=got, quotes=False)

    grade = grade.replace(checks=[said(check) if check.quotes else check for check in grade.checks])
    if grade.outcome is None:
        return grade
    pairs = zip(grade.questions, clean.get("questions", ()), strict=True)
    return grade.replace(
        outcome=Observed.parse(clean.get("outcome", {}), "scrubbed outcome"),
        input=clean.get("input", {}),
        questions=[question.replace(material=material) for question, material in pairs],
    )
