"""From the spans of one trace to its conversation: who asked what, which calls followed, and how it ended."""

import re
from bisect import bisect_right

from goldset.model.problem import Problem
from goldset.traces.assembly.answer import final_answer
from goldset.traces.assembly.calls import gather_calls
from goldset.traces.assembly.queries import Ask, find_asks
from goldset.traces.assembly.tree import build_tree
from goldset.traces.conventions import CONVENTIONS
from goldset.traces.pieces import Span, Step
from goldset.traces.recording import Exchange, Recording, split_turns
from goldset.traces.results import summary
from goldset.traces.speech import Said
from goldset.traces.values import first

_CONTROL_FLOW = re.compile(
    r"\b(GraphInterrupt|NodeInterrupt|ParentCommand|GeneratorExit|CallDeferred|ApprovalRequired)\b"
)


def assemble(spans: list[Span], container: str, where: str) -> Recording | Problem | None:
    """None for a trace in which no model or tool took part, such as a health check."""
    steps, conventions = build_tree(spans)
    if not conventions:
        return None
    if not (asks := find_asks(steps)):
        if not any(step.kind in ("model", "tool") for step in steps):
            return None
        advice = min(conventions, key=CONVENTIONS.index).capture
        return Problem(where, f"no user message was recorded, so there is no query. {advice}.")
    opening, exchanges = split_turns(asks[0].history)
    starts = [ask.place for ask in asks[1:]]
    turns: list[list[Step]] = [[] for _ in asks]
    for place, step in enumerate(steps):
        turns[bisect_right(starts, place)].append(step)
    exchanges += map(_exchange, asks, turns)
    session = next((step.conversation_id for step in steps if step.conversation_id), None)
    return Recording(
        container if container == conventions[0].name else f"{container}/{conventions[0].name}",
        where,
        opening,
        exchanges,
        id=spans[0].trace,
        conversation_id=str(session) if session else None,
        feedback=[feedback for step in steps for feedback in (*step.span.feedback, *step.feedback)],
        retold=len(exchanges) - len(asks),
    )


def _exchange(ask: Ask, steps: list[Step]) -> Exchange:
    for step in steps:
        if step.error and (_CONTROL_FLOW.search(step.error[:200]) or _is_probe(step)):
            step.error = None
    said, chunk_ids = gather_calls(ask, steps)
    if response := final_answer(steps):
        said.append(Said("assistant", response))
    error = next((summary(step.error) for step in reversed(steps) if step.error), None)
    start = min((step.span.start for step in steps if step.span.start), default=0)
    end = max(step.span.end for step in steps)
    return Exchange(
        ask.query, said, response, error, chunk_ids, round((end - start) / 1e6, 3) if 0 < start < end else None
    )


def _is_probe(step: Step) -> bool:
    """A server's own look-up that found nothing, such as for a session that is new."""
    status = first(step.span.attributes, "http.response.status_code", "http.status_code")
    is_plumbing = step.kind == "other" and not step.leads and not (step.parent and step.parent.kind != "other")
    return is_plumbing and not step.inside and str(status) == "404"
