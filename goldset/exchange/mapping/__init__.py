"""From a row under any column names to a case in goldset's terms."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from goldset.exchange.mapping import messages, values
from goldset.exchange.mapping.columns import Columns, Guess, inner_name, section
from goldset.exchange.mapping.fields import ARGUMENTS, CALLS, FIELDS, OURS, REFERENCE
from goldset.exchange.mapping.filling import Filling
from goldset.exchange.paths import EXTRA, RECORDS, flatten, short
from goldset.exchange.rows import Json, Row, is_blank
from goldset.model.text import did_you_mean

__all__ = ["Columns", "Filling", "fill", "is_native", "messages"]

_RULES = ("agent_behavior", "user_response")
_NAMES = [short(field) for field in FIELDS if field != OURS]


def fill(row: Row, columns: Columns) -> Filling:
    is_entry = is_native(row.values)
    case = Filling(is_ours=is_entry or OURS in row.values)
    cells = {name: value for name, value in row.values.items() if not (is_entry and name in RECORDS)}
    cells = cells if OURS in cells else dict(_open_envelopes(cells, columns))
    guesses = _guesses(cells, columns)
    if not any(known.field == "query" for known in row.known):
        _find_query(cells, guesses, case)
    else:
        guesses = {name: guess for name, guess in guesses.items() if guess.field != "query" or guess.rank < 0}
    taken = set[str]()
    for column, guess in sorted(guesses.items(), key=lambda item: (item[1].field == ARGUMENTS, item[1].rank)):
        # An empty `ground_truth` doesn't make the agent's own `answer` the reference.
        if guess.field == REFERENCE and REFERENCE in taken and is_blank(case.fields.get(REFERENCE)):
            case.keep(column, cells[column])
        else:
            case.put(column, guess, cells[column])
        taken.add(guess.field)
    for column, field, value in row.known:
        if field := columns.asked(column) or field:
            case.put(column, Guess(field, 0), value)
        else:
            case.keep(column, value)
    for column, value in cells.items():
        if column not in guesses:
            _keep_unknown(case, column, value)
    _tier_from_category(case)
    case.finish()
    places = {column: place for place, column in enumerate(cells)}
    case.mapped.sort(key=lambda pair: places.get(pair[0], len(places)))
    records = {name: row.values[name] for name in RECORDS if name in row.values} if is_entry else {}
    try:
        case.fields = flatten(case.fields.pop(OURS, records)) | case.fields
    except AttributeError:
        case.faults.append(f'"{OURS}" was changed')
    return case


def is_native(record: Json) -> bool:
    """Whether a record means to be a goldset entry or draft, be it valid or not."""
    labels = record.get("metadata")
    has_parts = any(isinstance(record.get(name), dict) for name in ("provenance", *_RULES))
    is_filed = isinstance(labels, dict) and {"tier", "category"} <= labels.keys() and "id" in record
    return "query" in record and (has_parts or (is_filed and (CALLS in record or "expected_chunk_ids" in record)))


def _open_envelopes(record: Json, columns: Columns, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """`{"input": {"query": …}}` has the column `input.query`."""
    for key, value in record.items():
        column = prefix + key
        inner = values.structured(value) if isinstance(value, str) and value.startswith("{") else value
        if isinstance(inner, dict) and columns.opens(column) and _holds_columns(column, inner, columns):
            yield from _open_envelopes(inner, columns, f"{column}.")
        else:
            yield column, value


def _holds_columns(column: str, inner: Json, columns: Columns) -> bool:
    """An expected output whose keys mean nothing to us is one structured answer."""
    guess = columns.guess(column)
    if not guess or guess.field != REFERENCE:
        return not messages.is_conversation(inner) or "role" not in inner
    if "name" in inner and _are_calls(inner):
        return False
    guesses = (columns.guess(f"{column}.{key}") for key in inner)
    return not inner or any(guesses)


def _guesses(cells: Json, columns: Columns) -> dict[str, Guess]:
    counts = {name for name in ("turns", "messages", "conversations") if _is_count(cells.get(name))}
    guesses = {column: guess for column in cells if column not in counts and (guess := columns.guess(column))}
    by_letter = {column.lower(): column for column in cells if len(column) == 1}
    if by_letter.keys() == {"q", "a"}:
        guesses.setdefault(by_letter["a"], Guess(REFERENCE, 100))
    if "instruction" in guesses and "input" in guesses and guesses["input"].rank > guesses["instruction"].rank:
        guesses["input"] = Guess("context.input", 0)  # What the instruction is about, as in Alpaca.
    for column, guess in guesses.items():
        value = cells[column]
        if guess.field == "query" and guess.rank >= 0 and messages.is_conversation(value):
            if any(other.field == "query" and other.rank < guess.rank for other in guesses.values()):
                guesses[column] = Guess("history", guess.rank, tentative=True)
        elif guess.field == REFERENCE and guess.rank >= 0 and _are_calls(values.structured(value)):
            guesses[column] = Guess(CALLS, guess.rank + 100)
    return guesses


def _is_count(value: Any) -> bool:
    return isinstance(value, int) or (isinstance(value, str) and value.isdigit())


def _are_calls(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    if not isinstance(first, dict):
        return False
    has_arguments = not first.keys().isdisjoint(("args", "arguments", "parameters", "kwargs"))
    names_tool = isinstance(value, list) and not first.keys().isdisjoint(("tool", "tool_name", "function"))
    return names_tool or ("name" in first and has_arguments)


def _find_query(cells: Json, guesses: dict[str, Guess], case: Filling) -> None:
    """Inputs under names of the team's own: a lone text is the query, and several are it together."""
    if any(guess.field == "query" for guess in guesses.values()):
        return
    inputs = {name: value for name, value in cells.items() if section(name) == "input" and name not in guesses}
    texts = [name for name, value in inputs.items() if isinstance(value, str)]
    if len(texts) == 1:
        guesses[texts[0]] = Guess("query", 0)
    elif inputs:
        case.notices.append("no input is named like a query, so all of them are, as JSON. Pick one: --map query=NAME")
        together = {inner_name(name): cells.pop(name) for name in inputs}
        case.put(", ".join(inputs), Guess("query", 0), values.text(together))


def _keep_unknown(case: Filling, column: str, value: Any) -> None:
    near = did_you_mean(short(column), _NAMES) if case.is_ours else ""
    if case.is_ours and column.startswith(tuple(f"{name}." for name in _RULES)):
        case.faults.append(f'"{column}" is not a known key{near}')
    elif near:
        case.notices.append(f'"{column}" is not a known key, and was kept in {EXTRA}{near}')
    case.keep(column, value)


def _tier_from_category(case: Filling) -> None:
    """Many teams file "edge_case" and "adversarial" as categories."""
    if "metadata.tier" not in case.fields and not case.is_ours:
        for column, field in list(case.mapped):
            if field == "metadata.category":
                with suppress(values.UnfitError):
                    case.put(column, Guess("metadata.tier", 0), values.tier(case.fields[field]))
