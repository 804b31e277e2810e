"""Puts the spans of a trace in an order that doesn't depend on the order in which they were written."""

from collections import defaultdict
from collections.abc import Iterator

from goldset.traces.conventions import read_step
from goldset.traces.pieces import Convention, Span, Step


def build_tree(spans: list[Span]) -> tuple[list[Step], Convention | None]:
    """The steps by start time, parents first, and the convention of the first model call or else the first step."""
    steps: dict[str, Step] = {}
    conventions: dict[Step, Convention] = {}
    for span in _merged(spans):
        step, convention = read_step(span)
        steps[span.id] = step
        if convention:
            conventions[step] = convention
    children: defaultdict[str | None, list[Step]] = defaultdict(list)
    for step in sorted(steps.values(), key=lambda step: (step.span.start, step.span.end, step.span.id)):
        children[step.span.parent if step.span.parent in steps else None].append(step)
    ordered = sorted(_descend(children), key=lambda step: step.span.start)
    known = [step for step in ordered if step in conventions]
    lead = next((step for step in known if step.kind == "model"), known[0] if known else None)
    return ordered, conventions[lead] if lead else None


def _descend(children: dict[str | None, list[Step]]) -> Iterator[Step]:
    while children:  # More than once only if parents form a loop.
        stack = children.pop(None if None in children else min(children, key=str))[::-1]
        while stack:
            yield (step := stack.pop())
            for child in reversed(children.pop(step.span.id, ())):
                child.parent, child.inside = step, step if step.kind == "tool" else step.inside
                child.span.start = max(child.span.start, step.span.start)  # Clocks differ between services.
                stack.append(child)


def _merged(spans: list[Span]) -> list[Span]:
    pieces: defaultdict[str, list[Span]] = defaultdict(list)
    for span in spans:
        pieces[span.id].append(span)
    return spans if len(pieces) == len(spans) else [_merge(same) for same in pieces.values()]


def _merge(pieces: list[Span]) -> Span:
    """A piece that knows the span's end is the later word on it."""
    whole = Span(pieces[0].trace, pieces[0].id)
    events, feedback = {}, {}
    for piece in sorted(pieces, key=lambda piece: piece.end):
        whole.parent, whole.name = piece.parent or whole.parent, piece.name or whole.name
        whole.start, whole.end = whole.start or piece.start, piece.end
        whole.error = piece.error or whole.error
        whole.attributes.update((key, value) for key, value in piece.attributes.items() if value not in (None, {}))
        events.update({(place, repr(event)): event for place, event in enumerate(piece.events)})
        feedback.update({repr(given): given for given in piece.feedback})
    whole.events = sorted(events.values(), key=lambda event: event.get("event.time", 0))
    whole.feedback = [feedback[key] for key in sorted(feedback)]
    return whole
