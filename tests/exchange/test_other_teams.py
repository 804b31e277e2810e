"""Files that were written with no thought of goldset."""

import pytest

from tests.exchange.reading import draft, drafts, imported, refusal
from tests.exchange.test_mapping import GET, NAMES, cell

pytestmark = pytest.mark.usefixtures("cli")


@pytest.mark.parametrize(
    "header",
    [
        "Kundenfrage;Erwartete Antwort;Erwartetes Tool;Kategorie",
        "Question;Réponse attendue;Outil attendu;Catégorie",
        "Consulta;Respuesta esperada;Herramienta esperada;Categoría",
        "ユーザー入力;期待する回答;期待するツール;カテゴリ",
        "Ask;Answer expected;Expected tool to be called;Category",
    ],
)
def test_headers_in_other_words(header):
    assert draft(f"{header}\nWhy?;So;search;help\n") == draft("query,reference,tool,category\nWhy?,So,search,help\n")


@pytest.mark.parametrize("written", ["('b,1', 'a')", "{'b,1', 'a'}", "array(['b,1', 'a'], dtype=object)"])
def test_python_s_other_collections_are_lists(written):
    assert draft(cell("chunk_ids", written))["expected_chunk_ids"] == ["b,1", "a"]
    [found], said = imported(cell("contains", written))
    assert found["user_response"]["contains"] == ["b,1", "a"] and "was split" not in said


def test_a_phrase_in_brackets_stays_a_phrase():
    assert draft(cell("contains", "(see above)"))["user_response"]["contains"] == ["(see above)"]


@pytest.mark.parametrize(
    ("written", "calls"),
    [
        ("('search', 'get_order')", NAMES),
        ("[ToolCall(name='get_order', args={'id': '7'})]", [GET]),
        ('[ToolCall(\n  name="get_order",\n  input_parameters={\n "id": "7"\n}\n)]', [GET]),
        ("get_order(**order)", None),
    ],
)
def test_calls_as_python_prints_them(written, calls):
    assert draft(cell("expected_tools", written)).get("expected_tool_calls") == calls


@pytest.mark.parametrize("column", ["must_not_contain", "rubric", "chunk_ids", "forbidden_tools"])
@pytest.mark.parametrize("placeholder", ["-", "N/A"])
def test_a_placeholder_is_no_expectation(column, placeholder):
    [found], said = imported(cell(column, placeholder))
    assert found.keys().isdisjoint(("user_response", "expected_chunk_ids", "agent_behavior"))
    assert found["metadata"]["extra"] == {column: placeholder} and "placeholder" in said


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


def test_an_answer_that_looks_like_a_placeholder_counts_and_is_reported():
    [found], said = imported(cell("expected_answer", "N/A"))
    assert found["user_response"] == {"reference": "N/A"} and "placeholder" in said


def test_a_structured_answer_stays_whole():
    found = draft([{"question": "Colour?", "answer": {"text": "blue", "sure": True}}])
    assert found["user_response"]["reference"] == '{"text": "blue", "sure": true}'


def test_a_promptfoo_test_can_turn_the_default_assertions_off():
    tests = [{"vars": {"q": "A?"}}, {"vars": {"q": "B?"}, "options": {"disableDefaultAsserts": True}}]
    scenario = {"config": [{"assert": [{"type": "icontains", "value": "own"}]}], "tests": tests}
    default = {"assert": [{"type": "icontains", "value": "all"}]}
    found = drafts({"prompts": ["{{q}}"], "defaultTest": default, "scenarios": [scenario]})
    assert [one["user_response"]["contains"] for one in found] == [["own", "all"], ["own"]]


@pytest.mark.parametrize(
    ("written", "calls"),
    [
        ("1. search\n2. get_order", NAMES),
        ("- search\n- get_order", NAMES),
        ("`search`, `get_order`", NAMES),
        ("No tool needed", []),
        ("keine", []),
        ("Not applicable", None),
        ("should not search", None),
    ],
)
def test_calls_as_people_jot_them_down(written, calls):
    assert draft(cell("expected_tools", written)).get("expected_tool_calls") == calls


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


def test_arguments_that_cannot_be_read_are_reported():
    assert '"args" has arguments that are not written as' in imported("query,tool,args\nWhy?,get_order,id=007\n")[1]


def test_the_keys_offered_for_map_are_those_of_the_cases():
    suite = "suite: shop\ncases:\n  - says: Hi\n    wants: Hello\n"
    assert "Keys: says, wants" in refusal(suite)
    assert draft(suite, "--map", "query=says")["query"] == "Hi"
