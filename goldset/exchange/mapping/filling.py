"""One case, as its columns are put into it. What fits no field is kept in `metadata.extra`."""

import unicodedata
from typing import Any

from goldset.exchange.mapping import calls, messages, values
from goldset.exchange.mapping.columns import Guess, inner_name, section
from goldset.exchange.mapping.fields import ARGUMENTS, CALLS, CRITERIA, EXTRA_CALLS, FIELDS, REFERENCE
from goldset.exchange.mapping.values import UnfitError
from goldset.exchange.mapping.wrappers import bracketed, wrapped_texts
from goldset.exchange.paths import EXTRA, short
from goldset.exchange.rows import Cell, Json, is_blank, listed

_TEXTS = ("query", REFERENCE, CRITERIA)
_WORDS_IN_ID = 12
_PLACEHOLDERS = frozenset({"-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "#n/a", "tbd"})


class Filling:
    def __init__(self, is_ours: bool) -> None:
        """A case in goldset's own schema is taken at its word: no value is interpreted, and a misfit is an error."""
        self.is_ours = is_ours
        self.fields: Json = {}
        self.covers: set[str] = set()
        self.unmarked: set[str] = set()
        self.mapped: list[tuple[str, str]] = []
        self.notices: list[str] = []
        self.faults: list[str] = []
        self._after: tuple[str, list[Json]] = "", []
        self._steps: dict[int, list[Json]] = {}

    def put(self, column: str, guess: Guess, value: Any) -> None:
        field = guess.field
        if field.startswith(("context.", f"{EXTRA}.")):
            group = "context" if field.startswith("context") else EXTRA
            self._keep(column, value, group, field.removeprefix(f"{group}."))
        elif is_blank(value):
            self._blank(column, field, value)
        else:
            try:
                self._fill(column, guess, value)
            except UnfitError as error:
                if (self.is_ours and not guess.tentative) or (field == "query" and field not in self.fields):
                    self.faults.append(f'"{column}" {error}')
                elif (not guess.tentative or (field == ARGUMENTS and self.fields.get(CALLS))) and value not in ([], {}):
                    self.notices.append(f'"{column}" {error}. It was kept in {EXTRA}.')
                self.keep(column, value, "context" if guess.rank < 0 and field == "context" else None)

    def keep(self, column: str, value: Any, group: str | None = None) -> None:
        """What stands among the inputs is input for the agent."""
        self._keep(column, value, group or ("context" if section(column) == "input" else EXTRA), inner_name(column))

    def finish(self) -> None:
        """What the assistant says after the query is the expectation, unless the row has another."""
        column, after = self._after
        if after and (REFERENCE in self.fields or CALLS in self.fields):
            self._keep(column, after, EXTRA, "later_messages")
        elif after:
            if made := [call for message in after for call in message.get("tool_calls", ())]:
                self._set(column, CALLS, made)
            said = [message for message in after if message.get("content")]
            if said and said[-1]["role"] == "assistant":
                self._set(column, REFERENCE, said.pop()["content"])
            if (column, "query") in self.mapped and (made or REFERENCE in self.fields):
                self.notices.append(
                    f'the end of "{column}" was taken as the expectation. For logs, use: goldset add-from-trace'
                )
            if said:
                self._keep(column, after, EXTRA, "later_messages")
        if self.fields.get(CALLS) == [] and not self.is_ours:
            self.fields.setdefault(EXTRA_CALLS, False)

    def _blank(self, column: str, field: str, value: Any) -> None:
        self.covers.add(field)
        if value is None and field == CALLS and short(column).lower().endswith(("tool", "call")):
            self.notices.append(f'"{column}" is null, which was read as "calls no tool".')
            self.fields.setdefault(CALLS, [])
        self.mapped.append((column, ""))

    def _fill(self, column: str, guess: Guess, value: Any) -> None:
        field = guess.field
        if not self.is_ours and isinstance(value, Cell) and value.lower() in _PLACEHOLDERS:
            if field == CRITERIA or FIELDS[field].convert in values.ADD_UP:
                raise UnfitError("holds a placeholder, such as a dash or N/A, and no value")
            if field == REFERENCE:  # N/A may well be the right answer.
                self.notices.append(f'"{column}" looks like a placeholder. If it is not the answer, empty the cell.')
        if guess.step is not None:
            self._fill_step(column, field, guess.step, value)
        elif field == ARGUMENTS:
            self.fields[CALLS] = calls.with_arguments(self.fields.get(CALLS, []), value)
            self.mapped.append((column, field))
        elif field == EXTRA and guess.rank < 0:
            self.keep(column, value, EXTRA)
        elif field == REFERENCE and not self.is_ours and messages.is_conversation(values.structured(value)):
            self._after = column, messages.last_reply(value)
        elif self._set(column, field, read := self._read(column, guess, value)):
            self._account(column, field, value, read)
        else:
            self.keep(column, value)

    def _fill_step(self, column: str, field: str, step: int, value: Any) -> None:
        if field == ARGUMENTS:
            self._steps[step] = calls.with_arguments(self._steps.get(step, []), value)
        elif step in self._steps or (CALLS in self.fields and not self._steps):
            raise UnfitError("gives a call, and so does another column")
        else:
            self._steps[step] = calls.calls(value)
            self._account(column, field, value, self._steps[step])
        if self._steps[step] or CALLS not in self.fields:
            self.fields[CALLS] = [call for number in sorted(self._steps) for call in self._steps[number]]
        self.covers.add(CALLS)
        self.mapped.append((column, field))

    def _read(self, column: str, guess: Guess, value: Any) -> Any:
        field = guess.field
        if self.is_ours and field in (*_TEXTS, "metadata.category"):
            return values.text(value)
        if self.is_ours and field == CALLS and _are_ours(whole := values.structured(value)):
            return whole
        convert = values.slug if field == "id" and guess.tentative else FIELDS[field].convert
        if convert is values.phrases and guess.rank > 0 and not self.is_ours and values.has_pattern(value):
            raise UnfitError(f"looks like regular expressions. If it is plain text, use --map {short(field)}=COLUMN")
        read = self._query(column, value) if field == "query" else convert(value)
        if convert is values.chunk_ids and guess.tentative and any(len(id.split()) > _WORDS_IN_ID for id in read):
            raise UnfitError("holds passages, not their ids")
        return unicodedata.normalize("NFC", read) if isinstance(read, str) else read

    def _account(self, column: str, field: str, value: Any, read: Any) -> None:
        """Say or keep whatever reading the value has changed or left out."""
        if isinstance(value, Cell | int | float):
            self.unmarked.add(field)
        if field in ("query", REFERENCE) and not self.is_ours and wrapped_texts(value) == [read]:
            self.keep(column, value, EXTRA)
        elif field in _TEXTS and not isinstance(value, str | list):
            self.notices.append(f'"{column}" is not stored as text, and was read as text. Check that it lost no zeros.')
        elif field == REFERENCE and not self.is_ours and len(values.answers(value)) > 1:
            self.notices.append(f'"{column}" lists several answers. The first is the reference; all are in {EXTRA}.')
            self.keep(column, value, EXTRA)
        elif field == CALLS and not self.is_ours and calls.says_more(value):
            self.keep(column, value, EXTRA)
        elif (
            FIELDS[field].convert is values.phrases
            and isinstance(value, Cell)
            and bracketed(value)[0] != "["
            and read[1:]
        ):
            self.notices.append(f'"{column}" was split into several phrases. To keep one whole, write ["a, b"].')

    def _query(self, column: str, value: Any) -> str:
        inner = values.structured(value)
        if len(texts := wrapped_texts(value)) == 1:
            return texts[0]
        if not (messages.is_conversation(inner) or isinstance(value, list)) or "query" in self.fields:
            return values.text(value)
        history, query, after = messages.conversation(inner)
        if history:
            self._set(column, "history", history)
        if messages.has_media(inner):
            self.notices.append(f'"{column}" holds more than text. The whole of it was kept in {EXTRA}.')
            self.keep(column, inner, EXTRA)
        self._after = column, after
        return query

    def _set(self, column: str, field: str, value: Any) -> bool:
        """False if the field holds something else, and can't hold both."""
        old: Any = self.fields.setdefault(field, value)
        if old != value:
            if field == "history":
                self.fields[field] = [*value, *old]
            elif field in ("context", EXTRA) and all(old.get(key, inner) == inner for key, inner in value.items()):
                self.fields[field] = old | value
            elif FIELDS[field].convert in values.ADD_UP:
                self.fields[field] = list(dict.fromkeys([*old, *value]))
            elif field == CRITERIA:
                self.fields[field] = f"{old}\n{value}"
            elif (
                field == CALLS and old and not any("params" in call for call in value) and _tools(old) == _tools(value)
            ):
                pass
            else:
                return False
        self.covers.add(field)
        self.mapped.append((column, field))
        return True

    def _keep(self, column: str, value: Any, group: str, key: str) -> None:
        self.covers.add(f"{group}.{key}")
        if is_blank(value) or (value in ([], {}) and group == EXTRA):
            self.mapped.append((column, ""))
            return
        kept = self.fields.setdefault(group, {})
        if kept.get(key, value) != value:
            key = column if column not in kept else f"{column} ({len(kept)})"
        kept[key] = str(value) if isinstance(value, Cell) else value
        self.mapped.append((column, group))


def _are_ours(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(call, dict) and "tool" in call for call in listed(value))


def _tools(expected: list[Json]) -> list[str]:
    return [call["tool"] for call in expected]
