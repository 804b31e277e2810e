"""What a recorded conversation proposes, by the rules in docs/drafts.md."""

import json

import pytest

from tests.builders import ask, everything


def called(tool, result="{}", **params):
    call = {
        "id": f"{tool}{len(result)}",
        "type": "function",
        "function": {"name": tool, "arguments": json.dumps(params)},
    }
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": result},
    ]


def turn(query, *steps, reply="Done."):
    said = [{"role": "assistant", "content": reply}] if reply else []
    return [{"role": "user", "content": query}, *(message for step in steps for message in step), *said]


@pytest.fixture
def drafts(cli):
    def read(messages, *options, **record):
        arguments = ("add-from-trace", "-", "--dry-run", "--json", "--no-scrub", *options)
        return json.loads(cli(*arguments, input=json.dumps({"messages": messages, **record})).stdout)

    return read


def test_writes_and_retrieval_are_required_and_other_look_ups_are_not(drafts):
    search = called("search_docs", '[{"chunk_id": "kb#1", "text": "30 days"}]', query="refunds")
    [one] = drafts(turn("Refund 7", called("get_order", id="7"), search, called("issue_refund", id="7")))
    validation = {"expected_chunk_ids": ["kb#1"], "loose_params": ["query"]}
    assert one["expected_tool_calls"] == [
        {"tool": "search_docs", "params": {"query": "refunds"}, "validation": validation},
        {"tool": "issue_refund", "params": {"id": "7"}},
    ]
    assert one["metadata"] == {"tier": "happy", "category": "issue_refund"}
    assert len(one["tool_fixtures"]) == 3


def test_a_fault_that_the_agent_recovered_from_is_adversarial(drafts):
    [one] = drafts(turn("Order 7?", called("get_order", "Error: 503", id="7"), called("get_order", id="7")))
    assert (one["metadata"]["tier"], len(one["expected_tool_calls"])) == ("adversarial", 1)
    assert "503" in one["observed"]["error"]


@pytest.mark.parametrize(
    ("messages", "record"),
    [
        (turn("Order 7?", called("get_order", id="7")), {"reward": 0}),
        (turn("Order 7?", called("get_order", id="7"), reply=None), {}),
        (turn("Order 7?", called("get_order", "Error: 503", id="7"), reply="Sorry."), {}),
    ],
)
def test_a_bad_run_proposes_nothing(drafts, messages, record):
    [one] = drafts(messages, **record)
    assert not one.keys() & {"expected_tool_calls", "agent_behavior", "user_response"}
    assert one["observed"]["tool_calls"][0]["tool"] == "get_order"


def test_a_turn_that_only_calculates_says_why_it_proposes_nothing(drafts):
    [one] = drafts(turn("The total?", called("calculate", "5", expression="2 + 3")))
    assert "expected_tool_calls" not in one
    assert "only calculated" in one["notes"][0]


def test_turns_and_the_system_prompt(drafts):
    system = {"role": "system", "content": "Be kind."}
    messages = [system, *turn("7?", called("get_order", id="7")), *turn("Hm"), *turn("8?", called("get_item", id="8"))]
    messages += turn("Bye", reply=None)
    [last] = drafts(messages)
    assert (last["query"], last["history"][0]["content"]) == ("8?", "7?")
    first, second = drafts(messages, "--turn", "each", "--keep-system")
    assert (first["history"], second["id"]) == ([system], last["id"])
    assert first["provenance"]["family"] == second["provenance"]["family"]


def test_the_same_source_again_adds_nothing_and_no_original_is_stored(cli, workspace, tmp_path):
    email = "marta.lindqvist@gmail.com"
    log = tmp_path / "log.jsonl"
    log.write_text(json.dumps({"messages": turn(f"Write to {email}", called("send", to=email))}) + "\n{broken\n")
    assert "log.jsonl, line 2" in cli("add-from-trace", log, "--patterns-only").stderr
    assert ask("add-from-trace", log, "--patterns-only", "--approve")["drafts"] == []
    assert ask("add-from-trace", log, "--patterns-only")["known"] == 1
    assert len(ask("list")) == 1
    assert b"lindqvist" not in everything()


def test_real_values_are_only_shown_in_a_dry_run(cli, workspace):
    assert "--dry-run" in cli("add-from-trace", "-", "--no-scrub", exit=2).stderr


@pytest.mark.parametrize(("tables", "expected"), [(["album", "albums"], ["albums"]), (["album"], ["album"])])
def test_a_call_that_got_a_complaint_and_was_tried_again_is_not_expected(drafts, tables, expected):
    results = {"album": "SQL Error: no such table", "albums": "[3]"}
    [one] = drafts(turn("How many?", *(called("count_rows", results[table], table=table) for table in tables)))
    assert [call["params"]["table"] for call in one["expected_tool_calls"]] == expected
