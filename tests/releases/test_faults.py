"""After each fault nothing is lost, there is no half release, and a rerun succeeds."""

import contextlib
import itertools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import goldset
from goldset.model.draft import Draft
from goldset.model.hashes import new_scan
from tests.builders import approve, ask, case, commit, draft, everything, git

pytestmark = pytest.mark.usefixtures("released")


def scanned(one):
    """A case that needs no scan, so that each of many runs is quick."""
    return one | {"provenance": {"scan": new_scan(Draft.parse(one, "")).to_dict()}}


def write_drafts(*cases):
    draft(*cases)
    for one in cases:
        Path(f".goldset/drafts/shop/{one['id']}.json").write_text(json.dumps(scanned(one)))


def after_each_step(tmp_path, fault, *arguments):
    """Goes into a copy of the workspace after each way in which the command can be cut short."""
    for step in itertools.count(1):
        with contextlib.chdir(shutil.copytree(Path.cwd(), tmp_path / f"step-{step}")):
            script = Path(__file__).with_name("faulty.py")
            done = subprocess.run(
                [sys.executable, script, fault, str(step), *arguments], capture_output=True, text=True
            )
            if done.returncode == 99:
                assert step > 4
                return
            assert "Traceback" not in done.stderr
            yield done


def state():
    return git("status", "--porcelain", "--untracked-files=all"), git("show-ref"), git("diff", "--cached")


def assert_whole_release():
    assert len(goldset.load("shop", "1.1.0")) == 21
    assert ask("verify") == {"ok": True, "versions": ["1.0.0", "1.1.0"], "faults": []}
    assert git("rev-parse", "goldset/shop/v1.1.0^{commit}") == git("rev-parse", "HEAD")
    assert git("status", "--porcelain", "--untracked-files=no") == ""


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("split", ["open", "holdout"])
def test_approve_cut_short_at_every_step(cli, tmp_path, fault, split):
    write_drafts(case(20), case(21))
    for _ in after_each_step(tmp_path, fault, "approve", "--all", "--split", split):
        status = ask("status")
        assert (status["open"]["entries"] + status["holdout"]["entries"], status["drafts"]["total"]) in [
            (25, 2),
            (27, 0),
        ]
        cli("approve", "--all", "--split", split)
        assert ask("status")[split]["entries"] == (22 if split == "open" else 7)
        assert ask("verify")["ok"]
        assert (case(20)["query"].encode() in everything()) is (split == "open")


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_release_cut_short_at_every_step(cli, tmp_path, fault):
    approve(case(20))
    for done in after_each_step(tmp_path, fault, "release", "1.1.0"):
        assert goldset.load("shop").version == ("1.1.0" if done.returncode == 0 else "1.0.0")
        if done.returncode:
            cli("release", "1.1.0")
        assert_whole_release()
        assert git("status", "--porcelain") == ""


@pytest.mark.parametrize("hook", ["pre-commit", "reference-transaction"])
def test_a_failing_hook(cli, hook):
    """The second refuses only the tag, when the commit is already made."""
    approve(case(20))
    path = Path(".git/hooks", hook)
    refuses = "true" if hook == "pre-commit" else "grep -q refs/tags/"
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\nif {refuses}; then echo not today >&2; exit 1; fi\n")
    path.chmod(0o755)
    before = state()
    assert "not today" in cli("release", "1.1.0", exit=1).stderr
    assert state() == before
    path.unlink()
    cli("release", "1.1.0")
    assert_whole_release()


def test_no_git_identity(cli, monkeypatch):
    approve(case(20))
    before = state()
    with monkeypatch.context() as patch:
        patch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
        git("config", "user.useConfigOnly", "true")
        assert "git config --global user.name" in cli("release", "1.1.0", exit=1).stderr
    assert state() == before
    cli("release", "1.1.0")
    assert_whole_release()


def test_two_commands_at_once():
    write_drafts(case(20))
    for arguments, exits in (("approve", "--all", "--split", "open"), [0, 0]), (("release", "1.1.0"), [0, 1]):
        command = [sys.executable, "-m", "goldset", *arguments]
        both = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        assert sorted(process.wait() for process in both) == exits
    assert_whole_release()


def test_the_users_own_work_is_left_alone(cli, tmp_path):
    approve(case(20))
    for name in "raw.jsonl", "datasets/shop/notes.txt", "holdout/shop/plain.txt":
        Path(name).write_text("mine")
    Path("staged.py").write_text("staged")
    git("add", "staged.py")
    before = state()
    assert "staged.py" in cli("release", "1.1.0", exit=1).stderr
    assert state() == before
    git("init", "--quiet", tmp_path / "agent")
    commit(cwd=tmp_path / "agent")
    settings = Path("datasets/shop/dataset.yaml")
    settings.write_text(settings.read_text().replace("agent_repo: .", "agent_repo: ../agent"))
    Path("agent.py").write_text("unstaged")
    cli("release", "1.1.0")
    left = ["M agent.py", "A  staged.py", "?? datasets/shop/notes.txt", "?? holdout/shop/plain.txt", "?? raw.jsonl"]
    assert git("status", "--porcelain").splitlines() == left


@pytest.mark.parametrize("setting", ["detached", "worktree", "autocrlf"])
def test_other_kinds_of_checkout(cli, tmp_path, monkeypatch, setting):
    if setting == "detached":
        git("switch", "--quiet", "--detach")
    elif setting == "worktree":
        git("worktree", "add", "--quiet", tmp_path / "other")
    else:
        git("clone", "--quiet", "--config", "core.autocrlf=true", ".", tmp_path / "other")
    if setting != "detached":
        monkeypatch.chdir(tmp_path / "other")
    approve(case(20))
    assert ask("release", "minor")["changes"] == ["1 open entry added"]
    assert_whole_release()


def test_a_root_in_a_subfolder(cli, tmp_path, monkeypatch):
    git("init", "--quiet", top := tmp_path / "top")
    (top / "evals [*]").mkdir()
    agent = commit(cwd=top, **{"agent.py": ""})
    monkeypatch.chdir(top / "evals [*]")
    cli("init", "shop")
    approve(*map(case, range(20)))
    (top / "agent.py").write_text("changed")
    assert "agent.py" in cli("release", "1.0.0", exit=1).stderr
    git("checkout", "--", top / "agent.py")
    cli("release", "1.0.0")
    assert git("status", "--porcelain") == ""
    assert ask("verify")["ok"]
    assert goldset.load("shop", agent_commit="HEAD", root=top.as_uri()).agent_commit == agent
    cli("withdraw", "1.0.0", "--reason", "holds a name")
    assert git("status", "--porcelain") == git("ls-files", ".dvc/store/files") == ""
