import json
import textwrap

import pytest


@pytest.fixture
def entries(workspace):
    """Writes open entries into the work tree. Each needs only its id and what it expects."""

    def write(**cases):
        folder = workspace / "datasets/shop/entries"
        folder.mkdir(exist_ok=True)
        for id, fields in cases.items():
            entry = {"id": id, "query": id, "metadata": {"tier": "happy", "category": "orders"}} | fields
            (folder / f"{id}.json").write_text(json.dumps(entry))

    return write


@pytest.fixture
def agent(workspace):
    """Writes a module, and gives the options that run its `answer`."""

    def write(source, name="bot"):
        (workspace / f"{name}.py").write_text(textwrap.dedent(source))
        return "--agent", f"{name}:answer", "--concurrency", 1, "--patterns-only"

    return write


@pytest.fixture
def outcomes(workspace):
    """Writes a file of outcomes, and gives the arguments that score it."""

    def write(*records):
        (workspace / "outcomes.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        return "score", "outcomes.jsonl", "--patterns-only"

    return write
