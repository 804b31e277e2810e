"""Examples for LangSmith."""

import uuid

from goldset.exchange import writing
from goldset.exchange.rows import Json
from goldset.exchange.writing import Sample, Writer


def _row(sample: Sample) -> Json:
    id = uuid.uuid5(uuid.NAMESPACE_URL, f"goldset:{sample.stamp.dataset}/{sample.entry.id}")
    return {
        "id": str(id),
        "inputs": sample.inputs(),
        "reference_outputs": sample.outputs(),
        "metadata": sample.labels(),
    }


WRITER = Writer("langsmith", _row, writing.ANY_RULE, most_bytes=20_000_000)
