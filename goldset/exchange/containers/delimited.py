"""CSV, with any of the usual separators."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from statistics import median_low
from typing import Any

from goldset.exchange.containers.cells import from_cell
from goldset.exchange.limits import MAX_BYTES, MAX_CELLS, UnreadableError
from goldset.exchange.rows import Table

Rating = Callable[[Table], int]
"""How many columns of a table are understood."""

_ONE_COLUMN = "\x1f"  # A separator that no text holds.
_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS, _HEAD_ROWS = 200_000, 60
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)
_QUOTE_IN_TEXT = re.compile(r'(^|\t)"[^"\t\r\n]++" *+[^"\t\r\n ]', re.MULTILINE)
_LINE_END = re.compile(r"\r\n?|\n")
_NO_DATA = re.compile(r"```\w*|:?-{3,}:?")  # A code fence, and the rule of a Markdown table.


def read(text: str, name: str, rate: Rating) -> Table:
    csv.field_size_limit(MAX_BYTES)
    declared = _DECLARED.match(text)
    separator = declared[1] if declared and declared[1] in _SEPARATORS else _separator(text, rate)
    if text.count(separator) + text.count("\n") > MAX_CELLS:
        raise UnreadableError(f"has more than {MAX_CELLS:,} cells. Split it.")
    rows = list(_rows(text, separator))
    return Table(name, rows[1:] if declared else rows)


def write(rows: Iterable[list[str]]) -> bytes:
    text = io.StringIO()
    # A spreadsheet may be set to split at semicolons or tabs as well as at commas.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    content = text.getvalue()
    return content.encode("ascii" if content.isascii() else "utf-8-sig")  # Excel needs the mark to see UTF-8.


def best_rating(text: str, rate: Rating) -> int:
    return rate(_head(text, _separator(text, rate)))


def _separator(text: str, rate: Rating) -> str:
    """The one under which most of the header is understood. In a single column, commas belong to the text."""

    def merit(separator: str) -> tuple[int, int]:
        head = _head(text, separator)
        if understood := rate(head):
            return understood, 0
        widths = [len(cells) for _, cells in head.rows]
        return 0, median_low(widths) if widths else 0

    return max(_ONE_COLUMN + _SEPARATORS, key=merit)


def _head(text: str, separator: str) -> Table:
    return Table("", list(islice(_rows(text[:_HEAD_CHARACTERS], separator, whole=False), _HEAD_ROWS)))


def _rows(text: str, separator: str, whole: bool = True) -> Iterator[tuple[int, list[str]]]:
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from io.StringIO(text, newline="")
        ended = True

    # Many a TSV quotes nothing, and then a cell such as "Yes" or no keeps its quotes.
    quoting: Any = csv.QUOTE_NONE if separator == "\t" and _QUOTE_IN_TEXT.search(text) else csv.QUOTE_MINIMAL
    if whole and quoting != csv.QUOTE_NONE:
        text = _requoted(text, separator)
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, quoting=quoting)
    for number, row in enumerate(reader, 1):
        if ended and whole:  # Only an open quote makes the parser ask for a line after the last.
            raise UnreadableError(f'a quote that opens in row {number} is never closed. Close it, or double it ("").')
        if not all(not cell.strip() or _NO_DATA.fullmatch(cell.strip()) for cell in row):
            yield number, [from_cell(cell) for cell in row]


def _requoted(text: str, separator: str) -> str:
    """Where a cell goes on after its closing quote, the quotes are its text. Over several lines, one is a stray."""

    def cell(match: re.Match[str]) -> str:
        if not match[2].strip():
            return match[0]
        if _LINE_END.search(match[1]):
            line = len(_LINE_END.findall(text, 0, match.start())) + 1
            raise UnreadableError(
                f'a quote that opens in line {line} runs on into later lines. Close it, or double each inner one ("").'
            )
        return '"' + match[0].replace('"', '""') + '"'

    inside = rf"[^{re.escape(separator)}\r\n]"
    return re.sub(rf'(?<!{inside}) *+("(?:[^"]++|"")*+")({inside}*+)', cell, text) if '"' in text else text
