"""Reads the JSON value at a cursor, or says what is wrong with it and finds the next one."""

import gc
import json
import re
from typing import Any

from goldset.model.problem import Problem
from goldset.sources.cursor import Cursor

MAX_CHARACTERS = 128_000_000
MAX_DEPTH = 200

_TOKEN = 32
"""A number, keyword or escape this near the window's edge may have been cut by it."""
_GROWTH = 3
"""A value that doesn't fit the window is parsed again, so the window must grow by a factor."""

_decode = json.JSONDecoder().raw_decode
_BAD_BYTE = re.compile(r"[\udc80-\udcff]")
_END_OF_LINE = re.compile(r"[ \t\r]*(\n|\Z)")


class _BadRecordError(Exception):
    def __init__(self, cause: str, index: int | None = None) -> None:
        self.cause, self.index = cause, index


def next_value(cursor: Cursor, name: str, max_depth: int, *, in_array: bool) -> tuple[Any, int] | Problem:
    """The value and its length in characters. Either way, the cursor moves past it."""
    try:
        value, end = _parse(cursor, max_depth)
        _check_text(value, cursor, end, in_array)
        if is_deeper(value, max_depth):
            raise _too_deep(max_depth)
    except _BadRecordError as error:
        return _skip(cursor, name, error)
    size = end - cursor.at
    cursor.move(end)
    return value, size


def is_deeper(value: Any, depth: int) -> bool:
    level = [value]
    for _ in range(depth + 1):
        # The children of a whole level in one C call: a walk in Python would cost more than the parsing.
        level = gc.get_referents(*level)
        if not level:
            return False
    return True


def _too_deep(max_depth: int) -> _BadRecordError:
    return _BadRecordError(f"is nested more than {max_depth} levels deep. Flatten the record or remove it.")


def _parse(cursor: Cursor, max_depth: int) -> tuple[Any, int]:
    while True:
        try:
            value, end = _decode(cursor.text, cursor.at)
        except json.JSONDecodeError as error:
            cut = error.msg.startswith("Unterminated") or error.pos > len(cursor.text) - _TOKEN
            if not (cut and _widen(cursor)):
                raise _syntax_error(error) from None
        except RecursionError:
            raise _too_deep(max_depth) from None
        except ValueError:
            raise _BadRecordError("holds a number with thousands of digits. Put it in quotes.") from None
        else:
            if isinstance(value, dict | list) or end <= len(cursor.text) - _TOKEN or not cursor.read():
                return value, end


def _widen(cursor: Cursor) -> bool:
    if cursor.ahead >= MAX_CHARACTERS:
        raise _BadRecordError(f"is a record of more than {MAX_CHARACTERS:,} characters. Split it into JSON Lines.")
    return cursor.read(min(_GROWTH * cursor.ahead, MAX_CHARACTERS - cursor.ahead))


def _syntax_error(error: json.JSONDecodeError) -> _BadRecordError:
    if error.msg.startswith("Unterminated") or error.pos >= len(error.doc):
        return _BadRecordError("is cut short: the file ends inside this record. Export it again.")
    fault = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
    return _BadRecordError(f"is not valid JSON ({fault}). Repair the record or remove it.", error.pos)


def _check_text(value: Any, cursor: Cursor, end: int, in_array: bool) -> None:
    if not (in_array or isinstance(value, dict | list) or _END_OF_LINE.match(cursor.text, end)):
        raise _BadRecordError("is not valid JSON (text follows the value). Repair the record or remove it.", end)
    if not cursor.text.isascii() and (bad := _BAD_BYTE.search(cursor.text, cursor.at, end)):
        raise _BadRecordError("is not UTF-8 text. Save the file as UTF-8.", bad.start())


def _skip(cursor: Cursor, name: str, error: _BadRecordError) -> Problem:
    """Go on at the next line that opens a value and is indented no further than the bad record."""
    start, indent = cursor.line, min(cursor.column - 1, _TOKEN)
    line, column = cursor.locate(cursor.at if error.index is None else error.index)
    found = cursor.seek(re.compile(rf"\n[ \t]{{0,{indent}}}[\[{{]"), longest=indent + 2)
    cursor.narrow()  # Each error of the parser counts the lines from the start of the window.
    if found and line >= cursor.line:  # The parser ran on into the next record.
        return Problem(f"{name}, line {start}", "is cut short. Repair the record or remove it.")
    rest = "" if found or error.index is None else " Nothing after it could be read."
    return Problem(f"{name}, line {line}, column {column}", error.cause + rest)
