"""Samples for the open-source runner of OpenAI Evals."""

from collections.abc import Iterator

from goldset.exchange import writing
from goldset.exchange.rows import Files, Json, Reader, Row
from goldset.exchange.writing import Sample, Writer, chat


def _read(record: Json, where: str, files: Files) -> Iterator[Row]:
    yield Row(where, record.get("item", record))  # The hosted API wrapped each sample.


def _row(sample: Sample) -> Json:
    if (reference := sample.entry.user_response.reference) is None:
        sample.caveats["user_response.reference"] = "there is none, so ideal is an empty list, which nothing matches"
    return {"input": chat(sample.entry), "ideal": reference or [], "metadata": sample.labels()}


def _recognises(record: Json) -> bool:
    return {"input", "ideal"} <= record.keys() or (record.keys() == {"item"} and isinstance(record["item"], dict))


READER = Reader("openai-evals", _recognises, _read)
WRITER = Writer("openai-evals", _row, writing.REFERENCE | {"query", "history"}, ("jsonl",))
