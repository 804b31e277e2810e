"""Streams the JSON values of a file: one document, JSON Lines, or values back to back."""

import gc
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from goldset.model.problem import Problem
from goldset.sources.cursor import Cursor
from goldset.sources.files import Source

MAX_CHARACTERS = 128_000_000
MAX_DEPTH = 200

_LOOKAHEAD = 8_000_000
_TOKEN = 32
"""A number, keyword or escape this near the window's edge may have been cut by it."""
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep. Flatten the record or remove it."

_decode = json.JSONDecoder().raw_decode
_BINARY = re.compile(r"[^\n]{0,200}?[\x00-\x08]")
_BAD_BYTE = re.compile(r"[\udc80-\udcff]")
_END_OF_LINE = re.compile(r"[ \t\r]*(\n|\Z)")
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


class _BadRecordError(Exception):
    def __init__(self, cause: str, index: int | None = None) -> None:
        self.cause, self.index = cause, index


BinaryReader = Callable[[io.BufferedReader, str], Iterator[Record | Problem] | None]
"""Given the stream and its name, it gives the records, or None if the format is not its own."""


LineReader = Callable[[str], Any]
"""Gives the value of a line that it has a quicker way to read, and None for any other."""


def read_records(
    source: Source, binary: BinaryReader | None = None, quick: LineReader | None = None
) -> Iterator[Record | Problem]:
    """Every value in the file, and a `Problem` in the place of each that can't be read."""
    try:
        with source.open() as stream:
            yield from (binary and binary(stream, source.name)) or _text(Cursor(stream), source.name, quick)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield Problem(source.name, "the file is cut short or damaged. Copy it again.")
    except OSError as error:
        yield Problem(source.name, f"can't be read: {error.strerror or error}. Check the path and its permissions.")


def _text(cursor: Cursor, name: str, quick: LineReader | None) -> Iterator[Record | Problem]:
    yield from _file(cursor, name, quick)
    if cursor.damaged:
        yield Problem(f"{name}, line {cursor.line}", "the file is cut short or damaged here. Copy it again.")


def _file(cursor: Cursor, name: str, quick: LineReader | None) -> Iterator[Record | Problem]:
    first = cursor.peek()
    if not first and not cursor.damaged:
        yield Problem(name, "is empty. Check the step that wrote it.")
    elif _BINARY.match(cursor.text):
        yield Problem(name, "is binary, not JSON. Export it as JSON or JSON Lines.")
        return
    if first == "[" and _is_one_array(cursor):
        yield from _items(cursor, name)
    while cursor.peek():
        yield _whole_line(cursor, name, quick) or _record(cursor, name)


def _whole_line(cursor: Cursor, name: str, quick: LineReader | None) -> Record | None:
    """The usual case, through a quicker parser. It refuses bad bytes and deep nesting, for `_record` to explain."""
    if cursor.column > 1:
        return None
    while (end := cursor.text.find("\n", cursor.at)) < 0:
        if cursor.ahead > min(_LOOKAHEAD, MAX_CHARACTERS // 4) or not cursor.read(cursor.ahead):
            return None
    line = cursor.text[cursor.at : end]
    try:
        record = Record((quick and quick(line)) or from_json(line), f"{name}, line {cursor.line}", False, len(line))
    except (ValueError, TypeError):
        return None
    cursor.at, cursor.line = end + 1, cursor.line + 1
    return record


def _is_one_array(cursor: Cursor) -> bool:
    cursor.read(_LOOKAHEAD)
    return not _VALUE_AFTER_ARRAY.search(cursor.text)


def _items(cursor: Cursor, name: str) -> Iterator[Record | Problem]:
    cursor.move(cursor.at + 1)
    number, last = 0, None
    while (character := cursor.peek()) not in ("]", ""):
        if character == ",":
            cursor.move(cursor.at + 1)
        else:
            number += 1
            yield (last := _record(cursor, name, number))
    if character:
        cursor.move(cursor.at + 1)
    elif not isinstance(last, Problem):
        yield Problem(f"{name}, line {cursor.line}", "the file is cut short: its array is not closed. Export it again.")


def _record(cursor: Cursor, name: str, item: int = 0) -> Record | Problem:
    where = f"{name}, line {cursor.line}" + (f", item {item}" if item else "")
    try:
        value, end = _parse(cursor)
        _check(value, cursor, end, in_array=bool(item))
    except _BadRecordError as error:
        return _skip(cursor, name, error)
    size = end - cursor.at
    cursor.move(end)
    return Record(value, where, bool(item), size)


def _parse(cursor: Cursor) -> tuple[Any, int]:
    while True:
        try:
            value, end = _decode(cursor.text, cursor.at)
        except json.JSONDecodeError as error:
            cut = error.msg.startswith("Unterminated") or error.pos > len(cursor.text) - _TOKEN
            if not (cut and _widen(cursor)):
                raise _syntax_error(error) from None
        except RecursionError:
            raise _BadRecordError(_TOO_DEEP) from None
        except ValueError:
            raise _BadRecordError("holds a number with thousands of digits. Put it in quotes.") from None
        else:
            if isinstance(value, dict | list) or end <= len(cursor.text) - _TOKEN or not cursor.read():
                return value, end


def _widen(cursor: Cursor) -> bool:
    if cursor.ahead >= MAX_CHARACTERS:
        raise _BadRecordError(f"is a record of more than {MAX_CHARACTERS:,} characters. Split it into JSON Lines.")
    return cursor.read(min(3 * cursor.ahead, MAX_CHARACTERS - cursor.ahead))


def _syntax_error(error: json.JSONDecodeError) -> _BadRecordError:
    if error.msg.startswith("Unterminated") or error.pos >= len(error.doc):
        return _BadRecordError("is cut short: the file ends inside this record. Export it again.")
    fault = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
    return _BadRecordError(f"is not valid JSON ({fault}). Repair the record or remove it.", error.pos)


def _check(value: Any, cursor: Cursor, end: int, in_array: bool) -> None:
    if not (in_array or isinstance(value, dict | list) or _END_OF_LINE.match(cursor.text, end)):
        raise _BadRecordError("is not valid JSON (text follows the value). Repair the record or remove it.", end)
    if not cursor.text.isascii() and (bad := _BAD_BYTE.search(cursor.text, cursor.at, end)):
        raise _BadRecordError("is not UTF-8 text. Save the file as UTF-8.", bad.start())
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        # The children of a whole level in one C call: a walk in Python would cost more than the parsing.
        if not (level := gc.get_referents(*level)):
            return
    raise _BadRecordError(_TOO_DEEP)


def _skip(cursor: Cursor, name: str, error: _BadRecordError) -> Problem:
    """Go on at the next line that opens a value and is indented no further than the bad record."""
    start, indent = cursor.line, min(cursor.column - 1, _TOKEN)
    line, column = cursor.locate(cursor.at if error.index is None else error.index)
    found = cursor.seek(re.compile(rf"\n[ \t]{{0,{indent}}}[\[{{]"), longest=indent + 2)
    if found and line >= cursor.line:  # The parser ran on into the next record.
        return Problem(f"{name}, line {start}", "is cut short. Repair the record or remove it.")
    rest = "" if found or error.index is None else " Nothing after it could be read."
    return Problem(f"{name}, line {line}, column {column}", error.cause + rest)
