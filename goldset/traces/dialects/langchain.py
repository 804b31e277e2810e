"""LangChain's messages in each of their serialisations, and the state updates of LangGraph."""

from typing import Any

from goldset.traces.speech import Dialect
from goldset.traces.values import Json

_TYPES = frozenset({"human", "ai", "system", "tool", "function", "user", "assistant"})


def _role(kind: Any) -> str | None:
    """Both "ai" and "AIMessageChunk" are "ai"."""
    role = str(kind).removesuffix("Chunk").removesuffix("Message").lower()
    return role if role in _TYPES else None


def _constructor(message: Json) -> Any:
    path, fields = message.get("id"), message["kwargs"]
    if type(fields) is not dict or "args" in message:
        return None
    role = _role(path[-1] if type(path) is list and path else fields.get("type"))
    return {**fields, "role": role} if role else fields if "lc" in message else None


def _typed(message: Json) -> Any:
    fields = message["data"] if type(message.get("data")) is dict else message
    role = _role(message["type"])
    return {**fields, "role": role} if role and "content" in fields else None


def _generations(result: Json) -> Any:
    best = result["generations"]
    while type(best) is list and best:
        best = best[0]
    if type(best) is not dict:
        return None
    best = best.get("kwargs", best)
    return best.get("message") or {"role": "assistant", "content": best.get("text")}


DIALECT = Dialect(
    "langchain",
    envelopes={
        "kwargs": _constructor,
        "type": _typed,
        "generations": _generations,
        "update": lambda command: command["update"],
    },
)
