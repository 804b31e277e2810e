"""Finds the ids of retrieved passages. Outside OpenInference they have no standard place."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from goldset.model.text import name_words
from goldset.traces.values import Json, as_object, decode

_CHUNK_IDS = ("chunk_id", "chunkId", "passage_id", "passageId")
_DOCUMENT_IDS = ("doc_id", "docId", "document_id", "documentId")
_IDS = (*_CHUNK_IDS, "id", "id_", "_id", "node_id", *_DOCUMENT_IDS, "file_id", "source_id")
_ID_WORDS = frozenset({"id", "uid", "uuid", "ref"})
_OWNERS = frozenset(
    "user customer account tenant org organization author owner project workspace collection index dataset "
    "session conversation request run trace parent".split()
)
"""What a passage may have the id of, beside its own."""
_TEXTS = frozenset("text content page_content pageContent snippet passage chunk chunk_text excerpt document".split())
_OTHER_TEXTS = frozenset("body summary answer".split())
"""A passage's text in the result of a search, and anything elsewhere."""
_SCORES = frozenset("score _score similarity relevance relevance_score distance _distance".split())
_RECORD_KEYS = frozenset("role author sender from user price status done completed priority assignee".split())
_INNER = ("node", "document", "kwargs", "chunk")
_LIBRARY_WORDS = frozenset("retrieve retriever retrieval kb knowledge docs articles faq rag chunks passages".split())
_ANCHORED = re.compile(r"(?<![\w./:#-])\w[\w./-]{0,200}#[\w-]+")
_LABELLED = re.compile(
    r"""(?:^\[(?:id[:=] ?)?|^<\w+ id=["'])([A-Za-z][\w.:/#-]{0,200}\d\w{0,20})[\]"']""", re.MULTILINE
)
"""As in `[returns-4] Worn boots…` and `<doc id="returns-4">`."""
_DOCUMENT_REPR = re.compile(r"\bDocument\(id='([^']+)'")
_DEEPEST = 6


class _Finder(NamedTuple):
    """What the name of a tool says about its results."""

    is_library: bool
    is_search: bool


def chunk_ids(value: Any, tool: str | None = None) -> list[str]:
    """The ids of the passages in a tool's result or, with no tool, in a retriever's output."""
    words = set(name_words(tool or "retriever"))
    is_library = not words.isdisjoint(_LIBRARY_WORDS)
    finder = _Finder(is_library, is_library or "search" in words)
    value = decode(value)
    if type(value) is dict and value.keys() == {"result"}:  # ADK wraps whatever isn't an object.
        value = decode(value["result"])
    found = _in_text(value, finder) if type(value) is str else _search(value, finder, listed=tool is None, depth=0)
    return list(dict.fromkeys(found))


def _in_text(text: str, finder: _Finder) -> list[str]:
    found = _DOCUMENT_REPR.findall(text)
    return (found or _LABELLED.findall(text) or _ANCHORED.findall(text)) if finder.is_search else found


def _search(value: Any, finder: _Finder, listed: bool, depth: int) -> Iterator[str]:
    if depth > _DEEPEST:
        return
    if type(value) is list:
        for item in map(decode, value):
            if type(item) is str:
                yield from [item] if _ANCHORED.fullmatch(item) else _DOCUMENT_REPR.findall(item)
            else:
                yield from _search(item, finder, True, depth + 1)
    elif type(value) is dict:
        if (id := _chunk_id(value, finder, listed)) is not None:
            yield str(id)
            return
        for key, item in value.items():
            if type(item) is list and (key in ("chunk_ids", "chunkIds") or (key == "ids" and "documents" in value)):
                ids = item[0] if item and type(item[0]) is list else item  # Chroma gives a list for each query.
                yield from (str(id) for id in ids if type(id) in (str, int))
            else:
                yield from _search(decode(item), finder, listed and key in _INNER, depth + 1)


def _chunk_id(item: Json, finder: _Finder, listed: bool) -> Any:
    """Orders, users and messages have an `id` too, so that key counts only beside signs of a passage."""
    about = as_object(item.get("metadata"))
    if (own := _id_in(_CHUNK_IDS, item)) is not None:
        return own
    if item.get("type") == "search_result":  # Anthropic's block for a passage that may be cited.
        return _id_in(("source",), item)
    if not listed:
        return _id_in(_CHUNK_IDS, about)
    keys = item.keys() | about.keys()
    has_text = not keys.isdisjoint(_TEXTS) or (finder.is_search and not keys.isdisjoint(_OTHER_TEXTS))
    has_score, is_record = not keys.isdisjoint(_SCORES), not _RECORD_KEYS.isdisjoint(item)
    if (id := _id_in(_IDS, item, about)) is None:
        is_passage = has_text and (has_score or finder.is_library or (finder.is_search and not is_record))
        return _id_in([key for key in (*item, *about) if _names_own_id(key)], item, about) if is_passage else None
    is_document = has_text or (has_score and "name" not in item) or not keys.isdisjoint((*_CHUNK_IDS, *_DOCUMENT_IDS))
    is_passage = (has_text and has_score) or (is_document and not is_record)
    return id if finder.is_library or is_passage or _ANCHORED.fullmatch(str(id)) else None


def _names_own_id(key: str) -> bool:
    """Such as `article_id` or `ref`."""
    words = name_words(key)
    return bool(words) and words[-1] in _ID_WORDS and _OWNERS.isdisjoint(words)


def _id_in(names: Sequence[str], *places: Json) -> Any:
    given = (place.get(name) for place in places for name in names)
    return next((id for id in given if type(id) in (str, int) and id != ""), None)
