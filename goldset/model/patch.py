"""Changes to single fields of a case, named as messages name them: `expected_tool_calls[0].params.id`."""

import copy
import re
from collections.abc import Mapping
from typing import Any

from goldset.errors import InvalidError

_PATH = re.compile(r"[^.\[\]]+(\.[^.\[\]]+|\[\d{1,9}\])*")
_STEP = re.compile(r"\[(\d+)\]|([^.\[\]]+)")


def patched(data: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with the changes. Missing objects are made on the way, and the index after a list's last appends."""
    result = copy.deepcopy(dict(data))
    for path, value in changes.items():
        if not _PATH.fullmatch(path):
            raise InvalidError(f"{path!r} is not the path of a field, such as expected_tool_calls[0].tool.")
        _set(result, [int(index) if index else key for index, key in _STEP.findall(path)], value, path)
    return result


def _set(node: Any, steps: list[Any], value: Any, path: str) -> Any:
    if not steps:
        return value
    step, rest = steps[0], steps[1:]
    node = ([] if isinstance(step, int) else {}) if node is None else node
    if isinstance(step, str) and isinstance(node, dict):
        node[step] = _set(node.get(step), rest, value, path)
    elif isinstance(step, int) and isinstance(node, list) and step <= len(node):
        node[step : step + 1] = [_set(node[step] if step < len(node) else None, rest, value, path)]
    else:
        raise InvalidError(f"{path}: the case has no place for {step!r} there.")
    return node
