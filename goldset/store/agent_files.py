"""The agent's own files that a dataset refers to: its tool definitions and its chunk index."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from goldset.errors import InvalidError
from goldset.model.problem import Problem
from goldset.model.tools import Tool, parse_tools

_ID_KEYS = ("id", "chunk_id", "_id", "doc_id")
_TEXT_KEYS = ("text", "content", "page_content", "document")


def read_tools(path: Path) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    for value, where in _values(path, "tools file"):
        is_list = isinstance(value, dict) and value.keys() & {"result", "tools", "functions"}
        tools |= parse_tools(value if is_list else [value], where)
    return tools


def read_chunks(path: Path) -> dict[str, str | None]:
    """JSON or JSON Lines of ids or of objects with an id and a text; in a .txt file, one id per line."""
    if path.suffix.lower() == ".txt" and path.is_file():
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        return dict.fromkeys(filter(None, map(str.strip, lines)))
    return dict(_chunk(value, where) for value, where in _values(path, "chunk index"))


def _chunk(value: Any, where: str) -> tuple[str, str | None]:
    fields = {key.lower(): item for key, item in value.items()} if isinstance(value, dict) else {"id": value}
    id, text = (next((fields[key] for key in keys if key in fields), None) for keys in (_ID_KEYS, _TEXT_KEYS))
    if not isinstance(id, str | int):
        raise InvalidError(f'{where}: a chunk is an id, or an object with an "id" and a "text".')
    return str(id), text if isinstance(text, str) else None


def _values(path: Path, what: str) -> Iterator[tuple[Any, str]]:
    from goldset.sources import find_sources, read_records

    if not path.is_file():
        raise InvalidError(f"The {what} {path} is missing.")
    for record in read_records(find_sources([path])[0]):
        if isinstance(record, Problem):
            raise InvalidError(str(record))
        yield record.value, record.where
