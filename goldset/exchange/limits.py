"""The most that an import reads."""

from typing import Any

MAX_BYTES = 256_000_000
"""Of a table, once unpacked."""
MAX_YAML_BYTES = 32_000_000
MAX_ALIAS_GROWTH = 10_000_000
"""The characters that aliases may add to a YAML file."""
MAX_CELLS = 10_000_000
MAX_DEPTH = 60
MAX_TURNS = 200
"""Each turn repeats those before it as its history."""


class UnreadableError(Exception):
    """Why a whole file can't be read, and what to do."""


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        nested = (one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list))
        if not (level := [item for items in nested for item in items if isinstance(item, dict | list)]):
            return False
    return True
