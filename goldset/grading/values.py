"""Comparing values and text, and saying what was found."""

import json
import re
from collections.abc import Iterable
from typing import Any

from goldset.model.draft import ObservedCall
from goldset.model.grades import Check
from goldset.model.text import normalise

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_PLAIN_NAME = re.compile(r"(?:[A-Za-z_.-][0-9]{0,2})+")


def same(left: Any, right: Any) -> bool:
    """Equal as JSON: 1 is 1.0, and neither true nor "1"."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(value, right[key]) for key, value in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def differing(expected: dict[str, Any], given: dict[str, Any]) -> list[str]:
    """The listed arguments that are absent or have another value."""
    return [name for name, value in expected.items() if name not in given or not same(value, given[name])]


def folded(text: str) -> str:
    """Without differences of letter case, spacing, Unicode form and curly quotes."""
    return normalise(text).translate(_STRAIGHT)


def quote(value: Any) -> str:
    """Never cut short: the scrubber might not know half a value."""
    return json.dumps(value, ensure_ascii=False)


def oddly_named(calls: Iterable[ObservedCall]) -> bool:
    """Whether a tool's name may hold data, as "GET /users/…" does. Plain names needn't wait for the scrubber."""
    return not all(_PLAIN_NAME.fullmatch(call.tool) for call in calls)


def check(name: str, passed: bool, expected: str, got: str, *, quotes: bool = False) -> Check:
    """`quotes` says that `got` holds the agent's own text."""
    if passed:
        return Check(name=name, status="passed")
    return Check(name=name, status="failed", expected=expected, reason=got, needs_scrub=quotes)


def unchecked(name: str, expected: str, why: str) -> Check:
    return Check(name=name, status="not judged", expected=expected, reason=why)
