import html
import json
import re
import shutil
import threading
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from werkzeug.serving import WSGIRequestHandler, make_server

from goldset.actions.context import Context
from goldset.actions.review.versions import version
from goldset.model.draft import Draft
from goldset.model.hashes import new_scan
from goldset.web.app import create_app
from goldset.web.fields import name_of
from tests.builders import case

TOOLS = {
    "get_order": {"id": {"type": "string", "pattern": "^[0-9]+$"}},
    "cancel_order": {
        "id": {"type": "string"},
        "reason": {"$ref": "#/$defs/Reason"},
        "notify": {"type": "boolean"},
        "items": {"type": "array", "items": {"type": "string"}},
        "amount": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
    },
    "search_docs": {"query": {"type": "string"}},
}
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync".split()


class Shop:
    """The dataset `shop`, and requests as the page's script makes them."""

    patterns_only = True

    def __init__(self, root):
        self.root, self._client, self._order = root, None, 0
        reasons = {"Reason": {"enum": ["late", "mistake"]}}
        tools = [{"name": name, "parameters": {"properties": p, "$defs": reasons}} for name, p in TOOLS.items()]
        (root / "tools.json").write_text(json.dumps(tools))
        chunks = (json.dumps({"id": f"kb#{n}", "text": f"Rule {n} of the returns policy."}) for n in range(4))
        (root / "chunks.jsonl").write_text("\n".join(chunks))
        self.set(tools="tools.json", chunks="chunks.jsonl", read_only_tools=["get_order", "search_docs"])
        self.set("goldset.yaml", similarity={"enabled": False})
        self.seal(0)

    @property
    def store(self):
        return Context(self.root).store

    def set(self, file="datasets/shop/dataset.yaml", **values):
        YAML().dump(YAML(typ="safe").load(self.root / file) | values, self.root / file)

    def seal(self, share):
        self.set(holdout=self.store.settings.holdout.to_dict() | {"share": share})

    def draft(self, number, tier="happy", scanned=True, **fields):
        self._order += 1
        draft = Draft.parse(case(number, tier, order=self._order) | fields, "test")
        draft = draft.with_provenance(scan=new_scan(draft)) if scanned else draft
        self.store.drafts.path.mkdir(parents=True, exist_ok=True)
        self.store.drafts.file(draft.id).write_bytes(draft.to_json().encode())
        return draft.id

    def entry(self, number, **fields):
        id = self.draft(number, **fields)
        assert "into the open split" in self.decide("approve", id)
        return id

    def read(self, id):
        store = self.store
        return json.loads((store.drafts if id in store.drafts else store.entries).file(id).read_bytes())

    def files(self):
        folders = "datasets", "holdout", ".goldset/drafts"
        return {path: path.read_bytes() for name in folders for path in (self.root / name).rglob("*") if path.is_file()}

    @property
    def client(self):
        self._client = self._client or create_app(Context(self.root, None, self.patterns_only), "secret").test_client()
        return self._client

    def ask(self, path="/", body=None, status=200, **query):
        method = "GET" if body is None else "POST"
        answer = self.client.open(path, method=method, json=body, query_string={"token": "secret", **query})
        assert answer.status_code == status, answer.text[-2000:]
        return answer.text

    def listed(self, **query):
        return re.findall(r'aria-label="Select (\S+)"', self.ask(**query))

    def decide(self, do, *ids, status=200, **more):
        return self.ask("/decide", {"do": do, "seen": self.seen(*ids), **more}, status, id=ids[0])

    def seen(self, *ids):
        return {id: version(self.store, id) for id in ids}

    def edit(self, id, typed=None, **more):
        document = html.unescape(re.search(r'data-document="([^"]*)"', self.ask(id=id))[1])
        typed = {name_of(path): [text] if isinstance(text, str) else text for path, text in (typed or {}).items()}
        return self.ask("/edit", {"version": self.seen(id)[id], "document": document, "typed": typed, **more}, id=id)


@pytest.fixture
def shop(workspace):
    return Shop(Path(workspace))


@pytest.fixture(scope="module")
def browser():
    """For one module at a time, since Playwright's event loop would get in the way of other tests."""
    if not (path := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    """`page.keys` presses keys, types the texts that come in a list, and waits for each step to end."""
    page, errors = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.set_default_timeout(60_000)
    page.on("pageerror", errors.append)

    def keys(*steps):
        for step in steps:
            page.keyboard.type(step[0]) if isinstance(step, list) else page.keyboard.press(step)
            page.wait_for_selector("body:not([aria-busy])")

    page.keys = keys
    yield page
    page.close()
    assert not errors


class _Silent(WSGIRequestHandler):
    def log(self, *_):
        pass


@pytest.fixture
def serve():
    """Serves a WSGI application on a free loopback port, and gives its address."""
    servers = []

    def start(app):
        servers.append(make_server("127.0.0.1", 0, app, threaded=True, request_handler=_Silent))
        threading.Thread(target=servers[-1].serve_forever, args=[0.02], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def visit(shop, page, serve):
    def open_page(query=""):
        page.goto(f"{serve(shop.client.application)}/?token=secret{query}")
        return page

    return open_page
