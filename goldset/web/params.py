"""The control for one argument of a call, chosen by the tool's schema."""

from typing import Any

from goldset.actions.review.checks import Place
from goldset.model.tools import Tool
from goldset.web.fields import ABSENT, Document, Field, Kind, value_at


def param_field(document: Document, path: Place, tool: Tool) -> Field:
    name = str(path[-1])
    schema, value = _unwrapped(tool.parameters.get(name), tool), value_at(document, path, ABSENT)
    kind = _kind(schema, value, tool)
    shape = {"lines": "one per line", "json": schema.get("type", "JSON")}.get(kind)
    return Field(
        path,
        name,
        kind,
        value,
        hint=str(schema.get("description", "")),
        options=(schema.get("enum") or [True, False]) if kind == "choice" else [],
        placeholder=f"any ({shape})" if shape else "any",
        required=name in tool.required,
    )


def _kind(schema: dict[str, Any], value: Any, tool: Tool) -> Kind:
    """A value that the plain control couldn't give back as it is gets the JSON one."""
    declared = schema.get("type")
    if isinstance(schema.get("enum"), list) or declared == "boolean":
        return "choice"
    if declared == "string" and value is ABSENT:
        return "text"
    if declared in ("string", None) and isinstance(value, str) and value.strip():
        return "text"
    is_list_of_text = declared == "array" and _unwrapped(schema.get("items"), tool).get("type") == "string"
    if is_list_of_text and (value is ABSENT or (isinstance(value, list) and value and all(map(_is_line, value)))):
        return "lines"
    return "json"


def _is_line(value: Any) -> bool:
    return isinstance(value, str) and bool(value) and value.splitlines() == [value.strip()]


def _unwrapped(schema: Any, tool: Tool) -> dict[str, Any]:
    """Without the wrappers that generators add: a local reference, and "or null"."""
    if not isinstance(schema, dict):
        return {}
    ways = [way for way in schema.get("anyOf") or schema.get("allOf") or () if way != {"type": "null"}]
    if len(ways) == 1 and isinstance(ways[0], dict):
        schema = schema | ways[0]
    if isinstance(reference := schema.get("$ref"), str) and reference.startswith("#/"):
        target = value_at(tool.schema, tuple(reference.split("/")[1:]))
        schema = target | schema if isinstance(target, dict) else schema
    if isinstance(schema.get("type"), list):
        types = [name for name in schema["type"] if name != "null"]
        schema = schema | {"type": types[0]} if len(types) == 1 else schema
    return dict(schema)
