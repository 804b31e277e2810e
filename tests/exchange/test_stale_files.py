"""Importing a file after its cases were changed in goldset."""

import json
import shutil
from pathlib import Path

import pytest

from tests.builders import approve, ask, case, commit, git, goldset

pytestmark = pytest.mark.usefixtures("workspace")

EXPORTS = {"a.csv": [], "a.xlsx": [], "a.json": [], "a.jsonl": ["--format", "inspect"]}


def change(id, **fields):
    """As a teammate's commit would."""
    path = Path(f"datasets/shop/entries/{id}.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def rewrite(name, old, new):
    Path(name).write_text(Path(name).read_text().replace(old, new))


def approve_all(*flags, exit=0):
    return goldset("approve", "--all", "--patterns-only", "--split", "open", *flags, exit=exit).stderr


def test_an_unedited_export_reverts_nothing():
    approve(case(1))
    for name, flags in EXPORTS.items():
        goldset("export", "-o", name, *flags)
    change("case-1", query="Has it left?", user_response={"contains": ["left"]})
    for name in EXPORTS:
        result = ask("import", name)
        assert (result["drafts"], result["known"]) == ([], 1), name
        assert "a later value of contains, query" in result["problems"][0]


def test_edits_of_different_fields_are_both_kept():
    approve(case(1))
    goldset("export", "-o", "a.csv")
    change("case-1", query="Has it left?")
    rewrite("a.csv", "happy", "edge")
    goldset("import", "a.csv")
    approve_all()
    entry = ask("show", "case-1")
    assert (entry["query"], entry["metadata"]["tier"]) == ("Has it left?", "edge")


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_a_field_edited_on_both_sides_is_held(name):
    approve(case(1))
    goldset("export", "-o", name)
    change("case-1", query="Has it left?")
    rewrite(name, "the parcel", "my kettle")
    assert "changed both in the file and in goldset" in goldset("import", name).stderr
    assert "--overwrite" in approve_all(exit=1) and ask("list")[0]["query"] == "Has it left?"
    approve_all("--overwrite")
    assert "my kettle" in ask("list")[0]["query"]


def test_one_sheet_can_be_edited_again_and_again():
    approve(case(1))
    goldset("export", "-o", "a.csv")
    for old, new in ("the parcel", "my kettle"), ("my kettle", "my tent"), ("my tent", "the parcel"):
        rewrite("a.csv", old, new)
        goldset("import", "a.csv")
        approve_all()
        assert new in ask("list")[0]["query"]


def test_a_team_s_own_sheet_changes_only_what_was_edited_in_it():
    Path("a.csv").write_text("id,question,expected_tool,tier\nq-1,Where is 7?,get_order,happy\n")
    goldset("import", "a.csv")
    approve_all()
    change("q-1", expected_tool_calls=(calls := [{"tool": "find_order", "params": {"id": "7"}}]))
    assert ask("import", "a.csv")["drafts"] == []
    rewrite("a.csv", "Where is", "Find")
    goldset("import", "a.csv")
    approve_all()
    entry = ask("show", "q-1")
    assert (entry["query"], entry["expected_tool_calls"]) == ("Find 7?", calls)


def test_a_waiting_draft_is_not_overwritten_by_a_conflict():
    Path("a.csv").write_text("id,question\nq-1,One?\n")
    goldset("import", "a.csv")
    goldset("edit", "q-1", "--set", "query=Two?")
    rewrite("a.csv", "One", "Three")
    assert "Its draft waits" in goldset("import", "a.csv").stderr
    assert ask("show", "q-1")["query"] == "Two?"


def test_a_row_that_was_scrubbed_on_approval_does_not_return():
    Path("a.csv").write_text("question,expected_tool,tier\nMail j.roe@gmail.com,send,happy\n")
    goldset("import", "a.csv")
    approve_all("--scrub")
    assert ask("import", "a.csv")["drafts"] == []


def test_a_sealed_row_gives_no_draft():
    Path("a.csv").write_text("id,question,expected_tool,tier\nq-1,Where is 7?,get_order,happy\n")
    goldset("import", "a.csv")
    goldset("approve", "--all", "--patterns-only", "--split", "holdout")
    assert ask("import", "a.csv")["known"] == 1
    rewrite("a.csv", "get_order", "find_order")
    result = ask("import", "a.csv")
    assert result["drafts"] == [] and "is in the holdout" in result["problems"][0]


ORDERS = "id,question,expected_tool\nTC-1,Cancel order 7,cancel_order\nTC-2,Refund order 8,issue_refund\n"
SEARCHES = "id,question,tool\n" + "".join(f"{n},Where is order {n}?,search\n" for n in range(3))


def take(content):
    Path("a.csv").write_text(content)
    said = goldset("import", "a.csv", "--tier", "happy").stderr
    return said, {one["id"]: one for one in ask("list", "--drafts")}


@pytest.mark.parametrize(
    "other",
    [
        "id,question,expected_answer\nTC-1,When are you open?,9 to 5\nTC-2,Do you ship?,Yes\nTC-3,Who?,A shop\n",
        "id,question,expected_tool\nTC-1,When are you open?,search\nTC-2,Money back?,issue_refund\n",
        "id,question,expected_tool\nTC-1,When are you open?,search\n",
        "id,question\nTC-1,When are you open?\nTC-2,Do you ship?\n",
    ],
)
def test_another_sheet_with_the_same_ids_gives_new_cases(other):
    take(ORDERS)
    approve_all()
    for _ in range(2):
        said, waiting = take(other)
        assert "ids that other cases have already" in said and len(waiting) == other.count("TC-")
        assert not any(id.startswith("TC-") or "cancel_order" in json.dumps(one) for id, one in waiting.items())


def test_a_tool_that_all_rows_expect_does_not_make_two_sheets_one():
    for topic in "Where is order", "Do you stock item":
        _, waiting = take("id,question,tool\n" + "".join(f"{n},{topic} {n}?,search\n" for n in range(3)))
    assert len(waiting) == 6


@pytest.mark.parametrize(
    ("before", "after", "ids"),
    [
        (ORDERS, ORDERS.replace("order ", "parcel "), ["TC-1", "TC-2"]),
        (ORDERS, ORDERS.replace("Cancel order 7,cancel_order", "Find order 7,get_order"), ["TC-1"]),
        (ORDERS.replace("TC-", ""), ORDERS.replace("TC-", "").replace("order ", "parcel "), ["1", "2"]),
        (ORDERS, "id,question,expected_tool\nTC-1,Cancel my order 7,drop_order\n", ["TC-1"]),
        (SEARCHES.replace("Where", "Were"), SEARCHES, ["0", "1", "2"]),
        ("id,question,tool\nTC-1,Cancel 7,cancel\n", "id,question,tool\nTC-1,Drop 7,cancel\n", ["TC-1"]),
    ],
)
def test_edited_queries_update_their_entries(before, after, ids):
    take(before)
    approve_all()
    assert list(take(after)[1]) == ids
    approve_all()


@pytest.mark.parametrize(
    "other", ["id,question\nTC-1,When are you open?\n", "id,question,answer\nTC-1,Open?,No\nTC-2,Refund order 8,\n"]
)
def test_a_new_query_that_would_inherit_an_expectation_is_a_conflict(other):
    take(ORDERS)
    approve_all()
    assert "TC-1, whose expected_tool_calls may not fit" in take(other)[0]
    assert "--overwrite" in approve_all(exit=1) and ask("list")[0]["query"] == "Cancel order 7"


SHEET = "question,expected_tool,must_contain,tier\nWhere is 7?,get_order,shipped,happy\n"


@pytest.mark.parametrize("is_export", [True, False])
@pytest.mark.parametrize(("fate", "returns"), [("removed", True), ("on another branch", True), ("rejected", False)])
def test_an_edit_that_was_not_kept_comes_again_unless_it_was_rejected(is_export, fate, returns):
    take(SHEET)
    approve_all()
    commit()
    if is_export:
        goldset("export", "-o", "a.csv")
    rewrite("a.csv", "shipped", "sent")
    [id] = ask("import", "a.csv")["drafts"]
    if fate == "on another branch":
        approve_all()
        git("checkout", "--", "datasets")
    else:
        goldset(*(["reject", id] if fate == "rejected" else ["remove", "--drafts"]))
    assert ask("import", "a.csv")["drafts"] == ([id] if returns else [])


@pytest.mark.parametrize(("lost", "drafts"), [(".goldset/cache", 0), (".goldset", 1)])
def test_an_unchanged_sheet_undoes_no_correction(lost, drafts):
    [id] = take(SHEET)[1]
    approve_all()
    change(id, user_response={"contains": ["left"]})
    goldset("check", "--patterns-only", exit=1)
    shutil.rmtree(lost)
    assert len(ask("import", "a.csv", "--approve", "--patterns-only")["drafts"]) == drafts
    goldset("import", "a.csv", "--approve", "--patterns-only")
    assert ask("list")[0]["user_response"] == {"contains": ["left"]}


def test_a_cell_that_was_cleared_clears_its_field_without_an_id_too():
    take(SHEET)
    approve_all()
    [changed] = take(SHEET.replace("shipped", ""))[1].values()
    assert "user_response" not in changed


@pytest.mark.parametrize("amount", ["12,50 €", "€ 1.200,00", "7,5%"])
def test_a_decimal_comma_parts_no_phrase(amount):
    [one] = take(f"question;must_contain\nHow much?;{amount}\n")[1].values()
    assert one["user_response"]["contains"] == [amount]
