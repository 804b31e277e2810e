"""Examples for Phoenix."""

from goldset.exchange import writing
from goldset.exchange.rows import Json
from goldset.exchange.writing import Sample, Writer


def _row(sample: Sample) -> Json:
    return {"id": sample.entry.id, "input": sample.inputs(), "output": sample.outputs(), "metadata": sample.labels()}


WRITER = Writer("phoenix", _row, writing.ANY_RULE)
