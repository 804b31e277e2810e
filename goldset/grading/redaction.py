"""The one way by which an agent's text gets to a judge, a results file or the terminal."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from goldset.model.draft import Observed
from goldset.model.entry import Entry
from goldset.model.grades import Attempt, Check
from goldset.model.hashes import scanned_text
from goldset.model.json_values import leaves

if TYPE_CHECKING:
    from goldset.privacy import Scrubber

_EXAMPLE_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@example\.(?:com|org|net)\b")
_LONGEST_QUOTE = 10_000
_WITHHELD = "what it did is withheld, as it was not scanned for personal data"


def scrubbed(attempts: Sequence[Attempt], entries: Sequence[Entry], scrubber: "Scrubber") -> list[Attempt]:
    """An attempt is scrubbed whole, so that a value has one stand-in throughout. Its entry's own values stay.

    Those that quote nothing of the agent's never reach the scrubber, which then needn't load.
    """
    attempts = [attempt.replace(checks=list(map(_quotable, attempt.checks))) for attempt in attempts]
    texts = {place: text for place, attempt in enumerate(attempts) if (text := _text(attempt))}
    known = [_own_values(entries[place]) for place in texts]
    for place, clean in zip(texts, scrubber.scrub(list(texts.values()), known) if texts else [], strict=True):
        attempts[place] = _with_text(attempts[place], clean.value)
    return attempts


def without_outcome(attempt: Attempt) -> Attempt:
    return Attempt(checks=attempt.checks, retrieval=attempt.retrieval, latency_ms=attempt.latency_ms)


def withheld(attempt: Attempt) -> Attempt:
    """With none of the agent's text."""
    checks = [one.replace(reason=_WITHHELD, needs_scrub=False) if one.needs_scrub else one for one in attempt.checks]
    return without_outcome(attempt).replace(checks=checks)


def _quotable(check: Check) -> Check:
    """Cutting it short instead could leave half a value, which the scrubber might not know."""
    if not check.needs_scrub or len(check.reason) <= _LONGEST_QUOTE:
        return check
    reason = f"what it gave is too long to quote ({len(check.reason):,} characters)"
    return check.replace(reason=reason, needs_scrub=False)


def _own_values(entry: Entry) -> list[str]:
    addresses = (found for text in leaves(scanned_text(entry)) for found in _EXAMPLE_ADDRESS.findall(str(text)))
    return [*entry.provenance.surrogates, *addresses]


def _text(attempt: Attempt) -> dict[str, Any]:
    outcome = attempt.outcome
    parts = {
        "failures": [[check.expected, check.reason] for check in attempt.checks if check.needs_scrub],
        "outcome": outcome and outcome.model_dump(mode="json", exclude_unset=True, exclude={"latency_ms"}),
        "input": attempt.input,
        "questions": [question.material for question in attempt.questions],
    }
    return {name: part for name, part in parts.items() if part}


def _with_text(attempt: Attempt, clean: dict[str, Any]) -> Attempt:
    """`clean` has the shape that `_text` gives."""
    failures = iter(clean.get("failures", ()))

    def rewritten(check: Check) -> Check:
        expected, reason = next(failures)
        return check.replace(expected=expected, reason=reason, needs_scrub=False)

    attempt = attempt.replace(checks=[rewritten(check) if check.needs_scrub else check for check in attempt.checks])
    if attempt.outcome is None:
        return attempt
    pairs = zip(attempt.questions, clean.get("questions", ()), strict=True)
    return attempt.replace(
        outcome=Observed.parse(clean.get("outcome", {}), "scrubbed outcome"),
        input=clean.get("input", {}),
        questions=[question.replace(material=material) for question, material in pairs],
    )
