"""Tells what a JSON value is from its keys: a case, a part of one, or a group of cases."""

from typing import Any

from goldset.exchange.mapping.calls import are_calls
from goldset.exchange.mapping.columns import Columns
from goldset.exchange.mapping.fields import NOT_MATCHES
from goldset.exchange.mapping.messages import is_conversation
from goldset.exchange.mapping.names import envelope_of, fold, is_sure_query
from goldset.exchange.rows import Json, is_question
from goldset.model.entry import EXPECTATION_FIELDS

_TURN_KEYS = ("turns", "conversation", "steps")
_SETTINGS_KEYS = frozenset(map(fold, "defaults config configuration settings options meta metadata templates".split()))
_FORBIDDING_FIELDS = ("agent_behavior.forbidden_tools", "user_response.must_not_contain", NOT_MATCHES)
_LEVELS_SEARCHED = 6
_ITEMS_SEARCHED = 20
"""Cases show within so many levels of a value, and among the first so many items of a list."""


class Shapes:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns

    def is_case(self, value: Any) -> bool:
        """Return whether a value has a query. A vague name such as `task` doesn't count: it may describe a suite."""
        return isinstance(value, dict) and any(self._is_query(key, inner) for key, inner in value.items())

    def is_agent_config(self, value: Json, whole: bool) -> bool:
        """Return whether the only text that could be a query is an agent's instructions, with no expectation."""
        queries = {key.lower() for key in value if self._columns.field(key) == "query"}
        is_prompt = whole and "model" in value and queries in ({"instruction"}, {"prompt"})
        if self._columns.chosen or not (queries == {"instructions"} or is_prompt):
            return False
        return not self._has_expectation(value)

    def is_answer_key(self, value: Json) -> bool:
        """Return whether a value is like `{"Where is it?": "Here."}`."""
        return bool(value) and all(
            is_question(key) and isinstance(answer, str) and not self._columns.field(key)
            for key, answer in value.items()
        )

    def turns_key(self, value: Json) -> str | None:
        """Return the key of a list of turns that each have their own query."""
        for key in _TURN_KEYS:
            if self._are_turns(value.get(key)) and not self._is_plan(key, value):
                return key
        return None

    def is_due_last(self, key: str) -> bool:
        """Return whether a key of a whole conversation applies only to its last turn.

        Expectations do, except those that forbid something.
        """
        field = self._columns.field(key) or ""
        if field.startswith(EXPECTATION_FIELDS):
            return field not in _FORBIDDING_FIELDS
        return envelope_of(f"{key}.") == "expected"

    def case_keys(self, value: Json, whole: bool) -> list[str]:
        """Return the keys under which cases stand. `whole` says that the value is all of its file."""
        if self.is_case(value):
            return []
        keys = [key for key in value if self.holds_cases(key, value[key]) and not self._is_plan(key, value)]
        if len(keys) > 1:
            keys = [key for key in keys if fold(key) not in _SETTINGS_KEYS]
        if not whole and self._has_text_query(value):
            keys = [key for key in keys if not self._is_part(key, value[key])]
        if not whole and self._has_expectation(value):  # The value is a case, and a text deep in its data is no query.
            keys = [key for key in keys if isinstance(value[key], list) or self.is_case(value[key])]
        if any(isinstance(value[key], list) for key in keys):  # Beside a list of cases, one object is settings.
            keys = [key for key in keys if not self.is_case(value[key])]
        if whole and not keys:
            return self._lone_list(value)
        return keys

    def holds_cases(self, key: str, value: Any, depth: int = 0) -> bool:
        if depth > _LEVELS_SEARCHED or is_conversation(value):
            return False
        if isinstance(value, list):
            items = [item for item in value[:_ITEMS_SEARCHED] if isinstance(item, dict)]
            if any(self._columns.rate(item) for item in items):
                return True
            # A tool's argument may well be named `query`.
            return not are_calls(items) and any(self.holds_cases(key, item, depth + 1) for item in items)
        if not isinstance(value, dict) or (self._columns.opens(key) and not self._is_group(value)):
            return False
        return self.is_case(value) or any(self.holds_cases(name, inner, depth + 1) for name, inner in value.items())

    def _is_query(self, key: str, value: Any) -> bool:
        if not (is_sure_query(self._columns.guess(key)) or key == "vars" or self._holds_chosen_query(key)):
            return False
        if isinstance(value, list):
            return is_conversation(value) or not any(isinstance(item, dict) for item in value)
        if isinstance(value, dict):
            return bool(value) and not all(map(self.is_case, value.values()))
        return isinstance(value, str)

    def _holds_chosen_query(self, key: str) -> bool:
        """Return whether the key holds the query, as `ticket` does after `--map query=ticket.body`."""
        for column, field in self._columns.chosen.items():
            outer, dot, _ = column.partition(".")
            if field == "query" and dot and fold(outer) == fold(key):
                return True
        return False

    def _has_text_query(self, value: Json) -> bool:
        return any(isinstance(inner, str) and self._columns.field(key) == "query" for key, inner in value.items())

    def _has_expectation(self, value: Json) -> bool:
        return any((self._columns.field(key) or "").startswith(EXPECTATION_FIELDS) for key in value)

    def _is_part(self, key: str, value: Any) -> bool:
        """Return whether a value belongs to the case beside it, as a history, an expectation or one object does."""
        is_expectation = isinstance(value, dict) and envelope_of(f"{key}.") == "expected"
        return self._columns.field(key) not in (None, "query") or is_expectation or self.is_case(value)

    def _is_group(self, value: Json) -> bool:
        has_lists = not self._has_text_query(value) and any(isinstance(inner, list) for inner in value.values())
        return has_lists or any(map(self.is_case, value.values()))

    def _are_turns(self, value: Any) -> bool:
        if not isinstance(value, list) or not value or is_conversation(value):
            return False
        objects = [turn for turn in value if not isinstance(turn, str)]
        return bool(objects) and all(isinstance(turn, dict) and self._columns.rate(turn) for turn in objects)

    def _is_plan(self, key: str, value: Json) -> bool:
        """Return whether a list holds the agent's steps towards a query beside it. Their `input` is no user's."""
        if key not in _TURN_KEYS:
            return False
        if self.is_case(value):
            return key == "steps" or are_calls(value[key])
        return key == "steps" and are_calls(value[key]) and self._has_text_query(value)

    def _lone_list(self, value: Json) -> list[str]:
        """Return where the cases must be if no key is known, so that the message about `--map` lists their keys."""
        keys = [key for key, inner in value.items() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
        return keys if len(keys) == 1 and not self._columns.rate(value) else []
