"""Columns and their values."""

import json

import pytest

from tests.exchange.reading import draft, drafts, imported, refusal

pytestmark = pytest.mark.usefixtures("cli")

GET = {"tool": "get_order", "params": {"id": "7"}}
NAMES = [{"tool": "search"}, {"tool": "get_order"}]


def cell(column, text):
    return f'query,{column}\nWhy?,"' + text.replace('"', '""') + '"\n'


def test_a_short_case():
    case = {
        "input": "Delete it",
        "expected_tool_call": "ask",
        "must_not_contain": "done, sir",
        "requires_confirmation": True,
    }
    found = draft([case])
    assert (found["query"], found["expected_tool_calls"]) == ("Delete it", [{"tool": "ask"}])
    assert found["user_response"] == {"must_not_contain": ["done, sir"]}
    assert found["agent_behavior"] == {"requires_confirmation": True}


@pytest.mark.parametrize(
    ("written", "calls"),
    [
        ("search, get_order", NAMES),
        ("search -> get_order", NAMES),
        ("search\nget_order", NAMES),
        ("[search, get_order]", NAMES),
        ("['search' 'get_order']", NAMES),
        ('get_order(id="7")', [GET]),
        ("search then get_order(id='7')", [NAMES[0], GET]),
        ("{'name': 'get_order', 'args': {'id': '7'}}", [GET]),
        ("[{“tool”: “get_order”, “params”: {“id”: “7”}}]", [GET]),
        ('[{"get_order": {"id": "7"}}]', [GET]),
        (json.dumps([{"type": "function", "function": {"name": "get_order", "arguments": '{"id": "7"}'}}]), [GET]),
    ],
)
def test_calls_as_people_write_them(written, calls):
    found = draft(cell("expected_tools", written))
    assert (found["expected_tool_calls"], "metadata" in found) == (calls, False)


@pytest.mark.parametrize("written", ["search or get_order", '[{"name": "search"', "get_order(7)", "N/A"])
def test_calls_that_are_unclear_are_kept_aside_and_reported(written):
    [found], said = imported(cell("expected_tools", written))
    assert ("expected_tool_calls" in found, found["metadata"]["extra"]) == (False, {"expected_tools": written})
    assert 'row 2: "expected_tools"' in said


@pytest.mark.parametrize("case", [{"expected_tools": []}, {"expected_tool": None}, {"expected_tools": "none"}])
def test_no_call_is_an_expectation(case):
    assert draft({"query": "Hi", **case})["agent_behavior"] == {"allow_extra_calls": False}


def test_an_empty_cell_is_no_expectation():
    assert "agent_behavior" not in draft("query,expected_tool\nHi,\n")


def test_arguments_in_a_column_of_their_own():
    assert draft({"expected_args": {"id": "7"}, "q": "a", "expected_tool": "get_order"})["expected_tool_calls"] == [GET]


def test_what_else_a_call_says_is_kept():
    call = {"name": "get_order", "args": {"id": "7"}, "reasoning": "It has an id."}
    assert draft({"query": "a", "expected_tools": [call]})["metadata"]["extra"] == {"expected_tools": [call]}


@pytest.mark.parametrize("written", ["['kb#1', 'kb#2']", '["kb#1","kb#2"]', "kb#1|kb#2", "kb#1, kb#2", "kb#1;kb#2"])
def test_lists_in_cells(written):
    assert draft(cell("chunk_ids", written))["expected_chunk_ids"] == ["kb#1", "kb#2"]


def test_unknown_columns_are_kept_as_they_are_and_the_mapping_is_shown():
    [found], said = imported("Question,owner,zip,source_file,tier\nWhy?,ops,00417,policy.md,gold\n")
    assert found["metadata"] == {"extra": {"owner": "ops", "zip": "00417", "source_file": "policy.md", "tier": "gold"}}
    assert "Question    → query\n  owner       → metadata.extra" in said
    assert '"tier" is not happy, edge or adversarial' in said


def test_the_agent_s_own_answer_is_no_reference():
    found = drafts("question,answer,ground_truth\na,wrong,right\nb,wrong,\n")
    assert [d.get("user_response") for d in found] == [{"reference": "right"}, None]
    assert [d["metadata"]["extra"] for d in found] == [{"answer": "wrong"}] * 2


def test_map_covers_the_rest_and_outranks_the_usual_names():
    maps = "query=Anliegen", "capability=Thema", "context.locale=Land", "tags=A", "tags=B", "extra=answer"
    found = draft("question,Anliegen,Thema,Land,A,B,answer\nx,Wo?,post,DE,a,b,y\n", *(f"--map={m}" for m in maps))
    assert (found["query"], found["context"]) == ("Wo?", {"locale": "DE"})
    assert found["metadata"] == {"category": "post", "tags": ["a", "b"], "extra": {"question": "x", "answer": "y"}}


def test_map_reaches_into_objects():
    found = draft({"all": [{"ticket": {"body": "Wo?", "n": 1}}]}, "--map", "query=ticket.body")
    assert (found["query"], found["metadata"]["extra"]) == ("Wo?", {"ticket.n": 1})


def test_a_slip_in_map_is_refused():
    assert 'did you mean "answer"' in refusal("query,answer\na,b\n", "--map", "reference=anwser")
    assert 'did you mean "reference"' in refusal("query,answer\na,b\n", "--map", "refrence=answer")


def test_tier_and_category_fill_only_what_is_missing():
    found = drafts("query,tier,category\na,edge,\nb,,post\n", "--tier", "happy", "--category", "misc")
    assert [d["metadata"] for d in found] == [
        {"tier": "edge", "category": "misc"},
        {"tier": "happy", "category": "post"},
    ]


def test_a_conversation_gives_history_query_and_expectation():
    call = {"id": "1", "type": "function", "function": {"name": "get_order", "arguments": '{"id": "7"}'}}
    before = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    after = [{"role": "assistant", "content": None, "tool_calls": [call]}, {"role": "assistant", "content": "Sent."}]
    found = draft({"messages": [*before, {"role": "user", "content": "Order 7?"}, *after]})
    assert (found["history"], found["query"], found["expected_tool_calls"]) == (before, "Order 7?", [GET])
    assert found["user_response"] == {"reference": "Sent."}


def test_turns_with_their_own_expectations_are_one_family():
    first, second = drafts([{"id": "c1", "turns": [{"user": "Hi", "expected": "Hello"}, {"user": "Order 7?"}]}])
    assert (first["id"], second["id"], first["provenance"]) == ("c1-t1", "c1-t2", second["provenance"])
    assert second["history"] == [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]


def test_ids_do_not_depend_on_the_order_of_rows():
    rows = [",a,x,1", ",a,x,2", ",a,y,1", ",b,x,1", "7,c,x,1", "7,d,x,1", "Not safe!,e,x,1", "fine,f,x,1"]
    forward, said = imported("\n".join(["id,query,answer,note", *rows]))
    assert forward == drafts("\n".join(["id,query,answer,note", *reversed(rows)]))[::-1]
    assert len({d["id"] for d in forward}) == len(rows)
    assert (forward[-1]["id"], forward[-2]["metadata"]["extra"]["id"]) == ("fine", "Not safe!")
    assert "repeats the input of cases, row 2" in said and "given to another row too" in said


def test_a_slip_in_one_of_our_own_entries_is_an_error():
    entry = {"query": "a", "user_response": {"must_not_contian": ["x"]}}
    assert 'did you mean "must_not_contain"' in refusal(entry)


def test_what_json_cannot_hold_is_reported():
    [found], said = imported('{"query": "a \\ud83d", "score": NaN, "scores": [NaN]}')
    assert (found["query"], found["metadata"]["extra"]) == ("a \ufffd", {"scores": [None]})
    assert "NaN" in said


@pytest.mark.parametrize("written", ["60000", "60,000", "60.000", "60 000", "6E+04", "60000.0"])
def test_whole_numbers_as_spreadsheets_show_them(written):
    assert draft(cell("max_latency_ms", written))["agent_behavior"] == {"latency_ms_max": 60000}


def test_two_spellings_of_a_category_are_reported():
    assert "row 3: its category is that of cases, row 2" in imported("query,category\na,orders\nb,Orders\n")[1]


def test_a_message_of_an_unknown_kind_is_named_as_the_cause():
    assert "holds something that is not a message" in refusal({"messages": [{"says": "Hi"}]})
