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
    # `strict` also compares the messages between the calls, which no entry fixes.
    mode = "superset" if entry.agent_behavior.allow_extra_calls else "unordered"
    return {
        "id": entry.id,
        "inputs": {
            "messages": chat(entry),
            **given(context=entry.context, tool_fixtures=sample.inputs().get("tool_fixtures")),
        },
        "reference_outputs": reference,
        "evaluator": {"trajectory_match_mode": mode, "tool_args_match_mode": "superset"},
        "metadata": sample.labels(),
    }


WRITER = Writer(
    "agentevals",
    _row,
    writing.INPUTS | writing.CALLS | writing.REFERENCE | {writing.LOOSE, "agent_behavior.allow_extra_calls"},
)
