import json
import shutil
import subprocess
from pathlib import Path

import pytest
from pyrage import x25519

from goldset.store import keys
from tests.builders import approve, ask, case, commit, git

pytestmark = pytest.mark.usefixtures("released")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def opens(cli, monkeypatch):
    def attempt(identity, *, exit=0):
        with monkeypatch.context() as patch:
            patch.setenv("GOLDSET_IDENTITY", str(identity))
            return cli("holdout", "open", "--reason", "test", "--json", exit=exit)

    return attempt


def test_a_key_is_added_and_removed(cli, opens):
    other, settings = x25519.Identity.generate(), Path("datasets/shop/dataset.yaml")
    before = settings.read_text()
    assert "doesn't open" in opens(other, exit=1).stderr
    cli("holdout", "add-key", other.to_public())
    assert len(json.loads(opens(other).stdout)) == 5
    assert "can't undo" in cli("holdout", "remove-key", other.to_public()).stderr
    opens(other, exit=1)
    assert settings.read_text() == before
    status = ask("holdout", "status")
    assert [use["action"] for use in status["ledger"]] == ["add-key", "open", "remove-key"]
    assert "only key" in cli("holdout", "remove-key", status["recipients"][0], exit=1).stderr


@pytest.mark.parametrize("key", [str(x25519.Identity.generate()), "age1nonsense", "", "../nowhere"], ids=range(4))
def test_what_is_no_public_key_is_refused_and_not_shown(cli, key):
    assert "SECRET" not in cli("holdout", "add-key", key, exit=1).stderr
    assert git("status", "--porcelain") == ""


@needs("ssh-keygen")
@pytest.mark.parametrize("kind", ["ed25519", "rsa"])
def test_ssh_keys(cli, opens, tmp_path, kind):
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", "", "-C", "ci", "-f", tmp_path / "id"], check=True)
    assert "private key" in cli("holdout", "add-key", tmp_path / "id", exit=1).stderr
    cli("holdout", "add-key", tmp_path / "id.pub")
    assert opens(tmp_path / "id").stdout == opens((tmp_path / "id").read_text()).stdout


@needs("age")
def test_the_age_program_decrypts_our_files():
    command = ["age", "--decrypt", "--identity", keys.identity_file(), "holdout/shop/case-100.age"]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["query"] == case(100)["query"]


def test_entries_that_a_merge_left_on_the_old_keys_are_mended(cli, opens):
    other = x25519.Identity.generate()
    git("switch", "--quiet", "--create", "entries")
    approve(case(103), split="holdout")
    commit()
    git("switch", "--quiet", "main")
    cli("holdout", "add-key", other.to_public())
    commit()
    git("merge", "--quiet", "--no-edit", "entries")
    assert ask("holdout", "status")["other_keys"] == 1
    cli("holdout", "add-key", other.to_public())
    assert len(json.loads(opens(other).stdout)) == 6


def test_an_entry_that_a_removed_key_opens_blocks_a_release(cli):
    other = x25519.Identity.generate().to_public()
    cli("holdout", "add-key", other)
    commit()
    git("switch", "--quiet", "--create", "entries")
    approve(case(103), split="holdout")
    commit()
    git("switch", "--quiet", "main")
    cli("holdout", "remove-key", other)
    commit()
    git("merge", "--quiet", "--no-edit", "entries")
    assert "no longer listed" in cli("release", "minor", exit=1).stderr
