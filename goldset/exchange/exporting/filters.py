"""Choosing cases by how they are filed."""

from collections.abc import Callable, Collection, Sequence

from goldset.errors import NotFoundError
from goldset.model.entry import C, Labels
from goldset.model.text import did_you_mean

Filter = str | Collection[str] | None

_LABELS: dict[str, Callable[[Labels], list[str]]] = {
    "tier": lambda labels: [labels.tier] if labels.tier else [],
    "capability": lambda labels: [labels.category],
    "tag": lambda labels: labels.tags,
}


def filtered(cases: Sequence[C], tier: Filter, category: Filter, tag: Filter) -> Sequence[C]:
    """The cases that have one of the values of each filter that is given.

    A value that no case has is refused: it is a slip more often than not, and would let a run pass on too few cases.
    """
    chosen = cases
    for (kind, labels), wanted in zip(_LABELS.items(), (tier, category, tag), strict=True):
        if values := [wanted] if isinstance(wanted, str) else wanted:
            known = {label for case in cases for label in labels(case.metadata)}
            if unknown := [value for value in values if value not in known]:
                raise NotFoundError(f"No case has the {kind} {unknown[0]!r}{did_you_mean(unknown[0], known) or '.'}")
            chosen = [case for case in chosen if any(label in values for label in labels(case.metadata))]
    if cases and not chosen:
        raise NotFoundError("No case fits all the filters at once. Leave one of them out.")
    return chosen
