"""Turns that each have their own expectation. A later one finds the conversation as it should have gone so far."""

from collections.abc import Iterable, Iterator
from typing import Any

from goldset.exchange.dotted import CALLS, REFERENCE
from goldset.exchange.mapping.values import text
from goldset.exchange.rows import Json, TurnPosition, is_blank
from goldset.messages.values import storable
from goldset.model.hashes import opaque_id
from goldset.model.identity.fingerprints import OPENING_WORDS
from goldset.model.json_values import filled


class ConversationBuilder:
    def __init__(self) -> None:
        self._history: list[Json] = []
        self._turns: list[Json] = []
        self._has_doubted_turn = False

    def add(self, fields: Json, turn: TurnPosition) -> None:
        """Give the next turn's fields their id, history and family."""
        id = storable(turn.conversation)
        if not is_blank(id):
            fields.setdefault("id", text(id) if turn.of == 1 else f"{text(id)}-t{turn.number}")
        if turn.of == 1:
            return
        self._turns.append(fields)
        family = family_of(id, (earlier["query"] for earlier in self._turns))
        for earlier in self._turns:
            earlier.setdefault("provenance", {})["family"] = family
        if self._history:
            fields["history"] = [*fields.get("history", ()), *self._history]
        self._history += _as_messages(fields)

    def carry_doubt(self, doubts: list[str]) -> None:
        """Add to the next turn's doubts that an earlier turn has one, if that is so."""
        if self._has_doubted_turn:
            doubts.append("an earlier turn may be misread, and with it this one's history.")
        self._has_doubted_turn = bool(doubts)


def family_of(id: Any, queries: Iterable[str]) -> str:
    """Return a family by its id and first query or, without an id, by enough queries to tell it from others."""
    opening: list[str] = []
    for query in queries:
        opening.append(query)
        if not is_blank(id) or len(" ".join(opening).split()) >= OPENING_WORDS:
            break
    return opaque_id(id, *opening)


def _as_messages(fields: Json) -> Iterator[Json]:
    yield {"role": "user", "content": fields["query"]}
    calls = [{"tool": call["tool"], "params": call.get("params", {})} for call in fields.get(CALLS, ())]
    if calls:
        yield {"role": "assistant", "tool_calls": calls}
        for fixture in fields.get("tool_fixtures", ()):
            if isinstance(fixture, dict):
                yield {"role": "tool", **filled(content=text(fixture.get("result")), tool=fixture.get("tool"))}
    if fields.get(REFERENCE):
        yield {"role": "assistant", "content": fields[REFERENCE]}
