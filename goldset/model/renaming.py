"""New names for tools and chunks, in every place of a case where the old ones stand."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from goldset.model.entry import Case
from goldset.model.hashes import is_scanned, new_scan
from goldset.model.text import name_words

C = TypeVar("C", bound=Case)

_CALLS = ("expected_tool_calls.*", "alternative_tool_calls.*.*", "tool_fixtures.*", "observed.tool_calls.*")
_TOOL_PLACES = (
    *(f"{call}.tool" for call in (*_CALLS, "history.*", "history.*.tool_calls.*")),
    "agent_behavior.required_tools.*",
    "agent_behavior.forbidden_tools.*",
    "metadata.requires_tools.*",
)
_CHUNK_PLACES = (
    "expected_chunk_ids.*",
    *(f"{call}.validation.expected_chunk_ids.*" for call in _CALLS[:2]),
    "observed.chunk_ids.*",
    "observed.tool_calls.*.chunk_ids.*",
)
_PAYLOADS = (*(f"{call}.{part}" for call in _CALLS for part in ("params", "result")), "history.*.tool_calls.*.params")
_DISTINCT = re.compile(r"(?=.*[^\W\d_])(?=.*[\d#_:/])")
"""An id that can't be mistaken for a word or a number."""


@dataclass(frozen=True)
class Renaming:
    """All names change at once, so two can be swapped."""

    tools: Mapping[str, str]
    chunks: Mapping[str, str]

    def apply(self, case: C) -> C | None:
        """None if the case has none of the names. Text that counted as scanned still does."""
        data = case.to_dict()
        self._rename(data, self.tools, _TOOL_PLACES, "provenance.free_params")
        if self.chunks:
            self._rename(data, self.chunks, _CHUNK_PLACES, "provenance.chunk_hashes")
            for place in _PAYLOADS:
                _change(data, place.split("."), self._in_payload)
            for message in data.get("history", ()):
                if message["role"] == "tool":
                    _change(message, ["content"], self._in_payload)
        if data == case.to_dict():
            return None
        renamed = type(case).parse(data, case.id)
        if (scan := case.provenance.scan) and is_scanned(case):
            return renamed.with_provenance(scan=scan.replace(hash=new_scan(renamed).hash))
        return renamed

    @staticmethod
    def _rename(data: Any, names: Mapping[str, str], places: tuple[str, ...], record: str) -> None:
        for place in places:
            _change(data, place.split("."), lambda name: names.get(name, name))
        _change(data, record.split("."), lambda kept: {names.get(name, name): value for name, value in kept.items()})

    def _in_payload(self, value: Any, key: str = "") -> Any:
        """A replayed result must give the new id too. An id such as "7" counts only under a key that says so."""
        if isinstance(value, dict):
            return {name: self._in_payload(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._in_payload(item, key) for item in value]
        if type(value) in (str, int) and str(value) in self.chunks and _names_a_chunk(key):
            new = self.chunks[str(value)]
            return int(new) if isinstance(value, int) and new.isdecimal() else new
        return self._mentions.sub(lambda old: self.chunks[old[0]], value) if isinstance(value, str) else value

    @cached_property
    def _mentions(self) -> re.Pattern[str]:
        ids = sorted(filter(_DISTINCT.match, self.chunks), key=len, reverse=True)
        return re.compile(rf"(?<![\w#/.-])(?:{'|'.join(map(re.escape, ids)) or '(?!)'})(?![\w#]|[-./:]\w)")


def _names_a_chunk(key: str) -> bool:
    words = set(name_words(key))
    return bool(words) and words <= {"id", "ids", "chunk", "chunks", "doc", "document", "node"}


def _change(node: Any, steps: list[str], change: Callable[[Any], Any]) -> None:
    """Change, in place, every value at a path in which "*" stands for each item of a list."""
    step, rest = steps[0], steps[1:]
    keys: Any = range(len(node)) if step == "*" else [step] * (step in node)
    for key in keys:
        if node[key] is None:
            continue
        if rest:
            _change(node[key], rest, change)
        else:
            node[key] = change(node[key])
