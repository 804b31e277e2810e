"""Streams the JSON values of a file: one document, JSON Lines, or values back to back."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic_core import from_json

from goldset.model.problem import Problem
from goldset.sources.cursor import Cursor
from goldset.sources.files import Source
from goldset.sources.parsing import MAX_DEPTH, is_deeper, next_value

EMPTY = "is empty. Check the step that wrote it."

_Part = TypeVar("_Part")

_LOOKAHEAD = 8_000_000
"""How many characters are read to find the end of a line, or to tell one array from many."""

_BINARY = re.compile(r"[^\n]{0,200}?[\x00-\x08]")
# No single document has this, as there is no comma and a string can't hold a line break.
_VALUE_AFTER_ARRAY = re.compile(r"\][ \t\r]*\n\s*[\[{]")


@dataclass(frozen=True, slots=True)
class Record:
    value: Any
    where: str
    """Such as "calls.jsonl, line 7"."""
    in_array: bool = False
    """Whether the file is one array, and this an item of it."""
    size: int = field(default=0, compare=False)
    """In characters."""


BinaryReader = Callable[[io.BufferedReader, str], Iterator[Record | Problem] | None]
"""Given the stream and its name, it gives the records, or None if the format is not its own."""


LineReader = Callable[[str], Any]
"""Gives the value of a line that it has a quicker way to read, and None for any other."""


def read_records(
    source: Source, binary: BinaryReader | None = None, quick: LineReader | None = None
) -> Iterator[Record | Problem]:
    """Every value in the file, and a `Problem` in the place of each that can't be read."""
    return read_stream(
        source, lambda stream: (binary and binary(stream, source.name)) or _Text(Cursor(stream), source.name, quick)
    )


def read_stream(source: Source, read: Callable[[io.BufferedReader], Iterable[_Part]]) -> Iterator[_Part | Problem]:
    """What `read` makes of the file's bytes, and a `Problem` if they can't be had."""
    try:
        with source.open() as stream:
            yield from read(stream)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield Problem(source.name, "the file is cut short or damaged. Copy it again.")
    except OSError as error:
        yield Problem(source.name, f"can't be read: {error.strerror or error}. Check the path and its permissions.")


def read_json(text: str, name: str, max_depth: int) -> Iterator[Record | Problem]:
    """The same for a text that is in memory, with a lower limit of nesting."""
    return iter(_Text(Cursor(io.BytesIO(), text), name, max_depth=max_depth))


@dataclass(frozen=True, slots=True)
class _Text:
    cursor: Cursor
    name: str
    quick: LineReader | None = None
    max_depth: int = MAX_DEPTH

    def __iter__(self) -> Iterator[Record | Problem]:
        cursor, first = self.cursor, self.cursor.peek()
        if not first and not cursor.damaged:
            yield Problem(self.name, EMPTY)
        elif _BINARY.match(cursor.text):
            yield Problem(self.name, "is binary, not JSON. Export it as JSON or JSON Lines.")
            return
        if first == "[" and self._is_one_array():
            yield from self._items()
        while cursor.peek():
            yield self._whole_line() or self._record()
        if cursor.damaged:
            yield Problem(self._where(), "the file is cut short or damaged here. Copy it again.")

    def _where(self) -> str:
        return f"{self.name}, line {self.cursor.line}"

    def _whole_line(self) -> Record | None:
        """The usual case, through a quicker parser. It refuses bad bytes and deep nesting, for `_record` to explain."""
        cursor = self.cursor
        if cursor.column > 1:
            return None
        while (end := cursor.text.find("\n", cursor.at)) < 0:
            if cursor.ahead > _LOOKAHEAD or not cursor.read(cursor.ahead):
                return None
        line = cursor.text[cursor.at : end]
        try:
            value = (self.quick and self.quick(line)) or from_json(line)
        except (ValueError, TypeError):
            return None
        if self.max_depth < MAX_DEPTH and is_deeper(value, self.max_depth):
            return None
        record = Record(value, self._where(), False, len(line))
        cursor.at, cursor.line = end + 1, cursor.line + 1
        return record

    def _is_one_array(self) -> bool:
        self.cursor.read(_LOOKAHEAD)
        return not _VALUE_AFTER_ARRAY.search(self.cursor.text)

    def _items(self) -> Iterator[Record | Problem]:
        cursor, number, last = self.cursor, 0, None
        cursor.move(cursor.at + 1)
        while (character := cursor.peek()) not in ("]", ""):
            if character == ",":
                cursor.move(cursor.at + 1)
            else:
                number += 1
                yield (last := self._record(number))
        if character:
            cursor.move(cursor.at + 1)
        elif not isinstance(last, Problem):
            yield Problem(self._where(), "the file is cut short: its array is not closed. Export it again.")

    def _record(self, item: int = 0) -> Record | Problem:
        where = self._where() + (f", item {item}" if item else "")
        found = next_value(self.cursor, self.name, self.max_depth, in_array=bool(item))
        if isinstance(found, Problem):
            return found
        value, size = found
        return Record(value, where, bool(item), size)
