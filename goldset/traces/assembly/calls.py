"""One list of calls from the places where a call shows: a model's reply, a tool span, and later inputs."""

from goldset.traces.assembly.ledger import Ledger
from goldset.traces.assembly.queries import Ask, after_query
from goldset.traces.chunks import chunk_ids
from goldset.traces.pieces import Step
from goldset.traces.speech import Said


def gather_calls(ask: Ask, steps: list[Step]) -> tuple[list[Said], list[str]]:
    """The turn's messages that make calls, in the order of asking, and the chunks retrieved outside any call."""
    ledger = Ledger()
    for step in steps:
        if step.kind == "model":
            ledger.add_reply(step)
        elif step.kind == "tool" or (step.kind != "check" and ledger.unclaimed.get(step.span.name)):
            ledger.add_run(step)
    is_resumed = bool(after_query(ask.step.heard)) and ask.step.kind == "model"
    if is_resumed or not ledger.is_complete:
        for transcript in _transcripts(ask, steps):
            ledger.add_transcript(transcript)
    outside: list[str] = []
    for step in steps:
        is_outermost = step.kind == "retriever" and not (step.parent and step.parent.kind == "retriever")
        if is_outermost and (found := chunk_ids(step.output)):
            if call := ledger.run_by.get(step) or ledger.run_by.get(step.inside) or ledger.run_by.get(step.parent):
                call.chunk_ids = [*call.chunk_ids, *found]
            else:
                outside += found
    return ledger.spoken, outside


def _transcripts(ask: Ask, steps: list[Step]) -> list[list[Said]]:
    """What followed the query, as each model was told it and as the outermost span sums it up."""
    told = [step.heard for step in steps if step.kind == "model"]
    if ask.step.kind != "model":
        told += [ask.step.heard, ask.step.replied]
    return [after_query(messages) for messages in reversed(told)]
