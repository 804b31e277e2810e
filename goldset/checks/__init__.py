"""One file per check. Each takes a `Subject` and gives findings."""

from collections.abc import Callable, Iterable

from goldset.checks import balance, duplicates, leaks, personal_data, review, stale_tools
from goldset.checks.subject import Subject
from goldset.model.finding import Finding

__all__ = ["CHECKS", "Subject", "run_checks"]

CHECKS: dict[str, Callable[[Subject], Iterable[Finding]]] = {
    "pii": personal_data.check,
    "stale": stale_tools.check,
    "duplicate": duplicates.check,
    "leak": leaks.check,
    "balance": balance.check,
    "review": review.check,
}


def run_checks(subject: Subject) -> list[Finding]:
    return [finding for check in CHECKS.values() for finding in check(subject)]
