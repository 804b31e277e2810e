import json
import subprocess
import sys
from pathlib import Path

import pytest

from goldset.cli.output import progress_bars
from goldset.store import keys
from tests.builders import approve, ask, case, commit, everything, git

TOOLS = json.dumps([{"name": "get_order"}, {"name": "refund", "annotations": {"readOnlyHint": False}}])


def test_init_commits_only_its_own_files_and_no_key(cli, tmp_path):
    Path("raw.jsonl").write_text("a customer's secret")
    (tmp_path / "tools.json").write_text(TOOLS)
    created = ask("init", "shop", "--tools", tmp_path / "tools.json")
    assert created["read_only_tools"] == ["get_order"]
    assert git("status", "--porcelain") == "?? raw.jsonl"
    assert Path("datasets/shop/tools.json").read_text() == TOOLS
    assert "analytics = false" in Path(".dvc/config").read_text()
    assert b"AGE-SECRET-KEY" not in everything()
    assert keys.identity_file().stat().st_mode & 0o077 == 0


def test_in_a_repository_with_commits_it_makes_none_and_refers_to_the_tools(cli):
    git("init", "--quiet")
    head = commit(**{"tools.json": TOOLS})
    cli("init", "shop", "--tools", "tools.json")
    assert git("rev-parse", "HEAD") == head
    assert "tools: tools.json" in Path("datasets/shop/dataset.yaml").read_text()


@pytest.mark.parametrize("arguments", [["../up"], ["--", "--help-me"], ["a..b"], ["x", "--tools", "none.json"]])
def test_a_refused_init_leaves_nothing(cli, arguments):
    cli("init", *arguments, exit=1)
    assert list(Path().iterdir()) == []


def test_with_several_datasets_one_must_be_named(cli, workspace):
    cli("init", "bank")
    assert "bank, shop" in cli("status", exit=1).stderr
    assert "--dataset bank" in cli("status", "--dataset", "bank").stderr
    assert json.loads(cli("--dataset", "shop", "status", "--json").stdout)["dataset"] == "shop"
    assert "exists already" in cli("init", "SHOP", exit=1).stderr


def test_the_root_is_found_from_below(cli, workspace, monkeypatch):
    approve(case(1))
    monkeypatch.chdir("datasets/shop/entries")
    assert [entry["id"] for entry in ask("list")] == ["case-1"]


def test_outside_a_workspace_the_message_says_how_to_make_one(cli):
    assert "goldset init" in cli("list", exit=1).stderr


@pytest.mark.parametrize(
    ("code", "allowed"),
    [
        ("from goldset.cli import main; main(['--help'], standalone_mode=False)", set()),
        ("import goldset; goldset.load('shop')", {"pydantic"}),
    ],
)
def test_heavy_libraries_are_not_imported(released, code, allowed):
    report = "; import sys; print(*sys.modules, file=sys.stderr)"
    modules = subprocess.run([sys.executable, "-c", code + report], capture_output=True, text=True, check=True).stderr
    heavy = {"pydantic", "dvc", "git", "presidio_analyzer", "anthropic", "numpy", "tqdm", "jsonschema", "pyrage"}
    assert heavy & set(modules.split()) == allowed


def test_init_overwrites_nothing_of_the_users(cli):
    for path, text in ("schemas/manifest.schema.json", "{}"), ("datasets/shop/.gitignore", "raw/"):
        Path(path).parent.mkdir(parents=True)
        Path(path).write_text(text)
    assert "would overwrite schemas/manifest.schema.json" in cli("init", "shop", exit=1).stderr
    Path("schemas/manifest.schema.json").unlink()
    Path(".gitignore").write_text("*.jsonl\n")
    cli("init", "shop")
    assert git("check-ignore", "datasets/shop/raw/a.txt", "holdout/shop/ledger.jsonl") == "datasets/shop/raw/a.txt"


def test_progress_shows_on_a_terminal_and_leaves_no_line(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    with progress_bars() as progress:
        for done in range(4):
            progress("Reading", done, 3)
        progress("Of unknown length", 5, 0)
    shown = capsys.readouterr().err
    assert "Reading" in shown and "Of unknown length" in shown
    assert "\n" not in shown


def test_a_bare_init_adds_no_second_dataset(cli, workspace):
    assert "goldset init NAME" in cli("init", exit=1).stderr
    assert [path.name for path in Path("datasets").iterdir()] == ["shop"]
