"""The rows of a table: below its header, or beside it where the table is laid out by columns."""

import re
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import Any

from goldset.exchange.limits import MAX_CELLS
from goldset.exchange.mapping import Columns
from goldset.exchange.mapping.columns import fold, is_sure
from goldset.exchange.mapping.values import text
from goldset.exchange.rows import Json, Table
from goldset.model.problem import Problem
from goldset.model.text import count, some
from goldset.sources import Record

CONTINUED = " (continued)"
"""Ends the name of a column that takes what is too long for one cell of the column before it."""

_SEARCHED = 50
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d][\w.()/#-]*( [\w.()/#-]+){0,3}")


def rate(table: Table, columns: Columns) -> int:
    """How many fields the header fills."""
    return max(_header(table, columns)[1], _rate_by_columns(table, columns))


def read_table(table: Table, columns: Columns, *, alone: bool) -> Iterator[Record | Problem]:
    """`alone` says that the file has no better table, so that a lone column must hold the questions."""
    rows, unit = table.rows, "row"
    if _rate_by_columns(table, columns):
        rows, unit = _transposed(table), "column"
    start, understood = _header(Table("", rows), columns)
    if not understood:
        yield from _without_header(table) if alone else [Problem(table.where, "has no column of queries. Skipped.")]
        return
    if start:
        yield Problem(table.where, f"skipped {count(start, unit)} before the header in {unit} {rows[start][0]}.")
    header = rows[start][1]
    names = _names(header)
    if len(names) * len(rows) > MAX_CELLS:
        yield Problem(table.where, f"has more than {MAX_CELLS:,} cells. Split it, or delete its empty columns.")
        return
    for number, cells in rows[start + 1 :]:
        where = f"{table.where}, {unit} {number}"
        if cells == header or (number == rows[-1][0] and _is_total(cells)):
            yield Problem(where, "repeats the header or holds totals. Skipped.")
            continue
        if any(cell != "" for cell in cells[len(names) :]):
            yield Problem(where, "has more cells than the header. Check its quotes; the rest is in metadata.extra.")
        yield Record(_record(names, cells), where, in_array=True)


def shown(names: list[Any]) -> str:
    """Only what looks like a column's name: a first row that is no header holds the user's text."""
    plain = [name for name in names if isinstance(name, str) and len(name) <= 40 and _NAME.fullmatch(name)]
    return some(plain, 12) if len(plain) == len([name for name in names if name != ""]) else ""


def _header(table: Table, columns: Columns) -> tuple[int, int]:
    """Its index and its rating. Of equal rows the fuller is the header, and the other a title."""
    best, has_asked = (0, 0, False, 0), False
    for index, (_, cells) in enumerate(table.rows[:_SEARCHED]):
        if rating := columns.rate(cells):
            sure = any(is_sure(columns.guess(text(cell))) for cell in cells)
            if sure or not (has_asked or best[2]):  # Below a question or a header, "Send a message" is a case.
                best = max(best, (rating, sum(cell != "" for cell in cells), sure, -index))
        has_asked = has_asked or any(text(cell).endswith(("?", "？")) for cell in cells)
    return -best[3], best[0]


def _rate_by_columns(table: Table, columns: Columns) -> int:
    """0 unless the names stand in the first column rather than in a row."""
    rows = [cells for _, cells in table.rows[:_SEARCHED] if sum(cell != "" for cell in cells) > 1]
    first = min((next(i for i, cell in enumerate(cells) if cell != "") for cells in rows), default=0)
    names = [cells[first] for cells in rows]
    down, (start, across) = columns.rate(names), _header(table, columns)
    if not down or len(table.rows) * max(len(cells) for _, cells in table.rows) > MAX_CELLS:
        return 0
    header = [cell for cell in table.rows[start][1] if cell != ""]
    if len(table.rows) == 1:
        return down if down == across and not shown(header) else 0
    is_likelier = down > across and down / len(names) > across / len(header)
    return down if is_likelier or (down == across == 1 and not shown(header) and shown(names)) else 0


def _transposed(table: Table) -> list[tuple[int, list[Any]]]:
    grid = zip_longest(*(cells for _, cells in table.rows), fillvalue="")
    return [(number, list(cells)) for number, cells in enumerate(grid, 1) if any(cell != "" for cell in cells)]


def _without_header(table: Table) -> Iterator[Record | Problem]:
    filled = [(number, [cell for cell in cells if cell != ""]) for number, cells in table.rows]
    questions = sum(text(cells[0]).endswith(("?", "？")) for _, cells in filled if cells)
    if filled and all(len(cells) == 1 for _, cells in filled) and 2 * questions >= len(filled):
        if not text(first := filled[0][1][0]).endswith(("?", "？", ".")) and shown([first]):
            yield Problem(f"{table.where}, row {filled.pop(0)[0]}", "was taken for the header.")
        yield from (Record({"query": cells[0]}, f"{table.where}, row {number}", True) for number, cells in filled)
        return
    names = shown(max((cells for _, cells in filled[:5]), key=len, default=[]))
    fix = f"Name it with --map query=COLUMN. The columns: {names}" if names else 'Add a header row with "query".'
    yield Problem(table.where, f"has no column that is named like a query. {fix}")


def _names(header: list[Any]) -> list[str]:
    names: list[str] = []
    seen = set[str]()
    for number, cell in enumerate(header, 1):
        name = " ".join(text(cell).split())
        if names and name == names[-1] + CONTINUED:
            name = names[-1]
        elif not name or name in seen:
            name = f"{name} column {number}".strip()
        names.append(name)
        seen.add(name)
    return names


def _record(names: list[str], cells: list[Any]) -> Json:
    record: Json = {}
    for name, pairs in groupby(zip_longest(names, cells[: len(names)], fillvalue=""), key=lambda pair: pair[0]):
        pieces = [cell for _, cell in pairs if cell != ""]
        record[name] = pieces[0] if len(pieces) == 1 else "".join(map(text, pieces))
    return record | {f"column {n}": cell for n, cell in enumerate(cells, 1) if n > len(names) and cell != ""}


def _is_total(cells: list[Any]) -> bool:
    words = [word for cell in cells if fold(word := text(cell)) and not fold(word).isdigit()]
    return len(words) == 1 and bool(_TOTAL.fullmatch(words[0]))
