"""Turn recorded conversations into scrubbed drafts."""

from collections.abc import Iterable

from goldset.actions.shared.context import Context
from goldset.actions.shared.drafting import (
    TraceOptions,
    choose_turns,
    draft_traces,
    proposer_for,
    require_scrubbing,
    trace_problem,
)
from goldset.actions.shared.intake import Intake, save_new_drafts
from goldset.errors import InvalidError
from goldset.files import Input, find_sources
from goldset.model.draft import Draft
from goldset.model.drafting.turns import ends_in_open_request, is_rated
from goldset.model.problem import Problem, grouped
from goldset.model.text import count
from goldset.model.tools import Toolbox
from goldset.model.trace import Trace, not_continued
from goldset.traces import read_traces


def add_from_trace(context: Context, files: Iterable[Input], options: TraceOptions, *, approve: bool) -> Intake:
    """Read the files, and save a draft for each chosen turn that wasn't added or rejected before."""
    require_scrubbing(context, options.scrub)
    proposer = proposer_for(context)
    intake = Intake()
    traces = _read_conversations(files, options, intake)
    drafts = [(traces[position], draft) for position, draft in draft_traces(context, proposer, traces, options, intake)]
    if not drafts and not intake.known:
        raise _no_drafts_error(traces, options, proposer.toolbox, intake.problems)

    intake.drafts = _without_repeats(drafts)
    repeats = len(drafts) - len(intake.drafts)
    if repeats:
        cause = f"{count(repeats, 'turn')} repeated an earlier one, with the same words and calls."
        intake.problems.append(trace_problem(f"{cause} The draft shows the first, or the one that went worst."))
    unanswered = sum(map(_is_unanswered, traces))
    if unanswered:
        cause = f"{count(unanswered, 'conversation')} gave no draft, as no answer, call or error was found."
        intake.problems.append(trace_problem(cause))
    cut_short = sum(map(ends_in_open_request, traces))
    if cut_short:
        cause = f"The last message of {count(cut_short, 'conversation')} gave no draft, as no answer to it was found."
        intake.problems.append(trace_problem(cause))
    without_calls = sum(map(_has_calls_only_in_history, intake.drafts))
    if without_calls and options.turn == "last":
        cause = f"{count(without_calls, 'conversation')} called tools, but none in the drafted turn."
        intake.problems.append(trace_problem(f"{cause} For a draft per turn that did: --turn each"))
    return save_new_drafts(context, intake, approve=approve)


def _read_conversations(files: Iterable[Input], options: TraceOptions, intake: Intake) -> list[Trace]:
    """Return the traces to draft, and put what couldn't be read in `intake.problems`."""
    traces = []
    problems = []
    for item in read_traces(find_sources(files, options.encoding)):
        if isinstance(item, Problem):
            problems.append(item)
        else:
            traces.append(item)
    intake.problems = list(grouped(problems))
    if options.turn != "last":
        return traces

    longest = not_continued(traces)
    merged = len(traces) - len(longest)
    if merged:
        cause = f"Merged {count(merged, 'trace')} into longer conversations that continue the same messages."
        intake.problems.append(trace_problem(f"{cause} For a draft per turn: --turn each"))
    return longest


def _no_drafts_error(
    traces: list[Trace], options: TraceOptions, toolbox: Toolbox, problems: list[Problem]
) -> InvalidError:
    lines = list(map(str, problems))
    has_turns = any(choose_turns(trace, options, toolbox) for trace in traces)
    problems_explain_it = has_turns or (problems and not traces)
    if not problems_explain_it:
        if options.turn == "each":
            lines.append("The conversations hold no turn with more than a pleasantry.")
        else:
            lines.append("The conversations hold no message that the agent answered or acted on.")
    return InvalidError("\n".join(lines))


def _is_unanswered(trace: Trace) -> bool:
    return not any(turn.handled for turn in trace.turns)


def _has_calls_only_in_history(draft: Draft) -> bool:
    """Return whether the agent used tools earlier in the conversation, and none in the drafted turn."""
    acted = draft.observed and (draft.observed.tool_calls or draft.observed.chunk_ids)
    return not acted and any(message.tool_calls for message in draft.history)


def _without_repeats(drafts: list[tuple[Trace, Draft]]) -> list[Draft]:
    """Return one draft for each id.

    A draft that was rated as bad is preferred, then one with notes, such as of a failure, and then the first.
    """
    kept: dict[str, Draft] = {}
    ranks: dict[str, tuple[bool, bool]] = {}
    for trace, draft in drafts:
        rank = (is_rated(trace, "negative"), bool(draft.notes))
        if draft.id not in kept or rank > ranks[draft.id]:
            kept[draft.id] = draft
            ranks[draft.id] = rank
    return list(kept.values())
