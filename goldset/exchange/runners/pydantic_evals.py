"""pydantic-evals: cases with evaluators."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from goldset.exchange.dotted import (
    ARGUMENTS,
    CALL_ORDER,
    CALLS,
    CRITERIA,
    EQUALS,
    EXTRA,
    EXTRA_CALLS,
    LOOSE_ARGUMENTS,
    REFERENCE,
    REQUIRED_TOOLS,
)
from goldset.exchange.rows import Json, Row, listed
from goldset.exchange.runners.base import RUBRICS, Files, Reader, Sample, Stamp, Writer
from goldset.model.entry import INPUT_FIELDS
from goldset.model.json_values import filled
from goldset.model.problem import Location, Problem

_MOST_OCCURRENCES = 50
"""A file can name any number, and each occurrence before it becomes a call."""
_FIRST_ARGUMENT = {
    "TrajectoryMatch": "expected_trajectory",
    "ToolCorrectness": "expected_tools",
    "MaxToolCalls": "max_calls",
    "MaxDuration": "seconds",
    "LLMJudge": "rubric",
    "GEval": "criteria",
}


def _is_case(record: Any) -> bool:
    keys = {"name", "inputs", "metadata", "expected_output", "evaluators"}
    return isinstance(record, dict) and "inputs" in record and record.keys() <= keys


def _recognises(record: Json) -> bool:
    cases = record.get("cases")
    is_dataset = isinstance(cases, list) and bool(cases) and all(map(_is_case, cases))
    return is_dataset or (_is_case(record) and ("name" in record or "evaluators" in record))


def _read(record: Json, location: Location, files: Files) -> Iterator[Row | Problem]:
    shared = listed(record.get("evaluators")) if "cases" in record else []
    for number, case in enumerate(record.get("cases", [record]), 1):
        row = Row(location.at("case", number) if "cases" in record else location, dict(case))
        row.move("name", "id")
        evaluators = [*listed(row.values.pop("evaluators", None)), *shared]
        calls: list[Json] = []
        ordered = sorted(evaluators, key=lambda evaluator: "ArgumentCorrectness" in evaluator)
        others = [evaluator for evaluator in ordered if not _apply(row, calls, *_parse(evaluator))]
        if calls:
            row.put("evaluators", CALLS, calls)
        if others:
            row.put("evaluators", f"{EXTRA}.evaluators", others)
            yield row.location.problem("has evaluators that goldset can't check. They were kept in metadata.extra.")
        yield row


def _parse(evaluator: Any) -> tuple[str, Json]:
    """Return an evaluator's name and arguments. A file gives the name alone, with the first argument, or with all."""
    if isinstance(evaluator, str):
        return evaluator, {}
    [(name, arguments)] = evaluator.items()
    if not isinstance(arguments, dict):
        arguments = {_FIRST_ARGUMENT.get(name, "value"): arguments}
    return name, arguments


def _apply(row: Row, calls: list[Json], name: str, arguments: Json) -> bool:
    """Put an evaluator into the row or into `calls`, and return whether goldset has a rule for it."""
    column = f"evaluators.{name}"
    first = arguments.get(_FIRST_ARGUMENT.get(name, "value"))
    match name, first:
        case "TrajectoryMatch", list() if not calls or Counter(first) == _tools(calls):
            order = arguments.get("order", "in_order")
            calls[:] = [{"tool": tool} for tool in first]
            if order == "any_order" and len(first) > 1:
                row.put(column, CALL_ORDER, False)
            if order == "exact" or not first:
                row.put(column, EXTRA_CALLS, False)
        case "ToolCorrectness", list() if not calls or Counter(first) == _tools(calls):
            calls[:] = calls or [{"tool": tool} for tool in first]
            if len(first) > 1:
                row.put(column, CALL_ORDER, False)
            if not arguments.get("allow_extra"):
                row.put(column, EXTRA_CALLS, False)
        case "ArgumentCorrectness", _:
            call = _occurrence(calls, arguments["tool_name"], arguments.get("occurrence", "first"))
            call["params"] = call.get("params", {}) | arguments["expected_arguments"]
        case "MaxToolCalls", 0:
            row.put(column, EXTRA_CALLS, False)
        case "MaxDuration", int() | float():
            row.put(column, "agent_behavior.latency_ms_max", round(first * 1000))
        case "Contains", str():
            row.put(column, "user_response.contains", [first])
        case "Equals", str():
            row.put(column, REFERENCE, first)
            row.put(column, EQUALS, first)
        case "EqualsExpected", _:
            row.put(column, EQUALS, row.values.get("expected_output"))
        case "LLMJudge" | "GEval", str():
            row.put(column, CRITERIA, first)
        case _:
            return False
    return True


def _occurrence(calls: list[Json], tool: str, which: str | int) -> Json:
    """Return the first, the last or a numbered call of a tool. The calls up to that one are added if they lack."""
    index = int({"first": 0, "last": -1}.get(str(which), which))
    needed = min(max(index, 0), _MOST_OCCURRENCES) + 1
    calls += [{"tool": tool} for _ in range(needed - _tools(calls)[tool])]
    return [call for call in calls if call["tool"] == tool][index]


def _tools(calls: list[Json]) -> Counter[str]:
    return Counter(call["tool"] for call in calls)


def _row(sample: Sample) -> Json:
    entry = sample.entry
    expected = filled(expected_output=entry.user_response.reference)
    about = {"metadata": sample.labels(), "evaluators": [*_on_calls(sample), *_on_reply(sample)]}
    return {"name": entry.id, "inputs": sample.inputs(), **expected, **about}


def _on_calls(sample: Sample) -> Iterator[Json]:
    calls = sample.entry.expected_tool_calls
    rules = sample.entry.agent_behavior
    tools = [call.tool for call in calls]
    needed = [*tools, *(tool for tool in rules.required_tools if tool not in tools)]
    if needed:
        yield {"ToolCorrectness": {"expected_tools": needed, "allow_extra": rules.allow_extra_calls}}
    elif not rules.allow_extra_calls:
        yield {"MaxToolCalls": 0}
    if len(tools) > 1 and rules.tool_sequence_matters:
        order = "in_order" if rules.allow_extra_calls else "exact"
        yield {"TrajectoryMatch": {"expected_trajectory": tools, "order": order}}
        sample.caveats[CALL_ORDER] = "pydantic-evals reports the order as a score, which fails no case"
    seen: Counter[str] = Counter()
    for call in calls:
        if call.compared_params:
            arguments: Json = {"tool_name": call.tool, "expected_arguments": call.compared_params}
            if seen[call.tool]:
                arguments["occurrence"] = seen[call.tool]
            yield {"ArgumentCorrectness": arguments}
        seen[call.tool] += 1
    if rules.latency_ms_max:
        yield {"MaxDuration": rules.latency_ms_max / 1000}


def _on_reply(sample: Sample) -> Iterator[Json]:
    reply = sample.entry.user_response
    for phrase in reply.contains:
        yield {"Contains": {"value": phrase, "case_sensitive": False, "as_strings": True}}
    for rubric in sample.rubrics():
        yield {"LLMJudge": {"rubric": rubric, "include_input": True}}


def _document(rows: list[Json], stamp: Stamp) -> Json:
    return {"name": f"{stamp.dataset} {stamp.version}", "cases": rows}


_ON_CALLS = (CALLS, ARGUMENTS, LOOSE_ARGUMENTS, CALL_ORDER, EXTRA_CALLS, REQUIRED_TOOLS)
READER = Reader("pydantic-evals", _recognises, _read)
WRITER = Writer(
    "pydantic-evals",
    _row,
    {*INPUT_FIELDS, *_ON_CALLS, REFERENCE, *RUBRICS, "user_response.contains", "agent_behavior.latency_ms_max"},
    ("json", "yaml"),
    _document,
)
