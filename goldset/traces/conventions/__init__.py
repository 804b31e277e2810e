"""What the attributes of a span mean. A span may follow several conventions: earlier ones win, later ones fill in."""

from functools import lru_cache

from goldset.traces.conventions import (
    adk,
    adot,
    agents_sdk,
    crewai,
    genai,
    langfuse,
    langsmith,
    logfire,
    mlflow,
    openinference,
    openllmetry,
    pydantic_ai,
    sentry,
    spring_ai,
    vercel,
)
from goldset.traces.types import UNEXPLAINED, Convention, Span, Step, exception_in

CONVENTIONS = (
    adot.CONVENTION,
    agents_sdk.CONVENTION,
    langfuse.CONVENTION,
    langsmith.CONVENTION,
    mlflow.CONVENTION,
    openinference.CONVENTION,
    crewai.CONVENTION,
    vercel.CONVENTION,
    adk.CONVENTION,
    openllmetry.CONVENTION,
    logfire.CONVENTION,
    pydantic_ai.CONVENTION,
    spring_ai.CONVENTION,
    sentry.CONVENTION,
    genai.CONVENTION,
)

_MARKS = frozenset().union(*(convention.marks for convention in CONVENTIONS))


def read_step(span: Span) -> tuple[Step, Convention | None]:
    """Return the step, and the first convention that the span follows."""
    names = tuple(span.attributes)
    if span.events:
        names += tuple({event["event.name"] for event in span.events})
    lead, others = _followed(names)
    step = lead.read(span) if lead else Step()
    for convention in others:
        _fill(step, convention.read(span))
    step.span = span
    if span.error and not (span.error == UNEXPLAINED and step.error):
        step.error = span.error
    if span.events and not step.error:
        if step.kind in ("model", "tool") and step.output is None:
            step.error = exception_in(span.events)
        else:
            step.caught = exception_in(span.events)
    return step, lead


@lru_cache(maxsize=1000)
def _followed(names: tuple[str, ...]) -> tuple[Convention | None, list[Convention]]:
    """Return the first convention that a span with these attributes and events follows, and the others."""
    marks = _MARKS.intersection(names)
    followed = [convention for convention in CONVENTIONS if convention.marks & marks]
    return followed[0] if followed else None, followed[1:]


def _fill(step: Step, other: Step) -> None:
    if step.kind == "other":
        step.kind = other.kind
    for name in ("input", "output", "tool", "call_id", "conversation_id", "error", "feedback", "system"):
        if getattr(step, name) in (None, [], ()):
            setattr(step, name, getattr(other, name))
