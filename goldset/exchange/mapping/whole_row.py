"""A row as a case: which of its columns fills each field, given the others and their values."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from goldset.exchange.dotted import ARGUMENTS, CALLS, CATEGORY, EXTRA, OURS, RECORDS, REFERENCE, TIER, flatten, short
from goldset.exchange.mapping import values
from goldset.exchange.mapping.calls import are_calls
from goldset.exchange.mapping.columns import Columns
from goldset.exchange.mapping.draft_fields import DraftFields
from goldset.exchange.mapping.fields import FIELDS
from goldset.exchange.mapping.filling import Filling
from goldset.exchange.mapping.messages import is_conversation
from goldset.exchange.mapping.names import CHOSEN, FAR_FETCHED, Guess, envelope_of, inner_name, says_expected
from goldset.exchange.mapping.wrappers import structured
from goldset.exchange.rows import Json, Row
from goldset.model.text import did_you_mean

Ranks = dict[str, int]

_CONTESTED = (CALLS, ARGUMENTS, REFERENCE)
_RULES = ("agent_behavior", "user_response")
_OUR_NAMES = [short(field) for field in FIELDS if field != OURS]


def is_native(record: Json) -> bool:
    """Whether a record means to be a goldset entry or draft, be it valid or not."""
    labels = record.get("metadata")
    has_parts = any(isinstance(record.get(name), dict) for name in ("provenance", *_RULES))
    is_filed = isinstance(labels, dict) and {"tier", "category"} <= labels.keys() and "id" in record
    return "query" in record and (has_parts or (is_filed and (CALLS in record or "expected_chunk_ids" in record)))


def best_ranks(rows: Iterable[Row], columns: Columns) -> Ranks:
    """For each field that may as well be what the agent did, the rank of the best column in any of the rows."""
    best: Ranks = {}
    for row in rows:
        cells = {} if OURS in row.values else dict(_open_envelopes(row.values, columns))
        for column, guess in _guesses(cells, columns, {}).items():
            if guess.field in _CONTESTED and (says_expected(column) or not guess.tentative):
                for field in {guess.field, columns.field(column) or guess.field}:
                    best[field] = min(best.get(field, rank := _rank(column, guess)), rank)
    return best


def map_row(row: Row, columns: Columns, best: Ranks | None = None) -> DraftFields:
    """`best` is of the row's file, so that an empty `ground_truth` doesn't make the agent's `answer` the reference."""
    is_entry, cells = is_native(row.values), dict(row.values)
    records = {name: cells.pop(name) for name in RECORDS if is_entry and name in cells}
    cells = cells if OURS in cells else dict(_open_envelopes(cells, columns))
    case = DraftFields(is_ours=is_entry or OURS in cells)
    best = best_ranks([row], columns) if best is None else best
    filling, guesses = Filling(case), _guesses(cells, columns, best, is_ours=case.is_ours)
    if any(known.field == "query" for known in row.known):
        guesses = {name: guess for name, guess in guesses.items() if guess.field != "query" or guess.rank == CHOSEN}
    elif not any(guess.field == "query" for guess in guesses.values()):
        _query_from_inputs(cells, guesses, case, filling)
    # The likeliest column first, and arguments after their calls.
    for column, guess in sorted(guesses.items(), key=lambda item: (item[1].field == ARGUMENTS, item[1].rank)):
        filling.put(column, guess, cells[column])
    for column, field, value in row.known:
        filling.put(column, Guess(columns.chosen_field(column) or field), value)
    for column, value in cells.items():
        if column not in guesses:
            _keep_unknown(case, column, value)
    _tier_from_category(case)
    filling.finish()
    places = {column: place for place, column in enumerate(cells)}
    case.mapped.sort(key=lambda pair: places.get(pair[0], len(places)))
    try:
        case.fields = flatten(case.fields.pop(OURS, records)) | case.fields
    except AttributeError:
        case.faults.append(f'"{OURS}" was changed')
    return case


def _open_envelopes(record: Json, columns: Columns, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """`{"input": {"query": …}}` has the column `input.query`."""
    for key, value in record.items():
        column = prefix + key
        inner = structured(value) if isinstance(value, str) and value.startswith("{") else value
        if isinstance(inner, dict) and columns.opens(column) and _holds_columns(column, inner, columns):
            yield from _open_envelopes(inner, columns, f"{column}.")
        else:
            yield column, value


def _holds_columns(column: str, inner: Json, columns: Columns) -> bool:
    """An expected output whose keys mean nothing to us is one structured answer."""
    if columns.field(column) != REFERENCE:
        return not ("role" in inner and is_conversation(inner))
    return not inner or (not are_calls(inner) and any(columns.guess(f"{column}.{key}") for key in inner))


def _guesses(cells: Json, columns: Columns, best: Ranks, *, is_ours: bool = False) -> dict[str, Guess]:
    """By name, and corrected where the value or a neighbour shows that the name means something else."""
    counts = {name for name in ("turns", "messages", "conversations") if _is_count(cells.get(name))}
    guesses = {column: guess for column in cells if column not in counts and (guess := columns.guess(column))}
    by_letter = {column.lower(): column for column in cells if len(column) == 1}
    if by_letter.keys() == {"q", "a"}:
        guesses.setdefault(by_letter["a"], Guess(REFERENCE, FAR_FETCHED))
    if "instruction" in guesses and "input" in guesses and guesses["input"].rank > guesses["instruction"].rank:
        guesses["input"] = Guess("context.input")  # What the instruction is about, as in Alpaca.
    guesses = {column: guess for column, guess in guesses.items() if not _is_outranked(column, guess, best)}
    if is_ours:
        return guesses
    best_query = min((guess.rank for guess in guesses.values() if guess.field == "query"), default=0)
    for column, guess in guesses.items():
        if guess.field == "query" and guess.rank > best_query and is_conversation(cells[column]):
            guesses[column] = Guess("history", guess.rank, tentative=True)
        elif guess.field == REFERENCE and guess.rank != CHOSEN and are_calls(structured(cells[column])):
            guesses[column] = Guess(CALLS, guess.rank + FAR_FETCHED)
    return guesses


def _rank(column: str, guess: Guess) -> int:
    return CHOSEN if says_expected(column) else guess.rank


def _is_outranked(column: str, guess: Guess, best: Ranks) -> bool:
    return guess.field in best and guess.step is None and _rank(column, guess) > best[guess.field]


def _is_count(value: Any) -> bool:
    return isinstance(value, int) or (isinstance(value, str) and value.isdigit())


def _query_from_inputs(cells: Json, guesses: dict[str, Guess], case: DraftFields, filling: Filling) -> None:
    """Inputs under names of the team's own: a lone text is the query, and several are it together."""
    inputs = [name for name in cells if envelope_of(name) == "input" and name not in guesses]
    texts = [name for name in inputs if isinstance(cells[name], str)]
    if len(texts) == 1:
        guesses[texts[0]] = Guess("query")
    elif inputs:
        case.notices.append("no input is named like a query, so all of them are, as JSON. Pick one: --map query=NAME")
        together = {inner_name(name): cells.pop(name) for name in inputs}
        filling.put(", ".join(inputs), Guess("query"), values.text(together))


def _keep_unknown(case: DraftFields, column: str, value: Any) -> None:
    near = did_you_mean(short(column), _OUR_NAMES) if case.is_ours else ""
    if case.is_ours and column.startswith(tuple(f"{name}." for name in _RULES)):
        case.faults.append(f'"{column}" is not a known key{near}')
    elif near:
        case.notices.append(f'"{column}" is not a known key, and was kept in {EXTRA}{near}')
    case.keep(column, value)


def _tier_from_category(case: DraftFields) -> None:
    """Many teams file "edge_case" and "adversarial" as categories."""
    column = next((column for column, field in case.mapped if field == CATEGORY), None)
    if column and TIER not in case.fields and not case.is_ours:
        with suppress(values.UnfitError):
            case.add(column, TIER, values.tier(case.fields[CATEGORY]))
