"""The page in real headless Chromium."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
import pytest

from goldset.web.fields import name_of
from tests.builders import goldset

FAILED = {
    "reward": 0,
    "messages": [
        {"role": "user", "content": "Cancel order 77, it is late. Write to ada.wren@gmail.com when it is done."},
        {
            "role": "assistant",
            "tool_calls": [
                {"id": "c1", "type": "function", "function": {"name": "get_order", "arguments": '{"id": "77"}'}}
            ],
        },
        {"role": "tool", "tool_call_id": "c1", "content": '{"status": "pending"}'},
        {"role": "assistant", "content": "Orders can never be cancelled."},
    ],
}


@contextmanager
def running(*options):
    command = [sys.executable, "-m", "goldset", "review", "--no-open", "--patterns-only", *options]
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores Ctrl+C.
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, usual)
    with process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def settled(page):
    page.wait_for_selector("body:not([aria-busy])")
    page.wait_for_selector("#checks[aria-busy]", state="detached")


def test_a_failed_trace_becomes_an_entry_by_keyboard_alone(shop, page):
    goldset("add-from-trace", "-", "--patterns-only", input=json.dumps(FAILED))
    [id] = shop.store.drafts.ids()
    with running() as (process, url):
        page.goto(url)
        assert "ada.wren" not in page.content()
        assert "@example." in page.inner_text("#query mark")
        page.keys("a")
        assert "It needs an expectation" in page.inner_text("#notice")
        page.keys("1")
        assert "passes" in page.inner_text("#findings")
        page.keys("n", ["canc"], "Enter", ["77"], "Tab", "Tab", ["late"], "Escape", "t")
        assert "fails" in page.inner_text("#findings")
        page.keys("g", ["cancelling"], "Escape", "c", ["Says that the order is cancelled"], "Control+Enter")
        assert "No drafts are waiting" in page.inner_text("#case")
        assert page.inner_text(".gauge.edge b") == "1"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert "Traceback" not in process.stderr.read()
    entry = shop.store.entries.read(id)
    assert [call.to_dict() for call in entry.expected_tool_calls] == [
        {"tool": "get_order", "params": {"id": "77"}},
        {"tool": "cancel_order", "params": {"id": "77", "reason": "late"}},
    ]
    assert (entry.metadata.tier, entry.metadata.category) == ("edge", "cancelling")
    assert entry.user_response.success_criteria == "Says that the order is cancelled"
    assert entry.provenance.reviewed is True


def test_the_command_listens_on_loopback_with_a_token_of_its_own(shop, page):
    with running() as (process, url), running() as (_, other):
        port, token = urlsplit(url).port, urlsplit(url).query
        listening = [c.laddr for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"]
        assert listening == [("127.0.0.1", port)]
        assert page.goto(url).status == 200
        assert page.goto(f"http://localhost:{port}/?{token}").status == 200
        assert page.goto(f"http://127.0.0.1:{port}/").status == 403
        assert page.goto(f"http://127.0.0.1:{port}/?{urlsplit(other).query}").status == 403
        # Chromium takes every name under .localhost to the loopback address, as a rebound name would be.
        assert page.goto(f"http://rebound.localhost:{port}/?{token}").status == 403
        assert "answers only at" in page.content()


def test_a_port_in_use_is_named(shop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Can't listen on port {port}" in goldset("review", "--no-open", "--port", port, exit=1).stderr


def test_another_site_can_do_nothing_even_with_the_token(shop, page, serve):
    id = shop.draft(1)
    ours = serve(shop.client.application)

    def other_site(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/html")])
        return [f'<iframe src="{ours}/?token=secret"></iframe>'.encode()]

    page.goto(serve(other_site))
    assert "order number 1" not in page.frames[1].content()
    post = "([url, body]) => fetch(url, {method: 'POST', mode: 'no-cors', body}).catch(() => {})"
    request = [f"{ours}/decide?token=secret", json.dumps({"do": "reject", "seen": shop.seen(id)})]
    page.evaluate(post, request)
    assert id in shop.store.drafts
    page.goto(f"{ours}/?token=secret")
    page.evaluate(post, request)
    assert id not in shop.store.drafts


def test_markup_in_a_trace_stays_text_and_loads_nothing(shop, visit, serve):
    fetched = []

    def images(environ, start_response):
        fetched.append(environ["PATH_INFO"])
        start_response("204 No Content", [])
        return []

    remote = serve(images)
    text = f'"\'></textarea></pre><img src="{remote}/a"> ![b]({remote}/b) '
    text += "**<script>window.ran = 1</script>** {{ 7*7 }}"
    call = {"tool": text, "params": {text: text}}
    shop.entry(2)
    shop.draft(
        1,
        query=text,
        history=[{"role": "assistant", "content": text, "tool_calls": [call]}, {"role": "tool", "content": text}],
        context={text: text},
        expected_tool_calls=[call | {"validation": {"expected_chunk_ids": [text]}}],
        user_response={"success_criteria": text, "contains": [text]},
        observed={"tool_calls": [call | {"error": text}], "response": text, "error": text},
        metadata={"tier": "edge", "category": text, "tags": [text]},
        provenance={"origin": text, "parent": "case-2", "variant": text, "surrogates": ['<img src="', "script"]},
        notes=[text],
    )
    page = visit()
    page.keys("f", "t", "a")
    settled(page)
    assert page.text_content("#query p") == text
    assert page.input_value(f"#{name_of(('user_response', 'success_criteria'))}") == text
    assert page.locator("body img, body script").count() == 0
    assert page.evaluate("window.ran") is None
    # And if markup did get in, the policy would stop it.
    inject = """url => new Promise(done => {
        document.body.insertAdjacentHTML("beforeend", `<img src="${url}/c" onerror="window.ran = 1">`);
        document.body.lastChild.addEventListener("error", () => setTimeout(done));
    })"""
    page.evaluate(inject, remote)
    assert (page.evaluate("window.ran"), fetched) == (None, [])


def test_bulk_decisions_skip_and_undo_move_the_balance(shop, visit):
    ids = [shop.draft(number) for number in range(5)]
    page = visit()
    page.keys("s")
    assert page.inner_text("article h2") == ids[1]
    page.keys("x", "j", "x", "a")
    assert shop.store.entries.ids() == ids[1:3]
    assert page.inner_text(".gauge.happy b") == "2"
    page.keys("X", "r")
    assert shop.store.drafts.ids() == []
    page.keys("u", "u", "u")
    assert (shop.store.drafts.ids(), page.inner_text(".gauge.happy b")) == (ids, "0")
    assert page.inner_text("#pager span") == "1 of 5"


def test_a_key_pressed_twice_approves_only_the_draft_that_was_seen(shop, visit):
    ids = [shop.draft(number) for number in range(3)]
    page = visit()
    page.evaluate(
        "[1, 2].forEach(() => document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'a', bubbles: true})))"
    )
    settled(page)
    assert shop.store.entries.ids() == ids[:1]


def test_an_error_shows_beside_its_field_and_nothing_typed_is_lost(shop, visit):
    id, _ = shop.draft(1), shop.draft(2)
    page = visit()
    page.click(".more > summary")
    field = page.get_by_label("Must match")
    field.fill("(unclosed")
    page.keys("Control+Enter")
    assert "not a regular expression" in page.inner_text(f"#{field.get_attribute('aria-describedby')}")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.keys("j")
    assert (page.inner_text("article h2"), field.input_value()) == (id, "(unclosed")
    field.fill("(closed)")
    page.click("#rows li:nth-child(2) a", delay=300)
    settled(page)
    assert page.inner_text("article h2") != id
    assert shop.read(id)["user_response"] == {"matches": ["(closed)"]}


def test_a_change_made_meanwhile_is_kept_and_offered(shop, visit):
    id = shop.draft(1)
    page = visit()
    goldset("edit", id, "--set", "query=Has it shipped?")
    page.keys("c", ["Mine"], "Control+Enter")
    assert "changed elsewhere" in page.inner_text("#notice")
    assert page.get_by_label("Criteria").input_value() == "Mine"
    assert id in shop.store.drafts and "user_response" not in shop.read(id)
    page.keys("R")
    assert page.inner_text("#query p") == "Has it shipped?"


def test_selected_text_is_replaced(shop, visit):
    id = shop.draft(1, query="Zorvath wants to know where it is.")
    page = visit()
    page.locator("#query p").dblclick(position={"x": 30, "y": 15})
    page.get_by_role("button", name="Personal data").click()
    page.keys("Enter")
    assert "Zorvath" not in page.content() + json.dumps(shop.read(id))
    assert shop.read(id)["query"] == f"{page.inner_text('#query mark')} wants to know where it is."


@pytest.mark.parametrize(("key", "stays"), [("P", False), ("N", True)])
def test_a_finding_of_personal_data_is_settled_in_place(shop, visit, key, stays):
    id = shop.draft(1, scanned=False, query="Send it to ada.wren@gmail.com")
    page = visit()
    settled(page)
    assert "Personal data: email in query." in page.inner_text("#checks")
    page.keys(key)
    assert ("ada.wren" in shop.store.entries.read(id).query) == stays


def test_an_entry_changes_only_when_saved_and_chunks_are_ticked(shop, visit):
    call = {"tool": "search_docs", "params": {"query": "returns"}, "chunk_ids": ["kb#1", "kb#2"]}
    id = shop.draft(1, expected_tool_calls=[], observed={"tool_calls": [call], "chunk_ids": call["chunk_ids"]})
    page = visit()
    page.get_by_role("button", name="Expect call 1").click()
    page.get_by_label("Rule 1 of the returns policy.").uncheck()
    page.keys("a")
    assert shop.store.entries.read(id).chunk_ids() == ["kb#2"]
    with page.expect_navigation():
        page.keyboard.press("E")
    page.keys("t")
    assert (page.inner_text("#state"), shop.read(id)["metadata"]["tier"]) == ("Not saved", "happy")
    page.keys("a")
    assert (page.inner_text("#state"), shop.read(id)["metadata"]["tier"]) == ("Saved", "edge")


def test_the_json_view_mends_a_broken_file(shop, visit):
    id = shop.draft(1)
    file = shop.store.drafts.file(id)
    good = file.read_text()
    file.write_text(good[:-5])
    page = visit()
    page.keys("v", "Control+Enter")
    assert "not valid JSON" in page.inner_text("#source .finding")
    page.fill("#source-text", good)
    page.keys("Control+Enter", "a")
    assert id in shop.store.entries


def test_outcomes_are_labelled_by_key(shop, visit):
    shop.patterns_only = False
    ids = [shop.entry(number, user_response={"success_criteria": "Gives a date"}) for number in range(3)]
    lines = "\n".join(json.dumps({"id": id, "response": "On Friday."}) for id in ids)
    goldset("score", "-", "--version", "work", "--keep-outcomes", input=lines)
    goldset("holdout", "seal", ids[2])
    page = visit("&view=labels")
    assert "2 waiting" in page.inner_text(".findings")
    page.keys("y", "u", "s", "c", ["No year"], "Escape", "n", "y")
    assert "No outcome is waiting" in page.inner_text("#case")
    labels = [json.loads(path.read_bytes()) for path in shop.root.glob("datasets/shop/labels/*.json")]
    assert sorted((one["question"]["entry"], one["passed"], one["note"]) for one in labels) == [
        (ids[0], True, ""),
        (ids[1], False, "No year"),
    ]
