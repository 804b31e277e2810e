"""Finds what the person asked. A model's user message may be a filled template, so outer spans are heard first."""

from dataclasses import dataclass
from typing import Any

from goldset.traces.dialects import read_messages
from goldset.traces.pieces import Step
from goldset.traces.speech import Said
from goldset.traces.values import decode

_QUERY_KEYS = (
    "question user_query user_input user_message user_msg user_prompt userMessage query message input prompt task "
    "text msg utterance request content"
).split()
_WRAPPERS = ("kwargs", "inputs", "args", "body", "state", "payload", "data", "messages")
_HISTORY_KEYS = ("chat_history", "history", "message_history")
_DEEPEST = 5


@dataclass(slots=True)
class Ask:
    query: str
    history: list[Said]
    step: Step
    place: int = 0
    """Of the step, in the trace."""


def find_asks(steps: list[Step]) -> list[Ask]:
    """One for each turn that the trace covers, which is usually one."""
    asks: list[Ask] = []
    covered: set[Step | None] = set()
    models = [step for step in steps if step.kind == "model" and not step.inside]
    for place, step in enumerate(steps):
        if step.parent in covered:
            covered.add(step)
        elif step.kind in ("model", "other") and not step.inside and (ask := _ask(step, models)):
            covered.add(step)
            ask.place = place
            if not asks or _is_next_turn(asks[-1], ask):
                asks.append(ask)
            elif asks[-1].step.kind == "model" and _is_filled_from(asks[-1], ask):
                ask.place, asks[-1] = asks[-1].place, ask
    if asks:
        _add_history(asks[0], models, until=steps[asks[1].place] if len(asks) > 1 else None)
    return asks


def _ask(step: Step, models: list[Step]) -> Ask | None:
    if step.input is None:
        return None
    if step.kind == "other" and (text := _named_query(step.input, 0)):
        if not _is_plausible(text, models):
            return None
        fields = decode(step.input)
        history = [fields.get(key) for key in _HISTORY_KEYS] if type(fields) is dict else None
        return Ask(text, read_messages(history), step)
    messages = step.heard or (_wrapped_messages(step.input, 0) if step.kind == "other" else [])
    for place in reversed(range(len(messages))):
        if messages[place].role == "user":
            return Ask(messages[place].text, messages[:place], step) if messages[place].text.strip() else None
    prompt = decode(step.input)
    if step.kind == "model" and not messages and (text := prompt if type(prompt) is str else _named_query(prompt, 0)):
        return Ask(text, [], step)
    return None


def _named_query(value: Any, depth: int) -> str | None:
    """The text that an application's own function was called with."""
    value = decode(value)
    if type(value) is str:
        return value if value.strip() else None
    if depth >= _DEEPEST:
        return None
    if type(value) is list:
        if len(value) == 2 and value[0] in ("user", "human"):
            return _named_query(value[1], depth + 1)
        texts = [item for item in value if type(item) is str and not item.startswith("<")]
        inner = max(texts, key=lambda text: text.count(" ")) if texts else value[0] if len(value) == 1 else None
        return _named_query(inner, depth + 1)
    if type(value) is not dict or "role" in value or "type" in value or read_messages(value.get("messages")):
        return None
    for key in (*_QUERY_KEYS, *_WRAPPERS):
        if key in value and (text := _named_query(value[key], depth + 1)):
            return text
    texts = [item for item in value.values() if type(item) is str and item.count(" ") > 1]
    return texts[0] if len(texts) == 1 else None


def _wrapped_messages(value: Any, depth: int) -> list[Said]:
    value = decode(value)
    if (messages := read_messages(value)) or depth >= _DEEPEST or type(value) not in (dict, list):
        return messages
    inner = value.values() if type(value) is dict else value
    return next(filter(None, (_wrapped_messages(item, depth + 1) for item in inner)), [])


def _is_plausible(text: str, models: list[Step]) -> bool:
    """An outer span's input may as well be a session id or an object's repr. What a person said reaches a model."""
    text, any_heard = text.strip(), False
    is_word = text.isascii() and " " not in text
    for model in models:
        for said in model.heard:
            any_heard = any_heard or (said.role == "user" and bool(said.text))
            if said.text.strip() == text or (not is_word and text in said.text):
                return True
    return not any_heard


def _is_next_turn(last: Ask, ask: Ask) -> bool:
    """Whether the history holds the last query and an answer to it, or the same agent was run on something else."""
    earlier = [said for said in ask.history if said.role != "system"]
    if sum(said.role == "user" for said in earlier) > sum(said.role == "user" for said in last.history):
        answered = earlier[-1].role == "assistant" and not earlier[-1].calls
        is_observation = ask.query.startswith("Observation:")
        return answered and not is_observation and any(said.text == last.query for said in earlier)
    return ask.step.kind == "other" and ask.step.span.name == last.step.span.name and ask.query != last.query


def _is_filled_from(template: Ask, ask: Ask) -> bool:
    """A router or a guardrail that ran first may have had the query inside a prompt of its own."""
    return ask.query != template.query and ask.query in template.query and " " in ask.query.strip()


def _add_history(ask: Ask, models: list[Step], until: Step | None) -> None:
    """An agent with a memory is given only the new message, and its model the whole conversation."""
    query = ask.query.strip()
    for model in models:
        if until and model.span.start >= until.span.start:
            return
        heard = model.heard
        places = [place for place, said in enumerate(heard) if said.role == "user" and query in said.text]
        exact = [place for place in places if heard[place].text.strip() == query]
        if not places:
            continue
        history = heard[: (exact or places)[-1]]
        if any(said.role == "assistant" for said in history) and len(history) >= len(ask.history):
            ask.history = history
            return
        if not any(said.role == "system" for said in ask.history):
            ask.history = [*(said for said in history if said.role == "system"), *ask.history]
        if any(said.calls for said in model.replied):
            return
