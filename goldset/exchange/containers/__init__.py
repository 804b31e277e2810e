"""From a file's bytes to tables and JSON values. The content tells the container, and the name doesn't."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from goldset.exchange.containers import delimited, workbook
from goldset.exchange.containers.repeated_keys import repeated_keys
from goldset.exchange.limits import MAX_BYTES, UnreadableError
from goldset.exchange.rows import Table
from goldset.model.problem import Problem
from goldset.sources import Record, Source, read_records

Part = Record | Table | Problem

_JSON = re.compile(r'\s*+((//|```)[^\r\n]*+\s*+)*+(\{|\[\s*+([\[{"\]]|\Z)|\Z)')
_YAML = re.compile(r"""\s*+(#[^\r\n]*+\s*+)*+(---|%YAML|-\s|("[^"\r\n]*+"|'[^'\r\n]*+'|[\w$<. -]++):(\s|\Z))""")
_FENCE = re.compile(r"\A\s*```\w*[\r\n]|[\r\n]```\s*\Z")
_BINARY = re.compile(r"[\x00-\x08]{2}|(\x00[^\x00]){3}")
_ENCODINGS = ["utf-8", "cp1252"]
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Excel workbook. Save it as a plain .xlsx.",
    b"PAR1": "is a Parquet file. Convert it to JSON Lines.",
}


def read_parts(source: Source, rate: delimited.Rating) -> Iterator[Part]:
    is_json = False

    def unless_json(stream: io.BufferedReader, name: str) -> Any:
        nonlocal is_json
        head = stream.peek(4096)
        is_json = bool(_JSON.match(head.decode(json.detect_encoding(head), "ignore")))
        return None if is_json else _parts(stream, name, rate)

    try:
        yield from read_records(source, unless_json)
        yield from repeated_keys(source) if is_json else ()
    except UnreadableError as error:
        yield Problem(source.name, str(error))


def _parts(stream: io.BufferedReader, name: str, rate: delimited.Rating) -> Iterator[Part]:
    content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UnreadableError(f"is larger than {MAX_BYTES:,} bytes. Split it, or convert it to JSON Lines.")
    if content.startswith(b"PK\x03\x04"):
        yield from workbook.read(content, name)
        return
    if content[:4] in _OTHER_FILES:
        raise UnreadableError(_OTHER_FILES[content[:4]])
    text, encoding = _decode(content)
    if encoding == "cp1252":
        yield Problem(name, "is not UTF-8, and was read as Windows-1252. If letters look wrong, save it as UTF-8.")
    if _is_yaml(bare := _FENCE.sub("\n", text), rate):
        from goldset.exchange.containers import yaml_text

        yield from yaml_text.read(bare, name)
    else:
        yield delimited.read(text, name, rate)


def _decode(content: bytes) -> tuple[str, str]:
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(content, user_encodings=_ENCODINGS)  # A byte-order mark comes before these.
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    if not encoding.startswith(("utf", "cp1252")) or _BINARY.search(text[:1000]):
        raise UnreadableError("is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8, XLSX, JSON or YAML.")
    return text, encoding


def _is_yaml(text: str, rate: delimited.Rating) -> bool:
    """A title such as "Exported: Monday" looks like YAML too, but the header below it doesn't."""
    if not _YAML.match(text):
        return False
    lines = [line for line in text[:20_000].splitlines()[:20] if line.strip() and not line.startswith("#")]
    stray = next((n for n, line in enumerate(lines) if line[0].isspace() or not _YAML.match(line)), None)
    return stray is None or lines[stray][0] in " \t{" or not delimited.best_rating("\n".join(lines[stray:]), rate)
