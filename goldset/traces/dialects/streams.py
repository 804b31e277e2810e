"""A reply that was logged as the stream of pieces in which it arrived."""

from collections.abc import Callable
from typing import Any

from goldset.traces.values import Json, decode, first


def joiner_for(piece: Json) -> Callable[[list[Json]], Any] | None:
    """What makes one reply of a list that has this piece, or None if it is no piece of a stream."""
    if type(choices := piece.get("choices")) is list:
        return _chat if choices and type(choices[0]) is dict and "delta" in choices[0] else None
    if type(candidates := piece.get("candidates")) is list:
        return _gemini if candidates and type(candidates[0]) is dict and "content" in candidates[0] else None
    kind = piece.get("type")
    return _anthropic if kind == "message_start" else _responses if kind == "response.created" else None


def pieces_in(value: Any) -> list[Json]:
    """Those of a list, or of the text of server-sent events. Anything that isn't a stream has none."""
    if type(value) is str and value.lstrip().startswith(("data:", "event:")):
        value = [line.removeprefix("data:") for line in value.split("\n") if line.startswith("data:")]
    if type(value) is not list or not value or (type(value[0]) is dict and "role" in value[0]):
        return []
    pieces = [piece for piece in map(decode, value) if type(piece) is dict]
    return pieces if any(map(joiner_for, pieces)) else []


def _chat(chunks: list[Json]) -> Json:
    choices = [choice for chunk in chunks for choice in chunk.get("choices") or () if not choice.get("index")]
    deltas = [choice.get("delta") or {} for choice in choices]
    calls: dict[Any, list[Json]] = {}
    for delta in deltas:
        for call in delta.get("tool_calls") or ():
            calls.setdefault(call.get("index", len(calls)), []).append(call)
    text = "".join(delta.get("content") or delta.get("refusal") or "" for delta in deltas)
    return {"role": "assistant", "content": text, "tool_calls": [_chat_call(call) for call in calls.values()]}


def _chat_call(pieces: list[Json]) -> Json:
    functions = [piece.get("function") or {} for piece in pieces]
    return {
        "id": pieces[0].get("id"),
        "name": next(filter(None, (function.get("name") for function in functions)), None),
        "arguments": "".join(function.get("arguments") or "" for function in functions),
    }


def _anthropic(events: list[Json]) -> Json:
    blocks: dict[Any, tuple[Json, list[str]]] = {}
    for event in events:
        if event.get("type") == "content_block_start":
            blocks[event["index"]] = event["content_block"], []
        elif event.get("type") == "content_block_delta":
            blocks[event["index"]][1].append(first(event["delta"], "text", "partial_json") or "")
    return {"role": "assistant", "content": [_block(start, "".join(rest)) for start, rest in blocks.values()]}


def _block(start: Json, rest: str) -> Json:
    if start.get("type") == "text":
        return {**start, "text": (start.get("text") or "") + rest}
    return {**start, "input": rest} if rest else start


def _responses(events: list[Json]) -> Any:
    """The event that ends the stream holds the whole response."""
    return [event["response"] for event in events if "response" in event][-1]


def _gemini(chunks: list[Json]) -> Json:
    contents = [candidate.get("content") or {} for chunk in chunks for candidate in (chunk.get("candidates") or [])[:1]]
    parts = [part for content in contents for part in content.get("parts") or () if not part.get("thought")]
    text = "".join(part.get("text") or "" for part in parts)
    return {"role": "model", "parts": [text, *(part for part in parts if not part.get("text"))]}
