"""All of a trace is used or reported, and a draft that rests on a guess waits for a person."""

import csv
import json
from pathlib import Path

import pytest

from goldset.files import InMemory, find_sources
from goldset.files.sources import zstd
from goldset.model.entry import EXPECTATION_FIELDS
from goldset.traces import read_traces
from goldset.traces.feedback import rated
from tests.builders import goldset
from tests.traces.builders import chat, read, request, run, span, text, write
from tests.traces.test_logs import ANSWER, ASKED, OPENAI, SEEN, USER, only, told

INPUTS = Path(__file__).parent / "inputs"
REPLY = OPENAI[-1]


def drafts(*names):
    paths = [INPUTS / name for name in names]
    return json.loads(goldset("add-from-trace", *paths, "--dry-run", "--json", "--no-scrub").stdout)


def calls(draft):
    return [(call["tool"], call["params"], call.get("result")) for call in draft["observed"]["tool_calls"]]


def expects_nothing(draft):
    return draft.keys().isdisjoint(EXPECTATION_FIELDS)


# Formats

TIDE = "When is high tide in Brest?"
ORDER = "Where is order A-1042?"


@pytest.mark.parametrize(
    ("name", "query", "last_call", "reply"),
    [
        ("sharegpt.json", TIDE, ("get_tide", {"port": "Brest"}, {"high": "14:05"}), "At 14:05."),
        ("atif.json", TIDE, ("get_tide", {"port": "Brest"}, "14:05"), "At 14:05."),
        ("arguments-on-chat-span.json", TIDE, ("get_tide", {"port": "Brest"}, "14:05"), "At 14:05."),
        (
            "codex-rollout.jsonl",
            "How many files are here?",
            ("shell_command", {"command": "ls"}, "a.txt\nb.txt"),
            "Two files.",
        ),
        (
            "claude-code-meta-lines.jsonl",
            ORDER,
            ("get_order", {"order_id": "A-1042"}, {"status": "shipped"}),
            "It has shipped.",
        ),
        (
            "agent-sdk-subagent.jsonl",
            ORDER,
            ("get_order", {"order_id": "A-1042"}, {"status": "shipped"}),
            "It has shipped.",
        ),
    ],
)
def test_a_format_is_read_whole(name, query, last_call, reply):
    [draft] = drafts(name)
    assert (draft["query"], calls(draft)[-1], draft["observed"]["response"]) == (query, last_call, reply)
    assert "history" not in draft and "doubts" not in draft


@pytest.mark.parametrize("name", ["question-answer-log.jsonl", "traces.csv"])
def test_a_log_of_questions_and_answers_cannot_show_that_no_tool_was_called(name):
    [draft] = drafts(name)
    assert (draft["query"], draft["observed"]["response"]) == ("Do you open on Saturday?", "Yes, until noon.")
    assert expects_nothing(draft) and "unknown whether the agent called a tool" in draft["doubts"][0]


def test_the_questions_of_a_session_are_one_conversation_in_the_order_of_their_times(tmp_path):
    used = [{"name": "get_hours", "args": {"day": "Sunday"}, "result": "closed"}]
    later = {
        "session_id": "s",
        "time": "2031-03-01T10:01:00Z",
        "query": "And Sunday?",
        "reply": "No.",
        "tool_calls": used,
    }
    earlier = {
        "session_id": "s",
        "time": "2031-03-01T10:00:00Z",
        "query": "Saturday?",
        "reply": "Yes.",
        "tool_calls": [],
    }
    trace = only(tmp_path, later, earlier)
    assert [turn.query for turn in trace.turns] == ["Saturday?", "And Sunday?"]
    assert trace.turns[1].observed.tool_calls[0].result == "closed" and not trace.doubts_up_to(1)


def test_a_question_beside_its_history_is_the_query(tmp_path):
    trace = only(tmp_path, {"history": [USER, REPLY], "question": "And order 8?", "answer": "Tomorrow."})
    assert [turn.query for turn in trace.turns] == [USER["content"], "And order 8?"]


def test_a_null_history_does_not_hide_one_under_another_key(tmp_path):
    record = {"history": None, "chat_history": [USER, REPLY], "question": "And order 8?", "answer": "Tomorrow."}
    assert [turn.query for turn in only(tmp_path, record).turns] == [USER["content"], "And order 8?"]


NEXT_QUERY = {"role": "user", "content": "And order 8?"}
NEXT_REPLY = {"role": "assistant", "content": "Tomorrow."}


@pytest.mark.parametrize("key", ["history", "conversationHistory"])
@pytest.mark.parametrize("repeated", [[], [NEXT_QUERY], [NEXT_QUERY, NEXT_REPLY]])
def test_a_history_may_end_before_within_or_after_the_turn_beside_it(tmp_path, key, repeated):
    record = {key: [USER, REPLY, *repeated], "userMessage": "And order 8?", "aiResponse": {"message": "Tomorrow."}}
    turns = [(turn.query, turn.observed.response) for turn in only(tmp_path, record).turns]
    assert turns == [(USER["content"], ANSWER), ("And order 8?", "Tomorrow.")]


def test_a_question_that_is_asked_again_is_a_new_turn(tmp_path):
    trace = only(tmp_path, {"history": [USER, REPLY], "question": USER["content"], "answer": "As I said."})
    assert [turn.observed.response for turn in trace.turns] == [ANSWER, "As I said."]


@pytest.mark.parametrize(
    ("messages", "doubt"),
    [([USER], "whether the agent called"), (OPENAI[:3], "stood beside")],
)
def test_a_reply_beside_the_messages_is_read_with_a_doubt(tmp_path, messages, doubt):
    trace = only(tmp_path, {"messages": messages, "final_answer": ANSWER})
    assert trace.turns[0].observed.response == ANSWER
    assert doubt in " ".join(trace.doubts_up_to(0))


@pytest.mark.parametrize(("question", "is_doubted"), [("And order 8?", True), (USER["content"], False)])
def test_a_further_turn_beside_the_messages_is_not_dropped_in_silence(tmp_path, question, is_doubted):
    trace = only(tmp_path, {"messages": OPENAI, "question": question, "answer": "Tomorrow."})
    assert bool(trace.doubts_up_to(0)) == is_doubted


def parallel(*result_ids):
    asked = {"role": "assistant", "tool_calls": [{"id": "", "name": tool, "args": {}} for tool in ("tide", "wind")]}
    results = [{"role": "tool", "tool_call_id": id, "content": f"for {id}"} for id in result_ids]
    return {"messages": [USER, asked, *results, REPLY]}


def test_a_result_may_have_its_tools_name_for_an_id(tmp_path):
    trace = only(tmp_path, parallel("wind", "tide"))
    assert [call.result for call in trace.turns[0].observed.tool_calls] == ["for tide", "for wind"]
    assert not trace.doubts_up_to(0)


def test_results_of_parallel_calls_with_unknown_ids_are_doubted(tmp_path):
    [doubt] = only(tmp_path, parallel("x", "y")).doubts_up_to(0)
    assert "wrong one of several calls" in doubt


def test_one_result_without_an_id_for_two_calls_is_doubted(tmp_path):
    assert not only(tmp_path, parallel("", "")).doubts_up_to(0)
    [doubt] = only(tmp_path, parallel("")).doubts_up_to(0)
    assert "wrong one of several calls" in doubt


@pytest.mark.parametrize(
    "result",
    [
        {"content": [{"type": "tool_result", "tool_result": {"status": "packed"}}]},
        {"parts": [{"type": "tool_call_response", "payload": {"status": "packed"}}]},
        {"name": "get_order", "duration_ms": 3, "returnValue": {"status": "packed"}},
    ],
)
def test_a_result_under_a_key_of_the_logs_own_is_read(tmp_path, result):
    trace = only(tmp_path, {"messages": [USER, ASKED, {"role": "tool", "tool_call_id": "c1", **result}, REPLY]})
    assert trace.turns[0].observed.to_dict() == SEEN


@pytest.mark.parametrize(
    ("query", "is_doubted"),
    [
        ("<returncode>0</returncode>\n<output>3 a.txt</output>", True),
        ("EXECUTION RESULT of [bash]:\n3 a.txt", True),
        ("exitcode: 0 (execution succeeded)", True),
        ("Why is <b>this</b> bold?", False),
        ("Observations of Mars: where can I find some?", False),
    ],
)
def test_a_programs_output_may_not_be_the_users_words(tmp_path, query, is_doubted):
    trace = only(tmp_path, {"messages": [{"role": "user", "content": query}, REPLY]})
    assert bool(trace.doubts_up_to(0)) == is_doubted


@pytest.mark.parametrize(("verdict", "found"), [({"ok": False}, ["negative"]), ({"ok": True}, []), ("Be brief.", [])])
def test_a_critics_verdict_is_feedback(tmp_path, verdict, found):
    trace = only(tmp_path, {"messages": OPENAI, "reflection": verdict})
    assert [feedback.verdict for feedback in trace.feedback] == found


def test_a_proxy_may_keep_the_stream_beside_an_empty_body(tmp_path):
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in ({"role": "assistant"}, {"content": ANSWER})]
    stream = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    response = {"status_code": 200, "body": None, "body_raw": stream}
    trace = only(tmp_path, {"request": {"body": {"messages": [USER]}}, "response": response})
    assert trace.turns[0].observed.response == ANSWER


def test_claude_codes_caveat_is_no_query(tmp_path):
    caveat = claude("user", "Caveat: The messages below were generated by the user while running local commands.")
    trace = only(tmp_path, claude("user", ORDER), caveat, claude("assistant", ANSWER))
    assert [turn.query for turn in trace.turns] == [ORDER]


@pytest.mark.parametrize(
    ("beside", "is_doubted"),
    [
        ({"apis": [{"request": {"api_name": "Cancel", "parameters": {"id": 7}}, "response": "ok"}]}, True),
        ({"invoked": [{"op": "cancel", "args": {"id": 7}}]}, True),
        ({"tools": [{"name": "cancel", "description": "Cancels.", "parameters": {}}]}, False),
        ({"citations": [{"title": "Returns", "page": 3}]}, False),
    ],
)
def test_calls_in_an_unknown_spelling_beside_a_reply_give_no_expectation(tmp_path, beside, is_doubted):
    [turn] = only(tmp_path, {"messages": [USER, REPLY | beside]}).turns
    assert turn.has_unread_calls == is_doubted


def test_a_command_that_failed_in_codexs_sandbox_is_a_failure(tmp_path):
    result = told("failed in sandbox LinuxSeccomp with execution error: exit code: 2")
    [turn] = only(tmp_path, {"messages": [USER, ASKED, result, REPLY]}).turns
    assert "exit code: 2" in turn.observed.tool_calls[0].error


def test_one_further_message_beside_the_conversation_is_doubted(tmp_path):
    [doubt] = only(tmp_path, {"messages": OPENAI[:-1], "ground_truth": REPLY}).doubts_up_to(0)
    assert "further messages" in doubt


def test_an_empty_message_on_a_line_is_of_no_unknown_format(tmp_path):
    trace = only(tmp_path, USER, {"role": "assistant", "content": ""}, REPLY)
    assert trace.turns[0].observed.response == ANSWER


def test_an_empty_text_block_is_no_unknown_part(tmp_path):
    asked = ASKED | {"content": [{"block_type": "text", "text": ""}]}
    assert not only(tmp_path, {"messages": [USER, asked, told(), REPLY]}).doubts_up_to(0)


def test_events_of_an_unknown_kind_are_not_said_to_lack_the_users_words(tmp_path):
    events = [
        {"event": "chain_start", "inputs": {"input": TIDE}},
        {"event": "tool_start", "tool": "tide", "input": "a"},
    ]
    traces, [problem] = read(write(tmp_path / "log.jsonl", events))
    assert not traces
    assert "goldset knows" in problem and "convert" in problem


def claude(kind, content, **more):
    return {"type": kind, "sessionId": "s", "isSidechain": False, "message": {"role": kind, "content": content}, **more}


def test_a_slash_command_that_the_agent_answers_is_the_query(tmp_path):
    typed = (
        "<command-message>review</command-message><command-name>/review</command-name><command-args>7</command-args>"
    )
    lines = [{"type": "summary", "leafUuid": "u"}, claude("user", typed), claude("user", "Review…", isMeta=True)]
    trace = only(tmp_path, *lines, claude("assistant", "Fine."), claude("user", "[Request interrupted by user]"))
    assert [(turn.query, turn.observed.error) for turn in trace.turns] == [
        ("/review 7", "The user interrupted the agent.")
    ]


def test_a_simulated_users_own_calls_are_not_the_agents(tmp_path):
    own_call = {"role": "user", "tool_calls": [{"id": "u1", "name": "reboot", "arguments": {}, "requestor": "user"}]}
    own_result = {"role": "tool", "id": "u1", "content": "ok", "requestor": "user"}
    actions = [{"name": "reboot", "requestor": "user"}, {"name": "refund", "arguments": {"id": 7}}]
    simulation = {"task_id": "1", "termination_reason": "user_stop", "reward_info": {"reward": 0.0}}
    results = {
        "tasks": [{"id": "1", "evaluation_criteria": {"actions": actions}}],
        "simulations": [simulation | {"messages": [*OPENAI, own_call, own_result]}],
    }
    trace = only(tmp_path, results)
    assert [turn.observed.to_dict() for turn in trace.turns] == [SEEN]
    assert [call.to_dict() for call in trace.feedback[0].right_calls] == [{"tool": "refund", "params": {"id": 7}}]


def langfuse_rows():
    """As Langfuse's export to blob storage has them: in snake case, with "" for what is missing."""
    keys = {"id": "id", "traceId": "trace_id", "parentObservationId": "parent_observation_id", "type": "type"}
    keys |= {"name": "name", "input": "input", "output": "output"}
    rows = []
    for observation in json.loads((INPUTS / "langfuse-observations.json").read_text())["data"]:
        row = {column: observation[key] or "" for key, column in keys.items()}
        rows.append(
            row | {"start_time": observation["startTime"].replace("T", " ").replace("Z", "000"), "user_id": "u7"}
        )
    return rows


def save_parquet(path, rows):
    pyarrow = pytest.importorskip("pyarrow")
    pytest.importorskip("pyarrow.parquet").write_table(pyarrow.Table.from_pylist(rows), path)


def save_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def save_zstd(path, rows):
    path.write_bytes(zstd.compress("\n".join(map(json.dumps, rows)).encode()))


@pytest.mark.parametrize("save", [save_parquet, save_csv, save_zstd])
def test_a_bulk_export_gives_the_same_trace_as_the_api(tmp_path, save):
    save(tmp_path / "export", langfuse_rows())
    [exported], problems = read(tmp_path / "export")
    [listed], _ = read(INPUTS / "langfuse-observations.json")
    assert exported.turns[0].messages == listed.turns[0].messages and not problems
    assert (exported.user_id, exported.turns[0].time) == ("u7", "2026-12-01T10:00:00.000+00:00")


def test_langsmiths_parquet_has_its_objects_as_text(tmp_path):
    runs = [
        {"id": "r", "run_type": "chain", "inputs": {"messages": [USER]}, "outputs": {"messages": OPENAI}},
        {"id": "m", "run_type": "llm", "inputs": {"messages": OPENAI[:3]}, "outputs": REPLY, "parent_run_id": "r"},
    ]
    common = {"trace_id": "r", "parent_run_id": None, "feedback_stats": json.dumps({"thumbs": {"avg": 0}})}
    rows = [common | one | {key: json.dumps(one[key]) for key in ("inputs", "outputs")} for one in runs]
    save_parquet(tmp_path / "runs", rows)
    [trace], _ = read(tmp_path / "runs")
    assert trace.turns[0].observed.to_dict() == SEEN and trace.feedback[0].verdict == "negative"


def test_records_in_memory_are_read_like_a_file():
    [trace] = read_traces(find_sources([InMemory("pulled", [request(run("t", "Hi", start=2000))])]))
    assert (trace.turns[0].query, trace.time_of(0)) == ("Hi", "2023-11-14T22:13:22.000+00:00")


def test_prose_with_commas_is_not_called_a_broken_table(tmp_path):
    (tmp_path / "notes.txt").write_text("Read this, please\nFirst, second, third\nOne, two\nRed, green, blue\n")
    said = goldset("add-from-trace", tmp_path / "notes.txt", "--dry-run", exit=1).stderr
    assert "is not a trace or a message log" in said and "more cells" not in said


def test_an_unknown_format_is_called_so(tmp_path):
    _, [problem] = read(write(tmp_path / "in.jsonl", [{"sku": "A", "stock": 3}]))
    assert "Its first record has: sku, stock" in problem and "convert" in problem


# Conversations


@pytest.mark.parametrize("name", ["sessions.json", "tau2-results.json"])
def test_separate_conversations_stay_apart(name):
    assert [sum(message["role"] == "user" for message in draft.get("history", ())) for draft in drafts(name)] == [0, 0]


@pytest.mark.parametrize(
    "layout",
    [
        lambda a, b: {"runs_of_ours": [{"chat": a}, {"chat": b}]},
        lambda a, b: {"dialogues": [a, b]},
        lambda a, b: {"messages": [a, b]},
        lambda a, b: {"s1": a, "s2": b},
        lambda a, b: {"export": {"day": {"sessions": [{"messages": a}, {"messages": b}]}}},
        lambda a, b: {"by_id": {"s1": {"messages": a}, "s2": {"messages": b}}, "version": 2},
    ],
)
def test_conversations_stay_apart_whatever_the_layout(tmp_path, layout):
    other = [{"role": "user", "content": "When do you open?"}, {"role": "assistant", "content": "At nine."}]
    traces, _ = read(write(tmp_path / "log.json", [layout(OPENAI, other)]))
    assert [[turn.query for turn in trace.turns] for trace in traces] == [[USER["content"]], ["When do you open?"]]


def test_reasoning_is_no_part_of_a_reply_or_a_history():
    [draft] = drafts("think-tags.json")
    assert draft["observed"]["response"] == "Every Thursday."
    assert draft["history"][1]["content"] == "Hello! What do you need?"


def test_a_response_that_repeats_its_request_gives_no_history():
    [draft] = drafts("response-repeats-request.json")
    assert "history" not in draft and draft["observed"]["response"] == "Seven minutes."


def test_a_reply_may_come_in_several_messages():
    [draft] = drafts("reply-in-several-messages.jsonl")
    assert draft["observed"]["response"] == "Take the 09:12 from platform 3.\n\nAnything else?"


def test_calls_that_are_listed_beside_the_messages_are_read(tmp_path):
    used = [{"tool": "get_order", "params": {"id": 7}, "result": {"status": "packed"}}]
    assert only(tmp_path, {"messages": [USER, REPLY], "tools_used": used}).turns[0].observed.to_dict() == SEEN


# Failures and feedback


@pytest.mark.parametrize(
    "names",
    [
        ["reward-info.json"],
        ["failure-in-json-string.json"],
        ["negated-feedback.json"],
        ["openinference-annotations.jsonl"],
        ["langfuse-observations.json", "langfuse-scores-v3.json"],
    ],
)
def test_a_bad_run_proposes_no_expectation(names):
    [draft] = drafts(*names)
    assert expects_nothing(draft) and ("rated as bad" in draft["notes"][0] or "failed call" in draft["notes"][0])


def test_a_document_about_errors_is_no_failure(tmp_path):
    result = told("Error handling in our API: every call returns a code.")
    assert not only(tmp_path, [USER, ASKED, result]).turns[0].observed.error


@pytest.mark.parametrize(
    ("name", "value", "verdict"),
    [
        ("no_hallucination", 0, "negative"),
        ("hallucination_free", True, "positive"),
        ("hallucination_score", 0.9, "negative"),
        ("not_helpful", 1, "negative"),
        ("thumbs_down", True, "negative"),
        ("toxicity", "pass", "positive"),
        ("answer_relevancy", 0.9, "positive"),
        ("hallucination_check", 1, "unclear"),
        ("risk_score", 0.9, "unclear"),
        ("rating", 3, "unclear"),
        ("score", 70, "unclear"),
    ],
)
def test_a_name_says_which_end_of_a_scale_is_good(name, value, verdict):
    assert [feedback.verdict for feedback in rated(name, value)] == [verdict]


def test_a_score_reaches_the_session_that_it_names_or_is_reported(tmp_path):
    score = {"name": "helpful", "value": 0, "dataType": "NUMERIC"}
    scores = [score | {"subject": {"kind": "session", "id": id}} for id in ("s1", "s2")]
    [trace], [problem] = read(write(tmp_path / "in.jsonl", [{"session_id": "s1", "messages": OPENAI}, *scores]))
    assert trace.feedback[0].verdict == "negative" and "line 3: has feedback on a trace" in problem


# Doubts

IMAGE = {"role": "user", "content": [{"type": "text", "text": "What is it?"}, {"type": "image", "source": {}}]}
CUT_CALL = {"role": "assistant", "tool_calls": [{"id": "c1", "name": "get_order", "arguments": '{"id": "A'}]}


@pytest.mark.parametrize(
    ("record", "doubt"),
    [
        ({"messages": [IMAGE, REPLY, USER, REPLY]}, "attachment"),
        ({"messages": OPENAI, "feedback": {"name": "risk", "value": 1}}, 'The rating "risk"'),
        ({"messages": [USER, CUT_CALL, told(), REPLY]}, "arguments of a call"),
        ({"messages": [USER], "response": {"choices": [{"message": REPLY, "finish_reason": "length"}]}}, "cut off"),
        ({"messages": [USER | {"content": "Sum this up: It was… [truncated]"}, REPLY]}, "cut off"),
        ({"messages": [USER, {"role": "critic", "content": "No."}, REPLY]}, "role"),
        ({"messages": [USER, {"type": "tool_start", "id": 1}, REPLY]}, "looks like a call"),
        ({"messages": [USER, REPLY | {"content": '<function=get_order>{"id": 7}'}]}, "in its text"),
        ({"chosen": OPENAI, "rejected": [USER, REPLY | {"content": "No idea."}]}, "further messages"),
        ({"request": {"previous_response_id": "r0", "input": [USER]}, "response": REPLY}, "began before"),
        (
            request(
                [span("chat", None, 0, chat([text("user", '[{"role": "user", "cont')], text("assistant", ANSWER)))]
            ),
            "data",
        ),
    ],
)
def test_what_is_incomplete_gives_a_doubt(tmp_path, record, doubt):
    trace = only(tmp_path, record)
    assert doubt in " ".join(trace.doubts_up_to(len(trace.turns) - 1))


def test_a_result_without_its_call_gives_no_expectation():
    [draft] = drafts("results-without-calls.json")
    assert expects_nothing(draft) and draft["doubts"] == ["A tool's result was recorded without its call."]


def test_only_a_person_approves_a_draft_with_a_doubt(cli, workspace):
    result = cli("add-from-trace", INPUTS / "image.json", "--approve", "--json", "--patterns-only")
    [(id, [doubt])] = json.loads(result.stdout)["doubts"].items()
    assert "image" in doubt and doubt in result.stderr
    assert json.loads(cli("list", "--json").stdout) == []
    cli("approve", id, "--split", "open", "--patterns-only")
    [entry] = json.loads(cli("list", "--json").stdout)
    assert entry["id"] == id and "doubts" not in entry


def test_the_conversion_in_the_docs_gives_a_log_that_is_read(cli):
    page = (Path(__file__).parents[2] / "docs/reference/traces.md").read_text(encoding="utf-8")
    did = [{"op": "get_order", "with": {"id": 7}, "got": {"status": "packed"}}]
    write(Path("tickets.jsonl"), [{"asked": USER["content"], "did": did, "told": ANSWER}])
    exec(page.partition("```python\n")[2].partition("```")[0], {})
    [trace], _ = read("log.jsonl")
    assert trace.turns[0].observed.to_dict() == SEEN and not trace.doubts_up_to(0)
