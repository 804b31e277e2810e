"""Google ADK's eval sets. The reader also takes the two older shapes that ADK's samples still use."""

import re
from collections.abc import Iterator
from typing import Any

from goldset.exchange.dotted import ARGUMENTS, CALL_ORDER, CALLS, CRITERIA, EXTRA, EXTRA_CALLS, REFERENCE
from goldset.exchange.mapping.values import structured
from goldset.exchange.rows import MAX_TURNS, Json, Row, TurnPosition, listed
from goldset.exchange.runners.base import RUBRICS, Files, Reader, Sample, Stamp, Writer
from goldset.messages import read_calls
from goldset.messages.attachments import ATTACHMENT_DOUBT, holds_attachment
from goldset.model.entry import Call, Message, with_call_ids
from goldset.model.json_values import filled
from goldset.model.problem import Location, Problem
from goldset.model.text import name_words

# Reading

_BOOKKEEPING_KEYS = ("invocation_id", "creation_timestamp")
_FURTHER_ARGUMENTS = "a call with more arguments than are listed passes, though ADK would fail it."
_OLD_TURN_KEYS = {"query", "expected_tool_use", "expected_intermediate_agent_responses", "reference"}


def as_session(items: list[Any]) -> Json | None:
    """Return the array of an old test file as one conversation, as ADK runs it. With other keys, it lists cases."""
    if len(items) > MAX_TURNS:
        return None
    are_turns = all(isinstance(item, dict) and "query" in item and item.keys() <= _OLD_TURN_KEYS for item in items)
    if are_turns and any("expected_tool_use" in item for item in items):
        return {"data": items}
    return None


def _recognises(record: Json) -> bool:
    if "query" in record and "expected_tool_use" in record:
        return True
    turns = record.get("data")
    if isinstance(turns, list) and any(isinstance(turn, dict) and "expected_tool_use" in turn for turn in turns):
        return True
    has_id = "eval_id" in record or "evalId" in record
    return has_id and "query" not in record and any(key.startswith("conversation") for key in record)


def _read(record: Json, location: Location, files: Files) -> Iterator[Row | Problem]:
    case = _snake(record)
    if "query" in case:
        yield _old_turn(Row(location, case))
        return
    is_old = "data" in case
    id = case.pop("name" if is_old else "eval_id", None)
    turns = case.pop("data" if is_old else "conversation", None)
    if not turns:
        yield location.problem("has no fixed conversation, such as a scenario for a simulated user.", skipped=True)
        return
    session = _snake(case.pop("session_input", None) or case.pop("initial_session", None))
    state = session.pop("state", None)
    events = session.pop("events", None)
    case_rubrics = listed(case.pop("rubrics", None))
    if is_old and not state:
        state = _snake(case.pop("initial_state", None))
        if state.keys() <= {"session"}:
            state = state.get("session")

    for number, turn in enumerate(turns, 1):
        row = Row(location.at("turn", number), case | _snake(turn) | session, turn=TurnPosition(number, len(turns), id))
        for name in _BOOKKEEPING_KEYS:
            row.move(name, f"{EXTRA}.{name}")
        if state:
            row.put("session_input.state", "context", state)
        if events:
            row.put("session_input.events", "history", [event["content"] for event in events if event.get("content")])
        rubrics = listed(row.values.pop("rubrics", None))
        if number == len(turns):
            rubrics = rubrics + case_rubrics
        for rubric in rubrics:
            row.put("rubrics", CRITERIA, _snake(_snake(rubric)["rubric_content"]).get("text_property"))
        yield _old_turn(row) if is_old else _turn(row)


def _old_turn(row: Row) -> Row:
    if row.values.get("expected_tool_use") is not None:
        row.put("expected_tool_use", EXTRA_CALLS, False)  # ADK compares the whole trajectory by default.
    if row.values.get("expected_tool_use"):
        row.notices.append(_FURTHER_ARGUMENTS)
    return row


def _turn(row: Row) -> Row:
    for column, field in ("user_content", "query"), ("final_response", REFERENCE):
        parts = _parts_of(row.values.pop(column, None))
        texts = [part["text"] for part in parts if part.get("text") and not part.get("thought")]
        row.put(column, field, "\n".join(texts))
        row.values[f"{column} parts"] = [part for part in parts if not part.get("text")]
        if any(holds_attachment(key, value) for part in parts for key, value in part.items()):
            row.doubts.append(ATTACHMENT_DOUBT)
    data = row.values.pop("intermediate_data", None)
    if data is not None:
        _put_calls(row, _snake(data))
    row.values = {name: value for name, value in row.values.items() if value != []}
    return row


def _put_calls(row: Row, data: Json) -> None:
    """Put in the calls and their results, which are listed by themselves or stand among the events."""
    parts = [part for event in data.pop("invocation_events", ()) for part in _parts_of(event.get("content"))]

    def in_events(kind: str) -> list[Any]:
        return [part[kind] for part in parts if kind in part]

    calls = read_calls([*data.pop("tool_uses", ()), *in_events("function_call")])
    row.put("intermediate_data", CALLS, [{"tool": call.tool, "params": call.params or {}} for call in calls])
    row.put("intermediate_data", EXTRA_CALLS, False)
    if calls:
        row.notices.append(_FURTHER_ARGUMENTS)
    results = [*data.pop("tool_responses", ()), *in_events("function_response")]
    if results:
        fixtures = [{"tool": result["name"], "result": result.get("response")} for result in results]
        row.put("intermediate_data", "tool_fixtures", fixtures)
    row.values |= data | filled(intermediate_texts=in_events("text"))


def _parts_of(content: Any) -> list[Json]:
    return [_snake(part) for part in _snake(content).get("parts", ())]


def _snake(value: Any) -> Json:
    """Return an object with its keys in snake case, and without nulls. ADK takes `userContent` too."""
    fields = {}
    for key, item in (value or {}).items():
        if item is not None:
            fields[key if key.islower() else "_".join(name_words(key))] = item
    return fields


# Writing, with one turn for each entry


def _row(sample: Sample) -> Json:
    entry = sample.entry
    turn: Json = {"invocation_id": entry.id, "user_content": {"role": "user", "parts": [{"text": entry.query}]}}
    reference = entry.user_response.reference
    if reference:
        turn["final_response"] = {"role": "model", "parts": [{"text": reference}]}
    if sample.expects_calls:
        turn["intermediate_data"] = {"tool_uses": sample.exact_calls()}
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
    session = filled(state=entry.context, events=list(_events(entry.history)))
    session = session and {"app_name": _identifier(sample.stamp.dataset), "user_id": "user", **session}
    case = {"eval_id": entry.id, "conversation": [turn | filled(rubrics=rubrics)], **filled(session_input=session)}
    return case | {"metadata": sample.labels()}


def _events(history: list[Message]) -> Iterator[Json]:
    """Yield the history as events of the session. As turns, it would be played and graded again."""
    for message, calls in with_call_ids(history):
        if message.role != "system":
            role = "model" if message.role == "assistant" else "user"
            content = {"role": role, "parts": _parts(message, calls)}
            yield {"author": "user" if message.role == "user" else "agent", "content": content}


def _parts(message: Message, calls: dict[str, Call]) -> list[Json]:
    if message.role != "tool":
        made = [{"function_call": {"id": id, "name": call.tool, "args": call.params}} for id, call in calls.items()]
        return [{"text": message.content}, *made] if message.content else [*made]
    result = structured(message.content)
    called = next(({"id": id, "name": call.tool} for id, call in calls.items()), {"name": message.tool or "tool"})
    return [{"function_response": {**called, "response": result if isinstance(result, dict) else {"result": result}}}]


def _document(rows: list[Json], stamp: Stamp) -> Json:
    about = {"name": f"{stamp.dataset} {stamp.version}", "description": f"sha256 {stamp.sha256}"}
    return {"eval_set_id": _identifier(f"{stamp.dataset}_{stamp.version}"), **about, "eval_cases": rows}


def _identifier(name: str) -> str:
    return re.sub(r"\W", "_", name)


READER = Reader("adk", _recognises, _read)
WRITER = Writer(
    "adk",
    _row,
    {"query", "history", "context", CALLS, ARGUMENTS, EXTRA_CALLS, REFERENCE, *RUBRICS},
    ("json",),
    _document,
    hints={CALL_ORDER: "adk sets this for a whole run, by its match type"},
)
