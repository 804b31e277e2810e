"""Puts a column's value into its field. Whatever the reading changes or leaves out is reported or kept."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from goldset.exchange.dotted import (
    ALTERNATIVES,
    ARGUMENTS,
    CALLS,
    CATEGORY,
    CONTAINS,
    CONTAINS_ANY,
    CRITERIA,
    EQUALS,
    EXTRA,
    EXTRA_CALLS,
    MATCHES,
    REFERENCE,
    REQUIRED_TOOLS,
    SHOULD_REFUSE,
    short,
)
from goldset.exchange.mapping import calls, lists, messages, values
from goldset.exchange.mapping.fields import ANY_CALL, FIELDS, LABEL, NOT_MATCHES, is_list
from goldset.exchange.mapping.names import CHOSEN, Guess, envelope_of, inner_name, is_one_tool
from goldset.exchange.mapping.values import UnfitError, bracketed, structured, wrapped_texts
from goldset.exchange.rows import Json, is_blank
from goldset.files import Cell

_TEXT_FIELDS = ("query", REFERENCE, CRITERIA)
_MOST_WORDS_IN_ID = 12
"""A chunk may be known by its title. A longer text is the passage itself."""
_PLACEHOLDERS = {"-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "#n/a", "tbd"}
_REMARK_KEYS = re.compile(r"reason|description|comment|note|result|output|response|content|[A-Z]\w*(Call|Use)")
"""What a call may hold beside its arguments without being a rule."""


@dataclass
class MappedRow:
    """The fields of one case, and where each came from. What fits no field is kept in `metadata.extra`."""

    is_ours: bool
    """A case in goldset's own schema is taken at its word: no value is interpreted, and a misfit is an error."""
    fields: Json = field(default_factory=dict)
    mapped: list[tuple[str, str]] = field(default_factory=list)
    """Each column with the field that it filled, or with "" if it is blank."""
    covers: set[str] = field(default_factory=set)
    retypable: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)
    """Where the case says less than its row, or says it otherwise."""
    doubts: list[str] = field(default_factory=list)
    """Where it may be wrong, so that a person must read it."""
    faults: list[str] = field(default_factory=list)
    """Why the row gives no case."""

    def add(self, column: str, name: str, value: Any) -> bool:
        """Fill a field, and return whether that worked. It doesn't if the field holds something else."""
        if name in self.fields:
            value = _joined(name, self.fields[name], value)
        if value is None:
            return False
        self.fields[name] = value
        self.covers.add(name)
        self.mapped.append((column, name))
        return True

    def keep(self, column: str, value: Any, group: str | None = None, key: str | None = None) -> None:
        """Keep a value in `context` or `metadata.extra`. What stands among the inputs is input for the agent."""
        if group is None:
            group = "context" if envelope_of(column) == "input" else EXTRA
        if key is None:
            key = inner_name(column)
        self.covers.add(f"{group}.{key}")
        if is_blank(value) or (value in ([], {}) and group == EXTRA):
            self.mapped.append((column, ""))
            return
        kept = self.fields.setdefault(group, {})
        if kept.get(key, value) != value:
            key = column if column not in kept else f"{column} ({len(kept)})"
        kept[key] = str(value) if isinstance(value, Cell) else value
        self.mapped.append((column, group))


def _joined(name: str, old: Any, new: Any) -> Any:
    """Return what two columns give one field together, or None if they disagree."""
    if old == new:
        return old
    if name == "history":
        return [*new, *old]
    if name in ("context", EXTRA) and all(old.get(key, value) == value for key, value in new.items()):
        return old | new
    if is_list(name):
        return list(dict.fromkeys([*old, *new]))
    if name == CRITERIA:
        return f"{old}\n{new}"
    if name == CALLS and not any("params" in call for call in new):  # It may only repeat the names of the tools.
        return old if [call["tool"] for call in old] == [call["tool"] for call in new] else None
    return None


class Filling:
    """Fills one case. `finish` settles what depends on several columns."""

    def __init__(self, case: MappedRow) -> None:
        self._case = case
        self._conversation_column = ""
        self._after_query: list[Json] = []
        """The messages in that column that follow the user's last."""
        self._labels: dict[str, Any] = {}
        self._numbered_calls: dict[int, list[Json]] = {}

    def put(self, column: str, guess: Guess, value: Any) -> None:
        for group in "context", EXTRA:
            if guess.field.startswith(f"{group}."):
                self._case.keep(column, value, group, guess.field.removeprefix(f"{group}."))
                return
        if is_blank(value):
            self._note_blank(column, guess.field, value)
            return
        try:
            self._check_placeholder(column, guess.field, value)
            self._fill(column, guess, value)
        except UnfitError as error:
            self._note_misfit(column, guess, value, f'"{column}" {error}')

    def finish(self) -> None:
        self._expect_end_of_conversation()
        self._expect_label()
        if self._case.fields.get(CALLS) == [] and not self._case.is_ours:
            self._case.fields.setdefault(EXTRA_CALLS, False)

    # Blanks and misfits

    def _note_blank(self, column: str, field: str, value: Any) -> None:
        self._case.covers.add(field)
        self._case.mapped.append((column, ""))
        if value is None and field == CALLS and is_one_tool(column):
            self._case.notices.append(f'"{column}" is null, which was read as "calls no tool".')
            self._case.fields.setdefault(CALLS, [])

    def _check_placeholder(self, column: str, field: str, value: Any) -> None:
        if self._case.is_ours or not isinstance(value, Cell) or value.lower() not in _PLACEHOLDERS:
            return
        if field in (CRITERIA, "history", LABEL) or is_list(field):
            raise UnfitError("holds a placeholder, such as a dash or N/A, and no value")
        if field == REFERENCE:  # N/A may well be the right answer.
            self._case.doubts.append(f'"{column}" looks like a placeholder. If it is not the answer, empty the cell.')

    def _note_misfit(self, column: str, guess: Guess, value: Any, cause: str) -> None:
        case = self._case
        is_meant = not guess.tentative or (guess.field == ARGUMENTS and case.fields.get(CALLS))
        if (case.is_ours and not guess.tentative) or (guess.field == "query" and "query" not in case.fields):
            case.faults.append(cause)
        elif is_meant and value not in ([], {}):
            lacks_input = guess.field == "history" and str(value).lower() not in _PLACEHOLDERS
            (case.doubts if lacks_input else case.notices).append(f"{cause}. It was kept in {EXTRA}.")
        elif guess.field == "context" and value and not envelope_of(column):
            fix = f"If it holds earlier messages: --map history={column}"
            case.notices.append(f'"{column}" is not given to the agent, and was kept in {EXTRA}. {fix}')
        case.keep(column, value, "context" if guess == Guess("context", CHOSEN) else None)

    # Fields

    def _fill(self, column: str, guess: Guess, value: Any) -> None:
        case = self._case
        field = guess.field
        is_foreign = not case.is_ours
        if guess.step is not None:
            self._fill_numbered_call(column, field, guess.step, value)
        elif field == ARGUMENTS:
            case.fields[CALLS] = calls.with_arguments(case.fields.get(CALLS, []), value)
            case.mapped.append((column, field))
        elif guess == Guess(EXTRA, CHOSEN):
            case.keep(column, value, EXTRA)
        elif field == LABEL:
            self._labels[column] = values.short_label(value)
        elif field == NOT_MATCHES:
            case.add(column, MATCHES, lists.absent_patterns(value))
            self._note_letter_case(column, lists.patterns(value))
        elif field == ANY_CALL:
            self._fill_alternatives(column, calls.alternatives(value))
        elif is_foreign and field == CALLS and self._find_alternatives(column, value):
            return
        elif is_foreign and field == REFERENCE and messages.is_conversation(structured(value)):
            self._conversation_column = column
            self._after_query = messages.after_query(value)
        elif is_foreign and field in (CONTAINS, CONTAINS_ANY) and self._fill_phrase_groups(column, field, value):
            return
        else:
            self._fill_plainly(column, guess, value)

    def _fill_plainly(self, column: str, guess: Guess, value: Any) -> None:
        case = self._case
        converted = self._convert(column, guess, value)
        if case.add(column, guess.field, converted):
            self._account(column, guess.field, value, converted)
            return
        case.keep(column, value)
        if guess.field in (CALLS, EQUALS, SHOULD_REFUSE) and not guess.tentative:
            case.notices.append(f'"{column}" disagrees with another column, and was kept in {EXTRA}.')

    def _fill_numbered_call(self, column: str, field: str, number: int, value: Any) -> None:
        case = self._case
        numbered = self._numbered_calls
        if field == ARGUMENTS:
            numbered[number] = calls.with_arguments(numbered.get(number, []), value)
        elif number in numbered or (CALLS in case.fields and not numbered):
            raise UnfitError("gives a call, and so does another column")
        else:
            numbered[number] = calls.calls(value)
            self._account(column, field, value, numbered[number])
        if numbered[number] or CALLS not in case.fields:
            case.fields[CALLS] = [call for key in sorted(numbered) for call in numbered[key]]
        case.covers.add(CALLS)
        case.mapped.append((column, field))

    def _find_alternatives(self, column: str, value: Any) -> bool:
        """Fill in the calls of which any one is right, and return whether the value is such a choice."""
        paths = calls.stated_alternatives(value)
        is_choice = isinstance(value, list) or (isinstance(value, str) and "|" in value)
        if not paths and is_choice and is_one_tool(column):
            listed = calls.calls(value)
            if len(listed) > 1 and not any("params" in call for call in listed):
                paths = [[call] for call in listed]
                self._case.notices.append(
                    f'"{column}" names one tool and lists several, so any one of them passes. '
                    "If all are needed, name the column in the plural."
                )
        if paths:
            self._fill_alternatives(column, paths)
        return bool(paths)

    def _fill_alternatives(self, column: str, paths: list[list[Json]]) -> None:
        if not paths:
            raise UnfitError("is empty")
        if CALLS in self._case.fields or (len(paths) > 1 and not all(paths)):
            raise UnfitError("gives a choice of calls that doesn't fit the other expectations")
        self._case.add(column, CALLS, paths[0])
        if len(paths) > 1:
            self._case.add(column, ALTERNATIVES, paths[1:])

    def _fill_phrase_groups(self, column: str, field: str, value: Any) -> bool:
        """Fill in phrases of which one from each group is needed, and return whether the value has such groups.

        An entry has one `contains_any`, so each further group becomes a pattern.
        """
        items = structured(value)
        if isinstance(items, list) and any(isinstance(item, list) for item in items):
            groups = [lists.phrases(item) for item in items]
        elif field == CONTAINS_ANY and field in self._case.fields:
            groups = [lists.phrases(value)]
        else:
            return False
        for group in filter(None, groups):
            if len(group) == 1:
                self._case.add(column, CONTAINS, group)
            elif CONTAINS_ANY not in self._case.fields:
                self._case.add(column, CONTAINS_ANY, group)
            else:
                self._case.add(column, MATCHES, [lists.any_phrase_pattern(group)])
        return True

    def _convert(self, column: str, guess: Guess, value: Any) -> Any:
        field = guess.field
        is_ours = self._case.is_ours
        if is_ours and field in (*_TEXT_FIELDS, CATEGORY):
            return values.text(value)
        if is_ours and field == CALLS and _are_our_calls(structured(value)):
            return structured(value)
        convert = values.slug if field == "id" and guess.tentative else FIELDS[field].convert
        if convert is lists.phrases and guess.rank > 0 and not is_ours and lists.has_pattern(value):
            raise UnfitError(f"looks like regular expressions. If it is plain text, use --map {short(field)}=COLUMN")
        converted: Any = self._query(column, value) if field == "query" else convert(value)
        if convert is lists.chunk_ids and guess.tentative:
            _require_ids(converted)
        return unicodedata.normalize("NFC", converted) if isinstance(converted, str) else converted

    def _query(self, column: str, value: Any) -> str:
        """Return the query in a text or a conversation. The rest of a conversation goes to the other fields."""
        case = self._case
        texts = wrapped_texts(value)
        if len(texts) == 1:
            return texts[0]
        items = structured(value)
        if not (messages.is_conversation(items) or isinstance(value, list)) or "query" in case.fields:
            return values.text(value)
        history, query, self._after_query = messages.conversation(items)
        self._conversation_column = column
        if history:
            case.add(column, "history", history)
        self._note_message_doubts(column, items)
        return query

    def _note_message_doubts(self, column: str, value: Any) -> None:
        doubts = messages.doubts(value)
        if doubts:
            self._case.doubts += doubts
            self._case.keep(column, structured(value), EXTRA)

    def _account(self, column: str, field: str, value: Any, converted: Any) -> None:
        """Report what reading the value changed, and keep what it left out."""
        case = self._case
        is_foreign = not case.is_ours
        if isinstance(value, Cell | int | float):
            case.retypable.add(field)
        if is_foreign and field in ("query", REFERENCE) and wrapped_texts(value) == [converted]:
            case.keep(column, value, EXTRA)
        elif field == "query" and isinstance(value, dict) and column != self._conversation_column:
            case.doubts.append(f'"{column}" is an object, and was read as JSON text.')
        elif field == REFERENCE and isinstance(value, dict):
            case.add(column, EQUALS, value)
            case.doubts.append(f'"{column}" is an object, and was taken for the whole of a structured answer.')
        elif field in _TEXT_FIELDS and isinstance(value, int | float):
            case.notices.append(f'"{column}" is not stored as text, and was read as text. Check that it lost no zeros.')
        elif is_foreign and field == REFERENCE and len(values.answers(value)) > 1:
            case.doubts.append(f'"{column}" lists several answers. The first is the reference; all are in {EXTRA}.')
            case.keep(column, value, EXTRA)
        elif is_foreign and field == CALLS:
            self._account_for_calls(column, value)
        elif is_foreign and field == "history":
            self._note_message_doubts(column, value)
        elif is_foreign and field == MATCHES:
            self._note_letter_case(column, converted)
        elif FIELDS[field].convert is lists.phrases and len(converted) > 1 and _is_plain_cell(value):
            case.notices.append(f'"{column}" was split into several phrases. To keep one whole, write ["a, b"].')

    def _note_letter_case(self, column: str, patterns: list[str]) -> None:
        """Report patterns in which letter case counts. Many teams' scripts ignore it, which no file shows."""
        if any(map(lists.depends_on_case, patterns)):
            self._case.notices.append(f'Letter case counts in "{column}". To ignore it, start a pattern with (?i).')

    def _account_for_calls(self, column: str, value: Any) -> None:
        unread = calls.unread_parts(value)
        if unread:
            self._case.keep(column, value, EXTRA)
        if any(key in ("optional", "required", "alternatives", "any_of") for key in unread):
            self._case.doubts.append(f'"{column}" says whether each call is needed, and all were taken to be.')
        elif not all(_REMARK_KEYS.match(key) for key in unread):
            self._case.notices.append(f'"{column}" says more of its calls than goldset checks. It is in {EXTRA}.')

    # After all the columns

    def _expect_end_of_conversation(self) -> None:
        """What the assistant says after the query is the expectation, unless the row has another."""
        case = self._case
        column = self._conversation_column
        left_over = self._after_query
        if REFERENCE not in case.fields and CALLS not in case.fields:
            made, reply, left_over = messages.outcome(self._after_query)
            if made:
                case.add(column, CALLS, made)
            if reply:
                case.add(column, REFERENCE, reply)
            if (made or reply) and (column, "query") in case.mapped:
                taken = f'the end of "{column}" was taken as the expectation'
                case.doubts.append(f"{taken}. For logs, use: goldset add-from-trace")
        if left_over:
            case.keep(column, self._after_query, EXTRA, "later_messages")

    def _expect_label(self) -> None:
        """A label is the whole reply of a classifier. Beside anything else, it is about a step that no entry sees."""
        case = self._case
        has_calls_or_reply = any(name == CALLS or name.startswith("user_response.") for name in case.fields)
        expects_more = has_calls_or_reply or case.fields.get(SHOULD_REFUSE) or case.fields.get(REQUIRED_TOOLS)
        for column, label in self._labels.items():
            if len(self._labels) == 1 and not expects_more:
                case.add(column, EQUALS, label)
                case.notices.append(f'"{column}" was read as a label that the whole reply must be.')
            else:
                case.keep(column, label, EXTRA)
                case.notices.append(f'"{column}" is not checked, and was kept in {EXTRA}. To check it: --map equals=…')


def _require_ids(ids: list[str]) -> None:
    if any(len(id.split()) > _MOST_WORDS_IN_ID for id in ids):
        raise UnfitError("holds passages, not their ids")


def _are_our_calls(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(call, dict) and "tool" in call for call in value)


def _is_plain_cell(value: Any) -> bool:
    return isinstance(value, Cell) and not bracketed(value).startswith("[")
