"""What users of other tools have reported. `pytest -m reported` runs the tests of it."""

import re
from pathlib import Path


def test_every_report_has_a_test(shared):
    reports = (shared / "reference/USER_REPORTS.md").read_text(encoding="utf-8")
    threads = [project + number for project, number in re.findall(r"(?m)^\d+\. \*\*(\S+) [^#]*(#\d+)", reports)]
    sources = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.rglob("test_*.py"))
    marked = "".join(re.findall(r"(?m)^@pytest\.mark\.reported\(.*", sources))
    assert len(threads) == reports.count("Right:")
    assert [thread for thread in threads if f'"{thread}"' not in marked] == []
