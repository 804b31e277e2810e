"""From a message, a list of them, a request or a response to `RawMessage`s. One value may mix several dialects."""

import re
from functools import lru_cache
from typing import Any

from goldset.messages import harness, streams
from goldset.messages.attachments import ATTACHMENT_DOUBT, holds_attachment, is_attachment
from goldset.messages.calls import hides_calls, is_tool_definition, looks_like_call, names_calls, read_calls
from goldset.messages.dialects import ENVELOPES, PARTS
from goldset.messages.dialects.speakers import SPEAKER_KEYS, TEXT_KEYS
from goldset.messages.roles import ROLES, role_of
from goldset.messages.types import RawCall, RawMessage, RawResult
from goldset.messages.values import Json, as_object, as_text, decode, first, result_in
from goldset.model.entry import Role

UNKNOWN_ROLE_DOUBT = "A message has a role that goldset doesn't know, so the draft lacks it."
UNKNOWN_PART_DOUBT = "A message has a part of a kind that goldset doesn't know, which the draft lacks."
UNREAD_CALL_DOUBT = "Something that looks like a call or its result could not be placed in the conversation."

_TOOL_EVENT = re.compile(r"(tool|function)[_.-]?(call|use|result|response|output|start|end)|action|observation")
_TEXT_PARTS = ("text", "input_text", "output_text")
_IDLE_PARTS = ("thinking", "redacted_thinking", "reasoning", "step-start", "reasoningContent", "cachePoint")
"""Parts that say nothing to the user and do nothing."""
_CONTENT_KEYS = ("contents", "blocks", "text", "refusal", "message", "value")
"""Where a message has its content if not under `content` or `parts`."""
_CALL_ID_KEYS = ("tool_call_id", "toolCallId", "call_id", "tool_use_id")
_BODY_KEYS = frozenset(
    "content parts contents blocks text refusal tool_calls toolCalls function_call additional_kwargs".split()
)
_PLAIN_MESSAGE_KEYS = 2
"""A message with only a role and a content, which most are, needs no search for calls or a time."""


def read_messages(value: Any) -> list[RawMessage]:
    """Return the messages in a message, a list of them, a request or a response. Anything else holds none."""
    found: list[RawMessage] = []
    _collect(value, found)
    return found


def is_message(value: Any) -> bool:
    """Return whether a value has a role and a body. A request or a signed-in user may have a `role` too."""
    return type(value) is dict and "role" in value and not _BODY_KEYS.isdisjoint(value)


def _collect(value: Any, found: list[RawMessage]) -> None:
    if type(value) is str:
        value = decode(value)
    if type(value) is dict:
        value = [value]
    elif type(value) is not list:
        return
    elif len(value) == 2 and type(value[0]) is str and value[0] in ROLES:  # LangChain's ("human", "Hello")
        value = [{"role": value[0], "content": value[1]}]
    for item in value:
        if type(item) is not dict:
            _collect(item, found)
            continue
        role = item.get("role")
        if type(role) is str:
            if role in ROLES:
                _add_message(ROLES[role], item, found)
            else:
                _add_message_with_odd_role(item, found)
            continue
        join_chunks = streams.joiner_for(item) if len(value) > 1 else None
        if join_chunks:
            _collect(join_chunks([chunk for chunk in value if type(chunk) is dict]), found)
            return
        if not _open_envelope(item, found) and len(value) > 1:
            _add_stray_item(item, found)


def _add_stray_item(item: Json, found: list[RawMessage]) -> None:
    """Account for an item of a conversation that is no message in any dialect. Most are events that say nothing."""
    if not found:
        return
    if looks_like_call(item):
        found.append(RawMessage("assistant", calls=read_calls(item)))
    elif _TOOL_EVENT.match(str(first(item, "type", "event", "kind")).lower()):
        found.append(RawMessage("system", doubt=UNREAD_CALL_DOUBT))
    elif not item.keys().isdisjoint(SPEAKER_KEYS) and first(item, *TEXT_KEYS):
        found.append(RawMessage("system", doubt=UNKNOWN_ROLE_DOUBT))


def _add_message_with_odd_role(fields: Json, found: list[RawMessage]) -> None:
    """Add a message whose role is spelled otherwise. An unknown role is never taken for a person's."""
    role = role_of(fields["role"])
    if not role and fields.get("tool_calls"):
        role = "assistant"
    elif not role and fields.get("tool_call_id"):
        role = "tool"
    before = len(found)
    _add_message(role or "system", fields, found)
    if not role and len(found) > before:
        found[-1].doubt = UNKNOWN_ROLE_DOUBT


def _open_envelope(value: Json, found: list[RawMessage]) -> bool:
    """Add the messages in an object that has no role, and return whether a dialect knew it."""
    kind = value.get("type")
    if type(kind) is str and kind in PARTS:
        _add_message("assistant", {"content": [value]}, found)
        return True
    for key, unwrap in ENVELOPES.items():
        inner = unwrap(value) if key in value else None
        if inner is not None:
            _collect(inner, found)
            return True
    return False


def _add_message(role: Role, fields: Json, found: list[RawMessage]) -> None:
    content = fields.get("parts") or fields.get("content")
    if content is None:
        content = first(fields, *_CONTENT_KEYS)
    before = len(found)
    message = RawMessage(role)
    if type(content) is str and not content.startswith("[{"):
        message.text = content
    elif content:
        message = _read_parts(message, _as_parts(content), found)

    if role == "assistant":
        _add_reply(message, fields, content, found)
    elif message.text.startswith(harness.RESULT_TAG) and role != "system":
        found += [RawMessage("tool", result=result) for result in harness.tagged_results(message.text)]
    elif role == "tool":
        if len(found) == before:
            _add_result(fields, content, found)
        elif found[-1].result and len(found) == before + 1:
            # One part held the result. The id of its call may stand on the message around it.
            found[-1].result.id = found[-1].result.id or first(fields, *_CALL_ID_KEYS)
    elif role == "user":
        _add_user_message(message, fields, content, found, holds_results=len(found) > before)
    elif message.text:
        found.append(message)


def _add_reply(message: RawMessage, fields: Json, content: Any, found: list[RawMessage]) -> None:
    if len(fields) > _PLAIN_MESSAGE_KEYS or content is None:
        message.calls = _listed_calls(fields) or message.calls  # LangChain lists the calls in the content too.
    if not message.calls:
        if harness.CALL_TAG in message.text:
            message.text, message.calls = harness.take_tagged_calls(message.text)
        elif fields.get("role") in ("function_call", "tool_call"):  # In ShareGPT, the call is the content.
            message = RawMessage("assistant", calls=read_calls(content if content is not None else fields))
        elif len(fields) > _PLAIN_MESSAGE_KEYS and _has_unread_calls(fields):
            message.doubt = UNREAD_CALL_DOUBT
    if message.text or message.calls or message.doubt:
        found.append(message)


def _has_unread_calls(fields: Json) -> bool:
    return any(hides_calls(value) for key, value in fields.items() if key not in _BODY_KEYS)


def _listed_calls(fields: Json) -> list[RawCall]:
    """Return the calls that a message lists beside its content, under a usual key or one of the log's own."""
    for key in _call_keys(tuple(fields)):
        if isinstance(fields[key], list | dict | str) and fields[key]:
            return read_calls(fields[key])
    for key, value in fields.items():
        if key in ("additional_kwargs", "metadata") and type(value) is dict:
            calls = _listed_calls(value)
        elif key in ("tools", "actions", "steps", "calls") and type(value) is list:
            calls = read_calls(list(filter(looks_like_call, value)))
        else:
            continue
        if calls:
            return calls
    return []


@lru_cache(maxsize=1000)
def _call_keys(keys: tuple[str, ...]) -> list[str]:
    return sorted(filter(names_calls, keys), key=lambda key: key != "tool_calls")


def _add_result(fields: Json, content: Any, found: list[RawMessage]) -> None:
    id = first(fields, *_CALL_ID_KEYS)
    if id is None:
        id = as_object(fields.get("additional_kwargs")).get("tool_call_id")
    if id is None and type(content) is dict and (content.get("type") == "function" or is_tool_definition(content)):
        return  # Langfuse lists the tools that a model was offered as tool messages.
    error = fields.get("error")
    failed = fields.get("status") == "error" or bool(error or first(fields, "is_error", "isError"))
    if content is None:
        content = result_in(fields, "result", "output", "content")  # A null `content` says that there is none.
    if not content and isinstance(error, str):
        content = error
    tool = first(fields, "name", "tool_name", "toolName", "tool")
    found.append(RawMessage("tool", result=RawResult(id or fields.get("id"), tool, content, failed)))


def _add_user_message(
    message: RawMessage, fields: Json, content: Any, found: list[RawMessage], holds_results: bool
) -> None:
    if message.text.startswith(harness.OPENINGS):
        message.text = harness.user_part(message.text, found)
        if not message.text:
            return
    if len(fields) > _PLAIN_MESSAGE_KEYS:
        message.time = first(fields, "timestamp", "created_at", "createdAt", "time")
        if any(holds_attachment(key, value) for key, value in fields.items()):
            message.doubt = ATTACHMENT_DOUBT
    if message.text or message.calls or (not holds_results and _is_wordless_turn(content, found)):
        found.append(message)


def _is_wordless_turn(content: Any, earlier: list[RawMessage]) -> bool:
    """Return whether a user message without text is a turn, as an image is.

    A blank that follows no answer is a tool's result, of which the recorder kept only the role.
    """
    follows_no_answer = earlier and (earlier[-1].role == "user" or earlier[-1].calls)
    return content is not None and not (content == "" and follows_no_answer)


def _as_parts(content: Any) -> list[Any]:
    if type(content) is list:
        return content
    decoded = decode(content)
    if type(decoded) is list and all(map(_is_part, decoded)):
        return decoded
    return [content]


def _is_part(value: Any) -> bool:
    if type(value) is not dict:
        return False
    kind = value.get("type")
    if not kind and len(value) == 1:
        [kind] = value
    kind = str(kind)
    return kind in _TEXT_PARTS or kind in PARTS or kind.startswith(("image", "thinking", "reasoning"))


def _read_parts(message: RawMessage, parts: list[Any], found: list[RawMessage]) -> RawMessage:
    """Put the parts into the message, and return what is left of it.

    Each result becomes a message in `found`, and ends the message with the calls before it.
    """
    for part in parts:
        if type(part) is not dict:
            _add_text(message, as_text(part))
            continue
        kind = part.get("type")
        if type(kind) is not str or not (kind in _TEXT_PARTS or kind in PARTS):
            kind = _kind_by_keys(part)
        if kind in _TEXT_PARTS:
            if not part.get("thought"):
                _add_text(message, part.get("text") or part.get("content"))
        elif kind in PARTS:
            message = _add_dialect_part(message, kind, part, found)
        elif is_attachment(part) or any(holds_attachment(key, value) for key, value in part.items()):
            message.doubt = ATTACHMENT_DOUBT
        elif kind not in _IDLE_PARTS and part.keys().isdisjoint(_IDLE_PARTS) and any(part.values()):
            message.doubt = message.doubt or UNKNOWN_PART_DOUBT
    return message


def _kind_by_keys(part: Json) -> str:
    for key, value in part.items():
        if key in PARTS and value:
            return key
    is_only_text = part.keys() <= {"text", "content"} or part.get("block_type") == "text"  # LlamaIndex
    if not part.get("type") and (part.get("text") or part.get("content") or is_only_text):
        return "text"
    return str(part.get("type"))


def _add_dialect_part(message: RawMessage, kind: str, part: Json, found: list[RawMessage]) -> RawMessage:
    dialect, read = PARTS[kind]
    items = read(part)
    for item in items if isinstance(items, list) else (items,):
        if type(item) is RawCall:
            message.calls = [*message.calls, item]
            message.dialect = dialect
        elif type(item) is RawResult:
            if message.calls:
                found.append(message)
                message = RawMessage(message.role)
            found.append(RawMessage("tool", result=item, dialect=dialect))
        else:
            _add_text(message, item)
    return message


def _add_text(message: RawMessage, text: Any) -> None:
    if type(text) is dict:  # The Assistants API puts the text beside its annotations.
        text = text.get("value")
    if type(text) is not str or not text:
        return
    # Citations split a sentence into parts, which bring their own spaces.
    if not message.text or message.text.endswith(" ") or text.startswith((" ", ". ", ", ")) or text == ".":
        message.text += text
    else:
        message.text += "\n" + text
