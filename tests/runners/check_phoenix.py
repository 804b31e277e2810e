"""A local Phoenix stores the examples and gives them back."""

import os
import subprocess
import sys
import time

import httpx
import pytest
from exported import ENTRIES, assert_stamped, rows

URL = "http://127.0.0.1:6006"
"""Free, because `run` gives this check a network of its own."""


@pytest.fixture
def client(tmp_path):
    from phoenix.client import Client

    settings = {"PHOENIX_WORKING_DIR": str(tmp_path), "PHOENIX_HOST": "127.0.0.1"}
    with subprocess.Popen([sys.executable, "-m", "phoenix.server.main", "serve"], env=os.environ | settings) as server:
        try:
            deadline = time.monotonic() + 300
            while not _is_up():
                assert server.poll() is None and time.monotonic() < deadline, "Phoenix didn't start"
                time.sleep(1)
            yield Client(base_url=URL)
        finally:
            server.terminate()


def _is_up():
    try:
        return httpx.get(f"{URL}/healthz").is_success
    except httpx.TransportError:
        return False


def test_phoenix(client):
    sent = rows("phoenix.jsonl")
    client.datasets.create_dataset(name="shop", examples=sent, timeout=120)
    stored = {example["id"]: example for example in client.datasets.get_dataset(dataset="shop").examples}
    assert stored.keys() == ENTRIES.keys()
    for row in sent:
        assert {key: stored[row["id"]][key] for key in row} == row
        assert row["input"]["query"] == ENTRIES[row["id"]]["query"]
        assert_stamped(stored[row["id"]]["metadata"], ENTRIES[row["id"]])
