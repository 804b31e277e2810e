"""The rows of a JSON or YAML value: in a list, under keys, in groups, by columns, as turns, or in a tool's format."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from goldset.exchange.dotted import OURS
from goldset.exchange.layouts.columnar import by_columns
from goldset.exchange.layouts.shapes import Shapes
from goldset.exchange.layouts.tables import read_table
from goldset.exchange.mapping.columns import Columns
from goldset.exchange.mapping.messages import is_conversation
from goldset.exchange.mapping.whole_row import is_native
from goldset.exchange.rows import Json, Row, TurnPosition, is_blank
from goldset.exchange.runners import READERS
from goldset.exchange.runners.base import Files, Reader
from goldset.files import Table
from goldset.messages.values import MISSHAPEN
from goldset.model.problem import Location, Problem
from goldset.model.text import some

Rows = Iterator[Row | Problem]


class NestedLayout:
    def __init__(self, columns: Columns, files: Files) -> None:
        self._columns = columns
        self._files = files
        self._shapes = Shapes(columns)

    def rows(self, value: Any, location: Location, *, whole: bool = False) -> Rows:
        """Yield the rows in a value. `whole` says that the value is all of its file."""
        if isinstance(value, list):
            yield from self._items(value, location)
        elif isinstance(value, str) and value.strip():
            yield Row(location, {"query": value})
        elif not isinstance(value, dict):
            yield location.problem('this is not a case, which is an object with a "query".')
        elif OURS in value or is_native(value):
            yield Row(location, value)
        elif whole and "properties" in value and not value.keys().isdisjoint(("$defs", "$schema", "definitions")):
            yield location.problem("is a JSON Schema, which holds no cases.")
        else:
            yield from self._object(value, location, whole)

    def _object(self, value: Json, location: Location, whole: bool) -> Rows:
        reader = next((reader for reader in READERS if reader.recognises(value)), None)
        if not reader or reader.is_flat:
            items, rest = self._by_columns(value, whole)
            if items:
                return self._with_rest(self._items(items, location), rest, location, whole)
        if reader:
            return self._in_format(reader, value, location)
        if self._shapes.is_answer_key(value):
            return self._items([{"query": key, "reference": answer} for key, answer in value.items()], location)
        turns_key = self._shapes.turns_key(value)
        if turns_key:
            return self._turns(value, turns_key, location)
        case_keys = self._shapes.case_keys(value, whole)
        if case_keys:
            return self._groups(value, case_keys, location, whole)
        if self._shapes.is_agent_config(value, whole):
            fix = "If it is a case, use --map query=KEY."
            return iter([location.problem("looks like an agent's config.", fix, skipped=True)])
        return iter([Row(location, value)])

    def _items(self, items: list[Any], location: Location) -> Rows:
        if items and all(isinstance(item, list) for item in items) and self._columns.rate(items[0]):
            yield from self._grid(items, location)
            return
        for number, item in enumerate(items, 1):
            if isinstance(item, list) and is_conversation(item):
                item = {"messages": item}
            yield from self.rows(item, location.at("item", number))

    def _grid(self, items: list[list[Any]], location: Location) -> Rows:
        """Yield the rows of an array of arrays, of which the first is a header."""
        rows = [(number, ["" if is_blank(cell) else cell for cell in row]) for number, row in enumerate(items, 1)]
        for record in read_table(Table(location, rows), self._columns, alone=True):
            if isinstance(record, Problem):
                yield record
            else:
                yield from self.rows(record.value, record.location)

    def _by_columns(self, value: Json, whole: bool) -> tuple[list[Any], Json]:
        """Cases under a key that names no field outweigh any lists of texts beside them."""
        unknown = (key for key in value if not self._columns.field(key))
        if whole and any(self._shapes.holds_cases(key, value[key]) for key in unknown):
            return [], value
        return by_columns(value, self._columns, whole)

    def _in_format(self, reader: Reader, value: Json, location: Location) -> Rows:
        try:
            found = list(reader.read(value, location, self._files))
        except MISSHAPEN:
            found = [location.problem(f"looks like {reader.name}, but a part of it has another shape.", "Repair it.")]
        return (replace(row, format=reader.name) if isinstance(row, Row) else row for row in found)

    def _turns(self, value: Json, key: str, location: Location) -> Rows:
        shared = {name: inner for name, inner in value.items() if name != key}
        ids = [name for name in shared if self._columns.field(name) == "id"]
        id = shared.pop(min(ids, key=lambda name: name == "name")) if ids else None
        turns = [turn if isinstance(turn, dict) else {"query": turn} for turn in value[key]]
        due_last = [name for name, inner in shared.items() if self._shapes.is_due_last(name) and not is_blank(inner)]
        for_every_turn = {name: inner for name, inner in shared.items() if name not in due_last}
        for number, turn in enumerate(turns, 1):
            is_last = number == len(turns)
            inherited = shared if is_last else for_every_turn
            row = Row(location.at("turn", number), inherited | turn, turn=TurnPosition(number, len(turns), id))
            if is_last and due_last and len(turns) > 1:
                row.doubts.append(f"what the whole conversation expects was put on its last turn: {some(due_last)}.")
            yield row

    def _groups(self, value: Json, keys: list[str], location: Location, whole: bool) -> Rows:
        rest = dict(value)
        groups = {key: rest.pop(key) for key in keys}
        rows = (
            row for key in keys for row in self._group(key, groups[key], location.at("key", key), alone=len(keys) == 1)
        )
        return self._with_rest(rows, rest, location, whole)

    def _group(self, key: str, value: Any, location: Location, alone: bool) -> Rows:
        """The key is the id of a single case and the group of several, unless it only wraps them, as `cases` does."""
        is_one = self._shapes.is_case(value) and not self._by_columns(value, whole=False)[0]
        is_wrapper = alone and (not is_one or key.isalpha())
        for row in self.rows(value, location, whole=alone and not is_one):
            if isinstance(row, Row) and not is_native(row.values) and not is_wrapper:
                row.values.setdefault("id" if is_one else "group", key)
            yield row

    def _with_rest(self, rows: Rows, rest: Json, location: Location, whole: bool) -> Rows:
        """The cases of an inner group inherit its other keys. Those of the file as a whole mostly describe it."""
        if whole and rest:
            yield location.problem(f"left out what stands beside the cases, and applied it to none: {some(rest, 10)}.")
        shared = {} if whole else {self._inherited(name): inner for name, inner in rest.items()}
        for row in rows:
            if isinstance(row, Row) and not is_native(row.values):
                row.values |= {name: inner for name, inner in shared.items() if name not in row.values}
            yield row

    def _inherited(self, key: str) -> str:
        """A group's id, title or unknown key must not pass for the case's own."""
        return f"group {key}" if self._columns.field(key) in (None, "id", "query") else key
