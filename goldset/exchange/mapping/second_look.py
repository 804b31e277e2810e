"""The doubts and notices that only a finished case shows, since they concern several of its columns."""

import re

from goldset.exchange.dotted import CALLS, CONTAINS, EXTRA, REFERENCE, REQUIRED_TOOLS
from goldset.exchange.mapping.columns import Columns
from goldset.exchange.mapping.filling import MappedRow
from goldset.exchange.mapping.names import FAR_FETCHED, envelope_of, is_sure_query
from goldset.model.language.wording import has_phrase
from goldset.model.text import name_words

_ONE_WORD = re.compile(r"[\w./@-]+", re.ASCII)
_PLACEHOLDER = re.compile(r"\{[A-Z][A-Z_\d]{2,}\}")


def take_second_look(case: MappedRow, columns: Columns) -> None:
    """Add to the case what may be wrong with it as a whole."""
    query_columns = [column for column, field in case.mapped if field == "query"]
    if case.is_ours or not query_columns:
        return
    column = query_columns[0]
    _doubt_far_fetched_query(case, column, columns)
    _doubt_rival_query(case, column, columns)
    _doubt_calls_of_earlier_turns(case, column)
    if _PLACEHOLDER.search(case.fields["query"]):
        case.doubts.append(f'"{column}" seems to have a placeholder, which was kept as it is written.')
    _note_actions_as_tools(case, columns)
    _note_phrases_not_in_reference(case)


def _doubt_far_fetched_query(case: MappedRow, column: str, columns: Columns) -> None:
    """Doubt a query of one word from a column whose name is no usual one for a query."""
    guess = columns.guess(column)
    is_far_fetched = guess.rank >= FAR_FETCHED if guess else envelope_of(column) == "input"
    if is_far_fetched and _ONE_WORD.fullmatch(case.fields["query"]):
        case.doubts.append(f'"{column}" is one word, and may not be the query. To name that: --map query=NAME')


def _doubt_rival_query(case: MappedRow, column: str, columns: Columns) -> None:
    """Doubt the query if another column fits as well. `initial_message` and `feedback_message` may be two turns."""
    guess = columns.guess(column)
    if not guess or is_sure_query(guess):
        return
    for other, field in case.mapped:
        if field == EXTRA and other != column and columns.guess(other) == guess:
            case.doubts.append(f'"{other}" may be the query or a later message. See --map query=… and history=…')


def _doubt_calls_of_earlier_turns(case: MappedRow, column: str) -> None:
    """Doubt the calls of a case that lists several user messages and no reply. Some may belong to an earlier one."""
    if (column, "history") not in case.mapped:
        return
    roles = {message["role"] for message in case.fields["history"]} - {"system"}
    if roles == {"user"} and (case.fields.get(CALLS) or case.fields.get(REQUIRED_TOOLS)):
        case.doubts.append(
            f'"{column}" has several messages of the user, and all calls were taken to be due after the last. '
            "Remove those that belong to an earlier one."
        )


def _note_actions_as_tools(case: MappedRow, columns: Columns) -> None:
    """Report a column of "actions" that was taken for tools. It may as well hold labels."""
    for column, field in case.mapped:
        if field != CALLS or columns.chosen_field(column):
            continue
        words = name_words(column)
        if "action" in words or "actions" in words:
            case.notices.append(f'"{column}" was read as the names of tools. If it is a label: --map equals={column}')


def _note_phrases_not_in_reference(case: MappedRow) -> None:
    """Report required phrases that the reference lacks. They are often only hints for a judge."""
    reference = case.fields.get(REFERENCE)
    if reference and not all(has_phrase(reference, phrase) for phrase in case.fields.get(CONTAINS, ())):
        case.notices.append("the reply must have every phrase, but the case's own answer lacks one.")
