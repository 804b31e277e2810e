"""What a tool's result says: its value without wrappers, and whether it is a failure."""

import re
from typing import Any

from goldset.traces.speech import Result
from goldset.traces.values import Json, as_text, decode, first, python_literal

_ERROR_TEXT = re.compile(
    r"\W{0,3}(?:(?i:(?:tool[ _](?:use_|call |execution )?)?(?:error|exception)(?: ?[:>\]]|\s+-|\s+\(?\d{3}\b|$))"
    r"|Error (?:\w+ing|in|while|when|during|from)\b|[\w.]*[a-z](?:Error|Exception)[:(]|Traceback \(most recent"
    r"|Error code:|Failed to |Tool (?:call|execution) failed"
    r"|An error occurred|HTTP(?: [Ee]rror)?:? [45]\d\d\b|[45]\d\d (?:Service|Internal|Bad|Gateway|Too Many|Not Found))"
)
_PRINTED_MESSAGE = re.compile(r"""content=('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+") \w+=""")
"""LangChain's tool message, as Python prints it."""
_DENIAL = re.compile(r"(?:success|ok)\W+[fF]alse")
_BAD_STATUS = re.compile(r"status(?:_code|Code)?\W+[45]\d\d\b")
_BLOCK_KEYS = frozenset("type block_type text content annotations meta _meta cache_control id".split())
_FUNCTION_RESPONSE = frozenset("id name response will_continue scheduling parts".split())
_HTTP_KEYS = frozenset(
    "status status_code statusCode code message detail title type reason body content text data headers url".split()
)
_LONGEST_ERROR = 2000


def unwrapped(result: Result) -> tuple[Any, bool]:
    """The value that the tool returned, and whether anything around it flags a failure."""
    value, failed = result.value, result.failed
    while True:
        value = decode(value)
        if type(value) is str and "tool_call_id=" in value and (printed := _PRINTED_MESSAGE.match(value)):
            value, failed = decode(python_literal(printed[1])), failed or value.endswith(" status='error'")
        if type(value) is dict and "type" in value and _is_block(value):
            value = [value]
        if _are_blocks(value):
            blocks = [first(block, "text", "json", "content") for block in value]
            value = blocks[0] if len(blocks) == 1 else [decode(block) for block in blocks]
        elif type(value) is dict and (fields := _wrapper(value)):
            failed = failed or fields.get("status") == "error" or bool(first(fields, "isError", "is_error"))
            value = first(fields, "raw_output", "content", "response", "message")
        else:
            return value, failed


def _are_blocks(value: Any) -> bool:
    return type(value) is list and bool(value) and all(map(_is_block, value))


def _is_block(value: Any) -> bool:
    if type(value) is not dict:
        return False
    if first(value, "type", "block_type") in ("text", "input_text"):
        is_passage = not str(value.get("id") or "lc_").startswith("lc_")  # LangChain gives each block such an id.
        return value.keys() <= _BLOCK_KEYS and not is_passage
    return value.keys() in ({"text"}, {"json"})


def _wrapper(value: Json) -> Json | None:
    """What LlamaIndex, Gemini, Strands, LangChain or MCP puts around a tool's result."""
    if value.keys() >= {"tool_name", "raw_output"} or ({"name", "response"} <= value.keys() <= _FUNCTION_RESPONSE):
        return value
    if value.keys() == {"message", "id"} and _are_blocks(decode(value["message"])):
        return value
    fields = first(value, "kwargs", "data") if "lc" in value or value.get("type") == "tool" else None
    fields = fields if type(fields) is dict else value
    return fields if "content" in fields and ("tool_call_id" in fields or _are_blocks(fields["content"])) else None


def failure(result: Result | None) -> str | None:
    """How the call failed. Many failures are flagged nowhere, and show only in the result."""
    if result is None:
        return None
    raw = result.value
    if not result.failed and type(raw) is str and not _may_tell_of_failure(raw):
        return None
    value, failed = unwrapped(result)
    if type(value) is dict:
        reason = first(value, "error", "error_message", "errorMessage")
        failed = failed or _is_flagged(value) or (bool(reason) and type(reason) in (str, dict, bool))
        if not failed and type(value.get("result")) is str and len(value) == 1:
            value = value["result"]
        elif failed and type(reason) is str and reason:
            value = reason
    if failed or (type(value) is str and _ERROR_TEXT.match(value)):
        return summary(as_text(value))
    return None


def _may_tell_of_failure(text: str) -> bool:
    """Most results need not be decoded."""
    is_denial = "alse" in text and _DENIAL.search(text)
    return bool("rror" in text or is_denial or _BAD_STATUS.search(text) or _ERROR_TEXT.match(text))


def _is_flagged(value: Json) -> bool:
    """A status of "failed", or 503 among other facts, is no flag: it may be that of the job that was looked up."""
    status = first(value, "status_code", "statusCode", "status")
    is_http_failure = type(status) is int and 400 <= status < 600 and value.keys() <= _HTTP_KEYS
    if status == "error" or is_http_failure or first(value, "success", "ok") is False:
        return True
    return bool(value.get("errors")) and not value.get("data") and value.keys() <= {"errors", "data", "extensions"}


def summary(error: str) -> str:
    """Without the stack, which says where the code is and not what went wrong."""
    before, found, stack = error.partition("Traceback (most recent call last)")
    text = (before.strip() or stack.strip().rpartition("\n")[2]) if found else error.strip()
    return text[:_LONGEST_ERROR] or "It failed, and no reason was recorded."
