"""What frameworks and tools do within the formats: their prompts, their messages and their results."""

import json

import pytest

from tests.traces.builders import calling, chat, read, request, span, text, tool, write
from tests.traces.test_logs import ANSWER, ASKED, USER, told
from tests.traces.test_spans import inference, observed

QUERY = USER["content"]
REPLY = {"role": "assistant", "content": ANSWER}
CALL = ("get_order", {"id": 7})


def turn(tmp_path, messages):
    [trace], problems = read(write(tmp_path / "log.jsonl", [{"messages": messages}]))
    [only] = trace.turns
    assert not problems
    return only


def calls(seen):
    return [(call.tool, call.params) for call in seen.tool_calls]


@pytest.mark.parametrize(
    "prompt",
    [
        f"\nCurrent Task: {QUERY}\n\nThis is the expected criteria for your final answer: A date\n\nThought:",
        f"New task:\n{QUERY}",
        f"You are a world expert at analyzing a situation.\nBegin! Here is your task:\n```\n{QUERY}\n```\nPlan.",
    ],
)
def test_a_frameworks_prompt_is_taken_off_the_query(tmp_path, prompt):
    assert turn(tmp_path, [{"role": "user", "content": prompt}, REPLY]).query == QUERY


def test_an_observation_is_a_query_only_where_no_action_precedes_it(tmp_path):
    action = {"role": "assistant", "content": "Thought: look\nAction: get_order"}
    seen = {"role": "user", "content": "Observation: it is late"}
    assert turn(tmp_path, [USER, action, seen, REPLY]).query == QUERY
    assert turn(tmp_path, [seen, REPLY]).query == "Observation: it is late"


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ({"success": False, "message": "timeout"}, True),
        ({"ok": False}, True),
        ({"status": 503}, True),
        ({"errors": [{"message": "denied"}], "data": None}, True),
        ("Failed to connect", True),
        ({"status": "failed", "payment": 3}, False),
        ({"success": True, "paid": False, "status": 200}, False),
        ({"service": "billing", "status": 503}, False),
        ({"file": "a.csv", "errors": ["row 3"]}, False),
    ],
)
def test_a_failure_that_only_the_result_shows(tmp_path, result, failed):
    for spelling in (json.dumps, str):
        given = result if isinstance(result, str) else spelling(result)
        assert bool(turn(tmp_path, [USER, ASKED, told(given), REPLY]).observed.error) == failed


@pytest.mark.parametrize(
    "result",
    [
        {"id": "c1", "name": "get_order", "response": {"days": 2}},
        {"blocks": [{"text": "2 days"}], "tool_name": "get_order", "raw_output": {"days": 2}, "is_error": False},
    ],
)
def test_a_fixture_is_what_the_tool_returned(tmp_path, result):
    assert turn(tmp_path, [USER, ASKED, told(json.dumps(result))]).observed.tool_calls[0].result == {"days": 2}


@pytest.mark.parametrize(
    ("result", "ids"),
    [
        ({"ids": [["a", "b"]], "documents": [["x", "y"]]}, ["a", "b"]),
        ([{"id": "a", "distance": 0.1, "document": "x"}], ["a"]),
        ([{"source_id": "a", "text": "x", "score": 1}], ["a"]),
        ([{"id": "T-1", "text": "x", "priority": "high"}], []),
        ([{"type": "search_result", "source": "a", "content": []}], ["a"]),
        ({"ids": [1, 2]}, []),
        ([{"tenant_id": "t", "clauseId": "a", "text": "x", "score": 1}], ["a"]),
        ([{"id": "a", "type": "text", "content": "x"}], ["a"]),
        ([{"id": "r1", "name": "Luigi's", "score": 4.5}], []),
        ([{"review_id": "r1", "text": "x"}], []),
    ],
)
def test_passages_are_told_from_records(tmp_path, result, ids):
    assert turn(tmp_path, [USER, ASKED, told(json.dumps(result)), REPLY]).observed.chunk_ids == ids


@pytest.mark.parametrize(
    "result",
    [
        "[terms-4] Worn boots.\n[terms-9] Gifts. [note-1]",
        '<doc id="terms-4">Worn boots.</doc>\n<doc id="terms-9">Gifts.</doc>',
        {"result": "[terms-4] Worn boots.\n\n[terms-9] Gifts."},
        [{"ref": "terms-4", "body": "Worn boots."}, {"ref": "terms-9", "body": "Gifts."}],
    ],
)
def test_some_ids_count_only_in_the_result_of_a_search(tmp_path, result):
    for name, ids in ("search_terms", ["terms-4", "terms-9"]), ("list_notes", []):
        assert turn(tmp_path, [USER, calling("c1", name, {}), told(result)]).observed.chunk_ids == ids


USE = {"toolCallId": "c", "state": "output-available", "input": {"id": 7}, "output": "packed"}
OLD_USE = {"toolCallId": "c", "toolName": "get_order", "state": "result", "args": {"id": 7}, "result": "packed"}
HOSTED = [
    {"type": "server_tool_call", "id": "c", "name": "get_order", "server_tool_call": {"type": "shop", "id": 7}},
    {"type": "server_tool_call_response", "id": "c", "server_tool_call_response": "packed"},
]
CITED = [{"type": "text", "text": "It ships "}, {"type": "text", "text": "today"}, {"type": "text", "text": "."}]


@pytest.mark.parametrize(
    "messages",
    [
        [{"role": "assistant", "parts": [{"type": "tool-get_order", **USE}, *CITED]}],
        [{"role": "assistant", "parts": [{"type": "tool-invocation", "toolInvocation": OLD_USE}, *CITED]}],
        [
            {"type": "AssistantMessage", "content": [{"id": "c", "name": "get_order", "arguments": '{"id": 7}'}]},
            {"type": "FunctionExecutionResultMessage", "content": [{"call_id": "c", "content": "packed"}]},
            {"finish_reason": "stop", "content": ANSWER},
        ],
        [
            {"type": "ToolCallRequestEvent", "source": "a", "content": [{"name": "get_order", "arguments": {"id": 7}}]},
            {"type": "ToolCallExecutionEvent", "source": "a", "content": [{"content": "packed"}]},
            {"type": "TextMessage", "source": "a", "content": ANSWER},
            {"type": "ThoughtEvent", "source": "a", "content": "That went well."},
        ],
        [{"role": "assistant", "parts": [*HOSTED, *CITED]}],
    ],
    ids=["useChat", "useChat 4", "AutoGen", "AgentChat", "GenAI server tool"],
)
def test_more_dialects(tmp_path, messages):
    seen = turn(tmp_path, [USER, *messages]).observed
    assert (calls(seen), seen.tool_calls[0].result, seen.response) == ([CALL], "packed", ANSWER)


def bee(event, **more):
    return inference("TOOL", target=f"tool.shop.get_order.{event}", **{"tool.parameters": {"id": 7}}, **more)


SPRING = {"definition.name": "get_order", "call.arguments": {"id": 7}, "call.result": "packed"}


@pytest.mark.parametrize(
    ("asked", "tools"),
    [
        (False, [bee("start"), bee("success", output="packed"), bee("finish")]),
        (False, [{f"spring.ai.tool.{key}": value for key, value in SPRING.items()}]),
        (True, [tool("dispatch", {"name": "get_order", "arguments": {"id": 7}}, "packed")]),
    ],
    ids=["BeeAI", "Spring AI", "dispatcher"],
)
def test_tool_spans_that_are_named_otherwise(tmp_path, asked, tools):
    model = span("chat", None, 0, chat([text("user", QUERY)], calling("c", *CALL) if asked else None))
    seen = observed(tmp_path, [model, *(span(f"s{n}", None, 10 + n, fields) for n, fields in enumerate(tools))])
    assert (calls(seen), seen.tool_calls[0].result) == ([CALL], "packed")


def test_logfires_raw_request(tmp_path):
    fields = {"request_data": {"messages": [USER, ASKED, told()]}, "response_data": {"message": REPLY}}
    seen = observed(tmp_path, [span("chat", None, 0, fields)])
    assert (calls(seen), seen.response) == ([CALL], ANSWER)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (text("assistant", f"Thought: I know\nFinal Answer: {ANSWER}"), ANSWER),
        (calling("c", "final_answer", {"answer": '{"days": 2}'}), '{"days": 2}'),
    ],
)
def test_the_answer_of_a_loop(tmp_path, reply, answer):
    assert observed(tmp_path, [span("chat", None, 0, chat([text("user", QUERY)], reply))]).response == answer


def test_a_short_query_a_short_answer_and_a_plain_retrieval_span(tmp_path):
    spans = [
        span("root", None, 0, inference("CHAIN", {"wenti": "能退款吗"}, "Yes"), length=50),
        span("retrieve", "root", 1, inference("CHAIN", None, [{"id": "a", "text": "x"}])),
        span("chat", "root", 10, chat([text("user", "Context: x. 能退款吗")], text("assistant", "Yes"))),
        span("critic", "root", 20, chat([text("user", "Is it safe?")], text("assistant", "SAFE"))),
    ]
    [trace], _ = read(write(tmp_path / "spans.jsonl", [request(spans)]))
    [only] = trace.turns
    assert (only.query, only.observed.response, only.observed.chunk_ids) == ("能退款吗", "Yes", ["a"])


@pytest.mark.parametrize(
    "fields",
    [
        {"gen_ai.operation.name": "chat", "gen_ai.prompt": f"system: Help\nuser: Hi\nassistant: Hello\nuser: {QUERY}"},
        inference("CHAIN", {"question": QUERY, "chat_history": [["Hi", "Hello"]]}, ANSWER),
    ],
)
def test_a_history_that_is_not_a_list_of_messages(tmp_path, fields):
    [trace], _ = read(write(tmp_path / "spans.jsonl", [request([span("only", None, 0, fields)])]))
    assert (trace.turns[0].query, trace.turns[0].observed.response) == ("Hi", "Hello")
    assert [turn.query for turn in trace.turns[1:]] == [QUERY]


def test_a_supervisors_last_word_is_not_the_answer(tmp_path):
    state = {"messages": [USER, {"role": "user", "name": "worker", "content": ANSWER}]}
    spans = [
        span("root", None, 0, inference("CHAIN", {"messages": [USER]}, state), length=50),
        span("worker", "root", 10, chat([USER], text("assistant", ANSWER))),
        span("supervisor", "root", 20, chat(state["messages"], text("assistant", "FINISH"))),
    ]
    assert observed(tmp_path, spans).response == ANSWER


@pytest.mark.parametrize(
    ("name", "arguments", "is_kept"),
    [
        ("final_answer", {"answer": ANSWER}, False),
        ("submit.__call__", {"answer": ANSWER}, False),
        ("finish.acall", {}, False),
        ("submit", {"form": "A-7"}, True),
    ],
)
def test_handing_in_the_answer_is_no_call(tmp_path, name, arguments, is_kept):
    spans = [
        span("root", None, 0, inference("CHAIN", {"question": QUERY}, {"answer": ANSWER}), length=50),
        span("get_order.__call__", "root", 1, inference("TOOL", {"kwargs": {"id": 7}}, "shipped")),
        span(name, "root", 10, inference("TOOL", {"kwargs": arguments}, "ok")),
    ]
    seen = observed(tmp_path, spans)
    assert (calls(seen), seen.response) == ([CALL, *[(name, arguments)] * is_kept], ANSWER)


@pytest.mark.parametrize("has_model_spans", [True, False])
def test_haystack_s_printed_messages(tmp_path, has_model_spans):
    def printed(role, content):
        return f"ChatMessage(_role=<ChatRole.{role.upper()}: '{role}'>, _content=[{content}], _name=None, _meta={{}})"

    call = "ToolCall(tool_name='get_order', arguments={'id': 7}, id='c1', extra=None)"
    messages = [
        printed("user", f"TextContent(text={QUERY!r})"),
        printed("assistant", call),
        printed("tool", f"ToolCallResult(result='no such order', origin={call}, error=True)"),
        printed("assistant", f"TextContent(text={ANSWER!r})"),
    ]
    spans = [
        span("chat", None, at, inference("LLM", {"messages": messages[:at]}, {"replies": [messages[at]]}), trace=at)
        for at in (1, 3)
    ]
    pipeline = inference("CHAIN", {"data": {"agent": {"messages": messages[:1]}}}, {"agent": {"messages": messages}})
    seen = observed(tmp_path, spans if has_model_spans else [span("Pipeline.run", None, 0, pipeline)])
    assert (calls(seen), seen.error, seen.response) == ([CALL], "no such order", ANSWER)


def test_a_result_is_taken_out_of_langchain_s_printed_message(tmp_path):
    printed = """content='{"status": "it\\'s packed"}' name='get_order' id='lc_1' tool_call_id='c1'"""
    assert turn(tmp_path, [USER, ASKED, told(printed), REPLY]).observed.tool_calls[0].result == {
        "status": "it's packed"
    }


def test_autogen_s_results_beside_a_flattened_message(tmp_path):
    heard = {
        "0.message.role": "user",
        "0.message.content": QUERY,
        "1.message.tool_calls.0.tool_call.id": "c1",
        "1.message.tool_calls.0.tool_call.function.name": "get_order",
        "2.message.role": "function",
        "2.function.0": {"content": "packed", "call_id": "c1"},
    }
    fields = inference("LLM", None, REPLY, **{f"llm.input_messages.{key}": value for key, value in heard.items()})
    assert [call.result for call in observed(tmp_path, [span("chat", None, 0, fields)]).tool_calls] == ["packed"]


def test_an_inner_span_s_code_does_not_replace_the_message_of_an_error(tmp_path):
    failed = chat([text("user", QUERY)], None)
    spans = [
        span("outer", None, 0, failed, error="400 no such model"),
        span("sdk", "outer", 1, failed, error="invalid"),
    ]
    assert observed(tmp_path, spans).error == "400 no such model"


def test_a_call_and_its_result_that_were_recorded_as_blanks_are_no_turn(tmp_path):
    blanks = [{"role": role, "content": ""} for role in ("assistant", "user")]
    assert turn(tmp_path, [USER, *blanks, *blanks, REPLY]).observed.response == ANSWER
