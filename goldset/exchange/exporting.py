"""Cases in, a file's bytes out, with an account of what the format can't say."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from goldset.errors import InvalidError
from goldset.exchange import sheet
from goldset.exchange.containers import delimited, workbook
from goldset.exchange.formats import WRITERS
from goldset.exchange.rows import Json
from goldset.exchange.writing import PREFIX, Sample, Stamp, Writer, stated
from goldset.model.entry import Case, Entry
from goldset.model.json_values import json_line
from goldset.model.text import did_you_mean

OWN_FORMATS = ("json", "jsonl", "csv", "xlsx")
FORMATS = (*OWN_FORMATS, *WRITERS)
_SUFFIXES = {".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl", ".yaml": "yaml", ".yml": "yaml"}
_SUFFIXES |= {".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx"}


@dataclass(frozen=True)
class Loss:
    field: str
    why: str
    entries: list[str]


def choose(format: str | None, suffix: str) -> tuple[str, str]:
    """The format and its container, for a file with this suffix."""
    container = _SUFFIXES.get(suffix.lower())
    name = format.lower().replace("_", "-") if format else container if container in OWN_FORMATS else "json"
    if name not in FORMATS:
        raise InvalidError(f"{format!r} is no format{did_you_mean(name, FORMATS) or '.'} Known: {', '.join(FORMATS)}")
    taken = WRITERS[name].containers if name in WRITERS else (name,)
    if container and container not in taken and not {container, name} <= {"json", "jsonl"}:
        raise InvalidError(f"{name} can't be written as {suffix}. Name the file .{' or .'.join(taken)}.")
    return name, container if container in taken else taken[0]


def write_own(cases: Sequence[Case], format: str, title: str) -> bytes:
    if format == "csv":
        return delimited.write(sheet.grid(cases, typed=False))
    if format == "xlsx":
        return workbook.write(sheet.grid(cases, typed=True), title)
    return _serialised((case.to_dict() for case in cases), format)


def write_for_runner(entries: Sequence[Entry], format: str, container: str, stamp: Stamp) -> tuple[bytes, list[Loss]]:
    writer = WRITERS[format].instead(entries) or WRITERS[format]
    lost = defaultdict[tuple[str, str], list[str]](list)

    def row(entry: Entry) -> Json:
        written = writer.row(sample := Sample(entry, stamp, writer.name))
        for field, why in _losses(writer, sample, written, container).items():
            lost[field, why].append(entry.id)
        return written

    rows = map(row, entries)
    content = _serialised(writer.document(list(rows), stamp) if writer.document else rows, container)
    return content, [Loss(field, why, ids) for (field, why), ids in sorted(lost.items())]


def _losses(writer: Writer, sample: Sample, row: Json, container: str) -> dict[str, str]:
    only_carried = f"{writer.name} has no place or check for it, so it is only in {PREFIX}entry"
    losses = {name: writer.hints.get(name, only_carried) for name in stated(sample.entry) if name not in writer.holds}
    if writer.most_bytes and len(json_line(row)) > writer.most_bytes:
        losses["size"] = f"over {writer.most_bytes // 1_000_000} MB, which {writer.name} may refuse"
    if writer.name == "deepeval" and container == "jsonl" and row.get("expected_tools") == []:
        losses["expected_tool_calls"] = 'deepeval reads "calls no tool" as no expectation from .jsonl. Write .json'
    return losses | sample.caveats


def _serialised(document: Json | Iterator[Json], container: str) -> bytes:
    """Rows are written one by one, so that only their bytes pile up."""
    if container == "yaml":
        from goldset.exchange.containers import yaml_text

        return yaml_text.write(document if isinstance(document, dict) else list(document))
    if container == "jsonl":
        return b"".join(map(json_line, document))
    if isinstance(document, dict):
        return _indented(document) + b"\n"
    items = b",\n  ".join(_indented(row).replace(b"\n", b"\n  ") for row in document)
    return b"[\n  %b\n]\n" % items if items else b"[]\n"


def _indented(value: Json) -> bytes:
    return json.dumps(value, indent=2, ensure_ascii=False).encode()
