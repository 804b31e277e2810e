"""Rename tools in the lists of dataset.yaml, leaving every other byte as it is."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, SequenceNode

_PLAIN = re.compile(r"(?!(true|false|null)$)[a-z_][\w.-]*", re.IGNORECASE)


def with_tools_renamed(text: str, names: Mapping[str, str]) -> str:
    """`text` is a dataset.yaml that has been validated."""
    settings = _values(YAML().compose(text))
    lists = [settings.get("read_only_tools"), *_values(settings.get("capabilities")).values()]
    items = (item for tools in lists if isinstance(tools, SequenceNode) for item in tools.value if item.value in names)
    # An alias gives the same node twice. The last comes first, so that the positions of the others hold.
    for end, item in sorted({item.end_mark.index: item for item in items}.items(), reverse=True):
        new = names[item.value]
        written = new if _PLAIN.fullmatch(new) and not item.style else json.dumps(new, ensure_ascii=False)
        anchor = f"&{item.anchor} " if item.anchor else ""
        text = text[: item.start_mark.index] + anchor + written + text[end:]
    return text


def _values(node: Any) -> dict[str, Any]:
    return {key.value: value for key, value in node.value} if isinstance(node, MappingNode) else {}
