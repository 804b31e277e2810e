"""Habits of teams that wrote a runner of their own."""

import pytest

from tests.exchange.reading import draft, drafts, imported
from tests.exchange.test_mapping import GET, cell

pytestmark = pytest.mark.usefixtures("cli")


@pytest.mark.parametrize("empty", [[], {}])
def test_empty_criteria_do_not_cost_the_case(empty):
    assert draft([{"question": "Why?", "expected_facts": empty}]) == draft([{"question": "Why?"}])


@pytest.mark.parametrize(
    "part",
    [
        {"history": [{"speaker": "kim", "text": "Earlier"}]},
        {"expect": {"tool": "search", "args_like": {"query": "tea"}}},
        {"mock": {"query": "tea"}},
    ],
)
def test_a_part_of_a_case_is_not_taken_for_a_case(part):
    found = draft([{"id": "a-1", "user": "Find tea", **part}])
    assert (found["id"], found["query"]) == ("a-1", "Find tea")


def test_a_group_with_a_vague_title_still_gives_its_cases():
    found = drafts([{"task": "Refunds", "cases": [{"question": "A?"}, {"question": "B?"}]}])
    assert [one["query"] for one in found] == ["A?", "B?"]


def test_a_payload_is_the_input():
    found = draft([{"id": "a-1", "payload": {"message": "Why?", "site": ["north"]}}])
    assert (found["id"], found["query"], found["context"]) == ("a-1", "Why?", {"site": ["north"]})


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("expect_tools", "expected_tool_calls"),
        ("expect_tool", "expected_tool_calls"),
        ("expect_keywords", "contains"),
        ("reply_contains", "contains"),
        ("expect.reply_contains", "contains"),
        ("must_contain_in_response", "contains"),
        ("answer_not_contains", "must_not_contain"),
        ("answer_matches", "matches"),
        ("expected_tools_subset", "required_tools"),
        ("expected_source_ids", "expected_chunk_ids"),
        ("gold_docs", "expected_chunk_ids"),
        ("truth", "reference"),
    ],
)
def test_names_of_expectations(theirs, ours):
    assert draft([{"query": "Why?", theirs: ["tea"]}]) == draft([{"query": "Why?", ours: ["tea"]}])


@pytest.mark.parametrize("name", ["expect_tools_any", "answer_not_matches", "must_include_any", "answer_2"])
def test_a_rule_that_means_something_else_is_extra(name):
    assert draft([{"query": "Why?", name: ["tea"]}])["metadata"]["extra"] == {name: ["tea"]}


def test_whether_a_tool_is_used_is_no_broken_list_of_calls():
    [found], said = imported([{"query": "Why?", "expected_used_tool": True}])
    assert found["metadata"]["extra"] == {"expected_used_tool": True} and "not a list" not in said


def test_passages_are_not_chunk_ids():
    passages = ["Tea is picked in spring and then dried for several days in the shade of the barn."]
    assert draft([{"query": "Why?", "gold_docs": passages}])["metadata"]["extra"] == {"gold_docs": passages}


@pytest.mark.parametrize("written", [r"\bsorry\b", r"order \d+", r"\$12\.50", "re:tea (pot|cup)", "I(?:'m| am)"])
def test_a_pattern_is_not_taken_for_a_phrase(written):
    case = [{"query": "Why?", "must_not_include": [written]}]
    [found], said = imported(case)
    assert found["metadata"]["extra"] == {"must_not_include": [written]} and "regular expressions" in said
    assert draft(case, "--map", "must_not_contain=must_not_include")["user_response"]["must_not_contain"] == [written]


@pytest.mark.parametrize("written", [r"C:\data\bin", "Re: your order", "$12.50 (net)"])
def test_phrases_with_punctuation_stay_phrases(written):
    assert draft(cell("must_include", written))["user_response"]["contains"] == [written]


@pytest.mark.parametrize(
    "header",
    [
        "tool_10,args_10,tool_2,args_2,tool_11",
        "Tool 2 name,Tool 2 args,Tool 1 name,Tool 1 args,Tool 3 name",
        "expected_tool2,params2,expected_tool1,params1,expected_tool3",
        "step_2_tool,step_2_args,step_1_tool,step_1_args,step_3_tool",
    ],
)
def test_numbered_columns_give_calls_in_their_order(header):
    found = draft(f'query,{header}\nWhy?,get_order,"{{""id"": ""7""}}",search,,\n')
    assert found == draft([{"query": "Why?", "expected_tool_calls": ["search", GET]}])


def test_numbered_calls_that_do_not_fit_are_reported():
    [found], said = imported("query,expected_tools,tool_1,args_2\nWhy?,search,get_order,id=7\n")
    assert [call["tool"] for call in found["expected_tool_calls"]] == ["search"]
    assert found["metadata"]["extra"] == {"tool_1": "get_order", "args_2": "id=7"}
    assert "so does another column" in said and "doesn't give the arguments" in said


def test_numbered_lists_add_up():
    assert draft("query,chunk_id_2,chunk_id_1,chunk_id_3\nWhy?,b,a,\n")["expected_chunk_ids"] == ["a", "b"]


def test_a_repeated_json_key_is_reported():
    found, said = imported('{"query": "A?", "tags": [], "tags": []}\n{"query": "B?", "answer": "x", "answer": "y"}\n')
    assert found[1]["user_response"]["reference"] == "y"
    assert "line 2: an object gives a key twice" in said and "answer" in said and "line 1" not in said
    assert "key twice" in imported('{\n"a-1": {"query": "A?"},\n"a-1": {"query": "B?"}\n}')[1]
