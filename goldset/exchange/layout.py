"""Where the cases stand in a JSON or YAML value: in a list, under keys, in groups, by columns, or as turns."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from goldset.exchange import formats, tables
from goldset.exchange.columnar import by_columns
from goldset.exchange.mapping import Columns, is_native, messages
from goldset.exchange.mapping.columns import fold, is_sure, section
from goldset.exchange.mapping.fields import OURS
from goldset.exchange.rows import Files, Json, Reader, Row, Table, Turn, is_blank
from goldset.model.problem import Problem
from goldset.model.text import some
from goldset.traces.values import MISSHAPEN

_TURNS = ("turns", "conversation", "steps")
_SEARCHED = 6
"""How many levels down the cases may stand."""


class Layout:
    def __init__(self, columns: Columns, files: Files) -> None:
        self._columns, self._files = columns, files

    def rows(self, value: Any, where: str, *, whole: bool) -> Iterator[Row | Problem]:
        """`whole` says that the value is all of its file."""
        if isinstance(value, list):
            yield from self._items(value, where)
        elif isinstance(value, str) and value.strip():
            yield Row(where, {"query": value})
        elif not isinstance(value, dict):
            yield Problem(where, 'this is not a case, which is an object with a "query".')
        elif OURS in value or is_native(value):
            yield Row(where, value)
        else:
            yield from self._object(value, where, whole)

    def _object(self, value: Json, where: str, whole: bool) -> Iterator[Row | Problem]:
        reader = next((reader for reader in formats.READERS if reader.recognises(value)), None)
        if whole and "properties" in value and not value.keys().isdisjoint(("$defs", "$schema", "definitions")):
            yield Problem(where, "is a JSON Schema, which holds no cases.")
        elif (not reader or reader.is_flat) and (table := self._table(value, whole))[0]:
            yield from self._with_rest(self._items(table[0], where), table[1], where, whole)
        elif reader:
            yield from self._in_format(reader, value, where)
        elif value and all(key.endswith(("?", "？")) and self._is_answer(key, value[key]) for key in value):
            yield from self._items([{"query": key, "reference": answer} for key, answer in value.items()], where)
        elif key := next((key for key in _TURNS if self._are_turns(value.get(key))), None):
            yield from self._turns(value, key, where)
        elif keys := self._case_keys(value, whole):
            yield from self._groups(value, keys, where, whole)
        elif whole and (key := self._lone_list(value)):
            yield from self._groups(value, [key], where, whole)
        else:
            yield Row(where, value)

    def _case_keys(self, value: Json, whole: bool) -> list[str]:
        """Beside a vague query such as `user`, a history, an expectation or a single object is part of that case."""
        if self._is_case(value):
            return []
        keys = [key for key in value if self._holds_cases(key, value[key])]
        if whole or not self._has_text_query(value):
            return keys
        return [key for key in keys if not self._is_part(key, value[key])]

    def _has_text_query(self, value: Json) -> bool:
        guesses = (self._columns.guess(key) for key, inner in value.items() if isinstance(inner, str))
        return any(guess and guess.field == "query" for guess in guesses)

    def _is_part(self, key: str, value: Any) -> bool:
        guess = self._columns.guess(key)
        is_expectation = isinstance(value, dict) and section(f"{key}.") == "expected"
        return bool(guess and guess.field != "query") or is_expectation or self._is_case(value)

    def _lone_list(self, value: Json) -> str | None:
        """Where the cases must be if no key is known, so that the message about `--map` lists their keys."""
        lists = [
            key for key, inner in value.items() if isinstance(inner, list) and inner and isinstance(inner[0], dict)
        ]
        return lists[0] if len(lists) == 1 and not self._columns.rate(value) else None

    def _in_format(self, reader: Reader, value: Json, where: str) -> Iterator[Row | Problem]:
        try:
            found = list(reader.read(value, where, self._files))
        except MISSHAPEN:
            found = [Problem(where, f"looks like {reader.name}, but a part of it has another shape. Repair it.")]
        return (replace(row, format=reader.name) if isinstance(row, Row) else row for row in found)

    def _items(self, items: list[Any], where: str) -> Iterator[Row | Problem]:
        if items and all(isinstance(item, list) for item in items) and self._columns.rate(items[0]):
            grid = [(number, ["" if is_blank(cell) else cell for cell in row]) for number, row in enumerate(items, 1)]
            for one in tables.read_table(Table(where, grid), self._columns, alone=True):
                yield from [one] if isinstance(one, Problem) else self.rows(one.value, one.where, whole=False)
            return
        for number, item in enumerate(items, 1):
            place = f"{where}, item {number}"
            is_chat = isinstance(item, list) and messages.is_conversation(item)
            yield from self.rows({"messages": item} if is_chat else item, place, whole=False)

    def _table(self, value: Json, whole: bool) -> tuple[list[Any], Json]:
        """The rows of a value that is laid out by columns, and its other keys."""
        if any(not self._columns.guess(key) and self._holds_cases(key, inner) for key, inner in value.items() if whole):
            return [], value
        return by_columns(value, self._columns, whole)

    def _is_case(self, value: Any) -> bool:
        """A vague name such as `task` may as well describe a suite, so cases inside the value outweigh it."""
        if not isinstance(value, dict):
            return False
        return any(self._is_query(key, inner) for key, inner in value.items())

    def _is_query(self, key: str, value: Any) -> bool:
        if not (is_sure(self._columns.guess(key)) or key == "vars" or self._maps_into(key)):
            return False
        if isinstance(value, list):
            return messages.is_conversation(value) or not any(isinstance(item, dict) for item in value)
        if isinstance(value, dict):
            return bool(value) and not all(map(self._is_case, value.values()))
        return isinstance(value, str)

    def _is_answer(self, key: str, value: Any) -> bool:
        return isinstance(value, str) and not self._columns.guess(key)

    def _maps_into(self, key: str) -> bool:
        return any(
            to == "query" and "." in name and fold(name.partition(".")[0]) == fold(key)
            for name, to in self._columns.chosen.items()
        )

    def _holds_cases(self, key: str, value: Any, depth: int = 0) -> bool:
        if depth > _SEARCHED or messages.is_conversation(value):
            return False
        if isinstance(value, list):
            firsts = [item for item in value[:20] if isinstance(item, dict)]
            has_query = any(self._columns.rate(item) for item in firsts)
            return has_query or any(self._holds_cases(key, item, depth + 1) for item in firsts)
        if not isinstance(value, dict) or (self._columns.opens(key) and not self._is_group(value)):
            return False
        return self._is_case(value) or any(self._holds_cases(*item, depth + 1) for item in value.items())

    def _is_group(self, value: Json) -> bool:
        has_lists = not self._has_text_query(value) and any(isinstance(inner, list) for inner in value.values())
        return has_lists or any(map(self._is_case, value.values()))

    def _are_turns(self, value: Any) -> bool:
        turns = value if isinstance(value, list) and not messages.is_conversation(value) else []
        return bool(turns) and all(isinstance(turn, dict) and self._columns.rate(turn) for turn in turns)

    def _turns(self, value: Json, key: str, where: str) -> Iterator[Row]:
        shared = {name: inner for name, inner in value.items() if name != key}
        ids = [name for name in shared if (guess := self._columns.guess(name)) and guess.field == "id"]
        id = shared.pop(min(ids, key=lambda name: name == "name")) if ids else None
        for number, turn in enumerate(value[key], 1):
            yield Row(f"{where}, turn {number}", shared | turn, turn=Turn(number, len(value[key]), id))

    def _groups(self, value: Json, keys: list[str], where: str, whole: bool) -> Iterator[Row | Problem]:
        if any(isinstance(value[key], list) for key in keys):  # Beside a list of cases, one object is settings.
            keys = [key for key in keys if not self._is_case(value[key])] or keys
        rows = (row for key in keys for row in self._group(key, value[key], f"{where}, {key}", alone=len(keys) == 1))
        return self._with_rest(rows, {name: inner for name, inner in value.items() if name not in keys}, where, whole)

    def _group(self, key: str, value: Any, where: str, alone: bool) -> Iterator[Row | Problem]:
        is_one = self._is_case(value) and not self._table(value, whole=False)[0]
        is_wrapper = alone and (not is_one or key.isalpha())
        for row in self.rows(value, where, whole=alone and not is_one):
            if isinstance(row, Row) and not is_native(row.values) and not is_wrapper:
                row.values.setdefault("id" if is_one else "group", key)
            yield row

    def _with_rest(self, rows: Iterator[Row | Problem], rest: Json, where: str, whole: bool) -> Iterator[Row | Problem]:
        """The cases of an inner group inherit its other keys. Those of the file as a whole are about no case."""
        if whole and rest:
            yield Problem(where, f"left out what describes the file and no case: {some(rest, 10)}.")
        fields = {name: guess.field for name in rest if (guess := self._columns.guess(name))}
        shared = {f"group {n}" if fields.get(n, "id") in ("id", "query") else n: inner for n, inner in rest.items()}
        for row in rows:
            if isinstance(row, Row) and not whole and not is_native(row.values):
                row.values |= {name: inner for name, inner in shared.items() if name not in row.values}
            yield row
