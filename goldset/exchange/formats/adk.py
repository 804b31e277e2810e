"""Google ADK: eval sets, and the two older shapes that its samples still use."""

import re
from collections.abc import Iterator
from typing import Any

from goldset.exchange import writing
from goldset.exchange.mapping.fields import CALLS, CRITERIA, EXTRA_CALLS, REFERENCE
from goldset.exchange.mapping.values import structured
from goldset.exchange.rows import Files, Json, Reader, Row, Turn, given, listed
from goldset.exchange.writing import Sample, Stamp, Writer, with_call_ids
from goldset.model.inputs import Message
from goldset.model.problem import Problem
from goldset.model.text import name_words

_BOOKKEEPING = ("invocation_id", "creation_timestamp")


def _recognises(record: Json) -> bool:
    old = record.get("data")
    is_old = isinstance(old, list) and any(isinstance(turn, dict) and "expected_tool_use" in turn for turn in old)
    is_case = (
        not record.keys().isdisjoint(("eval_id", "evalId"))
        and "query" not in record
        and any(key.startswith("conversation") for key in record)
    )
    return is_old or is_case or ("expected_tool_use" in record and "query" in record)


def _read(record: Json, where: str, files: Files) -> Iterator[Row | Problem]:
    case = _snake(record)
    if "query" in case:
        yield _old_turn(Row(where, case))
        return
    is_old = "data" in case
    id, turns = case.pop("name" if is_old else "eval_id", None), case.pop("data" if is_old else "conversation", None)
    if not turns:
        yield Problem(where, "has no fixed conversation, such as a scenario for a simulated user. Skipped.")
    session = _snake(case.pop("session_input", None) or case.pop("initial_session", None))
    state, events, rubrics = session.pop("state", None), session.pop("events", None), case.pop("rubrics", None)
    if is_old and not state:
        state = _snake(case.pop("initial_state", None))
        state = state.get("session") or None if state.keys() <= {"session"} else state
    for number, turn in enumerate(turns or (), 1):
        row = Row(f"{where}, turn {number}", case | _snake(turn) | session, turn=Turn(number, len(turns), id))
        for name in _BOOKKEEPING:
            row.move(name, f"metadata.extra.{name}")
        if state:
            row.put("session_input.state", "context", state)
        if events:
            row.put("session_input.events", "history", [event["content"] for event in events if event.get("content")])
        for rubric in [*listed(row.values.pop("rubrics", None)), *(listed(rubrics) if number == len(turns) else ())]:
            row.put("rubrics", CRITERIA, _snake(_snake(rubric)["rubric_content"]).get("text_property"))
        yield _old_turn(row) if is_old else _turn(row)


def _old_turn(row: Row) -> Row:
    if row.values.get("expected_tool_use") is not None:
        row.put("expected_tool_use", EXTRA_CALLS, False)  # ADK compares the whole trajectory by default.
    return row


def _turn(row: Row) -> Row:
    for column, field in ("user_content", "query"), ("final_response", REFERENCE):
        parts = _parts(row.values.pop(column, None))
        row.put(
            column, field, "\n".join(part["text"] for part in parts if part.get("text") and not part.get("thought"))
        )
        row.values[f"{column} parts"] = [part for part in parts if not part.get("text")]
    if (data := row.values.pop("intermediate_data", None)) is not None:
        data = _snake(data)
        parts = [part for event in data.pop("invocation_events", ()) for part in _parts(event.get("content"))]
        calls = [*data.pop("tool_uses", ()), *(part["function_call"] for part in parts if "function_call" in part)]
        results = [
            *data.pop("tool_responses", ()),
            *(p["function_response"] for p in parts if "function_response" in p),
        ]
        row.put(
            "intermediate_data", CALLS, [{"tool": call["name"], "params": call.get("args") or {}} for call in calls]
        )
        row.put("intermediate_data", EXTRA_CALLS, False)
        if results:
            fixtures = [{"tool": result["name"], "result": result.get("response")} for result in results]
            row.put("intermediate_data", "tool_fixtures", fixtures)
        row.values |= data | given(intermediate_texts=[part["text"] for part in parts if "text" in part])
    row.values = {name: value for name, value in row.values.items() if value != []}
    return row


def _parts(content: Any) -> list[Json]:
    return [_snake(part) for part in _snake(content).get("parts", ())]


def _snake(value: Any) -> Json:
    """ADK reads and writes both `user_content` and `userContent`."""
    items = (value or {}).items()
    return {key if key.islower() else "_".join(name_words(key)): inner for key, inner in items if inner is not None}


def _row(sample: Sample) -> Json:
    entry = sample.entry
    turn: Json = {"invocation_id": entry.id, "user_content": {"role": "user", "parts": [{"text": entry.query}]}}
    if reference := entry.user_response.reference:
        turn["final_response"] = {"role": "model", "parts": [{"text": reference}]}
    if sample.expects_calls:
        turn["intermediate_data"] = {"tool_uses": sample.exact_calls("adk")}
    else:
        sample.caveats[CALLS] = 'there are none, which adk\'s trajectory metric reads as "calls no tool"'
    if entry.expected_tool_calls and entry.agent_behavior.allow_extra_calls:
        sample.caveats[EXTRA_CALLS] = "adk sets this for a whole run: choose the match type IN_ORDER"
    if any(message.role == "system" for message in entry.history):
        sample.caveats["history"] = "adk has no system messages, so those were left out"
    rubrics = [
        {
            "rubric_id": f"{entry.id}-{number}",
            "rubric_content": {"text_property": text},
            "type": "FINAL_RESPONSE_QUALITY",
        }
        for number, text in enumerate(sample.rubrics(), 1)
    ]
    session = given(state=entry.context, events=list(_events(entry.history)))
    session = session and {"app_name": _identifier(sample.stamp.dataset), "user_id": "user", **session}
    case = {"eval_id": entry.id, "conversation": [turn | given(rubrics=rubrics)], **given(session_input=session)}
    return case | {"metadata": sample.labels()}


def _events(history: list[Message]) -> Iterator[Json]:
    """As turns, the history would be played and graded again. As events of the session, it has happened."""
    for message, calls in with_call_ids(history):
        parts: list[Json] = [{"text": message.content}] if message.content else []
        if message.role == "tool":
            result = structured(message.content)
            id, tool = (calls[0][0], calls[0][1].tool) if calls else (None, message.tool or "tool")
            answer = {"name": tool, "response": result if isinstance(result, dict) else {"result": result}}
            parts = [{"function_response": given(id=id) | answer}]
        else:
            parts += [{"function_call": {"id": id, "name": call.tool, "args": call.params}} for id, call in calls]
        if message.role != "system":
            content = {"role": "model" if message.role == "assistant" else "user", "parts": parts}
            yield {"author": "user" if message.role == "user" else "agent", "content": content}


def _document(rows: list[Json], stamp: Stamp) -> Json:
    about = {"name": f"{stamp.dataset} {stamp.version}", "description": f"sha256 {stamp.sha256}"}
    return {"eval_set_id": _identifier(f"{stamp.dataset}_{stamp.version}"), **about, "eval_cases": rows}


def _identifier(name: str) -> str:
    return re.sub(r"\W", "_", name)


READER = Reader("adk", _recognises, _read)
WRITER = Writer(
    "adk",
    _row,
    writing.CALLS | writing.REFERENCE | writing.RUBRICS | {"query", "history", "context", EXTRA_CALLS},
    ("json",),
    _document,
    hints={"agent_behavior.tool_sequence_matters": "adk sets this for a whole run, by its match type"},
)
