"""References for agentevals, which has no file format of its own: OpenAI's messages, under LangSmith's names."""

from goldset.exchange import writing
from goldset.exchange.rows import Json, given
from goldset.exchange.writing import Sample, Writer, chat, openai_call


def _row(sample: Sample) -> Json:
    entry = sample.entry
    calls = [openai_call(f"call_{n}", c["name"], c.get("args", {})) for n, c in enumerate(sample.calls())]
    reference = [{"role": "assistant", "content": "", "tool_calls": [call]} for call in calls]
    if entry.user_response.reference:
        reference.append({"role": "assistant", "content": entry.user_response.reference})
    return {
        "id": entry.id,
        "inputs": {
            "messages": chat(entry),
            **given(context=entry.context, tool_fixtures=sample.inputs().get("tool_fixtures")),
        },
        "reference_outputs": reference,
        "evaluator": _evaluator(sample),
        "metadata": sample.labels(),
    }


def _evaluator(sample: Sample) -> Json:
    """The arguments for its evaluator. `strict` would also compare the messages between the calls."""
    if sample.entry.agent_behavior.allow_extra_calls:
        return {"trajectory_match_mode": "superset", "tool_args_match_mode": "superset"}
    # `unordered` matches in both directions, so further arguments pass only if the compared ones are named.
    compared: dict[str, list[str]] = {}
    for call in sample.entry.expected_tool_calls:
        compared[call.tool] = [name for name in compared.get(call.tool, call.params) if name in call.compared_params]
    overrides = {tool: names or "ignore" for tool, names in compared.items()}
    return {"trajectory_match_mode": "unordered", "tool_args_match_overrides": overrides}


WRITER = Writer(
    "agentevals",
    _row,
    writing.INPUTS | writing.CALLS | writing.REFERENCE | {writing.LOOSE, "agent_behavior.allow_extra_calls"},
)
