"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from goldset.exchange.limits import MAX_DEPTH
from goldset.exchange.rows import Json, shown_names
from goldset.model.problem import Problem
from goldset.sources import Record, read_json

_OPENING = re.compile(r"[\[{]")


def read(text: str, name: str) -> Iterator[Record | Problem]:
    yield from read_json(text, name, MAX_DEPTH)
    with suppress(ValueError, RecursionError):  # The fault that ends this search has just been reported.
        yield from _repeated_keys(text, name)


def write(document: Json) -> bytes:
    return _indented(document) + b"\n"


def write_array(rows: Iterable[Json]) -> bytes:
    """The rows are written one by one, so that only their bytes pile up."""
    items = b",\n  ".join(_indented(row).replace(b"\n", b"\n  ") for row in rows)
    return b"[\n  %b\n]\n" % items if items else b"[]\n"


def _indented(value: Json) -> bytes:
    return json.dumps(value, indent=2, ensure_ascii=False).encode()


def _repeated_keys(text: str, name: str) -> Iterator[Problem]:
    """Of a key that an object gives twice, a parser keeps the last value without a word."""
    repeated: list[str] = []

    def build(pairs: list[tuple[str, Any]]) -> Json:
        if len(kept := dict(pairs)) < len(pairs):
            repeated.extend(key for key, value in pairs if value != kept[key])
        return kept

    decoder = json.JSONDecoder(object_pairs_hook=build)
    line, start, end = 1, 0, 0
    while opening := _OPENING.search(text, end):
        line += text.count("\n", start, opening.start())
        start = opening.start()
        end = decoder.raw_decode(text, start)[1]
        if repeated:
            where = name if text.count("\n", start, end) else f"{name}, line {line}"
            keys = shown_names(list(dict.fromkeys(repeated)))
            cause = "an object gives a key twice, and only its last value was read. Remove or rename one."
            yield Problem(where, cause + (f" Keys: {keys}" if keys else ""))
            repeated.clear()
