import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True)


def commit():
    git("add", "--all")
    return git("commit", "--message", "Change")


@pytest.fixture
def hooked(shop, monkeypatch):
    """The published hook's command, run by git itself."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    (hook,) = YAML(typ="safe").load(Path(__file__).parents[2] / ".pre-commit-hooks.yaml")
    script = shop.root / ".git/hooks/pre-commit"
    script.parent.mkdir(exist_ok=True)
    script.write_text(f"#!/bin/sh\nexec {hook['entry']}\n")
    script.chmod(0o755)
    return shop


def test_the_hook_stops_a_change_to_the_agent_that_makes_entries_stale(hooked):
    hooked.set(balance={})
    hooked.add("open"), hooked.add("sealed", tool="search", split="holdout")
    assert commit().returncode == 0, "a set that is being built is off balance"
    assert git("status", "--porcelain").stdout == ""
    del hooked.tools["get_order"]
    hooked.save_agent()
    refused = commit()
    assert refused.returncode == 1 and '"get_order" is not a tool' in refused.stderr


def test_a_release_passes_the_hook(hooked):
    hooked.add("open"), hooked.add("sealed", tool="search", split="holdout")
    commit()
    hooked.cli("release", "1.0.0")
    assert git("tag").stdout.split() == ["goldset/shop/v1.0.0"]


def test_the_hook_finds_every_dataset_of_a_workspace_in_a_subfolder(shop):
    shop.put("stale", tool="gone")
    shop.cli("init", "another")
    names = [path for path in shop.root.iterdir() if path.name != ".git"]
    (shop.root / "evals").mkdir()
    for path in names:
        shutil.move(path, shop.root / "evals")
    git("add", "--all")
    assert "Errors in shop" in shop.cli("check", "--pre-commit", exit=1).stdout
