"""JSON and YAML that is laid out by columns."""

from typing import Any

from goldset.exchange.limits import UnreadableError
from goldset.exchange.mapping import Columns
from goldset.exchange.mapping.columns import is_sure
from goldset.exchange.rows import Json

_MANY = ("questions", "queries", "prompts", "utterances")
_ONE_CONVERSATION = ("turns", "conversation", "messages", "user_turns")


def by_columns(value: Json, columns: Columns, whole: bool) -> tuple[list[Any], Json]:
    """The rows, if there are any, and the keys that are no columns. Inside a file, only a plural names a column."""
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):  # pandas, orient="split"
        return [value["columns"], *value["data"]], _without(value, ["columns", "data", "index"])
    keys = (key for key in value if is_sure(columns.guess(key)) and key not in _ONE_CONVERSATION)
    key = next((key for key in keys if whole or key.lower() in _MANY), "")
    queries = value.get(key)
    if isinstance(queries, dict) and _are_texts(list(queries.values())):
        return _by_key(value, queries, is_numbered=all(map(str.isdigit, queries)), is_many=key.lower() in _MANY)
    if _are_texts(queries):
        lists = {name: inner for name, inner in value.items() if isinstance(inner, list) and name != "tags"}
        if len(set(map(len, lists.values()))) > 1:
            raise UnreadableError("is laid out by columns, and its lists differ in length. Fill the gaps with null.")
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)], _without(value, lists)
    groups = {name: inner for name, inner in value.items() if whole and not key and _are_questions(inner)}
    rows = [{"query": query, "group": name} for name, queries in groups.items() for query in queries]
    return rows, _without(value, groups)


def _by_key(value: Json, queries: Json, is_numbered: bool, is_many: bool) -> tuple[list[Any], Json]:
    """pandas numbers the rows of each column, and others key them by id."""
    if not is_numbered and not is_many:
        return [], value
    used = {name: inner for name, inner in value.items() if isinstance(inner, dict) and inner.keys() & queries.keys()}
    rows = [
        ({} if is_numbered else {"id": id}) | {name: cells.get(id) for name, cells in used.items()} for id in queries
    ]
    return rows, _without(value, used)


def _are_texts(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, str | None) for item in value)


def _are_questions(value: Any) -> bool:
    return _are_texts(value) and any(text and text.endswith(("?", "？")) for text in value)


def _without(value: Json, keys: Any) -> Json:
    return {name: inner for name, inner in value.items() if name not in keys}
