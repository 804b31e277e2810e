"""Ids for imported cases. None depends on the order of the rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from goldset.exchange.paths import EXTRA
from goldset.exchange.rows import Found
from goldset.model.draft import Draft
from goldset.model.fields import is_id
from goldset.model.hashes import digest, grading_hash, input_hash, opaque_id
from goldset.model.problem import Problem


@dataclass
class Arrival:
    found: Found
    draft: Draft
    """Its id is the one in the file, which may be empty or unfit, until `name` is done."""
    named: bool = False
    """Whether the id comes from the file."""


def name(arrivals: list[Arrival], salt: str, existing: Callable[[str], Draft | None]) -> Iterator[Problem]:
    """An id that is made comes from the input, so it outlasts a changed expectation."""
    inputs = [input_hash(one.draft) for one in arrivals]
    claims, first = defaultdict[str, list[int]](list), dict[str, str]()
    for index, one in enumerate(arrivals):
        if first.setdefault(inputs[index], one.found.where) != one.found.where:
            yield Problem(one.found.where, f"it repeats the input of {first[inputs[index]]}. Both were kept.")
        if id := one.draft.id:
            claims[id.lower() if is_id(id) else id].append(index)
    stored = {id: draft for id, (index, *_) in claims.items() if (draft := existing(_safe(arrivals[index], salt)))}
    same = {id: [index for index in claims[id] if inputs[index] == input_hash(draft)] for id, draft in stored.items()}
    # Two files that both count from 1 are about different cases.
    counted = [id for id in stored if id.isdigit() and not arrivals[claims[id][0]].found.is_ours]
    is_other_set = len(counted) > 1 and not any(same[id] for id in counted)
    for id, indexes in claims.items():
        keepers = indexes if len({inputs[index] for index in indexes}) == 1 else same.get(id, [])
        if is_other_set and id.isdigit():
            keepers, why = [], "its id is a row number that other cases have already"
        else:
            why = "its id is given to another row too"
        keeper = min(keepers, key=lambda i: _distance(arrivals[i].draft, stored.get(id)), default=None)
        for index in indexes:
            one = arrivals[index]
            one.named = index == keeper
            if not one.named or not is_id(one.draft.id):
                cause = "its id is not safe as a file name" if one.named else why
                yield Problem(one.found.where, f"{cause}, so it got a new one. The old one is in {EXTRA}.id.")
                _rename(one, _safe(one, salt) if one.named else "")
    _from_inputs([(one, given) for one, given in zip(arrivals, inputs, strict=True) if not one.named], salt)


def _from_inputs(unnamed: list[tuple[Arrival, str]], salt: str) -> None:
    repeats, copies = Counter(given for _, given in unnamed), Counter[str]()
    for one, given in unnamed:
        one.draft = one.draft.replace(id=opaque_id(salt, given))
    for one in sorted(
        (one for one, given in unnamed if repeats[given] > 1), key=lambda one: digest(one.draft.to_dict())
    ):
        copies[graded := grading_hash(one.draft)] += 1
        one.draft = one.draft.replace(id=opaque_id(salt, graded, copies[graded]))


def _safe(one: Arrival, salt: str) -> str:
    return one.draft.id if is_id(one.draft.id) else opaque_id(salt, "id", one.draft.id)


def _rename(one: Arrival, id: str) -> None:
    extra = one.found.fields[EXTRA] = {"id": one.draft.id, **one.draft.metadata.extra}
    one.draft = one.draft.replace(id=id, metadata=one.draft.metadata.replace(extra=extra))


def _distance(draft: Draft, stored: Draft | None) -> tuple[bool, str]:
    return (stored is not None and grading_hash(draft) != grading_hash(stored)), digest(draft.to_dict())
