"""What a tool's result says: its value without wrappers, whether it is a failure, and the chunks in it."""

import re
from collections.abc import Iterator
from typing import Any

from goldset.model.text import name_words
from goldset.traces.speech import Result
from goldset.traces.values import Json, as_text, decode, first

_ERROR_TEXT = re.compile(
    r"\W{0,3}(?:(?i:(?:tool[ _](?:use_|call |execution )?)?(?:error|exception)(?: ?[:>\]]|\s+-|\s+\(?\d{3}\b|$))"
    r"|Error (?:\w+ing|in|while|when|during|from|code)\b|[\w.]*[a-z](?:Error|Exception)[:(]|Traceback \(most recent"
    r"|An error occurred|HTTP(?: [Ee]rror)?:? [45]\d\d\b|[45]\d\d (?:Service|Internal|Bad|Gateway|Too Many|Not Found))"
)
_MAY_HOLD_ERROR = re.compile(r"[eE]rror|fail")
_LONGEST_ERROR = 2000

_OWN_IDS = ("chunk_id", "chunkId", "passage_id", "node_id")
_IDS = (*_OWN_IDS, "id", "id_", "_id", "doc_id", "docId", "document_id", "documentId", "file_id")
_TEXTS = frozenset("text content page_content pageContent snippet passage chunk chunk_text excerpt".split())
_SCORES = frozenset("score _score similarity distance relevance relevance_score".split())
_RECORD_KEYS = frozenset("role author sender from user price status done completed".split())
_LIBRARY_WORDS = frozenset("retrieve retriever retrieval kb knowledge docs documents articles faq rag chunks".split())
_ANCHORED_ID = re.compile(r"[^\s#]+#[^\s#]+")
_DEEPEST_CHUNK = 5


def unwrapped(result: Result) -> tuple[Any, bool]:
    """The value that the tool returned, and whether anything around it flags a failure."""
    value, failed = result.value, result.failed
    while True:
        value = decode(value)
        if type(value) is list and value and all(map(_is_block, value)):
            blocks = [first(block, "text", "json", "content") for block in value]
            value = blocks[0] if len(blocks) == 1 else [decode(block) for block in blocks]
        elif type(value) is dict and (fields := _wrapper(value)):
            failed = failed or fields.get("status") == "error" or bool(first(fields, "isError", "is_error"))
            value = first(fields, "content", "update")
        else:
            return value, failed


def _is_block(value: Any) -> bool:
    if type(value) is not dict:
        return False
    if value.get("type") in ("text", "input_text"):
        return value.keys() <= {"type", "text", "content", "annotations", "meta", "_meta", "cache_control", "id"}
    return value.keys() in ({"text"}, {"json"})


def _wrapper(value: Json) -> Json | None:
    """A LangChain tool message, or the result of an MCP call."""
    fields = first(value, "kwargs", "data") if "lc" in value or value.get("type") == "tool" else None
    fields = fields if type(fields) is dict else value
    if "content" not in fields:
        return None
    blocks = fields["content"]
    is_mcp = type(blocks) is list and blocks and all(map(_is_block, blocks))
    return fields if is_mcp or "tool_call_id" in fields else None


def failure(result: Result | None) -> str | None:
    """How the call failed. Many failures are flagged nowhere, and show only in the result."""
    if result is None:
        return None
    raw = result.value
    if not result.failed and type(raw) is str and not _MAY_HOLD_ERROR.search(raw) and not _ERROR_TEXT.match(raw):
        return None
    value, failed = unwrapped(result)
    if type(value) is dict:
        reason = first(value, "error", "error_message", "errorMessage")
        failed = failed or value.get("status") == "error" or (bool(reason) and type(reason) in (str, dict, bool))
        if not failed and type(value.get("result")) is str and len(value) == 1:
            value = value["result"]
        elif failed and type(reason) is str and reason:
            value = reason
    if failed or (type(value) is str and _ERROR_TEXT.match(value)):
        return as_text(value).strip()[:_LONGEST_ERROR] or "The tool failed."
    return None


def chunk_ids(value: Any, tool: str | None = None) -> list[str]:
    """The ids of the passages in a tool's result or, with no tool, in a retriever's output."""
    is_library = tool is None or bool(_LIBRARY_WORDS.intersection(name_words(tool)))
    return list(dict.fromkeys(_chunk_ids(decode(value), is_library, listed=tool is None, depth=0)))


def _chunk_ids(value: Any, is_library: bool, listed: bool, depth: int) -> Iterator[str]:
    if depth > _DEEPEST_CHUNK:
        return
    if type(value) is list:
        for item in value:
            if type(item) is str and _ANCHORED_ID.fullmatch(item) and "://" not in item:
                yield item
            else:
                yield from _chunk_ids(decode(item), is_library, True, depth + 1)
    elif type(value) is dict:
        if (id := _chunk_id(value, is_library, listed)) is not None:
            yield str(id)
            return
        for key, item in value.items():
            if key in ("chunk_ids", "chunkIds") and type(item) is list:
                yield from (str(id) for id in item if type(id) in (str, int))
            else:
                is_inner = listed and key in ("node", "document", "kwargs", "chunk")
                yield from _chunk_ids(decode(item), is_library, is_inner, depth + 1)


def _chunk_id(item: Json, is_library: bool, listed: bool) -> Any:
    """Orders, users and messages have an `id` too, so that key counts only beside signs of a passage."""
    about = decode(item.get("metadata"))
    about = about if type(about) is dict else {}
    if (own := _id_in(item, _OWN_IDS)) is not None:
        return own
    id = next((id for id in (_id_in(item, _IDS), _id_in(about, _IDS)) if id is not None), None)
    if not listed or id is None:
        return _id_in(about, _OWN_IDS)
    keys = item.keys() | about.keys()
    has_text, has_score = not keys.isdisjoint(_TEXTS), not keys.isdisjoint(_SCORES)
    is_record = not _RECORD_KEYS.isdisjoint(item)
    is_passage = (has_text and has_score) or (not is_record and (has_text or has_score))
    return id if is_library or is_passage or _ANCHORED_ID.fullmatch(str(id)) else None


def _id_in(fields: Json, names: tuple[str, ...]) -> Any:
    return next((id for name in names if type(id := fields.get(name)) in (str, int) and id != ""), None)
