"""Grade outcomes or traces that were recorded elsewhere."""

from collections.abc import Iterable, Sequence

from goldset.actions.assess import Assessment, Assessor, GradeOptions
from goldset.actions.context import Context
from goldset.errors import InvalidError
from goldset.grading.recorded import Recorded, of_trace
from goldset.model.entry import Entry
from goldset.model.text import count
from goldset.sources import find_sources
from goldset.store.layout import PathLike

_MOST_PROBLEMS = 20


def score(context: Context, files: Iterable[PathLike], options: GradeOptions) -> Assessment:
    """An entry without an outcome is left out of the rates, and fails every gate."""
    assessor = Assessor(context, options)
    recorded = Recorded(assessor.all_entries)
    recorded.read(find_sources(files))
    _add_sources(context, assessor.entries, recorded)
    notes = list(map(str, recorded.problems[:_MOST_PROBLEMS]))
    if more := len(recorded.problems[_MOST_PROBLEMS:]):
        notes.append(f"There are {more:,} more problems.")
    if recorded.unmatched:
        notes.append(f"Left out {count(recorded.unmatched, 'record')} with the id or the words of no open entry.")
    outcomes = [(entry, recorded.outcomes[entry.id]) for entry in assessor.entries if entry.id in recorded.outcomes]
    if not outcomes:
        shape = 'Found no outcome to grade. Give traces, or lines such as {"id": ID, "tool_calls": [], "response": ""}.'
        raise InvalidError("\n".join([*notes, shape]))
    assessor.warnings += notes
    missing = [entry.id for entry in assessor.entries if entry.id not in recorded.outcomes]
    return assessor.finish("recorded outcomes", outcomes, missing)


def _add_sources(context: Context, entries: Sequence[Entry], recorded: Recorded) -> None:
    """The trace that an entry was made from has the entry's words only once it is scrubbed in the same way."""
    lacking = {
        e.provenance.fingerprint: e for e in entries if e.provenance.source == "trace" and e.id not in recorded.outcomes
    }
    if not recorded.strangers or not lacking:
        return
    from goldset.actions.add_from_trace import TraceOptions, draft_traces, proposer_for
    from goldset.actions.intake import Intake

    used = set()
    for how in TraceOptions("last"), TraceOptions("each"):
        for place, draft in (
            draft_traces(context, proposer_for(context), recorded.strangers, how, Intake()) if lacking else ()
        ):
            entry = lacking.pop(draft.provenance.fingerprint, None)
            if entry and draft.observed and (entry.query, entry.history) == (draft.query, draft.history):
                recorded.outcomes[entry.id].append(of_trace(draft.observed))
                used.add(place)
    recorded.unmatched -= len(used)
