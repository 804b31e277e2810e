"""One list of calls from the places where a call shows: a model's reply, a tool span, and later inputs."""

from collections.abc import Iterator

from goldset.traces.assembly.ledger import Ledger
from goldset.traces.assembly.queries import Ask, after_query
from goldset.traces.chunks import chunk_ids
from goldset.traces.pieces import Step
from goldset.traces.speech import Call, Said


def gather_calls(ask: Ask, steps: list[Step]) -> tuple[list[Said], list[str]]:
    """The turn's messages that make calls, in the order of asking, and the chunks retrieved outside any call."""
    ledger, retrievers = Ledger(), []
    for step in steps:
        if step.kind == "model":
            ledger.add_reply(step)
        elif step.kind == "tool" or (step.kind != "check" and step.span.name in ledger.unclaimed):
            ledger.add_run(step)
        if step.kind == "retriever" and not (step.parent and step.parent.kind == "retriever"):
            retrievers.append(step)  # An inner one's passages were candidates, which the outer one ranked.
    if not ledger.is_complete or (ask.step.kind == "model" and ask.step.heard and ask.step.heard[-1].role != "user"):
        for transcript in filter(None, _transcripts(ask, steps)):
            ledger.add_transcript(transcript)
            if ledger.is_answered:
                break
        ledger.accept_blanks()
    outside = [] if retrievers else _untyped_retrieval(steps, ledger)
    for step in retrievers:
        if call := ledger.run_by.get(step) or ledger.run_by.get(step.inside) or ledger.run_by.get(step.parent):
            call.chunk_ids = [*call.chunk_ids, *chunk_ids(step.output)]
        else:
            outside += chunk_ids(step.output)
    return ledger.spoken or _unasked(steps), outside


def _unasked(steps: list[Step]) -> list[Said]:
    """Some recorders drop a model's calls and keep their results. The turn must not pass for one without calls."""
    last = next((step for step in reversed(steps) if step.kind == "model" and step.input is not None), None)
    results = [said.result for said in after_query(last.heard) if said.result] if last else []
    return [Said("assistant", calls=[Call(result.id, result.tool, None, result)]) for result in results]


def _untyped_retrieval(steps: list[Step], ledger: Ledger) -> list[str]:
    """A decorated function is a plain span, unless its author says that it retrieves."""
    plain = [step for step in steps if step.kind == "other" and step.output and not step.leads and not step.inside]
    named = [step for step in plain if "retriev" in step.span.name.lower() and step not in ledger.run_by]
    return [id for step in named for id in chunk_ids(step.output, "span")]


def _transcripts(ask: Ask, steps: list[Step]) -> Iterator[list[Said]]:
    """What followed the query, as each model was told it, the last first, and as the outermost span sums it up."""
    for step in reversed(steps):
        if step.kind == "model":
            yield after_query(step.heard)
    if ask.step.kind != "model":
        yield after_query(ask.step.replied)
        yield after_query(ask.step.heard)
