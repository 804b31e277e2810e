"""Replies that were logged as the pieces in which they arrived."""

import json

import pytest

from tests.traces.test_logs import ANSWER, DIALECTS, OPENAI, SEEN, USER, only


def chat(*deltas):
    return [{"choices": []}, *({"choices": [{"index": 0, "delta": delta}]} for delta in deltas)]


def anthropic(block, *deltas):
    return [
        {"type": "message_start", "message": {"role": "assistant", "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "message_stop"},
    ]


def responses(item):
    return [
        {"type": "response.created", "response": {"output": []}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"output": [item]}},
    ]


def gemini(*parts):
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]


def server_sent(pieces):
    return "".join(f"event: piece\r\ndata: {json.dumps(piece)}\r\n\r\n" for piece in pieces) + "data: [DONE]\n"


HALVES = ANSWER[:5], ANSWER[5:]
STREAMS = {
    "openai": (
        chat(
            {"tool_calls": [{"index": 0, "id": "c1", "function": {"name": "get_order", "arguments": '{"i'}}]},
            {"tool_calls": [{"index": 0, "id": None, "function": {"arguments": 'd": 7}'}}]},
        ),
        chat(*({"content": half} for half in HALVES), {}),
    ),
    "anthropic": (
        anthropic(
            {"type": "tool_use", "id": "c1", "name": "get_order", "input": {}},
            {"partial_json": '{"i'},
            {"partial_json": 'd": 7}'},
        ),
        anthropic({"type": "text", "text": ""}, *({"text": half} for half in HALVES)),
    ),
    "responses": (responses(DIALECTS["responses"][2]), responses(DIALECTS["responses"][4])),
    "gemini": (
        gemini(
            {"text": "Hm.", "thought": True}, {"functionCall": {"id": "c1", "name": "get_order", "args": {"id": 7}}}
        ),
        gemini(*({"text": half} for half in HALVES)),
    ),
}


@pytest.mark.parametrize("dialect", STREAMS)
@pytest.mark.parametrize(("key", "logged"), [("response", list), ("events", list), ("response", server_sent)])
def test_a_stream_is_read_as_its_reply(tmp_path, dialect, key, logged):
    asked, answered = map(logged, STREAMS[dialect])
    first = {"request": {"messages": [USER]}, key: asked}
    assert only(tmp_path, first).turns[0].observed.tool_calls[0].params == {"id": 7}
    trace = only(tmp_path, first, {"request": {"messages": OPENAI[:3]}, key: answered})
    assert trace.turns[0].observed.to_dict() == SEEN


def test_the_pieces_of_parallel_calls_may_alternate(tmp_path):
    pieces = [(0, "a", '{"n"'), (1, "b", '{"n"'), (0, None, ": 1}"), (1, None, ": 2}")]
    deltas = [{"tool_calls": [{"index": n, "function": {"name": name, "arguments": text}}]} for n, name, text in pieces]
    calls = only(tmp_path, {"messages": [USER], "response": chat(*deltas)}).turns[0].observed.tool_calls
    assert [(call.tool, call.params) for call in calls] == [("a", {"n": 1}), ("b", {"n": 2})]


def test_a_stream_that_broke_off_gives_no_answer(tmp_path):
    stream = [*STREAMS["anthropic"][1][:3], {"type": "error", "error": {"message": "Overloaded"}}]
    seen = only(tmp_path, {"messages": [USER], "response": stream}).turns[0].observed
    assert (seen.response, seen.error) == (None, "Overloaded")
