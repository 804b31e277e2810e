"""Traces in a CSV file or a workbook. Each row becomes the record that the same export has in JSON Lines."""

from collections.abc import Iterator
from typing import Any

from goldset.files import Record, Table
from goldset.messages.values import as_text, decode, snake_case
from goldset.model.problem import Problem
from goldset.traces.containers.keys import ANSWER_KEYS, QUESTION_KEYS

_COLUMNS = frozenset(
    "trace_id span_id context_trace_id context_span_id run_type messages conversation conversations role content "
    "request response inputs outputs attributes session_id conversation_id speaker sender text".split()
) | frozenset((*QUESTION_KEYS, *ANSWER_KEYS))
_MIN_KNOWN_COLUMNS = 2
"""One such word may stand in any line of a text log. The exception is a table with a single column."""
_ROWS_SEARCHED = 20
"""For the header, which may stand below a title."""


def rate(table: Table) -> int:
    """Return how many columns of the header are known from trace exports."""
    return max((_rate_row(cells) for _, cells in table.rows[:_ROWS_SEARCHED]), default=0)


def read(table: Table) -> Iterator[Record | Problem]:
    """Yield a record for each row below the header, without its empty cells, and with JSON in its cells decoded."""
    if not table.rows:
        return
    ratings = [_rate_row(cells) for _, cells in table.rows[:_ROWS_SEARCHED]]
    start = ratings.index(max(ratings))
    header = table.rows[start][1]
    names = [_key(as_text(cell)) for cell in header]
    for number, cells in table.rows[start + 1 :]:
        location = table.location.at("row", number)
        if cells == header:
            continue
        if any(cell != "" for cell in cells[len(names) :]):
            if ratings[start]:
                fix = "Put quotes around a text that holds the separator."
                yield location.problem("has more cells than the header.", fix, skipped=True)
            else:  # Without a known header it may be any text, so the row counts as a record of an unknown format.
                yield Record(cells, location)
            continue
        row = {name: _value(cell) for name, cell in zip(names, cells, strict=False) if cell != ""}
        size = sum(len(as_text(cell)) for cell in cells)
        yield Record(row, location, in_array=True, size=size, guessed_encoding=table.guessed_encoding)


def _rate_row(cells: list[Any]) -> int:
    known = {snake_case(cell) for cell in cells if isinstance(cell, str) and len(cell) < 40} & _COLUMNS
    return len(known) if len(known) >= _MIN_KNOWN_COLUMNS or known == {"messages"} else 0


def _key(column: str) -> str:
    """Return "trace_id" for "Trace ID". A name that a program wrote, such as `traceId`, stays as it is."""
    is_label = " " in column or column.istitle() or column.isupper()
    return snake_case(column) if is_label else column


def _value(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    text = str(cell)
    return None if text in ("null", "None", "NaN", "\\N") else decode(text)
