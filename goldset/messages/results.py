"""What a tool's result says: its value without wrappers, and whether it is a failure."""

import re
from typing import Any

from goldset.messages.types import RawResult
from goldset.messages.values import Json, as_text, decode, first, python_literal

_TOPICS = "handling|logging|reporting|tracking|monitoring|checking|messaging|correcting"
"""After "Error", these may name the subject of a document. They tell of a failure only with a reason after a colon."""
_HTTP_REASONS = ("Service", "Internal", "Bad", "Gateway", "Too Many", "Not Found")
_ERROR_OPENINGS = (
    r"(?i:(?:tool[ _](?:use_|call |execution )?)?(?:error|exception)(?: ?[:>\]]|\s+-|\s+\(?\d{3}\b|$))",
    rf"Error (?!{_TOPICS})(?:\w+ing|in|while|when|during|from)\b",
    rf"Error (?:{_TOPICS}) (?!(?:in|is|are|and|for|with|of|on|best|guide) \w)[^.\n:]{{1,80}}:",
    r"[\w.]*[a-z](?:Error|Exception)[:(]",
    r"Traceback \(most recent",
    r"Error code:",
    r"Failed to ",
    r"failed in sandbox",  # Codex
    r"Tool (?:call|execution) failed",
    r"An error occurred",
    r"HTTP(?: [Ee]rror)?:? [45]\d\d\b",
    rf"[45]\d\d (?:{'|'.join(_HTTP_REASONS)})",
)
_ERROR_TEXT = re.compile(rf"\W{{0,3}}(?:{'|'.join(_ERROR_OPENINGS)})")
_FAILURE_SIGNS = ("rror", "RROR", "xception", "XCEPTION", "ailed", "alse", "Traceback", "HTTP", *_HTTP_REASONS)
"""A text that tells of a failure holds one of these or a bad status, however it is wrapped and escaped."""
_BAD_STATUS = re.compile(r"status(?:_code|Code)?\W+[45]\d\d\b")
_HTTP_KEYS = frozenset(
    "status status_code statusCode code message detail title type reason body content text data headers url".split()
)
_LONGEST_ERROR = 2000
"""Characters of an error that are kept. The rest is usually a dump of the request."""

_PRINTED_MESSAGE = re.compile(r"""content=('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+") \w+=""")
"""LangChain's tool message, as Python prints it."""
_BLOCK_KEYS = frozenset("type block_type text content annotations meta _meta cache_control id".split())
_FUNCTION_RESPONSE_KEYS = frozenset("id name response will_continue scheduling parts".split())


def unwrapped(result: RawResult) -> tuple[Any, bool]:
    """Return the value that the tool returned, and whether anything around it flags a failure."""
    value = result.value
    failed = result.failed
    while True:
        value = decode(value)
        printed = _PRINTED_MESSAGE.match(value) if type(value) is str and "tool_call_id=" in value else None
        if printed:
            failed = failed or value.endswith(" status='error'")
            value = decode(python_literal(printed[1]))
        if type(value) is dict and "type" in value and _is_block(value):
            value = [value]
        if _are_blocks(value):
            contents = [first(block, "text", "json", "content") for block in value]
            value = contents[0] if len(contents) == 1 else [decode(content) for content in contents]
            continue
        wrapper = _wrapper_fields(value) if type(value) is dict else None
        if not wrapper:
            return value, failed
        failed = failed or wrapper.get("status") == "error" or bool(first(wrapper, "isError", "is_error"))
        value = first(wrapper, "raw_output", "content", "response", "message")


def _are_blocks(value: Any) -> bool:
    return type(value) is list and bool(value) and all(map(_is_block, value))


def _is_block(value: Any) -> bool:
    """Return whether a value is a content block, which only wraps a text."""
    if type(value) is not dict:
        return False
    if first(value, "type", "block_type") in ("text", "input_text"):
        is_passage = not str(value.get("id") or "lc_").startswith("lc_")  # LangChain gives each block such an id.
        return value.keys() <= _BLOCK_KEYS and not is_passage
    return value.keys() in ({"text"}, {"json"})


def _wrapper_fields(value: Json) -> Json | None:
    """Return the fields of what a framework puts around a tool's result, or None if the value is no such wrapper."""
    is_llamaindex = value.keys() >= {"tool_name", "raw_output"}
    is_gemini = {"name", "response"} <= value.keys() <= _FUNCTION_RESPONSE_KEYS
    is_strands = value.keys() == {"message", "id"} and _are_blocks(decode(value["message"]))
    if is_llamaindex or is_gemini or is_strands:
        return value
    if "lc" in value or value.get("type") == "tool":  # LangChain
        inner = first(value, "kwargs", "data")
        value = inner if type(inner) is dict else value
    if "content" in value and ("tool_call_id" in value or _are_blocks(value["content"])):  # LangChain or MCP
        return value
    return None


def failure(result: RawResult | None) -> str | None:
    """Return how a call failed, or None if it didn't. Many failures are flagged nowhere, and show only in the value."""
    if result is None:
        return None
    if not result.failed and type(result.value) is str and not _may_tell_of_failure(result.value):
        return None
    value, failed = unwrapped(result)
    if type(value) is dict:
        reason = first(value, "error", "error_message", "errorMessage")
        has_reason = bool(reason) and type(reason) in (str, dict, bool)
        failed = failed or has_reason or _is_flagged(value)
        if failed and has_reason and type(reason) is str:
            value = reason
        elif not failed and value.keys() == {"result"} and type(value["result"]) is str:
            value = value["result"]
    if failed or (type(value) is str and _ERROR_TEXT.match(value)):
        return error_summary(as_text(value))
    return None


def _may_tell_of_failure(text: str) -> bool:
    """Return whether a result is worth decoding. Most are not, and this is far quicker."""
    for sign in _FAILURE_SIGNS:
        if sign in text:
            return True
    return bool(_BAD_STATUS.search(text))


def _is_flagged(value: Json) -> bool:
    """Return whether an object says that the call failed.

    A status of "failed", or 503 among other facts, is no flag: it may be that of the job that was looked up.
    """
    status = first(value, "status_code", "statusCode", "status")
    is_http_failure = type(status) is int and 400 <= status < 600 and value.keys() <= _HTTP_KEYS
    if status == "error" or is_http_failure or first(value, "success", "ok") is False:
        return True
    is_graphql = value.keys() <= {"errors", "data", "extensions"}
    return is_graphql and bool(value.get("errors")) and not value.get("data")


def error_summary(error: str) -> str:
    """Return an error without its stack, which says where the code is and not what went wrong."""
    before, has_stack, stack = error.partition("Traceback (most recent call last)")
    text = before.strip()
    if has_stack and not text:
        text = stack.strip().rpartition("\n")[2]
    return text[:_LONGEST_ERROR] or "It failed, and no reason was recorded."
