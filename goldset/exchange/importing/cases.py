"""The cases of one file, made from its rows."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from goldset.errors import InvalidError
from goldset.exchange.dotted import EXPORTED, OURS, flatten
from goldset.exchange.importing.conversations import ConversationBuilder
from goldset.exchange.importing.returning import restore
from goldset.exchange.layouts.nested import NestedLayout
from goldset.exchange.mapping import values
from goldset.exchange.mapping.columns import Columns
from goldset.exchange.mapping.filling import MappedRow
from goldset.exchange.mapping.whole_row import Ranks, best_ranks, is_native, map_row
from goldset.exchange.rows import MAX_TURNS, FileReport, Found, Json, Row
from goldset.exchange.runners.base import PREFIX
from goldset.files.json_stream import is_deeper
from goldset.files.records import GUESSED_ENCODING_DOUBT, MAX_DOCUMENT_DEPTH, shown_names
from goldset.messages.values import snake_case, storable
from goldset.model.draft import Draft
from goldset.model.problem import Location, Problem

_RETIRED_STATUSES = ("archived", "deprecated", "disabled", "deleted", "obsolete", "retired", "skip")
_OFF_SWITCHES = {
    **dict.fromkeys(("archived", "is_archived", "disabled", "skip", "deprecated", "deleted", "is_deleted"), True),
    **dict.fromkeys(("enabled", "active", "is_active"), False),
}
"""By key, the value with which it takes a case out of its set."""


class _SkippedError(Exception):
    """Why a row gives no case."""

    def __init__(self, cause: str, fix: str = "") -> None:
        self.cause = cause if cause.endswith((".", "?")) else f"{cause}."
        self.fix = fix


class FileCases:
    def __init__(self, layout: NestedLayout, columns: Columns) -> None:
        self.found: list[Found] = []
        self.problems: list[Problem] = []
        self._layout = layout
        self._columns = columns
        self._format = ""
        self._covers: set[str] = set()
        """Shared by all the cases, so that it holds for the whole file."""
        self._mapped: dict[tuple[str, str], None] = {}
        self._best_ranks: dict[str, Ranks] = {}
        """By sheet, since each sheet of a workbook has columns of its own."""
        self._conversation = ConversationBuilder()

    def read(self, parts: Iterable[Row | Problem], *, guessed_encoding: bool = False) -> None:
        parts = list(parts)
        rows_by_sheet: defaultdict[str, list[Row]] = defaultdict(list)
        for part in parts:
            if isinstance(part, Row):
                rows_by_sheet[_sheet(part)].append(part)
        self._best_ranks = {sheet: best_ranks(rows, self._columns) for sheet, rows in rows_by_sheet.items()}
        for part in parts:
            if isinstance(part, Problem):
                self.problems.append(part)
            else:
                self._add(part)
        for found in self.found if guessed_encoding else ():
            if not values.text(found.fields).isascii():
                found.fields["doubts"] = [*found.fields.get("doubts", ()), GUESSED_ENCODING_DOUBT]

    def report(self, name: str) -> FileReport:
        fields_by_column: dict[str, list[str]] = {}
        for column, field in self._mapped:
            if column != OURS and PREFIX not in column:
                fields_by_column.setdefault(column, []).extend([field] if field else [])
        is_ours = self.found and all(case.is_ours for case in self.found)
        return FileReport(name, "goldset" if is_ours else self._format, len(self.found), fields_by_column)

    def _add(self, row: Row) -> None:
        self._format = row.format or self._format
        if row.turn and row.turn.number == 1:
            self._conversation = ConversationBuilder()
        try:
            self.found.append(self._case(row))
        except _SkippedError as error:
            self.problems.append(row.location.problem(error.cause, error.fix, skipped=True))

    def _case(self, row: Row) -> Found:
        if row.turn and row.turn.number > MAX_TURNS:
            raise _SkippedError(f"the conversation has more than {MAX_TURNS} turns")
        if self._is_entry(row):
            return Found(row.location, self._storable(flatten(row.values), row.location), is_ours=True)
        case = self._map(row)
        fields = self._storable(case.fields, row.location)
        restored = restore(fields, row.location, self._layout, self._columns)
        if restored:
            return restored
        self.problems += [row.location.problem(notice) for notice in case.notices]
        if is_native(row.values):
            return Found(row.location, fields, is_ours=True, retypable=case.retypable)
        if row.turn:
            self._conversation.add(fields, row.turn)
            self._conversation.carry_doubt(case.doubts)
        if row.format and not case.is_ours:
            fields["provenance"] = {**fields.get("provenance", {}), "origin": row.format}
        base = fields.pop(EXPORTED) if isinstance(fields.get(EXPORTED), dict) else None
        if case.doubts:
            fields["doubts"] = [doubt[0].upper() + doubt[1:] for doubt in dict.fromkeys(case.doubts)]
        return Found(row.location, fields, self._covers, case.is_ours, case.retypable, base)

    def _is_entry(self, row: Row) -> bool:
        """Return whether the row is a valid draft as it stands. Its id is judged later, with the others."""
        if row.known or row.turn or self._columns.chosen or not is_native(row.values):
            return False
        try:
            Draft.parse(row.values | {"id": "any"}, "")
        except InvalidError:
            return False
        return isinstance(row.values.get("id", ""), str)

    def _map(self, row: Row) -> MappedRow:
        case = map_row(row, self._columns, self._best_ranks[_sheet(row)])
        self._mapped |= dict.fromkeys(case.mapped)
        self._covers |= case.covers
        if case.faults:
            raise _SkippedError("; ".join(case.faults))
        if "query" not in case.fields:
            raise _SkippedError("its query is empty") if "query" in case.covers else _no_query(row)
        if not case.is_ours:
            self._require_in_use(row)
        return case

    def _require_in_use(self, row: Row) -> None:
        """Skip a row that its file keeps, but no longer counts among its cases."""
        for key, value in row.values.items():
            name = snake_case(key)
            is_off = name in ("status", "state") and str(value).lower() in _RETIRED_STATUSES
            if name in _OFF_SWITCHES:
                with suppress(values.UnfitError):
                    is_off = values.truth(value) == _OFF_SWITCHES[name]
            if is_off and not self._columns.chosen_field(key):
                raise _SkippedError(f'"{key}" says that it is not in use', f"To import it: --map extra={key}.")

    def _storable(self, fields: Json, location: Location) -> Json:
        if is_deeper(fields, MAX_DOCUMENT_DEPTH):  # A cell may spell what is nested deeper than its file.
            raise _SkippedError(f"is nested more than {MAX_DOCUMENT_DEPTH} levels deep", "Flatten it.")
        clean: Json = storable(fields)
        if clean != fields:
            cause = "holds NaN, infinity or half a character. They became null and U+FFFD."
            self.problems.append(location.problem(cause))
        return clean


def _sheet(row: Row) -> str:
    return str(row.values.get("sheet"))


def _no_query(row: Row) -> _SkippedError:
    keys = shown_names(row.values)
    fix = "Name it with --map query=KEY." + (f" Keys: {keys}." if keys else "")
    return _SkippedError("has no key that is named like a query", fix)
