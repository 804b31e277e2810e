"""A fault in one part of an input, which doesn't stop the rest from being read."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Problem:
    where: str
    """The file and the place in it, such as "calls.jsonl, line 7"."""
    cause: str
    """What is wrong and what to do. It never quotes the input, which may be personal."""

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"
