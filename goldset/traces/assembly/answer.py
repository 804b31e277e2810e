"""Finds the reply that the person got. The last model call may be a guardrail's, so outer spans are heard first."""

from typing import Any

from goldset.traces.assembly.calls import after_query
from goldset.traces.assembly.queries import Ask
from goldset.traces.pieces import Step
from goldset.traces.speech import Said
from goldset.traces.values import as_text, decode

_ANSWER_KEYS = (
    "answer final_answer final_output final_response response reply output outputs result generation completion raw "
    "text content message return_values"
).split()
_DEEPEST = 3


def final_answer(ask: Ask, steps: list[Step]) -> str | None:
    entry = ask.step
    models = [step for step in steps if step.kind == "model" and not step.inside]
    if entry.kind != "model" and entry.error and entry.output is None:
        return None
    last = next((model for model in reversed(models) if model.error or model.output is not None), None)
    spoken = _model_text(last) if last else None
    outer = next((step for step in steps if step.kind == "other" and step.output is not None and not step.inside), None)
    if outer is None or (outer is not entry and outer.parent and outer.parent.kind == "other" and spoken):
        return spoken
    if spoken and outer.output == spoken:
        return spoken
    if outer.replied:
        return _closing_text(outer.replied) or spoken
    returned = _named_answer(outer.output, 0)
    if not spoken:
        failed = outer.error or (last and last.error and outer is not entry)
        return None if failed else returned or (as_text(decode(outer.output)) if last and not last.error else None)
    if returned and any(returned.strip() == (_model_text(model) or "").strip() for model in models):
        return returned
    is_reworked = outer is entry and returned and " " in returned and returned.strip() in spoken
    return returned if is_reworked else spoken


def _model_text(model: Step) -> str | None:
    if model.error:
        return None
    return _closing_text(model.replied) if model.replied else _named_answer(model.output, 0)


def _closing_text(messages: list[Said]) -> str | None:
    """Text beside a call is not an answer."""
    last = next((said for said in reversed(after_query(messages)) if said.role != "system"), None)
    return last.text if last and last.role == "assistant" and not last.calls and last.text.strip() else None


def _named_answer(value: Any, depth: int) -> str | None:
    value = decode(value)
    if type(value) is str:
        return value if value.strip() else None
    if type(value) is not dict or depth >= _DEEPEST:
        return None
    return next(filter(None, (_named_answer(value[key], depth + 1) for key in _ANSWER_KEYS if key in value)), None)
