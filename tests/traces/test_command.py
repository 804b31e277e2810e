import json

import pytest

from tests.traces.builders import chat, request, run, span, text, write
from tests.traces.test_logs import OPENAI


def test_a_repeated_turn_is_not_called_known_and_keeps_its_bad_rating(cli, workspace, tmp_path):
    file = write(tmp_path / "log.jsonl", [{"messages": OPENAI}, {"messages": OPENAI, "rating": 1}])
    said = cli("add-from-trace", file, "--patterns-only").stderr
    assert "1 turn repeated an earlier one" in said and "Added 1 draft.\n" in said
    [draft] = json.loads(cli("list", "--drafts", "--json").stdout)
    assert "expected_tool_calls" not in draft and "rated as bad" in draft["notes"][0]


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_answers_to_one_question_the_draft_shows_the_worse(cli, tmp_path, order):
    trouble = {"answer": "No idea.", "rating": "negative"}
    records = [{"question": "What is a SKU?", "answer": "A stock number."}, {"question": "What is a SKU?", **trouble}]
    file = write(tmp_path / "log.jsonl", records[::order])
    [draft] = json.loads(cli("add-from-trace", file, "--dry-run", "--json", "--no-scrub").stdout)
    assert draft["observed"]["response"] == trouble["answer"]


@pytest.mark.parametrize(("last", "is_counted"), [("Cancel my order.", True), ("Thanks, bye!", False)])
def test_a_last_request_without_an_answer_is_counted(cli, tmp_path, last, is_counted):
    file = write(tmp_path / "log.jsonl", [{"messages": [*OPENAI, {"role": "user", "content": last}]}])
    said = cli("add-from-trace", file, "--dry-run", "--no-scrub").stderr
    assert ("The last message of 1 conversation" in said) == is_counted


def test_a_conversation_that_gives_no_draft_is_counted(cli, workspace, tmp_path):
    file = write(tmp_path / "log.jsonl", [{"messages": OPENAI}, {"messages": [{"role": "user", "content": "Hi?"}]}])
    assert "1 conversation gave no draft" in cli("add-from-trace", file, "--dry-run", "--no-scrub").stderr


def test_a_last_turn_without_calls_points_to_the_earlier_ones(cli, workspace, tmp_path):
    question = [{"role": "user", "content": "When do you open?"}, {"role": "assistant", "content": "At nine."}]
    file = write(tmp_path / "log.jsonl", [{"messages": [*OPENAI, *question]}, {"messages": question}])
    command = "add-from-trace", file, "--dry-run", "--no-scrub"
    assert "1 conversation called tools, but none in the drafted turn" in cli(*command).stderr
    assert "--turn each" not in cli(*command, "--turn", "each").stderr


@pytest.mark.parametrize(
    ("result", "retold", "queries"),
    [
        ("shipped", "It left.", ["When?"]),
        ("shipped", "It left.\n", ["When?"]),
        (TimeoutError("timed out"), "It left.", ["Where is it?", "When?"]),
        ("shipped", "Another conversation's reply.", ["Where is it?", "When?"]),
    ],
)
def test_turns_that_are_traces_give_one_draft_unless_an_earlier_one_had_a_fault(cli, tmp_path, result, retold, queries):
    first = run("first", "Where is it?", [("get_order", {"id": 7}, result)], "It left.")
    heard = [text("user", "Where is it?"), text("assistant", retold), text("user", "When?")]
    second = [span("chat", None, 100, chat(heard, text("assistant", "Today.")), trace="second")]
    file = write(tmp_path / "spans.jsonl", [request(second), request(first)])
    done = cli("add-from-trace", file, "--dry-run", "--no-scrub", "--json")
    assert [draft["query"] for draft in json.loads(done.stdout)] == queries
    assert ("Merged 1 trace into longer conversations" in done.stderr) == (len(queries) == 1)
