"""What a function was called with: a tool's arguments, or the person's words among an application's own."""

import re
from collections.abc import Iterator
from typing import Any

from goldset.traces.dialects import read_messages
from goldset.traces.pieces import Step
from goldset.traces.speech import Said
from goldset.traces.values import decode

REPR = re.compile(r"<[\w.]+[ .>]|[\w.]+\(\w*[=)<'\"]|\w+=")
"""Matches at the start of a Python object's `repr`."""

_QUERY_KEYS = (
    "question user_query user_question user_input user_message user_msg user_prompt userMessage query q message input "
    "prompt task text msg utterance request content messages"
).split()
_NOT_QUERIES = frozenset("system system_prompt instructions context history chat_history metadata config tools".split())
_QUESTION_MARKS = frozenset("?\uff1f\u061f")
_DEEPEST = 5


def spoken_argument(value: Any, models: list[Step]) -> str | None:
    """An argument may as well be a session id or a document. What a person said reaches a model."""
    texts = [(text, named) for text, named in _texts(value, None, 0) if text.strip() and not REPR.match(text)]
    if not texts:
        return None
    texts.sort(key=lambda found: (found[1], _QUESTION_MARKS.isdisjoint(found[0])))
    heard_any, contained = False, None
    for model in models:
        heard = [said for said in model.heard if said.text and said.role in ("user", "system")]
        asked = next((said.text.strip() for said in reversed(heard) if said.role == "user"), None)
        heard_any = heard_any or asked is not None
        for text, rank in texts:
            is_named, words = rank < len(_QUERY_KEYS), text.strip()
            if words == asked and (is_named or not contained):
                return text
            if not contained and (is_named or _is_phrase(words)):
                is_in = (words in said.text for said in heard if is_named or said.role == "user")
                contained = text if any(is_in) else None
        if contained:
            return contained
    text, rank = texts[0]
    is_named = rank < len(_QUERY_KEYS)
    if heard_any:
        return text if is_named and _is_phrase(text) else None
    return text if is_named or _is_phrase(text) or text == decode(value) else None


def _is_phrase(text: str) -> bool:
    return text.count(" ") > 1 or (not text.isascii() and len(text.encode(errors="replace")) > 9)


def _texts(value: Any, key: str | None, depth: int) -> Iterator[tuple[str, int]]:
    """Each text with the rank of its key among those that name a query."""
    value = decode(value)
    if type(value) is str:
        yield value, _QUERY_KEYS.index(key) if key in _QUERY_KEYS else len(_QUERY_KEYS)
    elif depth < _DEEPEST and type(value) is list:
        for item in value[:10]:
            yield from _texts(item, key, depth + 1)
    elif depth < _DEEPEST and type(value) is dict and not _is_message(value):
        for name, item in value.items():
            if name not in _NOT_QUERIES and not (name == "messages" and read_messages(item)):
                yield from _texts(item, name, depth + 1)


def _is_message(value: dict[str, Any]) -> bool:
    return "role" in value or "lc" in value or ("type" in value and not value.keys().isdisjoint(("content", "data")))


def wrapped_messages(value: Any, depth: int = 0) -> list[Said]:
    """The first list of messages among the arguments."""
    value = decode(value)
    if (messages := read_messages(value)) or depth >= _DEEPEST or type(value) not in (dict, list):
        return messages
    if type(value) is dict and (pairs := _paired(value.get("chat_history") or value.get("history"))):
        return pairs
    inner = value.values() if type(value) is dict else value
    return next(filter(None, (wrapped_messages(item, depth + 1) for item in inner)), [])


def _paired(history: Any) -> list[Said]:
    """Older chains and Gradio keep a history as pairs of question and answer."""
    if type(history) is not list or read_messages(history):
        return []
    pairs = [pair for pair in history if type(pair) is list and list(map(type, pair)) == [str, str]]
    return [said for query, answer in pairs for said in (Said("user", query), Said("assistant", answer))]


def recorded_arguments(recorded: Any) -> Any:
    """Without what decorators and callbacks wrap around a function's arguments."""
    value = decode(recorded)
    if type(value) is not dict:
        return value
    if "input_str" in value:
        return recorded_arguments(value.get("inputs") or value["input_str"])
    if value.get("type") == "tool_call" and "args" in value:
        return value["args"]
    if "kwargs" in value and value.keys() <= {"args", "kwargs", "sanitize_inputs_outputs"}:
        positional = value.get("args") or []
        return value["kwargs"] or (positional[0] if len(positional) == 1 else None if positional else {})
    if value.keys() == {"input"} and type(inner := decode(value["input"])) is dict:
        return inner
    return value
