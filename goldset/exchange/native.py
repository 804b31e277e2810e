"""goldset's own JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator

from goldset.model.entry import Case
from goldset.model.json_text import json_line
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
