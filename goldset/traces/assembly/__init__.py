"""From the spans of one trace to its conversation: who asked what, which calls followed, and how it ended."""

import re
from bisect import bisect_right

from goldset.model.problem import Problem
from goldset.traces.assembly.answer import final_answer
from goldset.traces.assembly.calls import gather_calls
from goldset.traces.assembly.queries import Ask, find_asks
from goldset.traces.assembly.tree import build_tree
from goldset.traces.pieces import Span, Step
from goldset.traces.recording import Exchange, Recording, split_turns
from goldset.traces.speech import Said

_CONTROL_FLOW = re.compile(
    r"\b(GraphInterrupt|NodeInterrupt|ParentCommand|GeneratorExit|CallDeferred|ApprovalRequired)\b"
)
_LONGEST_ERROR = 2000


def assemble(spans: list[Span], container: str, where: str) -> Recording | Problem | None:
    """None for a trace in which no model or tool took part, such as a health check."""
    steps, convention = build_tree(spans)
    if convention is None:
        return None
    if not (asks := find_asks(steps)):
        if all(step.kind == "other" for step in steps):
            return None
        return Problem(where, f"no user message was recorded, so there is no query. {convention.capture}.")
    opening, exchanges = split_turns(asks[0].history)
    starts = [ask.place for ask in asks[1:]]
    turns: list[list[Step]] = [[] for _ in asks]
    for place, step in enumerate(steps):
        turns[bisect_right(starts, place)].append(step)
    exchanges += map(_exchange, asks, turns)
    session = next((step.conversation_id for step in steps if step.conversation_id), None)
    return Recording(
        container if container == convention.name else f"{container}/{convention.name}",
        where,
        opening,
        exchanges,
        id=spans[0].trace,
        conversation_id=str(session) if session else None,
        feedback=[feedback for step in steps for feedback in (*step.span.feedback, *step.feedback)],
    )


def _exchange(ask: Ask, steps: list[Step]) -> Exchange:
    for step in steps:
        if step.error and _CONTROL_FLOW.search(step.error[:200]):
            step.error = None
    said, chunk_ids = gather_calls(ask, steps)
    if response := final_answer(ask, steps):
        said.append(Said("assistant", response))
    error = next((_summary(step.error) for step in reversed(steps) if step.error), None)
    start = min((step.span.start for step in steps if step.span.start), default=0)
    end = max(step.span.end for step in steps)
    return Exchange(
        ask.query, said, response, error, chunk_ids, round((end - start) / 1e6, 3) if 0 < start < end else None
    )


def _summary(error: str) -> str:
    """Without the stack, which says where the code is and not what went wrong."""
    before, found, stack = error.partition("Traceback (most recent call last)")
    return ((before.strip() or stack.strip().rpartition("\n")[2]) if found else error)[:_LONGEST_ERROR] or "It failed."
