"""Recorded values: JSON, JSON inside strings, and Python's reprs."""

import ast
import json
import math
import re
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from pydantic_core import from_json

from goldset.model.text import name_words

Json = dict[str, Any]

MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)
"""What a reader raises on meeting a value of the wrong type. It is caught once for each record and each trace."""

_OPENERS = ("{", "[", '"')
_LONGEST_REPR = 1_000_000
"""Python's parser takes hundreds of bytes of memory for each character."""
_MOST_LEVELS_STORED = 64
"""pydantic refuses deeper values."""
_ABOUT_A_RESULT = re.compile(
    r"(\w+_)?(id|name|type|role|time|timestamp|at|ms|status|error|metadata|kwargs|args|arguments|input)"
    r"|tool|ts|cache_control"
)
"""Keys beside a result that are no part of it, such as the id of its call or a time."""
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def decode(value: Any) -> Any:
    """Return the object, array or string that a text encodes. Any other text stays text, "42" too."""
    while type(value) is str and value.lstrip()[:1] in _OPENERS:
        try:
            value = from_json(value)
        except (ValueError, TypeError):
            return _decode_leniently(value)
    return value


def _decode_leniently(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        literal = python_literal(text)
        return text if literal is None else literal


def python_literal(code: str, construct: Callable[[str, Json], Any] | None = None) -> Any:
    """Return a Python literal as JSON would hold it, or None if the code is no such literal.

    `construct` gives the value of `Class(field=…)` from the class's name and the fields. No code is run.
    """

    def evaluate(node: ast.expr) -> Any:
        if construct and isinstance(node, ast.List):
            return [evaluate(item) for item in node.elts]
        if construct and isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            fields = {str(keyword.arg): evaluate(keyword.value) for keyword in node.keywords}
            return construct(node.func.id, fields)
        return ast.literal_eval(node)

    if len(code) > _LONGEST_REPR:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            expression = ast.parse(code.strip(), mode="eval").body
            return json.loads(json.dumps(evaluate(expression)))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def as_text(value: Any) -> str:
    """Return a string as it is, "" for None, and any other value as JSON."""
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def as_object(value: Any) -> Json:
    """Return the object that a value is or encodes, or an empty one."""
    decoded = decode(value)
    return decoded if isinstance(decoded, dict) else {}


def first(fields: Mapping[str, Any], *names: str) -> Any:
    """Return the value of the first name that has one."""
    for name in names:
        value = fields.get(name)
        if value is not None:
            return value
    return None


def result_in(fields: Json, *names: str) -> Any:
    """Return a tool's result from its message or part.

    It stands under one of these names. If none of them is there, it is whatever the other keys hold.
    """
    value = first(fields, *names)
    if value is not None or not fields.keys().isdisjoint(names):
        return value
    others = {key: item for key, item in fields.items() if not _ABOUT_A_RESULT.fullmatch(snake_case(key))}
    if len(others) == 1:
        return next(iter(others.values()))
    return others or None


@lru_cache(maxsize=10_000)
def snake_case(key: str) -> str:
    """Return "tool_name" for `toolName`, `tool.name` and "Tool name". A key in another script stays as it is."""
    return "_".join(name_words(key)) if key.isascii() else key.lower()


def storable(value: Any, depth: int = 0) -> Any:
    """Return the value without what strict JSON in UTF-8 can't hold. Its deepest levels become text."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict | list) and depth >= _MOST_LEVELS_STORED:
        return storable(as_text(value))
    if isinstance(value, dict):
        return {storable(key): storable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [storable(item, depth + 1) for item in value]
    return value
