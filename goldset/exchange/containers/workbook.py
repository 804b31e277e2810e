"""XLSX workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from goldset.exchange.containers.cells import from_cell
from goldset.exchange.limits import MAX_BYTES, MAX_CELLS, UnreadableError
from goldset.exchange.rows import Cell, Table
from goldset.model.problem import Problem

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_UNCOMPUTED = re.compile(rb'<c r="([A-Z]+\d+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


class _Budget:
    """A small file can name a cell far away, or put one long text into many cells."""

    def __init__(self) -> None:
        self._cells, self._characters = MAX_CELLS, MAX_BYTES

    def spend(self, cells: int, characters: int) -> None:
        self._cells, self._characters = self._cells - cells, self._characters - characters
        if self._cells < 0 or self._characters < 0:
            raise UnreadableError(f"has more than {MAX_CELLS:,} cells or {MAX_BYTES:,} characters. Split it.")


def read(content: bytes, name: str) -> list[Table | Problem]:
    import openpyxl  # type: ignore[import-untyped]

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise UnreadableError(f"unpacks to more than {MAX_BYTES:,} bytes. Split it.")
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
            budget = _Budget()
            return [
                part
                for sheet in book.worksheets
                for part in _sheet(sheet, archive.read(sheet._worksheet_path), f"{name}, sheet {sheet.title}", budget)
            ]
    except UnreadableError:
        raise
    except Exception:  # openpyxl lets through whatever its parsers raise.
        raise UnreadableError("is damaged, or is no XLSX workbook. Save it again as .xlsx or .csv.") from None


def write(rows: list[list[str]], title: str) -> bytes:
    import xlsxwriter  # type: ignore[import-untyped]

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": title, "created": datetime.datetime(2000, 1, 1)})  # The same bytes every time.
        text = book.add_format({"num_format": "@", "valign": "top", "quote_prefix": True})
        bold = book.add_format({"num_format": "@", "bold": True})
        sheet = book.add_worksheet("entries")
        sheet.freeze_panes(1, 1)
        for column, cells in enumerate(zip(*rows[:100], strict=True)):
            sheet.set_column(column, column, min(60, 2 + max(map(len, cells))), text)
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell:
                    sheet.write_string(number, column, cell, text if number else bold)
    return content.getvalue()


def _sheet(sheet: Any, xml: bytes, where: str, budget: _Budget) -> Iterator[Table | Problem]:
    """Streaming, openpyxl shows neither merged cells nor formulas, hence `xml`."""
    from openpyxl.utils import column_index_from_string  # type: ignore[import-untyped]

    sheet.reset_dimensions()
    rows: dict[int, list[Any]] = {}
    for number, row in enumerate(sheet.iter_rows(), 1):
        budget.spend(len(row) or 1, sum(len(cell.value) for cell in row if isinstance(cell.value, str)))
        values = ["" if cell.value is None else _value(cell) for cell in row]
        if any(value != "" for value in values):
            rows[number] = values
        for cell in row:
            if cell.data_type == "e":
                yield Problem(f"{where}, cell {cell.coordinate}", "holds a spreadsheet error, which was read as empty.")
            elif cell.value is not None and cell.is_date:
                yield Problem(
                    f"{where}, cell {cell.coordinate}", "is stored as a date or time, and was read as ISO text."
                )
    for letters, first, last in _MERGED.findall(xml):
        column, top = column_index_from_string(letters.decode()) - 1, rows.get(int(first), [])
        for number in range(int(first) + 1, int(last) + 1) if column < len(top) else ():
            budget.spend(1, 0)
            if below := rows.get(number):
                budget.spend(max(0, column - len(below)), len(str(top[column])))
                below += [""] * (column + 1 - len(below))
                below[column] = top[column]
    for place in _UNCOMPUTED.findall(xml):
        yield Problem(f"{where}, cell {place.decode()}", "is a formula with no result. Save the file in a spreadsheet.")
    if rows:
        yield Table(where, list(rows.items()), sheet.title)


def _value(cell: Any) -> Any:
    """Numbers stay numbers, unless their format shows them as something else."""
    from openpyxl.utils.escape import unescape  # type: ignore[import-untyped]

    value, shown = cell.value, cell.number_format or ""
    if isinstance(value, str):
        return "" if cell.data_type == "e" else from_cell(unescape(value))
    if isinstance(value, datetime.datetime):
        return Cell(value.isoformat().removesuffix("T00:00:00"))
    if not isinstance(value, int | float):
        return Cell(value)
    if isinstance(value, bool):
        return value
    if shown.endswith("%"):
        return Cell(f"{value * 100:.12g}%")
    if isinstance(value, float) and not (value.is_integer() and abs(value) < 1e15):
        return float(f"{value:.15g}")
    return f"{int(value):0{len(shown)}}" if re.fullmatch("00+", shown) else int(value)
