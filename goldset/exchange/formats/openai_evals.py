"""Samples for the open-source runner of OpenAI Evals."""

from collections.abc import Iterator

from goldset.exchange.dotted import REFERENCE
from goldset.exchange.formats.base.chat import openai_messages
from goldset.exchange.formats.base.reader import Files, Reader
from goldset.exchange.formats.base.sample import Sample
from goldset.exchange.formats.base.writer import Writer
from goldset.exchange.rows import Json, Row


def _recognises(record: Json) -> bool:
    return {"input", "ideal"} <= record.keys() or (record.keys() == {"item"} and isinstance(record["item"], dict))


def _read(record: Json, where: str, files: Files) -> Iterator[Row]:
    yield Row(where, record.get("item", record))  # The hosted API wrapped each sample.


def _row(sample: Sample) -> Json:
    if (reference := sample.entry.user_response.reference) is None:
        sample.caveats[REFERENCE] = "there is none, so ideal is an empty list, which nothing matches"
    return {"input": openai_messages(sample.entry), "ideal": reference or [], "metadata": sample.labels()}


READER = Reader("openai-evals", _recognises, _read)
WRITER = Writer("openai-evals", _row, {"query", "history", REFERENCE}, ("jsonl",))
