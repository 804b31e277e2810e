"""What grading costs beside the agent's own work. Run: python -m benchmarks.grading"""

import contextlib
import json
import os
from collections.abc import Callable
from pathlib import Path

from benchmarks.common import scratch
from goldset import Workspace
from goldset.actions.assess import GradeOptions
from goldset.actions.compare import compare
from goldset.actions.context import Context
from goldset.actions.run import run
from goldset.actions.score import score
from goldset.grading import grade
from goldset.grading.agents import Agent

_AGENT = """
def answer(query):
    return {"tool_calls": [{"tool": "get_order", "params": {"id": query}}], "chunk_ids": ["a"], "response": "Shipped."}
"""


def _entry(number: int) -> dict[str, object]:
    return {
        "id": f"e{number}",
        "query": str(number),
        "expected_tool_calls": [{"tool": "get_order", "params": {"id": str(number)}}],
        "expected_chunk_ids": ["a"],
        "user_response": {"contains": ["shipped"]},
        "metadata": {"tier": "happy", "category": f"topic_{number % 20}"},
    }


def _report(name: str, step: Callable[[], object]) -> None:
    start = sum(os.times()[:4])
    step()
    print(f"{name:44}{sum(os.times()[:4]) - start:6.2f} s CPU")


def main() -> None:
    path = [{"tool": "get", "params": {"n": n}} for n in range(200)]
    _report(
        "grade 200 calls of one tool, reversed",
        lambda: grade({"expected_tool_calls": path}, {"tool_calls": path[::-1]}),
    )
    with scratch() as folder, contextlib.chdir(folder):
        Workspace.init(".", "shop")
        Path("agent.py").write_text(_AGENT)
        exec(_AGENT, agent := {})
        (entries := Path("datasets/shop/entries")).mkdir(exist_ok=True)
        for size in 1000, 10_000:
            for number in range(size):
                (entries / f"e{number}.json").write_text(json.dumps(_entry(number)))
            outcomes = {f"e{number}": agent["answer"](str(number)) for number in range(size)}
            Path("outcomes.json").write_text(json.dumps(outcomes))
            _report(f"run {size:,} entries", lambda: run(Context(Path.cwd()), Agent("agent:answer"), GradeOptions()))
            _report(f"score {size:,} outcomes", lambda: score(Context(Path.cwd()), ["outcomes.json"], GradeOptions()))
            _report(f"compare {size:,} entries", lambda: compare(Context(Path.cwd())))


if __name__ == "__main__":
    main()
