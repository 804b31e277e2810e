"""Dataset items for Langfuse, whose ids must be unique in a whole project."""

from goldset.exchange import writing
from goldset.exchange.rows import Json
from goldset.exchange.writing import Sample, Writer


def _row(sample: Sample) -> Json:
    id = f"{sample.stamp.dataset}:{sample.entry.id}"
    return {"id": id, "input": sample.inputs(), "expected_output": sample.outputs(), "metadata": sample.labels()}


WRITER = Writer("langfuse", _row, writing.ANY_RULE, most_bytes=1_000_000)
