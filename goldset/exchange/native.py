"""goldset's own JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from goldset.model.entry import Case
from goldset.model.problem import Problem
from goldset.sources import Record, Source, read_records


def read(source: Source) -> Iterator[Record | Problem]:
    """Each case as an object, which is not yet validated."""
    for record in read_records(source):
        if isinstance(record, Problem) or isinstance(record.value, dict):
            yield record
        else:
            yield Problem(record.where, 'this is not an entry, which is an object with a "query".')


def to_json(cases: Iterable[Case]) -> bytes:
    return (json.dumps([case.to_dict() for case in cases], indent=2, ensure_ascii=False) + "\n").encode()


def to_json_lines(cases: Iterable[Case]) -> bytes:
    return b"".join(json_line(case.to_dict()) for case in cases)


def json_line(value: Any) -> bytes:
    line = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    for separator in "\x85\u2028\u2029":  # Some readers end a line at these.
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line.encode() + b"\n"
