"""What the attributes of a span mean. A span may follow several conventions: earlier ones win, later ones fill in."""

from goldset.traces.conventions import (
    adk,
    agents_sdk,
    genai,
    langfuse,
    langsmith,
    mlflow,
    openinference,
    openllmetry,
    pydantic_ai,
    vercel,
)
from goldset.traces.pieces import Convention, Span, Step

CONVENTIONS = (
    agents_sdk.CONVENTION,
    langfuse.CONVENTION,
    langsmith.CONVENTION,
    mlflow.CONVENTION,
    openinference.CONVENTION,
    vercel.CONVENTION,
    adk.CONVENTION,
    openllmetry.CONVENTION,
    pydantic_ai.CONVENTION,
    genai.CONVENTION,
)

_BY_MARK = {mark: place for place, convention in enumerate(CONVENTIONS) for mark in convention.marks}
_MARKS = frozenset(_BY_MARK)


def read_step(span: Span) -> tuple[Step, Convention | None]:
    """The step, and the first convention that the span follows."""
    places = {_BY_MARK[mark] for mark in _MARKS.intersection(span.attributes)}
    if span.events:
        places.update(_BY_MARK[name] for event in span.events if (name := event["event.name"]) in _MARKS)
    followed = [CONVENTIONS[place] for place in sorted(places)]
    step = followed[0].read(span) if followed else Step()
    for convention in followed[1:]:
        _fill(step, convention.read(span))
    step.span, step.error = span, span.error or step.error
    return step, followed[0] if followed else None


def _fill(step: Step, other: Step) -> None:
    if step.kind == "other":
        step.kind = other.kind
    for name in ("input", "output", "tool", "call_id", "conversation_id", "error", "feedback"):
        if getattr(step, name) in (None, [], ()):
            setattr(step, name, getattr(other, name))
