"""Ids for imported cases. None depends on the order of the rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from goldset.exchange.dotted import EXTRA
from goldset.exchange.rows import Found
from goldset.model.draft import Draft
from goldset.model.fields import is_id
from goldset.model.hashes import digest, grading_hash, input_hash, opaque_id
from goldset.model.problem import Problem


@dataclass
class Arrival:
    found: Found
    draft: Draft
    """Its id is the one in the file, which may be empty or unfit, until `assign_ids` is done."""
    named: bool = False
    """Whether the id comes from the file."""

    @cached_property
    def input(self) -> str:
        return input_hash(self.draft)


def assign_ids(arrivals: list[Arrival], salt: str, existing: Callable[[str], Draft | None]) -> list[Problem]:
    """An id that is made comes from the input, so it outlasts a changed expectation."""
    problems = list(_repeated_inputs(arrivals))
    claims = defaultdict[str, list[Arrival]](list)
    for one in arrivals:
        if id := one.draft.id:
            claims[id.lower() if is_id(id) else id].append(one)
    stored = {id: draft for id, rivals in claims.items() if (draft := existing(_safe(rivals[0].draft.id, salt)))}
    is_other_set = _counts_other_cases(claims, stored)
    for id, rivals in claims.items():
        if is_other_set and id.isdigit():
            problems += [_rename(one, "", "its id is a row number that other cases have already") for one in rivals]
            continue
        keeper = _keeper(rivals, stored.get(id))
        for one in rivals:
            one.named = one is keeper
            if not one.named:
                problems.append(_rename(one, "", "its id is given to another row too"))
            elif not is_id(one.draft.id):
                problems.append(_rename(one, _safe(one.draft.id, salt), "its id is not safe as a file name"))
    _name_by_input([one for one in arrivals if not one.named], salt)
    return problems


def _repeated_inputs(arrivals: list[Arrival]) -> Iterator[Problem]:
    places: dict[str, str] = {}
    for one in arrivals:
        first = places.setdefault(one.input, one.found.where)
        if first != one.found.where:
            yield Problem(one.found.where, f"it repeats the input of {first}. Both were kept.")


def _counts_other_cases(claims: dict[str, list[Arrival]], stored: dict[str, Draft]) -> bool:
    """Two files that both count from 1, and agree on no input, are about different cases."""
    numbers = [id for id in stored if id.isdigit() and not claims[id][0].found.is_ours]
    return len(numbers) > 1 and not any(_with_input_of(stored[id], claims[id]) for id in numbers)


def _with_input_of(stored: Draft | None, rivals: list[Arrival]) -> list[Arrival]:
    input = stored and input_hash(stored)
    return [one for one in rivals if one.input == input]


def _keeper(rivals: list[Arrival], stored: Draft | None) -> Arrival | None:
    """Of rows with one id, the one most like the stored case keeps it. Without that, none of several inputs does."""
    if len(rivals) == 1:
        return rivals[0]
    if len({one.input for one in rivals}) > 1:
        rivals = _with_input_of(stored, rivals)
    graded = stored and grading_hash(stored)
    return min(rivals, key=lambda one: (grading_hash(one.draft) != graded, _content(one)), default=None)


def _name_by_input(unnamed: list[Arrival], salt: str) -> None:
    """Rows that repeat an input are told apart by their expectations, and then numbered."""
    repeats, copies = Counter(one.input for one in unnamed), Counter[str]()
    for one in unnamed:
        one.draft = one.draft.replace(id=opaque_id(salt, one.input))
    for one in sorted((one for one in unnamed if repeats[one.input] > 1), key=_content):
        graded = grading_hash(one.draft)
        copies[graded] += 1
        one.draft = one.draft.replace(id=opaque_id(salt, graded, copies[graded]))


def _content(one: Arrival) -> str:
    return digest(one.draft.to_dict())


def _safe(id: str, salt: str) -> str:
    return id if is_id(id) else opaque_id(salt, "id", id)


def _rename(one: Arrival, id: str, why: str) -> Problem:
    extra = one.found.fields[EXTRA] = {"id": one.draft.id, **one.draft.metadata.extra}
    one.draft = one.draft.replace(id=id, metadata=one.draft.metadata.replace(extra=extra))
    return Problem(one.found.where, f"{why}, so it got a new one. The old one is in {EXTRA}.id.")
