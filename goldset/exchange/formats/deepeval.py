"""DeepEval's goldens."""

from collections.abc import Iterator

from goldset.exchange import writing
from goldset.exchange.mapping.columns import fold
from goldset.exchange.mapping.fields import CRITERIA
from goldset.exchange.mapping.values import structured
from goldset.exchange.rows import Files, Json, Reader, Row, given, is_blank, listed
from goldset.exchange.writing import Sample, Writer

_MARKS = {fold(name) for name in ("additional_metadata", "retrieval_context", "tools_called", "source_file")}
_MUST_NOT = "Must not: "


def _recognises(record: Json) -> bool:
    names = set(map(fold, record))
    return {"scenario", "expectedoutcome"} <= names or ("input" in names and not names.isdisjoint(_MARKS))


def _read(record: Json, where: str, files: Files) -> Iterator[Row]:
    row = Row(where, dict(record))
    columns = {fold(column): column for column in record}
    if "id" not in columns:
        row.move(columns.get("name", ""), "id")
    if "input" not in columns and not structured(record.get("turns")):
        row.values.pop("turns", None)
        row.move(columns["scenario"], "query")
    if isinstance(wanted := structured(record.get(column := columns.get("expectation", ""))), dict):
        row.values[column] = {key: value for key, value in wanted.items() if key not in ("must", "must_not") and value}
        rules = [*listed(wanted.get("must")), *(_MUST_NOT + rule for rule in listed(wanted.get("must_not")))]
        row.put(column, CRITERIA, "\n".join(rules))
    if not is_blank(record.get(column := columns.get("context", ""))):
        row.move(column, "metadata.extra.context")  # The passages that a right answer rests on, and no input.
    yield row


def _row(sample: Sample) -> Json:
    entry, reply = sample.entry, sample.entry.user_response
    # With argument checks on, DeepEval's metric raises for a call without arguments.
    calls = [{"input_parameters": {}, **call} for call in sample.calls("input_parameters")]
    must = [*sample.rubrics(), *(f'The reply contains "{phrase}".' for phrase in reply.contains)]
    must += [f"The reply has at most {reply.word_count_max} words."] if reply.word_count_max else []
    must += [f"Calls the tool {tool}." for tool in entry.agent_behavior.required_tools]
    must_not = [f'The reply contains "{phrase}".' for phrase in reply.must_not_contain]
    must_not += [f"Calls the tool {tool}." for tool in entry.agent_behavior.forbidden_tools]
    if any(map(writing.takes_any, entry.expected_tool_calls)):
        sample.caveats["expected_tool_calls.params"] = 'deepeval can\'t say "any arguments", and expects none'
    further = {name: value for name, value in sample.inputs().items() if name != "query"}
    return {
        "name": entry.id,
        "input": entry.query,
        **given(expected_output=reply.reference, expectations=given(must=must, must_not=must_not)),
        **({"expected_tools": calls} if sample.expects_calls else {}),
        "additional_metadata": sample.labels() | further,
    }


_JUDGED = {f"user_response.{name}" for name in ("contains", "must_not_contain", "word_count_max")}
_JUDGED |= {"agent_behavior.required_tools", "agent_behavior.forbidden_tools"}
READER = Reader("deepeval", _recognises, _read, is_flat=True)
WRITER = Writer(
    "deepeval",
    _row,
    writing.CALLS | writing.REFERENCE | writing.RUBRICS | _JUDGED | {"query", writing.LOOSE},
    ("json", "jsonl"),
    hints={
        **dict.fromkeys(writing.INPUTS, "a golden has one input, so give the agent this from additional_metadata"),
        **dict.fromkeys(writing.CHUNKS, "deepeval doesn't check ids; they are in additional_metadata.chunk_ids"),
        "agent_behavior.tool_sequence_matters": "deepeval sets this for a whole run: should_consider_ordering",
        "agent_behavior.allow_extra_calls": "deepeval sets this for a whole run: should_exact_match",
    },
)
