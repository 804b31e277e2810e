"""Finds the ids of retrieved passages. Outside OpenInference they have no standard place."""

import re
from collections.abc import Iterator
from typing import Any

from goldset.model.text import name_words
from goldset.traces.values import Json, decode

_CHUNK_IDS = ("chunk_id", "chunkId", "passage_id")
_DOCUMENT_IDS = ("doc_id", "docId", "document_id", "documentId")
_IDS = (*_CHUNK_IDS, "id", "id_", "_id", "node_id", *_DOCUMENT_IDS, "file_id", "source_id")
_TEXTS = frozenset("text content page_content pageContent snippet passage chunk chunk_text excerpt document".split())
_SCORES = frozenset("score _score similarity relevance relevance_score distance _distance".split())
_RECORD_KEYS = frozenset("role author sender from user price status done completed priority assignee".split())
_INNER = ("node", "document", "kwargs", "chunk")
_LIBRARY_WORDS = frozenset("retrieve retriever retrieval kb knowledge docs articles faq rag chunks passages".split())
_ANCHORED = re.compile(r"(?<![\w./:#-])\w[\w./-]{0,200}#[\w-]+")
_DOCUMENT_REPR = re.compile(r"\bDocument\(id='([^']+)'")
_DEEPEST = 6


def chunk_ids(value: Any, tool: str | None = None) -> list[str]:
    """The ids of the passages in a tool's result or, with no tool, in a retriever's output."""
    words = set(name_words(tool or "retriever"))
    is_library, value = not words.isdisjoint(_LIBRARY_WORDS), decode(value)
    if type(value) is str:
        found = _DOCUMENT_REPR.findall(value) or (_ANCHORED.findall(value) if is_library or "search" in words else [])
    else:
        found = list(_search(value, is_library, listed=tool is None, depth=0))
    return list(dict.fromkeys(found))


def _search(value: Any, is_library: bool, listed: bool, depth: int) -> Iterator[str]:
    if depth > _DEEPEST:
        return
    if type(value) is list:
        for item in value:
            if type(item) is str and _ANCHORED.fullmatch(item):
                yield item
            else:
                yield from _search(decode(item), is_library, True, depth + 1)
    elif type(value) is dict:
        if (id := _chunk_id(value, is_library, listed)) is not None:
            yield str(id)
            return
        for key, item in value.items():
            if type(item) is list and (key in ("chunk_ids", "chunkIds") or (key == "ids" and "documents" in value)):
                ids = item[0] if item and type(item[0]) is list else item  # Chroma gives a list for each query.
                yield from (str(id) for id in ids if type(id) in (str, int))
            else:
                yield from _search(decode(item), is_library, listed and key in _INNER, depth + 1)


def _chunk_id(item: Json, is_library: bool, listed: bool) -> Any:
    """Orders, users and messages have an `id` too, so that key counts only beside signs of a passage."""
    about = decode(item.get("metadata"))
    about = about if type(about) is dict else {}
    if (own := _id_in(_CHUNK_IDS, item)) is not None:
        return own
    if item.get("type") == "search_result":  # Anthropic's block for a passage that may be cited.
        return _id_in(("source",), item)
    if not listed or (id := _id_in(_IDS, item, about)) is None:
        return _id_in(_CHUNK_IDS, about)
    keys = item.keys() | about.keys()
    has_text, has_score = not keys.isdisjoint(_TEXTS), not keys.isdisjoint(_SCORES)
    is_document = has_text or has_score or not keys.isdisjoint((*_CHUNK_IDS, *_DOCUMENT_IDS))
    is_passage = (has_text and has_score) or (is_document and _RECORD_KEYS.isdisjoint(item))
    return id if is_library or is_passage or _ANCHORED.fullmatch(str(id)) else None


def _id_in(names: tuple[str, ...], *places: Json) -> Any:
    given = (place.get(name) for place in places for name in names)
    return next((id for id in given if type(id) in (str, int) and id != ""), None)
