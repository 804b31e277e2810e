"""A fault in one part of an input, which doesn't stop the rest from being read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from goldset.model.text import count


@dataclass(frozen=True, slots=True)
class Problem:
    where: str
    """The file and the place in it, such as "calls.jsonl, line 7"."""
    cause: str
    """What is wrong and what to do. It never quotes the input, which may be personal."""

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"


def grouped(problems: Iterable[Problem]) -> Iterator[Problem]:
    """The same cause in one file is said once."""
    places = defaultdict[tuple[str, str], list[str]](list)
    for problem in problems:
        places[problem.where.partition(", ")[0], problem.cause].append(problem.where)
    for (_, cause), (first, *others) in places.items():
        yield Problem(f"{first} and {count(len(others), 'other place')}" if others else first, cause)
