"""Plain JSON values."""

import json
from collections.abc import Iterator
from typing import Any

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def filled(**fields: Any) -> dict[str, Any]:
    """The fields that aren't empty. Zero and false count as values."""
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def leaves(value: Any) -> Iterator[Any]:
    """Every string, number and boolean inside a JSON value."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    elif value is not None:
        yield value


def json_line(value: Any) -> bytes:
    """One line of JSON Lines, with its text unescaped."""
    line = _encode(value)
    for separator in "\x85\u2028\u2029":  # Some readers end a line at these.
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line.encode() + b"\n"
