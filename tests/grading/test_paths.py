import json
import os
import subprocess
import sys
from itertools import combinations, permutations
from pathlib import Path
from random import Random

import pytest
from uv import find_uv_bin

from goldset.grading import grade

MODES = [(ordered, extras) for ordered in (True, False) for extras in (True, False)]


def random_cases(number, *, partial):
    """Few tools and values, so that calls repeat. With `partial`, an expected call may leave arguments free."""
    random = Random(8)

    def call():
        return {"tool": random.choice("ab"), "params": {"x": random.randrange(2), "y": random.randrange(2)}}

    for _ in range(number):
        path = [call() for _ in range(random.randint(1, 4))]
        calls = random.sample(path, len(path)) if random.random() < 0.5 else list(path)
        for _ in range(random.choice([0, 0, 1, 2])):
            place = random.randint(0, len(calls))
            calls[place : place + random.randrange(2)] = [call()] * random.randrange(2)
        if partial:
            path = [one | {"params": {k: v for k, v in one["params"].items() if random.random() < 0.5}} for one in path]
        yield path, calls


def graded(path, calls, ordered, extras):
    rules = {"tool_sequence_matters": ordered, "allow_extra_calls": extras}
    return grade({"expected_tool_calls": path, "agent_behavior": rules}, {"tool_calls": calls})


@pytest.mark.parametrize(("ordered", "extras"), MODES)
def test_each_mode_agrees_with_trying_every_assignment(ordered, extras):
    verdicts = []
    for path, calls in random_cases(1000, partial=True):
        possible = (extras or len(path) == len(calls)) and any(
            all(
                a["tool"] == b["tool"] and a["params"].items() <= b["params"].items()
                for a, b in zip(path, chosen, strict=True)
            )
            for chosen in (combinations if ordered else permutations)(calls, len(path))
        )
        assert graded(path, calls, ordered, extras).passed == possible, (path, calls)
        verdicts.append(possible)
    assert 200 < sum(verdicts) < 900


def get(n):
    return {"tool": "get", "params": {"n": n}}


@pytest.mark.parametrize(
    ("calls", "checks"),
    [
        ([get(1), get(9), {"tool": "put"}], ["tool_arguments"]),
        ([get(2), get(1), {"tool": "put"}], ["tool_sequence"]),
        ([get(2), {"tool": "put"}], ["tool_selection"]),
        ([{"tool": "put"}, get(1), get(9)], ["tool_arguments", "tool_sequence"]),
        ([get(2), get(1), {"tool": "put"}, get(2), {"tool": "put"}], []),
    ],
)
def test_selection_arguments_and_sequence_are_reported_apart(calls, checks):
    failures = graded([get(1), get(2), {"tool": "put"}], calls, True, True).failures
    assert [failure.partition(":")[0] for failure in failures] == checks


def test_the_modes_agree_with_agentevals():
    """It has no in-order mode, and matches greedily, so arguments are left free only where the order is fixed."""
    here = Path(__file__).parent
    pins = here.parent / "runners/requirements/python.txt"
    python = [find_uv_bin(), "tool", "run", "-q", "-p", sys.executable, "-c", pins, "--from", "agentevals", "python"]
    if subprocess.run([*python, "-V"], capture_output=True).returncode:
        pytest.skip("agentevals can't be installed without a package registry")
    theirs = {"strict": (True, False), "unordered": (False, False), "superset": (False, True)}
    whole, partial = (list(random_cases(500, partial=partial)) for partial in (False, True))
    cases = [(mode, "exact", *case) for mode in theirs for case in whole]
    cases += [
        (mode, "ignore", [one | {"params": {}} for one in path], calls) for mode in theirs for path, calls in whole
    ]
    cases += [("strict", "superset", *case) for case in partial]
    quiet = os.environ | {"LANGSMITH_TRACING": "false", "LANGSMITH_TRACING_V2": "false"}
    output = subprocess.check_output(
        [*python, here / "agentevals_verdicts.py"], input=json.dumps(cases).encode(), env=quiet
    )
    ours = [graded(path, calls, *theirs[mode]).passed for mode, _, path, calls in cases]
    assert ours == json.loads(output)
    assert 0.3 < sum(ours) / len(ours) < 0.8
