"""Records for MLflow's evaluation datasets. It merges those with equal inputs, so the history is among them."""

from goldset.exchange import writing
from goldset.exchange.rows import Json, given
from goldset.exchange.writing import Sample, Writer, as_json


def _row(sample: Sample) -> Json:
    entry, reply = sample.entry, sample.entry.user_response
    guidelines = [*sample.rubrics(), *(f'The reply contains "{phrase}".' for phrase in reply.contains)]
    guidelines += [f'The reply does not contain "{phrase}".' for phrase in reply.must_not_contain]
    guidelines += [f"The reply has at most {reply.word_count_max} words."] if reply.word_count_max else []
    expectations = given(
        expected_response=reply.reference,
        expected_tool_calls=sample.calls("arguments"),
        expected_retrieved_context=[{"doc_uri": id} for id in entry.chunk_ids()],
        guidelines=guidelines,
    )
    tags = {name: label if isinstance(label, str) else as_json(label) for name, label in sample.labels().items()}
    return {"inputs": sample.inputs(), "expectations": expectations, "tags": tags}


_JUDGED = {f"user_response.{name}" for name in ("contains", "must_not_contain", "word_count_max")}
WRITER = Writer(
    "mlflow",
    _row,
    writing.INPUTS | writing.CALLS | writing.CHUNKS | writing.REFERENCE | writing.RUBRICS | _JUDGED | {writing.LOOSE},
)
