import random

import pytest

import goldset
from tests.builders import approve, ask, case
from tests.builders import goldset as run


@pytest.mark.reported("mlflow/mlflow#25313")
@pytest.mark.parametrize("seed", range(3))
def test_whatever_happens_later_each_old_release_loads_unchanged(released, seed):
    rng, kept = random.Random(seed), {"1.0.0": ask("list")}
    for step in range(200, 216):
        id = rng.choice(ask("list"))["id"]
        match "release" if step == 215 else rng.choice(["add", "edit", "remove", "seal", "release"]):
            case "add":
                approve(case(step, category=rng.choice(["orders", "returns"])), split=None)
            case "edit":
                run("edit", id, "--set", f"query=Is parcel {step} lost?", "--patterns-only")
            case "remove":
                run("remove", id)
            case "seal":
                run("holdout", "seal", id)
            case "release" if bump := ask("diff")["bump"]:
                kept[ask("release", bump, "--allow-unbalanced", "random")["version"]] = ask("list")
        for version, entries in kept.items():
            assert [entry.to_dict() for entry in goldset.load("shop", version)] == entries
    assert len(kept) > 1
    assert ask("verify") == {"ok": True, "versions": list(kept), "faults": []}
