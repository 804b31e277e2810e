"""Keys that a JSON object gives twice, of which a parser keeps the last without a word."""

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from goldset.exchange.limits import MAX_BYTES
from goldset.exchange.tables import shown
from goldset.model.problem import Problem
from goldset.sources import Source

_OPENING = re.compile(r"[\[{]")


def repeated_keys(source: Source) -> Iterator[Problem]:
    """This reads the file again, which a pipe doesn't allow. It ends at the first fault, which the reader reports."""
    if not (source.path and source.path.is_file()):
        return
    repeated: list[str] = []

    def build(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(kept := dict(pairs)) < len(pairs):
            repeated.extend(key for key, value in pairs if value != kept[key])
        return kept

    with suppress(ValueError, RecursionError, OSError, EOFError, zlib.error):
        with source.open() as stream:
            content = stream.read(MAX_BYTES)
        text, decoder = (
            content.decode(json.detect_encoding(content), "replace"),
            json.JSONDecoder(object_pairs_hook=build),
        )
        line, start, end = 1, 0, 0
        while opening := _OPENING.search(text, end):
            line, start = line + text.count("\n", start, opening.start()), opening.start()
            end = decoder.raw_decode(text, start)[1]
            if repeated:
                where = source.name if text.count("\n", start, end) else f"{source.name}, line {line}"
                names = shown(list(dict.fromkeys(repeated)))
                cause = "an object gives a key twice, and only its last value was read. Remove or rename one."
                yield Problem(where, cause + (f" Keys: {names}" if names else ""))
                repeated.clear()
