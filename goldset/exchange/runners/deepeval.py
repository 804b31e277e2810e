"""DeepEval's goldens."""

from collections.abc import Iterator

from goldset.exchange.dotted import (
    ARGUMENTS,
    CALL_ORDER,
    CALLS,
    CRITERIA,
    EXTRA,
    EXTRA_CALLS,
    LOOSE_ARGUMENTS,
    REFERENCE,
    REQUIRED_TOOLS,
)
from goldset.exchange.mapping.names import fold
from goldset.exchange.mapping.values import structured
from goldset.exchange.rows import Json, Row, is_blank, listed
from goldset.exchange.runners.base import CHUNKS, RUBRICS, WORDING, Files, Reader, Sample, Writer
from goldset.model.entry import INPUT_FIELDS
from goldset.model.json_values import filled
from goldset.model.problem import Location

_MARKS = {fold(name) for name in ("additional_metadata", "retrieval_context", "tools_called", "source_file")}
_MUST_NOT = "Must not: "


def _recognises(record: Json) -> bool:
    names = set(map(fold, record))
    return {"scenario", "expectedoutcome"} <= names or ("input" in names and not names.isdisjoint(_MARKS))


def _read(record: Json, location: Location, files: Files) -> Iterator[Row]:
    row = Row(location, dict(record))
    columns = {fold(column): column for column in record}
    if "id" not in columns:
        row.move(columns.get("name", ""), "id")
    if "input" not in columns and not structured(record.get("turns")):
        row.values.pop("turns", None)
        row.move(columns["scenario"], "query")
    column = columns.get("expectation", "")
    wanted = structured(record.get(column))
    if isinstance(wanted, dict):
        row.values[column] = {key: value for key, value in wanted.items() if key not in ("must", "must_not") and value}
        rules = [*listed(wanted.get("must")), *(_MUST_NOT + rule for rule in listed(wanted.get("must_not")))]
        row.put(column, CRITERIA, "\n".join(rules))
    column = columns.get("context", "")
    if not is_blank(record.get(column)):
        row.move(column, f"{EXTRA}.context")  # The passages that a right answer rests on, and no input.
    yield row


def _row(sample: Sample) -> Json:
    entry = sample.entry
    reply = entry.user_response
    # With argument checks on, DeepEval's metric raises for a call without arguments.
    calls = [{"input_parameters": {}, **call} for call in sample.calls("input_parameters")]
    must = [*sample.guidelines(), *(f"Calls the tool {tool}." for tool in entry.agent_behavior.required_tools)]
    must_not = [f'The reply contains "{phrase}".' for phrase in reply.must_not_contain]
    must_not += [f"Calls the tool {tool}." for tool in entry.agent_behavior.forbidden_tools]
    sample.note_free_arguments()
    if sample.container == "jsonl" and sample.expects_calls and not calls:
        sample.caveats[CALLS] = 'deepeval reads "calls no tool" as no expectation from .jsonl. Write .json'
    return {
        "name": entry.id,
        "input": entry.query,
        **filled(expected_output=reply.reference, expectations=filled(must=must, must_not=must_not)),
        **({"expected_tools": calls} if sample.expects_calls else {}),
        "additional_metadata": sample.labels() | sample.inputs(without=("query",)),
    }


_TOOL_RULES = (REQUIRED_TOOLS, "agent_behavior.forbidden_tools")
READER = Reader("deepeval", _recognises, _read, is_flat=True)
WRITER = Writer(
    "deepeval",
    _row,
    {"query", CALLS, ARGUMENTS, LOOSE_ARGUMENTS, REFERENCE, *RUBRICS, *WORDING, *_TOOL_RULES},
    ("json", "jsonl"),
    hints={
        **dict.fromkeys(INPUT_FIELDS, "a golden has one input, so give the agent this from additional_metadata"),
        **dict.fromkeys(CHUNKS, "deepeval doesn't check ids; they are in additional_metadata.chunk_ids"),
        CALL_ORDER: "deepeval sets this for a whole run: should_consider_ordering",
        EXTRA_CALLS: "deepeval sets this for a whole run: should_exact_match",
    },
)
