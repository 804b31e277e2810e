import gzip
import json

import pytest

from tests.traces.builders import agent, calling, chat, read, request, run, span, text, tool, write

QUERY = "How long is this text?"
USER = text("user", QUERY)


def observed(tmp_path, spans):
    [trace], problems = read(write(tmp_path / "spans.jsonl", [request(spans)]))
    assert not problems
    return trace.turns[-1].observed


def inference(kind, input=None, output=None, **more):
    given = {"input.value": input, "output.value": output}
    return {"openinference.span.kind": kind, **{key: value for key, value in given.items() if value}, **more}


@pytest.mark.reported("google/adk-python#3493")
def test_a_call_inside_a_sub_agent_is_kept_once_and_in_order(tmp_path):
    count = calling("c2", "count_words", {"text": "a b"})
    spans = [
        span("count", "sub-agent", 30, tool("count_words", {"text": "a b"}, "2", "c2")),
        span("end", "root", 70, chat([USER], text("assistant", "Two words."))),
        span("sub end", "sub-agent", 40, chat([text("user", "Count: a b"), count], text("assistant", "2"))),
        span("root", None, 0, agent(), length=90),
        span("log", "root", 60, tool("log_result", {"n": 2}, "ok")),
        span("sub-agent", "delegate", 12, agent()),
        span("sub start", "sub-agent", 20, chat([text("user", "Count: a b")], count)),
        span("delegate", "root", 10, tool("ask_counter", {"task": "Count: a b"}, "2", "c1"), length=40),
        span("start", "root", 1, chat([USER], calling("c1", "ask_counter", {"task": "Count: a b"}))),
    ]
    [trace], _ = read(write(tmp_path / "spans.jsonl", [request(spans)]))
    [turn] = trace.turns
    assert [call.tool for call in turn.observed.tool_calls] == ["ask_counter", "count_words", "log_result"]
    assert (turn.query, turn.observed.response, turn.observed.latency_ms) == (QUERY, "Two words.", 90)


@pytest.mark.reported("google/adk-python#1812")
@pytest.mark.parametrize(
    "result",
    [[{"id": "kb#1", "text": "a"}, {"id": "kb#4", "text": "b"}], {"results": ["kb#1", "kb#4"]}, "[kb#1] a\n[kb#4] b"],
)
def test_a_search_result_offers_its_chunk_ids(tmp_path, result):
    [call] = observed(tmp_path, run("t", QUERY, [("search", {"q": "length"}, result)])).tool_calls
    assert (call.chunk_ids, call.result) == (["kb#1", "kb#4"], result)


def test_a_retry_counts_twice(tmp_path):
    seen = observed(tmp_path, run("t", QUERY, [("count", {"n": 1}, OSError("down")), ("count", {"n": 1}, "3")]))
    assert [(call.error, call.result) for call in seen.tool_calls] == [("down", None), (None, "3")]
    assert (seen.error, seen.response) == ("down", "Done.")


def test_two_instrumentations_of_one_call_count_once(tmp_path):
    asked = chat([USER], calling(None, "count", {"n": 1}))
    spans = [
        span("outer", None, 0, asked),
        span("inner", "outer", 1, asked),
        span("client", None, 10, tool("count", {"n": 1}, "3")),
        span("server", "client", 11, tool("count", {"n": 1}, "3")),
    ]
    assert [call.result for call in observed(tmp_path, spans).tool_calls] == ["3"]


def test_a_callback_and_a_client_that_name_one_call_differently_count_once(tmp_path):
    spans = [
        span("callback", None, 0, chat([USER], calling("call_1", "count", {"n": 1})), length=9),
        span("client", None, 1, chat([USER], calling("fc_1", "count", {"n": 1}))),
        span("failed", None, 20, chat([USER, calling("fc_1", "count", {"n": 1})], None), error="down"),
    ]
    assert len(observed(tmp_path, spans).tool_calls) == 1


@pytest.mark.parametrize(("ids", "count"), [((None, "call_1"), 1), (("call_1", "call_2"), 2)])
def test_overlapping_calls_in_different_branches_are_one_unless_their_ids_differ(tmp_path, ids, count):
    spans = [
        span("root", None, 0, agent(), length=20),
        span("chain", "root", 1, agent(), length=15),
        span("callback", "chain", 2, chat([USER], calling(ids[0], "count", {"n": 1})), length=9),
        span("client", "root", 3, chat([USER], calling(ids[1], "count", {"n": 1}))),
    ]
    assert len(observed(tmp_path, spans).tool_calls) == count


@pytest.mark.parametrize(("response", "result"), [({"n": 3}, {"n": 3}), (None, {})])
def test_an_empty_result_gives_way_to_what_the_model_was_told(tmp_path, response, result):
    asked = calling("c", "count", {"n": 1})
    told = [{"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": response}]}]
    spans = [
        span("first", None, 0, chat([USER], asked)),
        span("count", None, 10, tool("count", {"n": 1}, "{}", "c")),
        span("last", None, 20, chat([USER, asked, *(told if response else [])], text("assistant", "Three."))),
    ]
    assert [call.result for call in observed(tmp_path, spans).tool_calls] == [result]


def test_a_failure_without_a_message_is_named_by_its_type(tmp_path):
    failed = span("count", None, 10, tool("count", {"n": 1}) | {"error.type": "TimeoutError"}) | {"status": {"code": 2}}
    spans = [span("chat", None, 0, chat([USER], calling("c", "count", {"n": 1}))), failed]
    assert observed(tmp_path, spans).tool_calls[0].error == "TimeoutError"


def test_an_embedded_text_is_no_query(tmp_path):
    embedded = span("openai.embeddings", None, 0, {"gen_ai.prompt.0.content": "A passage."}, trace="index")
    assert observed(tmp_path, [embedded, *run("t", QUERY)]).response == "Done."


def test_traces_filed_under_keys_of_a_dumps_own(tmp_path):
    dump = {"name": "june", "by_session": {"s1": run("a", QUERY), "s2": [request(run("b", "And this one?", start=99))]}}
    traces, problems = read(write(tmp_path / "dump.json", [dump]))
    assert ([trace.turns[0].query for trace in traces], problems) == ([QUERY, "And this one?"], [])


def test_spans_that_are_encoded_again_or_nested(tmp_path):
    *children, root = spans = run("t", QUERY, [("count", {"n": 1}, {"type": "text", "text": "3"})])
    unlinked = [{key: child[key] for key in child.keys() - {"traceId", "parentSpanId"}} for child in children]
    nested = {"trace_id": root.pop("traceId"), "events": 3, "spans": [root | {"child_spans": unlinked}]}
    encoded = [json.dumps(one | {"traceId": nested["trace_id"]}) for one in spans]
    for dump in (nested, encoded, [{"log": line} for line in encoded]):
        [trace], problems = read(write(tmp_path / "dump.json", [dump]))
        seen = trace.turns[0].observed
        assert ([call.result for call in seen.tool_calls], seen.response, problems) == (["3"], "Done.", [])


def test_a_span_without_ids_is_told_what_it_lacks(tmp_path):
    _, [problem] = read(write(tmp_path / "dump.json", [{"name": "chat", "attributes": chat([USER], None)}]))
    assert "lack a trace_id" in problem


def test_other_records_among_the_traces_give_no_case_and_lose_none(tmp_path):
    examples = {"config": {"agent": {"examples": [{"role": "user", "content": "An example"}]}}}
    deep = {"a": '[{"b":' * 400 + "1" + "}]" * 400}
    logged = {"conversation": [{"role": "user", "content": "And this?"}], "attributes": {"service.name": "bot"}}
    traces, [problem] = read(write(tmp_path / "app.jsonl", [examples, deep, logged, request(run("t", QUERY))]))
    assert [trace.turns[0].query for trace in traces] == [
        "And this?",
        QUERY,
    ] and "line 1 and 1 other place: is not a trace" in problem


def test_a_graphs_answer_outranks_the_json_that_its_last_node_passed_on(tmp_path):
    passed = {"role": "assistant", "content": '{"thoughts": [], "final_answer": "Short."}'}
    state = {"messages": [passed], "final_answer": "Short."}
    assert (
        observed(tmp_path, [span("graph", None, 0, inference("CHAIN", {"input": QUERY}, state))]).response == "Short."
    )


def test_a_flat_span_may_have_its_attributes_as_tags(tmp_path):
    flat = {"traceId": "ab", "spanId": "c", "operationName": "chat", "tags": chat([USER], text("assistant", "Short."))}
    assert read(write(tmp_path / "spans.json", [[flat]]))[0][0].turns[0].observed.response == "Short."


def test_a_patch_of_a_run_may_name_it_only_in_its_path(tmp_path):
    id = "33c08c32-435c-4788-b973-b5bee4a31f87"
    place = {"trace_id": id, "dotted_order": f"20241013T070535809001Z{id}"}
    posted = place | {"id": id, "run_type": "llm", "inputs": {"messages": [{"role": "user", "content": QUERY}]}}
    patched = place | {"end_time": 1728803136663, "outputs": {"role": "assistant", "content": "Short."}}
    [trace], _ = read(write(tmp_path / "body.json", [{"post": [posted], "patch": [patched]}]))
    assert trace.turns[0].observed.response == "Short."


def test_spans_without_ids_pair_by_their_arguments(tmp_path):
    both = {
        "role": "assistant",
        "parts": [*calling("a", "get", {"n": "1"})["parts"], *calling("b", "get", {"n": "2"})["parts"]],
    }
    spans = [
        span("chat", None, 0, chat([USER], both)),
        span("second", None, 10, tool("get", "2", "two")),
        span("first", None, 11, tool("shop.get", {"n": "1"}, "one")),
    ]
    assert [(c.params, c.result) for c in observed(tmp_path, spans).tool_calls] == [
        ({"n": "1"}, "one"),
        ({"n": "2"}, "two"),
    ]


def test_a_failed_run_has_no_answer(tmp_path):
    seen = observed(tmp_path, run("t", QUERY, [("count", {}, "3")], RuntimeError("model is down")))
    assert (seen.response, seen.error) == (None, "model is down")


@pytest.mark.parametrize(
    ("given", "prompt"),
    [
        ({"context": "Some long passage here.", "question": QUERY}, f"Some long passage here. Answer: {QUERY}"),
        ({"args": ["session 4 of user 9", QUERY], "kwargs": {}}, QUERY),
        ("ticket-4711", QUERY),
    ],
)
def test_the_query_is_neither_a_template_nor_an_id(tmp_path, given, prompt):
    spans = [
        span("root", None, 0, inference("CHAIN", given)),
        span("chat", "root", 1, chat([text("user", prompt)], text("assistant", "Short."))),
    ]
    [trace], _ = read(write(tmp_path / "spans.jsonl", [request(spans)]))
    assert [turn.query for turn in trace.turns] == [QUERY]


def test_a_guardrail_gives_neither_query_nor_answer(tmp_path):
    spans = [
        span("root", None, 0, agent()),
        span("chat", "root", 1, chat([USER], text("assistant", "Short."))),
        span("guard", "root", 10, inference("GUARDRAIL")),
        span("judge", "guard", 11, chat([text("user", "Is this safe?")], text("assistant", "safe"))),
    ]
    assert observed(tmp_path, spans).response == "Short."


def test_one_trace_may_hold_two_turns(tmp_path):
    first = [USER, text("assistant", "Which text?")]
    spans = [
        span("one", None, 0, chat(first[:1], first[1])),
        span("two", None, 10, chat([*first, text("user", "This one")], calling("c", "count", {}))),
    ]
    [trace], _ = read(write(tmp_path / "spans.jsonl", [request(spans)]))
    assert [(t.query, t.observed.response, len(t.observed.tool_calls)) for t in trace.turns] == [
        (QUERY, "Which text?", 0),
        ("This one", None, 1),
    ]


@pytest.mark.parametrize(("ending", "error"), [("Done.", "busy"), (OSError("down"), "down")])
def test_requests_that_are_each_a_trace_make_one_turn(tmp_path, ending, error):
    def requests(name):
        spans = run(name, QUERY, [("count", {"n": 1}, "3"), ("log", {}, name)], ending, start=10)
        return [one | {"traceId": one["spanId"] * 2} for one in spans if "chat" in one["name"]]

    refused = span("refused", None, 0, chat([USER], None), error="busy")
    traces, _ = read(write(tmp_path / "spans.jsonl", [request([refused, *requests("a"), *requests("b")])]))
    seen = [trace.turns[0].observed for trace in traces]
    assert sorted([call.result for call in one.tool_calls] for one in seen) == [["3", "a"], ["3", "b"]]
    assert error in [one.error for one in seen]


def test_a_trace_split_over_rotated_files_is_joined(tmp_path):
    spans = run("t", QUERY, [("count", {}, "3")])
    write(tmp_path / "spans.jsonl", [request(spans[2:])])
    (tmp_path / "spans.1.jsonl.gz").write_bytes(gzip.compress(json.dumps(request(spans[:2])).encode()))
    assert read(tmp_path) == read(write(tmp_path / "whole", [request(spans)]))


def _pairs(span):
    return {pair["key"]: pair["value"]["stringValue"] for pair in span["attributes"]}


def _jaeger(spans):
    return {"data": [{"traceID": spans[0]["traceId"], "spans": [
        {
            "traceID": s["traceId"], "spanID": s["spanId"], "operationName": s["name"],
            "references": [{"refType": "CHILD_OF", "spanID": s["parentSpanId"]}] if "parentSpanId" in s else [],
            "startTime": int(s["startTimeUnixNano"]) // 1000,
            "duration": (int(s["endTimeUnixNano"]) - int(s["startTimeUnixNano"])) // 1000,
            "tags": [{"key": key, "value": value} for key, value in _pairs(s).items()],
        } for s in spans
    ]}]}  # fmt: skip


def _flat(spans):
    return {"spans": [
        {
            "name": s["name"], "context": {"trace_id": int(s["traceId"], 16), "span_id": int(s["spanId"], 16)},
            "parent": {"span_id": int(s["parentSpanId"], 16) if "parentSpanId" in s else None},
            "start_time": int(s["startTimeUnixNano"]), "end_time": int(s["endTimeUnixNano"]), "attributes": _pairs(s),
        } for s in spans
    ]}  # fmt: skip


def _tempo(spans):
    return {"batches": [{"instrumentationLibrarySpans": [{"spans": spans}]}]}


@pytest.mark.parametrize("container", [_jaeger, _flat, _tempo])
def test_every_container_gives_the_same_trace(tmp_path, container):
    spans = run("t", QUERY, [("count", {"n": 1}, "3")])
    [expected], _ = read(write(tmp_path / "otlp", [request(spans)]))
    [trace], _ = read(write(tmp_path / "other", [container(spans)]))
    assert (trace.id, trace.turns) == (expected.id, expected.turns)


@pytest.mark.parametrize(
    ("attributes", "setting"),
    [
        ({"gen_ai.operation.name": "chat"}, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"),
        ({"gcp.vertex.agent.llm_request": "{}"}, "ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS"),
        (inference("LLM", "__REDACTED__"), "OPENINFERENCE_HIDE_INPUTS"),
        ({"llm.request.type": "chat"}, "TRACELOOP_TRACE_CONTENT"),
        ({"ai.operationId": "ai.generateText.doGenerate"}, "recordInputs"),
    ],
)
def test_a_trace_without_content_names_the_setting(tmp_path, attributes, setting):
    traces, [problem] = read(write(tmp_path / "spans.jsonl", [request([span("chat", None, 0, attributes)])]))
    assert not traces and "spans.jsonl, line 1" in problem and setting in problem


def test_a_bad_record_is_reported_and_the_rest_is_kept(tmp_path):
    lines = [
        request(run("a", QUERY)),
        {"resourceSpans": [{"scopeSpans": "secret"}]},
        {"level": "info"},
        request(run("b", QUERY)),
    ]
    traces, problems = read(write(tmp_path / "spans.jsonl", lines))
    assert len(traces) == 2 and "secret" not in str(problems)
    assert ["line 2: looks like otlp" in problems[0], "line 3: is not a trace" in problems[1]] == [True, True]


def test_spans_of_a_web_server_are_skipped_or_else_reported(tmp_path):
    health = request([span("GET /health", None, 0, {"http.route": "/health"}, trace="h")])
    assert "none from a model or a tool" in read(write(tmp_path / "a", [health]))[1][0]
    assert read(write(tmp_path / "b", [health, request(run("t", QUERY))]))[1] == []


def test_a_failure_that_only_the_raw_request_flags(tmp_path):
    result = {"type": "tool_result", "tool_use_id": "c", "content": "no luck", "is_error": True}
    raw = {"messages": [USER, calling("c", "count", {}), {"role": "user", "content": [result]}]}
    flattened = {"llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": QUERY}
    assert observed(tmp_path, [span("chat", None, 0, inference("LLM", raw, **flattened))]).error == "no luck"


@pytest.mark.parametrize(
    "value",
    [
        {"stringValue": ""},
        {"intValue": "0"},
        {"intValue": 7},
        {"boolValue": False},
        {"doubleValue": 0.5},
        {"bytesValue": "cGRm"},
        {"string_value": "shipped"},
        {"arrayValue": {"values": [{"intValue": "1"}]}},
        {"kvlistValue": {"values": [{"key": "status", "value": {"stringValue": "shipped"}}]}},
    ],
    ids=json.dumps,
)
def test_a_value_is_read_alike_from_one_line_and_from_an_indented_file(tmp_path, value):
    spans = run("t", QUERY, [("get_order", {"id": 1}, "placeholder")])
    for attribute in spans[1]["attributes"]:
        if attribute["key"] == "gen_ai.tool.call.result":
            attribute["value"] = value
    indented = tmp_path / "indented.json"
    indented.write_text(json.dumps(request(spans), indent=2))

    [trace], _ = read(indented)

    assert observed(tmp_path, spans) == trace.turns[-1].observed
