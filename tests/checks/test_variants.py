import json

import pytest


def synth(shop, *options):
    return json.loads(shop.cli("synth", "--offline", "--patterns-only", "--json", *options).stdout)


def edit(shop, id, old, new):
    shop.file(id).write_text(shop.file(id).read_text().replace(old, new))


def outdated(shop, *options):
    return shop.flagged("variant", "warning", "--patterns-only", *options)


@pytest.fixture
def variants(shop):
    """Those of the entry `where`. Another entry has some too."""
    shop.add("where", "Where is my order 4711?", params={"order_id": "4712"})
    shop.add("other", "Cancel order 7", "cancel_order")
    synth(shop, "other", "--approve")
    made = set(synth(shop, "where", "--approve")["approval"]["open"])
    assert len(made) == 3 and outdated(shop) == set()
    return made


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [("Where is", "What of", True), ("4712", "4711", True), ('"orders"', '"parcels"', True), ("happy", "edge", False)],
)
def test_correcting_a_parent_points_out_its_variants(shop, variants, old, new, counts):
    edit(shop, "where", old, new)
    assert outdated(shop) == (variants if counts else set())


def test_variants_that_are_made_anew_have_the_correction(shop, variants):
    edit(shop, "where", "4712", "4711")
    shop.cli("remove", *variants)
    anew = synth(shop, "where", "--approve")["approval"]["open"]
    assert [shop.entry(id)["expected_tool_calls"][0]["params"] for id in anew] == [{"order_id": "4711"}] * 3
    assert outdated(shop) == set()


def test_removing_a_parent_points_out_its_variants(shop, variants):
    shop.cli("remove", "where")
    assert outdated(shop) == variants and "before it was removed" in shop.messages("variant")


@pytest.mark.parametrize("removed", [False, True])
def test_approving_a_variant_again_keeps_it(shop, variants, removed):
    if removed:
        shop.cli("remove", "where")
    else:
        edit(shop, "where", "4712", "4711")
    shop.cli("approve", variants.pop(), "--patterns-only")
    assert outdated(shop) == variants


def test_a_draft_from_before_the_correction_is_no_part_of_a_fill_and_is_pointed_out_once_approved(shop):
    shop.set(balance={"happy": [0, 1], "edge": [0, 1], "adversarial": [0, 1], "min_entries": 2})
    shop.add("where", "Where is my order 4711?", params={"order_id": "4712"})
    [early] = synth(shop, "--count", 1)["drafts"]
    edit(shop, "where", "4712", "4711")
    assert synth(shop, "--fill")["waiting"] == []
    shop.cli("approve", early, "--patterns-only")
    assert outdated(shop) == {early}


def test_a_renamed_tool_neither_outdates_variants_nor_excuses_them(shop, variants):
    edit(shop, "where", "4712", "4711")
    waiting = synth(shop, "other")["drafts"]
    shop.tools |= {"fetch_order": shop.tools.pop("get_order"), "stop_order": shop.tools.pop("cancel_order")}
    shop.save_agent()
    shop.check("--patterns-only", "--rename-tool", "get_order=fetch_order", "--rename-tool", "cancel_order=stop_order")
    shop.cli("approve", *waiting, "--patterns-only")
    assert outdated(shop) == variants
