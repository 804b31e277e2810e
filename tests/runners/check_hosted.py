"""The clients of the hosted platforms take our exports, as the manual shows, and send every case whole.

The server is a stand-in on loopback, so what a platform itself would refuse is not seen here.
"""

import email.parser
import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from exported import ENTRIES, assert_stamped, rows

DATASET = "018cc251-f400-7000-8000-000000000000"
TIME = "2031-03-01T00:00:00Z"
REPLY = {
    "id": DATASET,
    "name": "shop",
    "created_at": TIME,
    "createdAt": TIME,
    "updatedAt": TIME,
    "datasetId": DATASET,
    "datasetName": "shop",
    "status": "ACTIVE",
    "mediaReferences": [],
    "input": None,
    "expectedOutput": None,
    "metadata": None,
    "count": 0,
    "example_ids": [],
    "instance_flags": {"dataset_examples_multipart_enabled": True},
}
"""What any of the clients needs to go on."""


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body
            self.server.received.append((self.path, self.headers, body))
            reply = b"" if self.path.endswith("/stream") else json.dumps(REPLY).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_POST = do_PUT = respond

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def bodies(server, end):
    return [(headers, body) for path, headers, body in server.received if path.endswith(end)]


def assert_whole(sent, file, input, output):
    """`sent` has each case's input, expected output and metadata, by its id."""
    assert sent == {row["id"]: (row[input], row[output], row["metadata"]) for row in rows(file)}
    for row, entry in zip(rows(file), ENTRIES.values(), strict=True):
        assert row[input]["query"] == entry["query"]
        assert_stamped(row["metadata"], entry)


def test_langfuse(server):
    from langfuse import Langfuse

    client = Langfuse(public_key="none", secret_key="none", base_url=server.url, tracing_enabled=False)
    for row in rows("langfuse.jsonl"):
        client.create_dataset_item(dataset_name="shop", **row)
    items = [json.loads(body) for _, body in bodies(server, "/dataset-items")]
    sent = {item["id"]: (item["input"], item["expectedOutput"], item["metadata"]) for item in items}
    assert_whole(sent, "langfuse.jsonl", "input", "expected_output")


def test_opik(server, monkeypatch):
    monkeypatch.setenv("OPIK_URL_OVERRIDE", server.url)
    from opik import Opik

    Opik(host=server.url, workspace="default").get_or_create_dataset("shop").insert(rows("opik.jsonl"))
    items = {item["id"]: item["data"] for _, body in bodies(server, "/items") for item in json.loads(body)["items"]}
    sent = {id: (data["input"], data["expected_output"], data["metadata"]) for id, data in items.items()}
    assert_whole(sent, "opik.jsonl", "input", "expected_output")


def test_langsmith(server):
    from langsmith import Client

    client = Client(api_url=server.url, api_key="none", auto_batch_tracing=False)
    client.create_examples(dataset_id=DATASET, examples=rows("langsmith.jsonl"))
    [(headers, body)] = bodies(server, "/examples")
    form = email.parser.BytesParser().parsebytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body)
    parts = {
        part.get_param("name", header="Content-Disposition"): json.loads(part.get_payload(decode=True))
        for part in form.get_payload()
    }
    ids = [name for name in parts if "." not in name]
    sent = {id: (parts[f"{id}.inputs"], parts[f"{id}.outputs"], parts[id]["metadata"]) for id in ids}
    assert_whole(sent, "langsmith.jsonl", "inputs", "reference_outputs")
