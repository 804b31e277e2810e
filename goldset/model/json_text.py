"""JSON Lines as goldset writes it."""

import json
from typing import Any

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def json_line(value: Any) -> bytes:
    line = _encode(value)
    for separator in "\x85\u2028\u2029":  # Some readers end a line at these.
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line.encode() + b"\n"
