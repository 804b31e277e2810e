"""A case as one level of dotted names, which is how columns, losses and updates speak of its fields."""

from typing import Any

from goldset.exchange.rows import Json

GROUPS = ("agent_behavior", "user_response", "metadata")
EXTRA = "metadata.extra"
RECORDS = ("$schema", "provenance", "observed", "notes", "order", "revises")
"""Parts of an entry or a draft that no other file has."""


def flatten(data: Json) -> Json:
    flat: Json = {}
    for name, value in data.items():
        if name in GROUPS and value:
            flat |= {f"{name}.{key}": inner for key, inner in value.items()}
        else:
            flat[name] = value
    return flat


def nest(flat: Json) -> Json:
    data: dict[str, Any] = {name: {} for name in GROUPS if name in flat}
    for name, value in flat.items():
        group, dot, key = name.partition(".")
        if dot:
            data.setdefault(group, {})[key] = value
        elif name not in GROUPS:
            data[name] = value
    return data


def short(field: str) -> str:
    return field.rpartition(".")[2]
