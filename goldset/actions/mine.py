"""Draft the most valuable traces of an archive."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from goldset.actions.add_from_trace import TraceOptions, draft_traces, proposer_for, require_scrubbing
from goldset.actions.context import Context
from goldset.actions.intake import Intake, settled_sources, take_unknown
from goldset.bulk import collector_paused
from goldset.errors import InvalidError
from goldset.mining.coverage import Coverage
from goldset.mining.reasons import explain
from goldset.mining.scanning import scan
from goldset.mining.tally import Incident, Tally
from goldset.model.draft import Draft
from goldset.model.problem import Problem
from goldset.model.text import count
from goldset.model.tools import Toolbox
from goldset.model.trace import Trace
from goldset.sources import find_sources
from goldset.store.layout import PathLike
from goldset.traces.reading import to_trace
from goldset.traces.values import storable

_SPARES = 4
"""Groups kept for each draft that is wanted, since the best may be known already."""

_IDENTIFIER = re.compile(r"[A-Za-z0-9_.-]+")


@dataclass(frozen=True)
class Choice:
    id: str
    """The draft's."""
    reasons: list[str]
    count: int
    """How many traces of the archive it stands for."""


@dataclass(frozen=True)
class Mining:
    intake: Intake
    traces: int
    unread: int
    """How many problems there were. `intake` lists the first thousand."""
    choices: list[Choice]
    """Best first, one for each new draft."""


@collector_paused()
def mine(
    context: Context, archive: Iterable[PathLike], *, limit: int = 20, scheduler: str | None = None, scrub: bool = True
) -> Mining:
    """Traces that were approved or rejected before give their place to the next. Those that wait as drafts keep it."""
    require_scrubbing(context, scrub)
    if limit < 1:
        raise InvalidError("The limit must be at least 1.")
    store = context.optional_store
    settled = settled_sources(store) if store else set()
    tally = read_archive(context, archive, _coverage(context), Tally("incident", keep=_SPARES * limit), scheduler)
    intake, ranked, choices = Intake(problems=tally.problems), tally.ranked(), dict[str, Choice]()
    while best := list(islice(ranked, limit - len(choices))):
        tools = (tool for incident in best for reason in incident.first.reasons for tool in reason.tools)
        shown = shown_tools(context, tools, scrub=scrub)
        for incident, draft in _drafts(context, best, TraceOptions(scrub=scrub), intake):
            if store and store.salted(draft.provenance.fingerprint or "") in settled:
                intake.known += 1
            elif draft.id not in choices:
                choice = choices[draft.id] = Choice(draft.id, explain(incident.first.reasons, shown), incident.count)
                intake.drafts.append(draft.replace(notes=[_note(choice, tally.exact), *draft.notes]))
    intake = take_unknown(context, intake, approve=False)
    return Mining(intake, tally.traces, tally.problem_count, [choices[draft.id] for draft in intake.drafts])


def read_archive(
    context: Context, archive: Iterable[PathLike], coverage: Coverage, tally: Tally, scheduler: str | None
) -> Tally:
    scan(find_sources(archive), coverage, tally, context.progress, scheduler)
    if not tally.traces:
        lack = "The archive holds no message that an agent answered or acted on."
        raise InvalidError("\n".join([*map(str, tally.problems[:20]), lack]))
    return tally


def shown_tools(context: Context, tools: Iterable[str], *, scrub: bool = True) -> dict[str, str]:
    """A tool may be known only by its span's name, into which an application can put anything."""
    shown = {tool: storable(tool) for tool in tools}
    if scrub and (worded := [tool for tool in shown if not _IDENTIFIER.fullmatch(tool)]):
        scrubbed = context.scrubber.scrub([{"tool": shown[tool]} for tool in worded])
        shown |= {tool: clean.value["tool"] for tool, clean in zip(worded, scrubbed, strict=True)}
    return shown


def _coverage(context: Context) -> Coverage:
    if not (store := context.optional_store):
        return Coverage([], Toolbox())
    return Coverage(store.entries.read_all(), store.toolbox, [facts.tools for facts in store.sealed_facts()])


def _drafts(
    context: Context, incidents: list[Incident], options: TraceOptions, intake: Intake
) -> list[tuple[Incident, Draft]]:
    read: list[Incident] = []
    traces: list[Trace] = []
    for incident in incidents:
        if isinstance(trace := to_trace(incident.first.recording), Problem):
            intake.problems.append(trace)
        else:
            read.append(incident)
            traces.append(trace)
    turns = [next(iter(incident.first.reasons.values())) for incident in read]
    drafted = draft_traces(context, proposer_for(context), traces, options, intake, at=turns)
    return [(read[place], draft) for place, draft in drafted]


def _note(choice: Choice, exact: bool) -> str:
    why = f"Chosen because {'; '.join(choice.reasons)}."
    if choice.count == 1:
        return why
    return f"{why} It stands for {'' if exact else 'at least '}{count(choice.count, 'trace')} like it."
