"""From a file's bytes to tables and JSON values. The content tells the container, and the name doesn't."""

import re
from collections.abc import Iterator

from goldset.exchange.containers import delimited, json_text, workbook
from goldset.exchange.limits import MAX_BYTES, UnreadableError
from goldset.exchange.rows import Table
from goldset.model.problem import Problem
from goldset.sources import EMPTY, Record, Source, read_stream

Part = Record | Table | Problem

_JSON = re.compile(r'[\s\ufeff]*+((//|```)[^\r\n]*+\s*+)*+(\{|\[\s*+([\[{"\]]|\Z)|\Z)')
_YAML = re.compile(r"""\s*+(#[^\r\n]*+\s*+)*+(---|%YAML|-\s|("[^"\r\n]*+"|'[^'\r\n]*+'|[\w$<. -]++):(\s|\Z))""")
_FENCE = re.compile(r"\A\s*```\w*[\r\n]|[\r\n]```\s*\Z")
_ZIP = b"PK\x03\x04"
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Excel workbook. Save it as a plain .xlsx.",
    b"PAR1": "is a Parquet file. Convert it to JSON Lines.",
}


def read_parts(source: Source, rate: delimited.Rating) -> Iterator[Part]:
    try:
        yield from read_stream(source, lambda stream: _parts(stream.read(MAX_BYTES + 1), source.name, rate))
    except UnreadableError as error:
        yield Problem(source.name, str(error))


def _parts(content: bytes, name: str, rate: delimited.Rating) -> Iterator[Part]:
    if not content:
        raise UnreadableError(EMPTY)
    if len(content) > MAX_BYTES:
        raise UnreadableError(f"is larger than {MAX_BYTES:,} bytes. Split it.")
    if content[:4] in _OTHER_FILES:
        raise UnreadableError(_OTHER_FILES[content[:4]])
    if content.startswith(_ZIP):
        yield from workbook.read(content, name)
        return
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])  # The second is Excel's plain CSV.
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if decoded.contains_replacement_characters or text.count("\0", 0, 1000) > 1:  # One may be a stray.
        raise UnreadableError("is not text. Save it as CSV UTF-8, XLSX, JSON or YAML.")
    if not encoding.startswith("utf"):
        yield Problem(name, f"is not UTF-8, and was read as {encoding}. If letters look wrong, save it as UTF-8.")
    yield from _text_parts(text, name, rate)


def _text_parts(text: str, name: str, rate: delimited.Rating) -> Iterator[Part]:
    bare = _FENCE.sub("\n", text)
    if _JSON.match(text):
        yield from json_text.read(bare, name)
    elif _is_yaml(bare, rate):
        from goldset.exchange.containers import yaml_text

        yield from yaml_text.read(bare, name)
    else:
        yield delimited.read(text, name, rate)


def _is_yaml(text: str, rate: delimited.Rating) -> bool:
    """A title such as "Exported: Monday" looks like YAML too, but the header below it doesn't."""
    if not _YAML.match(text):
        return False
    lines = [line for line in text[:20_000].splitlines()[:20] if line.strip() and not line.startswith("#")]
    for number, line in enumerate(lines):
        if line.startswith((" ", "\t", "{")):
            return True
        if not _YAML.match(line):
            return not delimited.best_rating("\n".join(lines[number:]), rate)
    return True
