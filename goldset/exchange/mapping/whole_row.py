"""A row as a case: which of its columns fills each field, given the others and their values."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from goldset.exchange.dotted import (
    ARGUMENTS,
    CALLS,
    CATEGORY,
    EXTRA,
    OURS,
    RECORDS,
    REFERENCE,
    SHOULD_REFUSE,
    TIER,
    flatten,
    short,
)
from goldset.exchange.mapping import values
from goldset.exchange.mapping.calls import are_calls
from goldset.exchange.mapping.columns import Columns
from goldset.exchange.mapping.fields import FIELDS
from goldset.exchange.mapping.filling import Filling, MappedRow
from goldset.exchange.mapping.messages import is_conversation, is_exchange
from goldset.exchange.mapping.names import (
    CHOSEN,
    FAR_FETCHED,
    Guess,
    envelope_of,
    inner_name,
    looks_like_expectation,
    looks_like_fixture,
    looks_like_history,
    looks_like_rule,
    says_expected,
)
from goldset.exchange.mapping.second_look import take_second_look
from goldset.exchange.mapping.values import structured
from goldset.exchange.rows import Json, Row, is_blank
from goldset.messages.attachments import holds_attachment
from goldset.model.text import did_you_mean

Ranks = dict[str, int]

_MAY_BE_OBSERVED = (CALLS, ARGUMENTS, REFERENCE)
"""A column for one of these may as well hold what the agent did."""
_RULE_GROUPS = ("agent_behavior", "user_response")
_OUR_NAMES = [short(field) for field in FIELDS if field != OURS]


def is_native(record: Json) -> bool:
    """Return whether a record means to be a goldset entry or draft, be it valid or not."""
    labels = record.get("metadata")
    has_our_parts = any(isinstance(record.get(name), dict) for name in ("provenance", *_RULE_GROUPS))
    is_filed = isinstance(labels, dict) and {"tier", "category"} <= labels.keys() and "id" in record
    has_expectation = CALLS in record or "expected_chunk_ids" in record
    return "query" in record and (has_our_parts or (is_filed and has_expectation))


def best_ranks(rows: Iterable[Row], columns: Columns) -> Ranks:
    """Return for each field that may as well be what the agent did the rank of its best column in any of the rows."""
    best: Ranks = {}
    for row in rows:
        if OURS in row.values:
            continue
        cells = dict(_open_envelopes(row.values, columns))
        for column, guess in _guesses(cells, columns, {}).items():
            if guess.field in _MAY_BE_OBSERVED and (says_expected(column) or not guess.tentative):
                rank = _rank(column, guess)
                for field in {guess.field, columns.field(column) or guess.field}:
                    best[field] = min(best.get(field, rank), rank)
    return best


def map_row(row: Row, columns: Columns, best: Ranks | None = None) -> MappedRow:
    """Return the case in a row.

    `best` is of the row's whole file, so that an empty `ground_truth` doesn't make the agent's `answer` the reference.
    """
    is_entry = is_native(row.values)
    cells = dict(row.values)
    records = {name: cells.pop(name) for name in RECORDS if is_entry and name in cells}
    if OURS not in cells:
        cells = dict(_open_envelopes(cells, columns))
    case = MappedRow(is_ours=is_entry or OURS in cells, doubts=list(row.doubts), notices=list(row.notices))
    filling = Filling(case)

    if best is None:
        best = best_ranks([row], columns)
    guesses = _guesses(cells, columns, best, is_ours=case.is_ours)
    if any(known.field == "query" for known in row.known):
        guesses = {name: guess for name, guess in guesses.items() if guess.field != "query" or guess.rank == CHOSEN}
    elif not any(guess.field == "query" for guess in guesses.values()):
        _query_from_inputs(cells, guesses, case, filling)

    # The likeliest column comes first, and arguments come after their calls.
    for column, guess in sorted(guesses.items(), key=lambda item: (item[1].field == ARGUMENTS, item[1].rank)):
        filling.put(column, guess, cells[column])
    for column, field, value in row.known:
        filling.put(column, Guess(columns.chosen_field(column) or field), value)
    for column, value in cells.items():
        if column not in guesses:
            _keep_unknown(case, column, value)
    _tier_from_category(case)
    filling.finish()
    take_second_look(case, columns)

    order = {column: index for index, column in enumerate(cells)}
    case.mapped.sort(key=lambda pair: order.get(pair[0], len(order)))
    try:
        case.fields = flatten(case.fields.pop(OURS, records)) | case.fields
    except AttributeError:
        case.faults.append(f'"{OURS}" was changed')
    return case


def _open_envelopes(record: Json, columns: Columns, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the columns of a record, of which `{"input": {"query": …}}` has `input.query`."""
    for key, value in record.items():
        column = prefix + key
        inner = structured(value) if isinstance(value, str) and value.startswith("{") else value
        if isinstance(inner, dict) and columns.opens(column) and _holds_columns(column, inner, columns):
            yield from _open_envelopes(inner, columns, f"{column}.")
        else:
            yield column, value


def _holds_columns(column: str, inner: Json, columns: Columns) -> bool:
    """Return whether an object has further columns, and is neither one message nor one structured answer."""
    if columns.field(column) != REFERENCE:
        return not ("role" in inner and is_conversation(inner))
    if not inner:
        return True
    return not are_calls(inner) and any(columns.guess(f"{column}.{key}") or looks_like_rule(key) for key in inner)


def _guesses(cells: Json, columns: Columns, best: Ranks, *, is_ours: bool = False) -> dict[str, Guess]:
    """Return each column's field by its name, corrected where a value or a neighbour shows another meaning."""
    guesses = {}
    for column, value in cells.items():
        guess = columns.guess(column)
        is_count = column in ("turns", "messages", "conversations") and _is_number(value)
        if guess and not is_count:
            guesses[column] = guess
    by_letter = {column.lower(): column for column in cells if len(column) == 1}
    if by_letter.keys() == {"q", "a"}:
        guesses.setdefault(by_letter["a"], Guess(REFERENCE, FAR_FETCHED))
    if "user" in guesses and guesses["user"].rank != CHOSEN and not guesses.keys().isdisjoint(("text", "body")):
        del guesses["user"]  # It says who wrote the text.
    if "instruction" in guesses and "input" in guesses and guesses["input"].rank > guesses["instruction"].rank:
        guesses["input"] = Guess("context.input")  # What the instruction is about, as in Alpaca.
    guesses = {column: guess for column, guess in guesses.items() if not _is_outranked(column, guess, best)}
    if not is_ours:
        _correct_by_values(guesses, cells)
    return guesses


def _correct_by_values(guesses: dict[str, Guess], cells: Json) -> None:
    best_query = min((guess.rank for guess in guesses.values() if guess.field == "query"), default=None)
    for column, value in cells.items():
        guess = guesses.get(column)
        if guess and guess.rank == CHOSEN:
            continue
        if guess and guess.field == "query":
            if guess.rank != best_query and is_conversation(value):
                guesses[column] = Guess("history", guess.rank, tentative=True)
        elif guess and guess.field == REFERENCE and are_calls(structured(value)):
            guesses[column] = Guess(CALLS, guess.rank + FAR_FETCHED)
        elif values.says_refuse(value) and looks_like_expectation(column):
            guesses[column] = Guess(SHOULD_REFUSE, FAR_FETCHED)
            cells[column] = True
        elif (
            looks_like_history(column)
            and (not guess or guess.field == "context")
            and is_conversation(structured(value))
        ):
            guesses[column] = Guess("history", FAR_FETCHED)


def _rank(column: str, guess: Guess) -> int:
    return CHOSEN if says_expected(column) else guess.rank


def _is_outranked(column: str, guess: Guess, best: Ranks) -> bool:
    return guess.field in best and guess.step is None and _rank(column, guess) > best[guess.field]


def _is_number(value: Any) -> bool:
    return isinstance(value, int) or (isinstance(value, str) and value.isdigit())


def _query_from_inputs(cells: Json, guesses: dict[str, Guess], case: MappedRow, filling: Filling) -> None:
    """Find the query among inputs with names of the team's own. A lone text is it, and several are it together."""
    inputs = [name for name in cells if envelope_of(name) == "input" and name not in guesses]
    texts = [name for name in inputs if isinstance(cells[name], str)]
    if len(texts) == 1:
        guesses[texts[0]] = Guess("query")
    elif inputs:
        case.doubts.append("no input is named like a query, so all of them are, as JSON. Pick one: --map query=NAME")
        together = {inner_name(name): cells.pop(name) for name in inputs}
        filling.put(", ".join(inputs), Guess("query"), values.text(together))


def _keep_unknown(case: MappedRow, column: str, value: Any) -> None:
    """Keep a column that fills no field, and report it if the case may be weaker or incomplete without it."""
    case.keep(column, value)
    if case.is_ours:
        suggestion = did_you_mean(short(column), _OUR_NAMES)
        if column.startswith(tuple(f"{name}." for name in _RULE_GROUPS)):
            case.faults.append(f'"{column}" is not a known key{suggestion}')
        elif suggestion:
            case.notices.append(f'"{column}" is not a known key, and was kept in {EXTRA}{suggestion}')
    elif is_blank(value) or value in ([], {}):
        return
    elif holds_attachment(short(column), value) and not looks_like_expectation(column):
        case.doubts.append(f'"{column}" names an image or another attachment, which the query lacks.')
    elif looks_like_expectation(column) or (looks_like_rule(column) and not envelope_of(column)):
        case.notices.append(f'"{column}" looks like an expectation, but fits no rule and is not checked. See --map.')
    elif looks_like_fixture(column):
        case.doubts.append(f'"{column}" seems to set up what the tools return, which the case lacks.')
    elif looks_like_history(column) and envelope_of(column) != "input":
        case.doubts.append(f'"{column}" may say what came before the query. If so: --map history={short(column)}')
    elif envelope_of(column) != "input" and is_exchange(value):
        case.doubts.append(f'"{column}" is a conversation, which the case lacks. For logs, use: goldset add-from-trace')


def _tier_from_category(case: MappedRow) -> None:
    """Many teams file "edge_case" and "adversarial" as categories."""
    column = next((column for column, field in case.mapped if field == CATEGORY), None)
    if column and TIER not in case.fields and not case.is_ours:
        with suppress(values.UnfitError):
            case.add(column, TIER, values.tier(case.fields[CATEGORY]))
