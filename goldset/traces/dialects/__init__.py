"""How providers and frameworks spell messages. One value may mix several dialects."""

from collections.abc import Iterator
from typing import Any

from goldset.traces.dialects import anthropic, gemini, genai, langchain, openai, pydantic_ai, responses, vercel
from goldset.traces.speech import Call, Part, Result, Role, Said
from goldset.traces.values import Json, as_text, decode, first

DIALECTS = (
    openai.DIALECT,
    responses.DIALECT,
    anthropic.DIALECT,
    genai.DIALECT,
    gemini.DIALECT,
    langchain.DIALECT,
    vercel.DIALECT,
    pydantic_ai.DIALECT,
)

_PARTS = {kind: (dialect.name, read) for dialect in DIALECTS for kind, read in dialect.parts.items()}
_ENVELOPES = {key: unwrap for dialect in DIALECTS for key, unwrap in dialect.envelopes.items()}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "bot", "chatbot", "gpt", "tool-call"), "assistant"),
    **dict.fromkeys(("tool", "function", "tool-response", "ipython"), "tool"),
}
_TEXT_PARTS = frozenset({"text", "input_text", "output_text"})


def read_messages(value: Any) -> list[Said]:
    """The messages in a message, a list of them, a request or a response. Anything else holds none."""
    found: list[Said] = []
    _collect(value, found)
    return found


def _collect(value: Any, found: list[Said]) -> None:
    if type(value) is str:
        value = decode(value)
    if type(value) is list and len(value) == 2 and type(value[0]) is str and value[0] in _ROLES:
        _message(_ROLES[value[0]], {"content": value[1]}, found)
    elif type(value) is list:
        for item in value:
            _collect(item, found)
    elif type(value) is not dict:
        return
    elif type(role := value.get("role")) is str:
        if known := _ROLES.get(role) or _ROLES.get(role.lower().removeprefix("messagerole.")):
            _message(known, value, found)
    elif type(kind := value.get("type")) is str and kind in _PARTS:
        _message("assistant", {"content": [value]}, found)
    else:
        for key, unwrap in _ENVELOPES.items():
            if key in value and (inner := unwrap(value)) is not None:
                _collect(inner, found)
                break


def _message(role: Role, message: Json, found: list[Said]) -> None:
    content = first(message, "parts", "content", "contents", "blocks", "text", "refusal")
    is_plain = role == "tool" and type(content) is str and "result" not in content[:40].lower()
    parts = [] if is_plain else list(_parts(content))
    if role == "tool" and not any(type(part) is Result for _, part in parts):
        if result := openai.tool_result(message, content):
            found.append(Said("tool", result=result))
        return
    said, before = Said(role), len(found)
    for dialect, part in parts:
        if type(part) is str:
            said.text = f"{said.text}\n{part}" if said.text and part else said.text or part
        elif type(part) is Call:
            said.calls, said.dialect = [*said.calls, part], dialect
        elif type(part) is Result:
            if said.calls:
                found.append(said)
                said = Said(role)
            found.append(Said("tool", result=part, dialect=dialect))
    if role == "assistant" and (calls := openai.tool_calls(message)):
        said.calls = calls  # LangChain lists here the calls that the content has too.
    elif role == "user" and said.text.startswith((anthropic.REMINDER, gemini.OTHER_AGENT)):
        said.text = anthropic.without_reminders(said.text)
        if not said.text or said.text.startswith(gemini.OTHER_AGENT):
            return
    if role != "tool" and (said.text or said.calls or (role == "user" and len(found) == before)):
        found.append(said)


def _parts(content: Any) -> Iterator[tuple[str, Part]]:
    if type(content) is str and content.startswith("[{"):
        decoded = decode(content)
        content = decoded if type(decoded) is list and all(map(_is_part, decoded)) else content
    for part in content if type(content) is list else [content]:
        if type(part) is str:
            yield "", part
        elif type(part) is dict:
            kind = part.get("type") or next((key for key in part if key in _PARTS and part[key]), "text")
            if type(kind) is not str:
                continue
            if kind in _TEXT_PARTS:
                if not part.get("thought") and (text := first(part, "text", "content")) is not None:
                    yield "", as_text(text.get("value", text) if type(text) is dict else text)
            elif kind in _PARTS:
                dialect, read = _PARTS[kind]
                read_as = read(part)
                yield from ((dialect, one) for one in (read_as if isinstance(read_as, list) else [read_as]))


def _is_part(value: Any) -> bool:
    if type(value) is not dict:
        return False
    kind = str(value.get("type") or (next(iter(value)) if len(value) == 1 else None))
    return kind in _TEXT_PARTS or kind in _PARTS or kind.startswith(("image", "thinking", "reasoning"))
