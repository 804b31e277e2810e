"""Examples for Phoenix."""

from goldset.exchange.formats.base.sample import Sample
from goldset.exchange.formats.base.writer import FREE_FORM, Writer
from goldset.exchange.rows import Json


def _row(sample: Sample) -> Json:
    return {"id": sample.entry.id, "input": sample.inputs(), "output": sample.outputs(), "metadata": sample.labels()}


WRITER = Writer("phoenix", _row, FREE_FORM)
