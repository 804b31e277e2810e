"""Read the marked-up texts in `texts/` into the records that score_pii.py takes."""

import re
from pathlib import Path

_VALUE = r"«(?:([A-Z_]+):)?(.*?)»"


def records(name):
    lines = (Path(__file__).parent / "texts" / f"{name}.txt").read_text("utf-8").splitlines()
    return [_record(line.replace("⏎", "\n")) for line in lines if not line.startswith("# ")]


def _record(line):
    return {
        "text": re.sub("[⟦⟧]", "", re.sub(_VALUE, r"\2", line)),
        "pii": [{"type": kind or "PERSON", "value": value} for kind, value in re.findall(_VALUE, line)],
        "keep": re.findall("⟦(.*?)⟧", line),
    }
