import json
import shutil
from pathlib import Path

import pytest

import goldset
from tests.builders import approve, ask, case, commit, flip_a_byte, git

FIRST = Path("datasets/shop/releases/v1.0.0")


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """Goes into a fresh clone, with no key."""

    def make(*options):
        git("clone", "--quiet", *options, Path.cwd().as_uri(), tmp_path / "clone")
        monkeypatch.chdir(tmp_path / "clone")
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "no-keys"))

    return make


@pytest.mark.reported("spike1292/claude-memory#87")
@pytest.mark.parametrize("options", [["--depth=1"], ["--config", "core.autocrlf=true"]])
def test_a_fresh_clone_loads_and_verifies(released, clone, options):
    agent = git("rev-parse", "HEAD~")
    commit("Later")
    clone(*options)
    golden = goldset.load("shop", version="1.0.0")
    assert (len(golden), golden.version, golden.agent_commit) == (20, "1.0.0", agent)
    assert golden[0].expected_tool_calls[0].tool == "get_order"
    assert ask("verify") == {"ok": True, "versions": ["1.0.0"], "faults": []}
    assert ask("diff")["bump"] is None
    assert git("status", "--porcelain") == ""


def test_by_range_commit_and_url(cli, released, clone):
    first = git("rev-parse", "HEAD~")
    between, second = commit("Between"), commit("Second")
    approve(case(20))
    cli("release", "minor")
    commit("Later")
    assert [goldset.load("shop", wanted).version for wanted in (None, "^1.0", "~1.0")] == ["1.1.0", "1.1.0", "1.0.0"]
    found = [goldset.load("shop", agent_commit=one).version for one in (first, between[:7], second, "main")]
    assert found == ["1.0.0", "1.0.0", "1.1.0", "1.1.0"]
    assert goldset.load("shop", agent_commit=between, root=released.as_uri()).version == "1.0.0"
    assert len(goldset.load("shop", root=released.as_uri())) == 21
    with pytest.raises(goldset.GoldsetError, match="no release that was made at or before"):
        goldset.load("shop", agent_commit=f"{first}~")
    clone("--depth=1")
    assert [goldset.load("shop", agent_commit=one).version for one in ("HEAD", first)] == ["1.1.0", "1.0.0"]
    with pytest.raises(goldset.GoldsetError, match="shallow clone can't tell"):
        goldset.load("shop", agent_commit=between)


def test_after_a_squash_merge(cli, released, clone):
    git("switch", "--quiet", "--create", "feature")
    commit(**{"agent.py": "VERSION = 2\n"})
    approve(case(20))
    cli("release", "minor")
    git("switch", "--quiet", "main")
    git("merge", "--quiet", "--squash", "feature")
    commit("Squashed")
    clone("--single-branch", "--no-tags")
    assert [goldset.load("shop", agent_commit=one).version for one in ("HEAD", "HEAD~")] == ["1.1.0", "1.0.0"]


def test_an_agent_in_another_repository(cli, tmp_path):
    git("init", "--quiet", agent := tmp_path / "agent")
    made_at = commit(cwd=agent, **{"agent.py": ""})
    cli("init", "shop", "--agent-repo", agent)
    approve(*map(case, range(20)))
    (agent / "agent.py").write_text("changed")
    assert "uncommitted" in cli("release", "1.0.0", exit=1).stderr
    git("checkout", ".", cwd=agent)
    cli("release", "1.0.0")
    assert goldset.load("shop", agent_commit=commit(cwd=agent)).agent_commit == made_at


@pytest.mark.parametrize(
    "arguments",
    [
        {"name": "../shop"},
        {"version": "9.9.9"},
        {"version": "--all"},
        {"agent_commit": "--output=written"},
        {"agent_commit": "HEAD:agent.py"},
        {"root": "/nowhere"},
        {"root": "file:///nowhere"},
        {"root": "--upload-pack=touch written:"},
    ],
)
def test_names_that_look_like_paths_or_options_are_only_not_found(released, arguments):
    with pytest.raises(goldset.GoldsetError):
        goldset.load(**arguments)
    assert git("status", "--porcelain") == ""


def stored(name):
    content = (FIRST / name).read_bytes()
    return next(path for path in Path(".dvc/store/files").glob("*/*/*") if path.read_bytes() == content)


@pytest.mark.reported("mlflow/mlflow#25313")
@pytest.mark.parametrize(
    ("target", "loads"),
    [
        (lambda: FIRST / "entries.jsonl", False),
        (lambda: FIRST / "holdout.jsonl", True),
        (lambda: stored("entries.jsonl"), True),
        (lambda: stored("holdout.jsonl"), True),
        (lambda: Path("holdout/shop/case-100.age"), True),
        (lambda: Path("holdout/shop/case-100.json"), True),
    ],
)
def test_a_changed_byte_fails_verify_and_load_if_it_would_matter(cli, released, target, loads):
    flip_a_byte(path := target())
    assert path.name in cli("verify", exit=1).stderr
    if loads:
        assert len(goldset.load("shop")) == 20
    else:
        with pytest.raises(goldset.GoldsetError, match="doesn't match the manifest"):
            goldset.load("shop")


@pytest.mark.parametrize("damage", [flip_a_byte, Path.unlink])
def test_a_damaged_store_fails_a_clone(cli, released, clone, damage):
    damage(stored("entries.jsonl"))
    cli("verify", exit=1)
    commit("Damage")
    clone()
    with pytest.raises(goldset.GoldsetError, match="Restore it"):
        goldset.load("shop")


@pytest.mark.parametrize("field", ["agent_commit", "sha256"])
def test_a_changed_manifest_fails_verify(cli, released, field):
    manifest = json.loads((FIRST / "manifest.json").read_text())
    (FIRST / "manifest.json").write_text(json.dumps(manifest | {field: "0" * len(manifest[field])}))
    assert "manifest" in cli("verify", exit=1).stderr


def test_a_deleted_release_fails_verify(cli, released):
    shutil.rmtree(FIRST)
    assert "is gone" in cli("verify", exit=1).stderr
