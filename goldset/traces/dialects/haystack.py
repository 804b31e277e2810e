"""Haystack's messages as Python prints them. OpenInference's own copy of them leaves out calls and results."""

import re
from typing import Any

from goldset.traces.values import Json, as_object, python_literal

_PRINTED = re.compile(r"ChatMessage\(_role=<ChatRole\.\w+: '(\w+)'>, _content=(\[.*\]), _name=", re.DOTALL)


def printed_messages(payload: Any, key: str) -> list[Json]:
    """Those under the key, with Anthropic's blocks as content. Empty unless all of them can be read."""
    if type(payload) is not str or "ChatMessage(_role=" not in payload:
        return []
    messages: list[Json] = []
    for item in _under(as_object(payload), key):
        match = _PRINTED.match(str(item))
        if not match or (content := python_literal(match[2], _block)) is None:
            return []
        messages.append({"role": match[1], "content": content})
    return messages


def _under(fields: Json, key: str) -> Any:
    """A pipeline files them under the name of their component."""
    inner = (_under(value, key) for value in fields.values() if type(value) is dict)
    return fields.get(key) or next(filter(None, inner), ())


def _block(kind: str, fields: Json) -> Json:
    if kind == "ToolCall":
        return {"type": "tool_use", "id": fields.get("id"), "name": fields["tool_name"], "input": fields["arguments"]}
    if kind == "ToolCallResult":
        told = {"content": fields["result"], "is_error": fields.get("error")}
        return {"type": "tool_result", "tool_use_id": fields["origin"]["id"], **told}
    return {"type": "text", "text": fields["text"]} if kind == "TextContent" else {"type": kind}
