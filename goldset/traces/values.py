"""Recorded values: JSON, JSON inside strings, Python reprs, flattened keys, times."""

import ast
import json
import math
import re
import warnings
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from msgspec import DecodeError
from msgspec.json import decode as from_json

Json = dict[str, Any]

MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)
"""What a reader raises on meeting a value of the wrong type. It is caught once for each record and each trace."""

_OPENERS = ("{", "[", '"')
_LONGEST_REPR = 1_000_000
_DEEPEST = 64
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def decode(value: Any) -> Any:
    """The object, array or string that a text encodes. Any other text stays text, "42" too."""
    while type(value) is str and value.lstrip()[:1] in _OPENERS:
        try:
            value = from_json(value)
        except (DecodeError, ValueError, RecursionError):
            return _decode_leniently(value)
    return value


def _decode_leniently(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return text if (value := python_literal(text)) is None else value


def python_literal(code: str, construct: Callable[[str, Json], Any] | None = None) -> Any:
    """As JSON would hold it, or None if it is no such literal. `construct` gives the value of `Class(field=…)`."""

    def value(node: ast.expr) -> Any:
        if construct and isinstance(node, ast.List):
            return [value(item) for item in node.elts]
        if construct and isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            return construct(node.func.id, {str(word.arg): value(word.value) for word in node.keywords})
        return ast.literal_eval(node)

    if len(code) > _LONGEST_REPR:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(value(ast.parse(code.strip(), mode="eval").body)))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def as_object(value: Any) -> Json:
    decoded = decode(value)
    return decoded if isinstance(decoded, dict) else {}


def first(fields: Mapping[str, Any], *names: str) -> Any:
    """The value of the first name that has one."""
    for name in names:
        if (value := fields.get(name)) is not None:
            return value
    return None


def storable(value: Any, depth: int = 0) -> Any:
    """The value without what strict JSON in UTF-8 can't hold. Its deepest levels become text."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict | list) and depth >= _DEEPEST:
        return storable(as_text(value))
    if isinstance(value, dict):
        return {storable(key): storable(item, depth + 1) for key, item in value.items()}
    return [storable(item, depth + 1) for item in value] if isinstance(value, list) else value


def unflatten(fields: Mapping[str, Any], prefix: str) -> list[Any]:
    """The list that keys such as `prefix.0.role` spell."""
    return [_filled(item, fields) for item in _layout(tuple(fields), prefix + ".")]


@lru_cache(maxsize=500)
def _layout(keys: tuple[str, ...], prefix: str) -> list[Any]:
    """The list, with keys in the place of their values. Spans of one agent have few different layouts."""
    tree: Json = {}
    for key in keys:
        if key.startswith(prefix):
            *path, last = key[len(prefix) :].split(".")
            node = tree
            for step in path:
                if type(child := node.get(step)) is not dict:
                    child = node[step] = {}
                node = child
            node.setdefault(last, key)
    return _with_lists({key: item for key, item in tree.items() if key.isdecimal()}) or []


def _with_lists(node: Json) -> Any:
    inner = {key: _with_lists(item) if type(item) is dict else item for key, item in node.items()}
    return [inner[key] for key in sorted(inner, key=int)] if inner and all(map(str.isdecimal, inner)) else inner


def _filled(layout: Any, fields: Mapping[str, Any]) -> Any:
    if type(layout) is dict:
        return {name: fields[item] if type(item) is str else _filled(item, fields) for name, item in layout.items()}
    return fields[layout] if type(layout) is str else [_filled(item, fields) for item in layout]


def nanoseconds(time: Any) -> int:
    """From an ISO date, or from a number since 1970 whose size tells its unit. 0 is unknown."""
    if not time:
        return 0
    if isinstance(time, str) and not time.replace(".", "", 1).isdecimal():
        moment = datetime.fromisoformat(time)
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6) * 1000
    number = float(time) if isinstance(time, str) and "." in time else time if isinstance(time, float) else int(time)
    unit = 1 if number > 1e17 else 10**3 if number > 1e14 else 10**6 if number > 1e11 else 10**9
    return int(number * unit)
