"""An imported case is never stricter or weaker than its file without a notice."""

import json
from pathlib import Path

import pytest

from goldset import grade
from tests.exchange.reading import draft, drafts, imported, refusal

pytestmark = pytest.mark.usefixtures("cli")

INPUTS = Path(__file__).parent / "inputs"


def sample(name):
    return (INPUTS / name).read_bytes()


def passes(case, response="", tools=(), **more):
    return grade(case, {"response": response, "tool_calls": [{"tool": tool} for tool in tools], **more}).passed


def test_an_evaluator_in_a_cell_gives_one_case():
    assert draft(sample("evaluator-in-csv.csv"))["query"] == "Where is order 7?"


def test_one_stray_byte_is_named_and_garbles_nothing():
    content = "question,answer\nOù est Köln?,Bientôt\n".encode() + b"It\x92s late,Sorry\n"
    assert "line 3 has a byte that is not UTF-8" in refusal(content)


def test_a_guessed_encoding_holds_only_the_rows_that_it_may_garble():
    content = "question\nWhere is it?\nOù est-il?\n".encode("cp1252")
    assert ["doubts" in case for case in drafts(content)] == [False, True]
    assert ["doubts" in case for case in drafts(content, "--encoding", "cp1252")] == [False, False]


def test_any_encoding_can_be_named():
    assert (
        draft("question\n注文はどこですか？\n".encode("shift_jis"), "--encoding", "shift_jis")["query"]
        == "注文はどこですか？"
    )


def test_parquet(tmp_path):
    pyarrow = pytest.importorskip("pyarrow")
    rows = [{"question": "Why?", "expected_tools": ["search"]}]
    pytest.importorskip("pyarrow.parquet").write_table(pyarrow.Table.from_pylist(rows), tmp_path / "set")
    assert draft((tmp_path / "set").read_bytes())["expected_tool_calls"] == [{"tool": "search"}]


def test_a_row_that_an_unquoted_comma_shifted_is_skipped():
    content = "query,expected_answer,must_contain,notes\nOrder 7?,Shipped,shipped\nHi, order 8?,Late,late\n"
    found, messages = imported(content)
    assert [case["query"] for case in found] == ["Order 7?"] and "row 3: has more cells" in messages


def test_a_comma_in_two_file_names_keeps_their_problems_apart(cli):
    for name in "a, one.jsonl", "a, two.jsonl":
        Path(name).write_text('{"query": "Why?"}\n{"query": ""}\n')
    messages = cli("import", "a, one.jsonl", "a, two.jsonl", "--dry-run").stderr
    assert "a, one.jsonl, line 2: its query" in messages and "a, two.jsonl, line 2: its query" in messages


def test_either_phrase_passes_where_promptfoo_needs_only_one():
    pay, reach = drafts(sample("promptfoo-or.yaml"))
    assert passes(pay, "By credit card.") and passes(reach, "Try by phone.") and not passes(pay, "In cash.")


def test_a_share_of_assertions_is_not_made_all_of_them():
    assertions = [{"type": "icontains", "value": word} for word in ("a", "b", "c")]
    [case], messages = imported([{"vars": {"q": "Why?"}, "threshold": 0.6, "assert": assertions}])
    assert "user_response" not in case and "can't check" in messages


def test_either_tool_passes_where_one_is_named_and_several_are_listed():
    either = drafts(sample("one-of-these-tools.yaml"))[1]
    assert passes(either, tools=["web_search"]) and passes(either, tools=["encyclopedia"]) and not passes(either)


@pytest.mark.parametrize(
    "expectation",
    [{"expected_tools": "a or b"}, {"expected_tools": {"any_of": ["a", "b"]}}, {"expect_tools_any": ["a", "b"]}],
)
def test_a_choice_of_tools(expectation):
    case = draft([{"query": "Why?", **expectation}])
    assert (case["expected_tool_calls"], case["alternative_tool_calls"]) == ([{"tool": "a"}], [[{"tool": "b"}]])


def test_each_group_of_phrases_needs_one_of_its_own():
    case = draft([{"query": "Why?", "must_contain": [["dog", "pet"], ["free", "no fee"], "lead"]}])
    assert passes(case, "A pet on a lead is free.") and not passes(case, "A pet on a lead costs 5.")


def test_an_archived_item_is_skipped_with_a_notice():
    found, messages = imported(sample("archived.json"))
    assert [case["id"] for case in found] == ["ship-1"] and "not in use" in messages


@pytest.mark.parametrize("switch", [{"enabled": False}, {"skip": True}, {"Status": "Deprecated"}])
def test_a_case_that_is_switched_off_comes_in_only_on_request(switch):
    assert "not in use" in refusal([{"query": "Why?", **switch}])
    assert draft([{"query": "Why?", **switch}], "--map", f"extra={next(iter(switch))}")["query"] == "Why?"


def test_cells_that_a_program_encoded_as_json_are_decoded():
    found = [(case["query"], case["user_response"]["reference"]) for case in drafts(sample("double-encoded.csv"))]
    assert found == [("Wann öffnet die Bäckerei?", "Um sieben Uhr."), ("Wann schließt die Bäckerei?", "Um sechs Uhr.")]


def test_a_quotation_keeps_its_quotes():
    assert drafts('query\n"""To be or not"""\nWho said it?\n')[0]["query"] == '"To be or not"'


def test_the_calls_of_a_turn_in_deepeval_are_kept():
    case = draft(sample("deepeval-conversational.json"))
    assert case["expected_tool_calls"] == [{"tool": "renew_loan", "params": {"loan": "L-204"}}]


def test_a_paragraph_is_no_capability():
    labels = draft(sample("prose-intent.yaml"))["metadata"]
    assert "category" not in labels and labels["extra"]["intent"].startswith("Checks that")


def test_the_expectations_of_real_sets_are_graded():
    (phrase, refuse, chunk, forbid, label), messages = imported(sample("expectations-in-extra.yaml"))
    assert passes(phrase, "Any pet is welcome.") and not passes(phrase, "No.")
    assert refuse["agent_behavior"] == {"should_refuse": True}
    assert passes(chunk, chunk_ids=["Clause 9"]) and not passes(chunk, chunk_ids=["Clause 2"])
    assert passes(forbid, "I will.") and not passes(forbid, "I will.", ["send_email"])
    assert not passes(forbid, "Well,\nit is done.")
    assert passes(label, "Billing") and not passes(label, "shipping")
    assert '"expect.args_contain" looks like an expectation' in messages


def test_a_label_beside_an_answer_is_not_demanded_of_the_reply():
    [case], messages = imported([{"query": "Why?", "expected_intent": "billing", "must_contain": ["refund"]}])
    assert case["user_response"] == {"contains": ["refund"]} and '"expected_intent" is not checked' in messages


def test_a_structured_answer_is_compared_as_json_once_a_person_agrees():
    case = draft([{"input": "Two teas", "expected_output": {"item": "tea", "amount": 2}}])
    assert case["doubts"] and passes(case, json.dumps({"amount": 2, "item": "tea"}))
    assert not passes(case, json.dumps({"amount": 3, "item": "tea"}))


@pytest.mark.parametrize(
    ("content", "flags", "history"),
    [
        (sample("history-from-text.yaml"), [], [("user", "How deep is the lake?"), ("assistant", "About 40 metres.")]),
        (sample("speaker-messages.json"), [], [("assistant", "Morning.")]),
        (
            sample("setup-followup.yaml"),
            ["--map", "query=followup", "--map", "history=setup"],
            [("user", "How many boats left on Monday?")],
        ),
        ([{"query": "Why?", "history": "User: Hi\nBot: Hello"}], [], [("user", "Hi"), ("assistant", "Hello")]),
    ],
    ids=range(4),
)
def test_a_history_in_any_spelling_gives_messages(content, flags, history):
    assert [(message["role"], message["content"]) for message in draft(content, *flags)["history"]] == history


@pytest.mark.parametrize("more", [{"image_path": "fern.png"}, {"setup": "How many on Monday?"}])
def test_input_that_the_case_lacks_gives_a_doubt(more):
    assert next(iter(more)) in draft([{"query": "And this?", "expected_answer": "Two", **more}])["doubts"][0]


def test_the_settings_of_a_suite_are_no_cases():
    suite = {"defaults": {"checks": [{"key": "no_links", "turn": "all", "text": "Off"}]}, "cases": [{"query": "Why?"}]}
    assert [case["query"] for case in drafts(suite)] == ["Why?"]


def test_a_text_deep_in_the_data_of_a_case_is_no_query():
    task = {"id": "a", "criteria": "Replies", "state": {"inbox": [{"message": "You have a new task."}]}}
    assert "has no key that is named like a query" in refusal([task])


def test_a_named_speaker_is_taken_for_the_user_with_a_doubt():
    case = draft([{"query": "And now?", "history": [{"from": "Dana", "text": "I ran 5 km."}]}])
    assert case["history"] == [{"role": "user", "content": "I ran 5 km."}] and "speaker" in case["doubts"][0]


def test_list_suggests_the_name_for_a_slip_as_export_does(cli, released):
    [first, *_] = json.loads(cli("list", "--json").stdout)
    name = first["metadata"]["category"]
    assert f'did you mean "{name}"' in cli("list", "--category", name[:-1], exit=1).stderr
    assert cli("list", "--drafts", "--category", name, "--json").stdout.strip() == "[]"


def test_calls_beside_a_script_of_several_messages_may_belong_to_an_earlier_one():
    script = {"turns": ["Where is parcel 7?", "Get me a person"], "expect_tools": ["track", "hand_over"]}
    assert "after the last" in draft([script])["doubts"][0]
    assert "doubts" not in draft([script | {"turns": ["Get me a person"]}])


@pytest.mark.parametrize("column", ["must_match", "must_not_match"])
@pytest.mark.parametrize(("pattern", "is_told"), [("smith|jones", True), ("(?i)smith", False), (r"\d+\s%", False)])
def test_a_pattern_in_which_letter_case_counts_is_reported(column, pattern, is_told):
    _, said = imported([{"question": "Who won?", column: [pattern]}])
    assert ("Letter case counts" in said) == is_told


@pytest.mark.parametrize(
    "column",
    "oracle_sql numeric_tolerance artifact_types_any max_steps is_answerable answer_format no_made_up_facts".split(),
)
def test_a_rule_of_the_teams_own_is_reported_as_unchecked(column):
    _, said = imported([{"question": "How many shops?", "rubric": "Gives the count.", column: "3"}])
    assert f'"{column}" looks like an expectation' in said


def test_a_route_beside_a_refusal_is_not_the_whole_reply():
    case = draft([{"question": "Who won the cup?", "expected": {"route": "out_of_scope", "refusal": True}}])
    assert case["agent_behavior"] == {"should_refuse": True}
    assert "user_response" not in case


def test_what_a_conversation_expects_is_due_in_its_last_turn_and_a_ban_in_all():
    turns = [{"text": "Where is my parcel?"}, {"text": "Who signed for it?"}]
    case = {"turns": turns, "must_contain": ["Maria"], "expected_tools": ["get_signature"], "must_not_call": ["refund"]}
    first, last = drafts([case])
    assert passes(first, "In Lyon.") and not passes(first, "In Lyon.", ["refund"])
    assert last["history"] == [{"role": "user", "content": "Where is my parcel?"}]
    assert passes(last, "Maria did.", ["get_signature"]) and not passes(last, "Maria did.")
    assert "last turn" in last["doubts"][0]


def test_turns_may_mix_texts_and_objects():
    _, last = drafts({"cases": [{"turns": ["I need a table.", {"text": "On Monday.", "lang": "en"}]}]})
    assert (last["history"][0]["content"], last["query"]) == ("I need a table.", "On Monday.")


def test_a_doubt_about_one_turn_holds_the_later_ones_of_its_conversation():
    doubted = {"turns": [{"question": "Show sales", "expected": {"chart": True}}, {"question": "As a pie, please"}]}
    plain = {"turns": [{"question": "Show costs"}, {"question": "As bars, please"}]}
    assert ["doubts" in case for case in drafts([doubted, plain])] == [True, True, False, False]


def test_a_user_beside_a_text_is_its_author():
    assert draft([{"user": "U1", "text": "Where is my parcel?"}])["query"] == "Where is my parcel?"
    assert draft([{"user": "Where is my parcel?"}])["query"] == "Where is my parcel?"


@pytest.mark.parametrize(
    ("row", "is_doubted"),
    [
        ({"inputs": {"CHANNEL": "C042"}}, True),
        ({"prompts": ["{{kind}}"], "tests": [{"vars": {"kind": "safety", "team": "billing"}}]}, True),
        ({"query_match": "Acme"}, True),
        ({"inputs": {"ticket": "Where is my parcel?"}}, False),
        ({"question": "Hi"}, False),
    ],
)
def test_one_word_under_a_far_fetched_name_may_not_be_the_query(row, is_doubted):
    assert ("doubts" in draft([row | {"rubric": "Is polite."}])) == is_doubted


def test_a_context_that_the_agent_does_not_get_is_reported():
    _, said = imported([{"message": "And now?", "context": ["My parcel is late."]}])
    assert "--map history=context" in said


@pytest.mark.parametrize(("calls", "is_told"), [([{"name": "make_report", "args": {}}], True), ([], False)])
def test_adks_stricter_comparison_of_arguments_is_reported(calls, is_told):
    turn = {"user_content": {"parts": [{"text": "Make my report"}]}, "intermediate_data": {"tool_uses": calls}}
    _, said = imported({"eval_cases": [{"eval_id": "report", "conversation": [turn]}]})
    assert ("ADK would fail it" in said) == is_told


def test_a_second_message_in_a_column_of_its_own_is_doubted():
    case = draft([{"initial_message": "Plan a weekend in Lisbon.", "feedback_message": "Make it cheaper."}])
    assert "feedback_message" in case["doubts"][0]
    assert "doubts" not in draft([{"question": "Where is it?", "translated_question": "Wo ist es?"}])


@pytest.mark.parametrize(("date", "is_doubted"), [("{NEXT_FRIDAY}", True), ('{"day": 5}', False)])
def test_a_placeholder_in_the_query_is_doubted(date, is_doubted):
    assert ("doubts" in draft([{"question": f"Book a table for {date}."}])) == is_doubted


@pytest.mark.parametrize(("column", "is_told"), [("expected_action", True), ("expected_tool", False)])
def test_an_action_that_is_taken_for_a_tool_is_reported(column, is_told):
    _, said = imported([{"question": "Text Sam.", column: "send_text"}])
    assert ("read as the names of tools" in said) == is_told


@pytest.mark.parametrize(("keyword", "is_told"), [("delivery", True), ("Two days", False)])
def test_keywords_that_the_cases_own_answer_would_fail_are_reported(keyword, is_told):
    _, said = imported([{"question": "How fast?", "expected_answer": "In two days.", "expected_keywords": [keyword]}])
    assert ("own answer lacks" in said) == is_told
