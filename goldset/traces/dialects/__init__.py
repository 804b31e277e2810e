"""How providers and frameworks spell messages. One value may mix several dialects."""

from typing import Any

from goldset.model.inputs import Role
from goldset.traces.dialects import (
    anthropic,
    autogen,
    gemini,
    genai,
    harness,
    langchain,
    openai,
    pydantic_ai,
    responses,
    streams,
    vercel,
)
from goldset.traces.speech import Call, Result, Said
from goldset.traces.values import Json, decode, first

DIALECTS = (
    openai.DIALECT,
    responses.DIALECT,
    anthropic.DIALECT,
    genai.DIALECT,
    gemini.DIALECT,
    langchain.DIALECT,
    vercel.DIALECT,
    pydantic_ai.DIALECT,
    autogen.DIALECT,
)

_PARTS = {kind: (dialect.name, read) for dialect in DIALECTS for kind, read in dialect.parts.items()}
_ENVELOPES = {key: unwrap for dialect in DIALECTS for key, unwrap in dialect.envelopes.items()}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "bot", "chatbot", "gpt", "tool-call"), "assistant"),
    **dict.fromkeys(("tool", "function", "tool-response", "ipython"), "tool"),
}
_TEXT_PARTS = ("text", "input_text", "output_text")
_CALL_KEYS = frozenset({"tool_calls", "toolCalls", "function_call", "additional_kwargs"})
_BODY_KEYS = frozenset({"content", "parts", "contents", "blocks", "text", "refusal", *_CALL_KEYS})


def read_messages(value: Any) -> list[Said]:
    """The messages in a message, a list of them, a request or a response. Anything else holds none."""
    found: list[Said] = []
    _collect(value, found)
    return found


def is_message(value: Any) -> bool:
    """A request or a signed-in user may have a `role` too."""
    return type(value) is dict and "role" in value and not _BODY_KEYS.isdisjoint(value)


def _collect(value: Any, found: list[Said]) -> None:
    if type(value) is str:
        value = decode(value)
    if type(value) is dict:
        value = (value,)
    elif type(value) is not list:
        return
    elif len(value) == 2 and type(value[0]) is str and value[0] in _ROLES:
        value = ({"role": value[0], "content": value[1]},)
    for item in value:
        if type(item) is not dict:
            _collect(item, found)
        elif type(role := item.get("role")) is str:
            _message(_ROLES.get(role) or _odd_role(role, item), item, found)
        elif len(value) > 1 and (join := streams.joiner_for(item)):
            _collect(join([piece for piece in value if type(piece) is dict]), found)
            return
        else:
            _unwrap(item, found)


def _odd_role(role: str, message: Json) -> Role:
    """A role that is spelt otherwise. An unknown one is never taken for a person's."""
    if known := _ROLES.get(role.strip().lower().removeprefix("messagerole.")):
        return known
    return "assistant" if message.get("tool_calls") else "tool" if message.get("tool_call_id") else "system"


def _unwrap(value: Json, found: list[Said]) -> None:
    if type(kind := value.get("type")) is str and kind in _PARTS:
        _message("assistant", {"content": [value]}, found)
        return
    for key, unwrap in _ENVELOPES.items():
        if key in value and (inner := unwrap(value)) is not None:
            _collect(inner, found)
            return


def _message(role: Role, message: Json, found: list[Said]) -> None:
    content = message.get("parts") or message.get("content")
    if content is None:
        content = first(message, "contents", "blocks", "text", "refusal")
    said, before = Said(role), len(found)
    if type(content) is str and not content.startswith("[{"):
        said.text = content
    elif content:
        said = _read_parts(said, _listed(content), found)
    if role == "tool":
        if len(found) == before and (result := openai.tool_result(message, content)):
            found.append(Said("tool", result=result))
        return
    if role == "assistant" and not _CALL_KEYS.isdisjoint(message):
        said.calls = openai.tool_calls(message) or said.calls  # LangChain lists the calls in the content too.
    elif role == "user" and said.text.startswith(harness.OPENINGS):
        said.text = harness.spoken_part(said.text, found)
        if not said.text:
            return
    if said.text or said.calls or (role == "user" and len(found) == before and _is_wordless_turn(content, found)):
        found.append(said)


def _is_wordless_turn(content: Any, earlier: list[Said]) -> bool:
    """Such as an image. A blank that follows no answer is a tool's result, of which the recorder kept only the role."""
    follows_no_answer = earlier and (earlier[-1].role == "user" or earlier[-1].calls)
    return content is not None and not (content == "" and follows_no_answer)


def _listed(content: Any) -> list[Any]:
    if type(content) is str and type(decoded := decode(content)) is list and all(map(_is_part, decoded)):
        return decoded
    return content if type(content) is list else [content]


def _read_parts(said: Said, parts: list[Any], found: list[Said]) -> Said:
    """Each result becomes a message in `found`, and ends the one before it. What is left is given back."""
    for part in parts:
        if type(part) is dict:
            kind = part.get("type")
            if kind not in _TEXT_PARTS and str(kind) not in _PARTS:
                kind = next((key for key in part if key in _PARTS and part[key]), kind or "text")
            if kind in _TEXT_PARTS:
                part = None if part.get("thought") else part.get("text") or part.get("content")
                part = part.get("value") if type(part) is dict else part
            elif type(kind) is str and kind in _PARTS:
                dialect, read = _PARTS[kind]
                part = read(part)
                for act in part if type(part) is list else (part,):
                    if type(act) is Call:
                        said.calls, said.dialect = [*said.calls, act], dialect
                    elif type(act) is Result:
                        if said.calls:
                            found.append(said)
                            said = Said(said.role)
                        found.append(Said("tool", result=act, dialect=dialect))
        if type(part) is str and part:
            said.text = _joined(said.text, part) if said.text else part
    return said


def _joined(text: str, more: str) -> str:
    """Citations split a sentence into parts, which bring their own spaces."""
    return text + more if text.endswith(" ") or more.startswith((" ", ". ", ", ")) or more == "." else f"{text}\n{more}"


def _is_part(value: Any) -> bool:
    if type(value) is not dict:
        return False
    kind = str(value.get("type") or (next(iter(value)) if len(value) == 1 else None))
    return kind in _TEXT_PARTS or kind in _PARTS or kind.startswith(("image", "thinking", "reasoning"))
