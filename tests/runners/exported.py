"""The files that exports.py wrote, for checks that run where goldset isn't installed."""

import json
import os
from pathlib import Path

FOLDER = Path(os.environ["EXPORTS"])
ENTRIES = {entry["id"]: entry for entry in json.loads((FOLDER / "entries.json").read_bytes())}
REFUND = {"order_id": 9007199254740993, "amount": 39.9}


def rows(name):
    return [json.loads(line) for line in (FOLDER / name).read_bytes().splitlines()]


def tools(entry):
    return [call["tool"] for call in entry.get("expected_tool_calls", [])]


def reference(entry):
    return entry.get("user_response", {}).get("reference")


def assert_stamped(labels, entry):
    assert (labels["goldset_dataset"], labels["goldset_version"]) == ("shop", "1.2.0")
    assert labels["goldset_sha256"] == "ab" * 32
    assert json.loads(labels["goldset_entry"]) == entry
