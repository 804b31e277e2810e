"""Lists, phrases, numbers and answers, however they are written."""

import pytest

from tests.exchange.reading import cell, draft, imported

pytestmark = pytest.mark.usefixtures("cli")


@pytest.mark.reported("vibrantlabsai/ragas#413")
@pytest.mark.parametrize("written", ["['kb#1', 'kb#2']", '["kb#1","kb#2"]', "kb#1|kb#2", "kb#1, kb#2", "kb#1;kb#2"])
def test_lists_in_cells(written):
    assert draft(cell("chunk_ids", written))["expected_chunk_ids"] == ["kb#1", "kb#2"]


@pytest.mark.parametrize("written", ["('b,1', 'a')", "{'b,1', 'a'}", "array(['b,1', 'a'], dtype=object)"])
def test_python_s_other_collections_are_lists(written):
    assert draft(cell("chunk_ids", written))["expected_chunk_ids"] == ["b,1", "a"]
    [found], said = imported(cell("contains", written))
    assert found["user_response"]["contains"] == ["b,1", "a"] and "was split" not in said


def test_a_phrase_in_brackets_stays_a_phrase():
    assert draft(cell("contains", "(see above)"))["user_response"]["contains"] == ["(see above)"]


@pytest.mark.parametrize(
    ("written", "phrases"),
    [
        ("$1,200 back", ["$1,200 back"]),
        ('"a, b", "c"', ["a, b", "c"]),
        ("1. refund\n2. today", ["refund", "today"]),
        ("3. Mai\n4. Juni", ["3. Mai", "4. Juni"]),
    ],
)
def test_phrases_as_people_jot_them_down(written, phrases):
    assert draft(cell("contains", written))["user_response"]["contains"] == phrases


@pytest.mark.parametrize("written", [r"\bsorry\b", r"order \d+", r"\$12\.50", "re:tea (pot|cup)", "I(?:'m| am)"])
def test_a_pattern_is_not_taken_for_a_phrase(written):
    case = [{"query": "Why?", "must_not_include": [written]}]
    [found], said = imported(case)
    assert found["metadata"]["extra"] == {"must_not_include": [written]} and "regular expressions" in said
    assert draft(case, "--map", "must_not_contain=must_not_include")["user_response"]["must_not_contain"] == [written]


@pytest.mark.parametrize("written", [r"C:\data\bin", "Re: your order", "$12.50 (net)"])
def test_phrases_with_punctuation_stay_phrases(written):
    assert draft(cell("must_include", written))["user_response"]["contains"] == [written]


@pytest.mark.parametrize("column", ["must_not_contain", "rubric", "chunk_ids", "forbidden_tools"])
@pytest.mark.parametrize("placeholder", ["-", "N/A"])
def test_a_placeholder_is_no_expectation(column, placeholder):
    [found], said = imported(cell(column, placeholder))
    assert found.keys().isdisjoint(("user_response", "expected_chunk_ids", "agent_behavior"))
    assert found["metadata"]["extra"] == {column: placeholder} and "placeholder" in said


def test_an_answer_that_looks_like_a_placeholder_counts_and_is_reported():
    [found], said = imported(cell("expected_answer", "N/A"))
    assert found["user_response"] == {"reference": "N/A"} and "placeholder" in said


@pytest.mark.parametrize(
    "case",
    [
        {"question": "Colour?", "answers": [{"text": "blue", "answer_start": 7}]},
        {"question": "Colour?", "answers": {"text": ["blue"], "answer_start": [7]}},
        {"prompt": {"content": [{"text": "Colour?"}]}, "referenceResponses": [{"content": [{"text": "blue"}]}]},
        {"Colour?": "blue"},
    ],
)
def test_texts_are_taken_out_of_their_wrappers(case):
    found = draft([case])
    assert (found["query"], found["user_response"]) == ("Colour?", {"reference": "blue"})


def test_a_structured_answer_stays_whole():
    found = draft([{"question": "Colour?", "answer": {"text": "blue", "sure": True}}])
    assert found["user_response"]["reference"] == '{"text": "blue", "sure": true}'


@pytest.mark.parametrize("empty", [[], {}])
def test_empty_criteria_do_not_cost_the_case(empty):
    assert draft([{"question": "Why?", "expected_facts": empty}]) == draft([{"question": "Why?"}])


def test_passages_are_not_chunk_ids():
    passages = ["Tea is picked in spring and then dried for several days in the shade of the barn."]
    assert draft([{"query": "Why?", "gold_docs": passages}])["metadata"]["extra"] == {"gold_docs": passages}


@pytest.mark.parametrize("written", ["60000", "60,000", "60.000", "60 000", "6E+04", "60000.0"])
def test_whole_numbers_as_spreadsheets_show_them(written):
    assert draft(cell("max_latency_ms", written))["agent_behavior"] == {"latency_ms_max": 60000}
