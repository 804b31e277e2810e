"""The cases of one file, made from its rows."""

from collections.abc import Iterator
from contextlib import suppress

from goldset.errors import InvalidError
from goldset.exchange import tables
from goldset.exchange.layout import Layout
from goldset.exchange.limits import MAX_DEPTH, MAX_TURNS, is_too_deep
from goldset.exchange.mapping import Columns, fill, is_native
from goldset.exchange.mapping.fields import CALLS, OURS, REFERENCE
from goldset.exchange.mapping.values import text
from goldset.exchange.paths import flatten
from goldset.exchange.returning import restore
from goldset.exchange.rows import Found, Json, Row, Turn, given, is_blank
from goldset.exchange.writing import PREFIX
from goldset.model.draft import Draft
from goldset.model.hashes import opaque_id
from goldset.model.problem import Problem
from goldset.traces.values import storable


class Cases:
    def __init__(self, layout: Layout, columns: Columns) -> None:
        self._layout, self._columns = layout, columns
        self.found: list[Found] = []
        self._covers: set[str] = set()
        self._mapped: dict[tuple[str, str], None] = {}
        self._history: list[Json] = []
        self._family = ""

    def add(self, row: Row) -> Iterator[Problem]:
        if row.turn and row.turn.number == 1:
            self._history, self._family = [], ""
        if row.turn and row.turn.number > MAX_TURNS:
            yield Problem(row.where, f"the conversation has more than {MAX_TURNS} turns. This one was skipped.")
            return
        row.turn = row.turn and row.turn._replace(conversation=storable(row.turn.conversation))
        whole = self._as_entry(row)
        case = None if whole else fill(row, self._columns)
        fields = case.fields if case else flatten(row.values)
        if case:
            self._mapped |= dict.fromkeys(case.mapped)
            self._covers |= case.covers
            if faults := case.faults or ([] if "query" in fields else [_no_query(row, "query" in case.covers)]):
                yield Problem(row.where, f"{'; '.join(faults).removesuffix('.')}. Skipped.".replace("?.", "?"))
                return
            yield from (Problem(row.where, notice) for notice in case.notices)
        if is_too_deep(fields):
            yield Problem(row.where, f"is nested more than {MAX_DEPTH} levels deep. Flatten it. Skipped.")
            return
        if (clean := storable(fields)) != fields:
            yield Problem(row.where, "holds NaN, infinity or half a character. They became null and U+FFFD.")
        found = Found(row.where, clean, self._covers, is_ours=not case or case.is_ours)
        found.unmarked = case.unmarked if case else set()
        if restored := case and restore(clean, self._layout, self._columns):
            found = Found(row.where, restored, is_ours=True)
        elif not case or is_native(row.values):
            found.covers = None
        elif row.turn and row.turn.of > 1:
            self._continue(clean, row.turn)
        elif row.turn and not is_blank(row.turn.conversation):
            clean.setdefault("id", text(row.turn.conversation))
        if row.format and not found.is_ours:
            clean["provenance"] = {**clean.get("provenance", {}), "origin": row.format}
        self.found.append(found)

    def mapping(self) -> dict[str, list[str]]:
        by_column: dict[str, list[str]] = {}
        for column, field in self._mapped:
            if column != OURS and PREFIX not in column:
                by_column.setdefault(column, []).extend([field] if field else [])
        return by_column

    def _as_entry(self, row: Row) -> bool:
        """Whether the row is valid as it stands. A bare `expected_tool_calls: []` is read as others mean it."""
        record = row.values
        if not row.known and not row.turn and not self._columns.chosen and is_native(record):
            with suppress(InvalidError):
                return bool(Draft.parse(record | {"id": "any"}, "")) and isinstance(record.get("id", ""), str)
        return False

    def _continue(self, fields: Json, turn: Turn) -> None:
        """A later turn finds the conversation as it should have gone so far."""
        named = not is_blank(turn.conversation)
        self._family = self._family or opaque_id(turn.conversation, fields["query"])
        if named:
            fields.setdefault("id", f"{text(turn.conversation)}-t{turn.number}")
        if history := [*fields.get("history", ()), *self._history]:
            fields["history"] = history
        fields["provenance"] = {"family": self._family}
        self._history.append({"role": "user", "content": fields["query"]})
        if made := [{"tool": call["tool"], "params": call.get("params", {})} for call in fields.get(CALLS, ())]:
            self._history.append({"role": "assistant", "tool_calls": made})
        for fixture in fields.get("tool_fixtures", ()) if made else ():
            if isinstance(fixture, dict):
                self._history.append(
                    {"role": "tool", **given(content=text(fixture.get("result")), tool=fixture.get("tool"))}
                )
        if reply := fields.get(REFERENCE):
            self._history.append({"role": "assistant", "content": reply})


def _no_query(row: Row, has_column: bool) -> str:
    if has_column:
        return "its query is empty"
    names = tables.shown(list(row.values))
    return "has no key that is named like a query. Name it with --map query=KEY" + (f". Keys: {names}" if names else "")
