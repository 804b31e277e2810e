"""Turns that each have their own expectation. A later one finds the conversation as it should have gone so far."""

from collections.abc import Iterator

from goldset.exchange.dotted import CALLS, REFERENCE
from goldset.exchange.mapping.values import text
from goldset.exchange.rows import Json, Turn, is_blank
from goldset.model.hashes import opaque_id
from goldset.model.json_values import filled
from goldset.traces.values import storable


class Conversation:
    def __init__(self) -> None:
        self._history: list[Json] = []
        self._turns: list[Json] = []
        self._family = ""

    def add(self, fields: Json, turn: Turn) -> None:
        """Give the next turn's fields their id, history and family."""
        id = storable(turn.conversation)
        if not is_blank(id):
            fields.setdefault("id", text(id) if turn.of == 1 else f"{text(id)}-t{turn.number}")
        if turn.of == 1:
            return
        if is_blank(id) or not self._turns:  # Without an id, only later queries tell two that open with "Hi" apart.
            self._family = opaque_id(self._family or id, fields["query"])
        self._turns.append(fields)
        for one in self._turns:
            one.setdefault("provenance", {})["family"] = self._family
        if history := [*fields.get("history", ()), *self._history]:
            fields["history"] = history
        self._history += _as_messages(fields)


def _as_messages(fields: Json) -> Iterator[Json]:
    yield {"role": "user", "content": fields["query"]}
    if calls := [{"tool": call["tool"], "params": call.get("params", {})} for call in fields.get(CALLS, ())]:
        yield {"role": "assistant", "tool_calls": calls}
        for fixture in fields.get("tool_fixtures", ()):
            if isinstance(fixture, dict):
                yield {"role": "tool", **filled(content=text(fixture.get("result")), tool=fixture.get("tool"))}
    if reply := fields.get(REFERENCE):
        yield {"role": "assistant", "content": reply}
