import json

import pytest
from ruamel.yaml import YAML

from goldset.model.draft import Draft
from goldset.model.hashes import new_scan


def _schema(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


class Shop:
    """The dataset `shop`, for an agent with three tools and a small index."""

    def __init__(self, root, cli):
        self.root, self.cli = root, cli
        self.tools = {
            "get_order": _schema("order_id", order_id={"type": "string"}, verbose={"type": "boolean"}),
            "cancel_order": _schema("order_id", order_id={"type": "string"}, reason={"enum": ["late", "mistake"]}),
            "search": _schema("query", query={"type": "string"}),
        }
        self.chunks = {f"kb#{number}": f"Rule {number} of the returns policy." for number in range(1, 7)}
        self.save_agent()
        self.set(tools="tools.json", chunks="chunks.jsonl", read_only_tools=["get_order", "search"])
        self.set(balance={"happy": [0, 1], "edge": [0, 1], "adversarial": [0, 1], "min_entries": 1})
        self.set("goldset.yaml", similarity={"enabled": False})

    def save_agent(self):
        tools = [{"name": name, "input_schema": schema} for name, schema in self.tools.items()]
        (self.root / "tools.json").write_text(json.dumps(tools))
        lines = (json.dumps({"id": id, "text": text}) + "\n" for id, text in self.chunks.items())
        (self.root / "chunks.jsonl").write_text("".join(lines))

    def set(self, file="datasets/shop/dataset.yaml", **values):
        settings = YAML(typ="safe").load(self.root / file)
        YAML().dump(settings | values, self.root / file)

    def draft(self, id, query=None, tool="get_order", params=None, *, scanned=True, **fields):
        """Writes a draft. Unless told otherwise it counts as scanned, so that no test waits for the model."""
        calls = [{"tool": tool, "params": params or {}}] if tool else []
        data = {"id": id, "query": query or f"Question {id}", "expected_tool_calls": calls}
        draft = Draft.parse(data | {"metadata": {"tier": "happy", "category": "orders"}} | fields, id)
        draft = draft.with_provenance(scan=new_scan(draft)) if scanned else draft
        path = self.root / ".goldset/drafts/shop" / f"{id}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(draft.to_json())
        return draft

    def add(self, id, *arguments, split="open", **fields):
        self.draft(id, *arguments, **fields)
        self.cli("approve", id, "--split", split)

    def put(self, id, *arguments, **fields):
        """Writes an entry's file as an editor or a merge would, past the checks of `approve`."""
        entry = self.draft(id, *arguments, **fields).to_entry()
        (self.root / ".goldset/drafts/shop" / f"{id}.json").unlink()
        self.file(id).parent.mkdir(exist_ok=True)
        self.file(id).write_text(entry.to_json())

    def file(self, id):
        return self.root / "datasets/shop/entries" / f"{id}.json"

    def entry(self, id):
        return json.loads(self.file(id).read_text())

    def check(self, *options, exit=0):
        return json.loads(self.cli("check", "--json", *options, exit=exit).stdout)

    def flagged(self, check, severity="error", *options, exit=None):
        findings = self.check(*options, exit=int(severity == "error") if exit is None else exit)
        return {id for f in findings if (f["check"], f["severity"]) == (check, severity) for id in f["entries"]}

    def messages(self, check, *options, exit=0):
        return "\n".join(f["message"] for f in self.check(*options, exit=exit) if f["check"] == check)

    def ledger(self):
        path = self.root / "holdout/shop/ledger.jsonl"
        return [json.loads(line)["action"] for line in path.read_text().splitlines()] if path.exists() else []

    def readable(self):
        """All that can be read in the work tree without the key."""
        files = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return b"\n".join(path.read_bytes() for path in files)


@pytest.fixture
def shop(workspace, cli):
    return Shop(workspace, cli)


@pytest.fixture
def lose_key(monkeypatch, tmp_path):
    return lambda: monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "elsewhere"))
