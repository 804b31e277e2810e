"""What the steps of an import hand on: containers give tables, layouts and formats rows, and the mapping cases."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from goldset.model.entry import EXPECTATION_FIELDS
from goldset.model.problem import Location

Json = dict[str, Any]
Hashes = dict[str, str]
"""Of each field of a case."""

MAX_TURNS = 200
"""Of one conversation. Each turn repeats those before it as its history."""

_JUDGED_FIELDS = {"user_response.reference", "user_response.success_criteria"}


class Known(NamedTuple):
    """A value whose field is given by its format."""

    column: str
    field: str
    value: Any


class TurnPosition(NamedTuple):
    number: int
    of: int
    conversation: Any
    """Its id in the file, if it has one."""


@dataclass
class Row:
    location: Location
    values: Json
    """By column. The column's name tells the field."""
    known: list[Known] = field(default_factory=list)
    format: str = ""
    turn: TurnPosition | None = None
    """The turns of a conversation follow each other."""
    doubts: list[str] = field(default_factory=list)
    """Why its draft must wait for a person."""
    notices: list[str] = field(default_factory=list)
    """Where its format is stricter or weaker than its draft."""

    def put(self, column: str, field: str, value: Any) -> None:
        self.known.append(Known(column, field, value))

    def move(self, column: str, field: str) -> None:
        if column in self.values:
            self.put(column, field, self.values.pop(column))


@dataclass
class Found:
    """A case in goldset's terms, which is not yet validated."""

    location: Location
    fields: Json
    """By dotted name, such as `metadata.tier`."""
    covers: set[str] | None = None
    """The fields that its file has a place for, be they blank here. None for a whole entry."""
    is_ours: bool = False
    """Whether goldset wrote it, or it follows goldset's schema."""
    retypable: set[str] = field(default_factory=set)
    """The fields that come from a cell which a spreadsheet was free to retype."""
    base: Hashes | None = None
    """The entry as it was when goldset exported it."""


@dataclass
class FileReport:
    file: str
    format: str = ""
    cases: int = 0
    mapping: dict[str, list[str]] = field(default_factory=dict)
    """The fields that each column filled. There are none for a column that is always empty."""

    @property
    def expectations(self) -> set[str]:
        """The fields of an expectation that any column filled."""
        return {name for names in self.mapping.values() for name in names if name.startswith(EXPECTATION_FIELDS)}

    @property
    def may_hide_expectation(self) -> bool:
        """Whether some columns were not understood, and none gave an expectation."""
        return not self.expectations and any("metadata.extra" in names for names in self.mapping.values())

    @property
    def needs_judge(self) -> bool:
        """Whether the file has expectations, and no rule can check any of them."""
        return bool(self.expectations) and self.expectations <= _JUDGED_FIELDS


def is_blank(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())  # pandas writes NaN.


def is_question(value: Any) -> bool:
    return isinstance(value, str) and value.endswith(("?", "？"))


def listed(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if is_blank(value) else [value]
