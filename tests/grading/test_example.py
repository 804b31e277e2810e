"""The example agent on the dataset that demo.sh builds."""

import contextlib
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from goldset.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples/support"
STEPS = [shlex.split(step) for step in re.findall(r"^step goldset (.*)", (EXAMPLE / "demo.sh").read_text(), re.M)]
GATE = STEPS[-1]
# What is changed in the agent's source, and the check that must fail for it.
BREAKS = {
    "wrong tool": (
        'self.call("cancel_order", order_id=order)',
        'self.call("get_order", order_id=order)',
        "tool_selection",
    ),
    "wrong argument": (
        'self.call("get_order", order_id=order)',
        'self.call("get_order", order_id="A-2999")',
        "tool_arguments",
    ),
    "wrong order": ('"tool_calls": turn.calls', '"tool_calls": turn.calls[::-1]', "tool_sequence"),
    "missing chunk": (
        "return TOOLS[tool](**params)",
        'return TOOLS[tool](**params)[-1:] if tool == "search_docs" else TOOLS[tool](**params)',
        "retrieval",
    ),
    "forbidden phrase": ("Our help centre has nothing on that.", "I don't know.", "must_not_contain"),
}


def goldset(*arguments, exit=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == exit, result.output
    return result.stdout


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    root = tmp_path_factory.mktemp("demo") / "agent"
    shutil.copytree(EXAMPLE, root, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "traces.jsonl", "cases.jsonl":
        (root / name).rename(root.parent / name)
    with contextlib.chdir(root):
        subprocess.run("git init -q && git add . && git commit -qm Agent", shell=True, check=True)
        for step in STEPS:
            goldset(*step)
        goldset(*GATE, "-o", "good.json")
        yield root


def test_it_passes_every_entry_of_the_release(demo):
    results = json.loads((demo / "good.json").read_text())
    manifest = json.loads((demo / "datasets/support/releases/v1.0.0/manifest.json").read_text())
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    assert (results["version"], results["sha256"], results["agent_commit"]) == ("1.0.0", manifest["sha256"], head)
    assert GATE[0] == "run" and results["gates"] and not results["agent_dirty"]
    assert (results["metrics"]["pass"]["value"], len(results["entries"])) == (1, len(manifest["entries"]))
    assert json.loads(goldset(*GATE, "work", "--json"))["sha256"] == manifest["sha256"]


@pytest.mark.parametrize("fault", BREAKS)
def test_a_broken_copy_fails_for_its_reason(demo, fault):
    old, new, check = BREAKS[fault]
    name = fault.replace(" ", "_")
    (demo / f"{name}.py").write_text((demo / "agent.py").read_text().replace(old, new))
    goldset(*GATE, "--agent", f"{name}:answer", "--patterns-only", "-o", "broken.json", exit=1)
    found = json.loads(goldset("compare", "good.json", "broken.json", "--json"))
    reasons = [{failure.partition(":")[0] for failure in change["failures"]} for change in found["regressions"]]
    assert {check} in reasons and all(check in own for own in reasons)
    assert f"{check}: expected" in goldset("compare", "good.json", "broken.json") and not found["fixes"]


def test_the_traces_are_what_the_agent_does():
    code = "import record; print(record.traces(), end='')"
    assert (
        subprocess.check_output([sys.executable, "-B", "-c", code], cwd=EXAMPLE)
        == (EXAMPLE / "traces.jsonl").read_bytes()
    )
