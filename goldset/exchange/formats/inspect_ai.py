"""Samples for Inspect. A scorer finds the expectations in `state.metadata`."""

from collections.abc import Iterator

from goldset.exchange import writing
from goldset.exchange.rows import Json, given
from goldset.exchange.writing import Sample, Writer, with_call_ids
from goldset.model.entry import Entry


def _row(sample: Sample) -> Json:
    entry, expected = sample.entry, sample.outputs()
    target = expected.pop("answer", None) or entry.user_response.success_criteria
    calls = {"expected_tools": expected.pop("tool_calls")} if "tool_calls" in expected else {}
    further = {name: value for name, value in sample.inputs().items() if name not in ("query", "history")}
    return {
        "id": entry.id,
        "input": list(_messages(entry)) if entry.history else entry.query,
        **given(target=target),
        "metadata": sample.labels() | calls | expected | further,
    }


def _messages(entry: Entry) -> Iterator[Json]:
    for message, calls in with_call_ids(entry.history):
        said: Json = {"role": message.role, "content": message.content}
        if message.role == "tool":
            yield said | given(tool_call_id=calls[0][0] if calls else None, function=message.tool)
        else:
            yield said | given(tool_calls=[{"id": id, "function": c.tool, "arguments": c.params} for id, c in calls])
    yield {"role": "user", "content": entry.query}


WRITER = Writer("inspect", _row, writing.ANY_RULE)
