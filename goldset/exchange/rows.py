"""What the layers of an import pass on: containers give tables, layouts and formats give rows, the mapping cases."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from goldset.model.problem import Problem
from goldset.sources import Record

Json = dict[str, Any]


class Cell(str):
    """Text from a table, which has no types: it may spell a list as well as a phrase."""


@dataclass(frozen=True)
class Table:
    where: str
    rows: list[tuple[int, list[Any]]]
    """The rows that hold anything, with their numbers. An empty cell is ""."""
    sheet: str | None = None


class Known(NamedTuple):
    """A value whose field is given by its format."""

    column: str
    field: str
    value: Any


class Turn(NamedTuple):
    number: int
    of: int
    conversation: Any
    """Its id in the file, if it has one."""


@dataclass
class Row:
    where: str
    values: Json
    """By column. The column's name tells the field."""
    known: list[Known] = field(default_factory=list)
    format: str = ""
    turn: Turn | None = None
    """The turns of a conversation follow each other."""

    def put(self, column: str, field: str, value: Any) -> None:
        self.known.append(Known(column, field, value))

    def move(self, column: str, field: str) -> None:
        if column in self.values:
            self.put(column, field, self.values.pop(column))


@dataclass
class Found:
    """A case in goldset's terms, which is not yet validated."""

    where: str
    fields: Json
    """By dotted name, such as `metadata.tier`."""
    covers: set[str] | None = None
    """The fields that its file has a place for, be they blank here. None for a whole entry."""
    is_ours: bool = False
    """Whether goldset wrote it, or it follows goldset's schema."""
    unmarked: set[str] = field(default_factory=set)
    """The fields that come from a cell which a spreadsheet was free to retype."""


@dataclass
class FileReport:
    file: str
    format: str = ""
    cases: int = 0
    mapping: dict[str, list[str]] = field(default_factory=dict)
    """The fields that each column filled. There are none for a column that is always empty."""


class Files(Protocol):
    """What a format may see of the import besides its own record."""

    def beside(self, pattern: str) -> list[Record]:
        """The records of files in or below the folder of the one being read."""

    def by_id(self, wanted: Callable[[Json], bool]) -> dict[str, Json]:
        """The records of one kind in all the files so far."""

    @property
    def name(self) -> str:
        """The name of the file being read, without its folder."""


@dataclass(frozen=True)
class Reader:
    name: str
    recognises: Callable[[Json], object]
    read: Callable[[Json, str, Files], Iterable[Row | Problem]]
    """Given a record that it recognised, and the place of it."""
    is_flat: bool = False
    """Whether its records are plain rows, so that a file may hold them by columns."""


def is_blank(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())  # pandas writes NaN.


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if is_blank(value) else [value]


def given(**values: Any) -> Json:
    """Without what is empty."""
    return {name: value for name, value in values.items() if value not in (None, "", [], {})}
