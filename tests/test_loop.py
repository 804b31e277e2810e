"""The whole loop on real conversations, and through the library."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import goldset
from tests.builders import ask, case, everything, git

ROOT = Path(__file__).parent.parent


def test_from_retail_traces_to_a_release_that_a_clone_loads(cli, shared, tmp_path, monkeypatch):
    retail = shared / "data/tau_retail"
    raw = (retail / "trajectories.json").read_text()
    cli("init", "retail", "--tools", retail / "tools.json")
    agent = git("rev-parse", "HEAD")
    cli("add-from-trace", retail / "trajectories.json", "--turn", "each", "--approve")
    assert "edge and" in cli("release", "v1.2.0", exit=1).stderr
    cli("synth", "--fill", "--offline", "--approve")
    cli("release", "v1.2.0")

    unrewarded = [one for one in ask("list", "--drafts") if "reward 0" in str(one.get("notes"))]
    assert len({one["provenance"]["family"] for one in unrewarded}) == 14
    assert not any(goldset.Draft.parse(one, "").has_expectation for one in unrewarded)

    stored, sealed = everything().decode(errors="replace"), ask("holdout", "open", "--reason", "test")
    personal = set(re.findall(r"[\w.]+@[\w.]+\w|\b[a-z]+_[a-z]+_\d{4}\b", raw))
    queries = {json.dumps(one["query"], ensure_ascii=False)[1:-1] for one in sealed if len(one["query"].split()) > 6}
    assert (len(personal) > 40, len(queries) > 20) == (True, True)
    assert [text for text in personal | queries if text in stored] == []

    entries = ask("list")
    git("clone", "--quiet", "--depth=1", Path.cwd().as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "no-keys"))
    golden = goldset.load("retail", version="1.2.0")
    assert ([entry.to_dict() for entry in golden], golden.agent_commit) == (entries, agent)
    cli("verify")


def test_the_library_does_what_the_commands_do(tmp_path):
    (tmp_path / "cases.json").write_text(json.dumps([case(number) for number in range(20)]))
    workspace = goldset.Workspace(goldset.Workspace.init(tmp_path / "w", "shop").root, patterns_only=True)
    assert len(workspace.import_files(tmp_path / "cases.json").drafts) == len(workspace.drafts()) == 20
    with pytest.raises(goldset.GoldsetError, match="split"):
        workspace.approve(all=True, split="secret")
    assert len(workspace.approve(all=True, split="open").open) == 20
    workspace.add(case(100))
    assert workspace.approve("case-100", split="holdout").sealed == ["case-100"]
    assert [finding for finding in workspace.check(holdout=False) if finding.severity == "error"] == []
    assert workspace.release("1.0.0").manifest == workspace.log()[0]
    assert list(workspace.load()) == workspace.entries()

    workspace.edit("case-1", {"user_response.contains": ["today"]})
    assert list(workspace.diff().changed) == ["case-1"]
    assert len(workspace.synth("case-1", count=2, offline=True).intake.drafts) == 2
    assert [entry.id for entry in workspace.holdout.open(reason="curious")] == ["case-100"]
    assert [use.reason for use in workspace.holdout.status().ledger] == ["curious"]
    assert json.loads(workspace.export("1.0.0").content) == [entry.to_dict() for entry in workspace.load()]
    assert "lindqvist" not in workspace.scrub("Write to marta.lindqvist@gmail.com")[0]
    assert workspace.verify().ok


def test_an_entry_cannot_change_another_through_a_default():
    first, second = (goldset.Entry.parse(case(number), "") for number in (1, 2))
    with pytest.raises(TypeError):
        first.agent_behavior.forbidden_tools.append("refund")
    assert second.agent_behavior.forbidden_tools == []


def test_the_wheel_holds_the_whole_package(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    packed = {name for name in zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist() if ".dist-info" not in name}
    files = (path for path in (ROOT / "goldset").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    assert packed == {path.relative_to(ROOT).as_posix() for path in files}
