"""One control of the form: how it shows a part of a case, and how what was typed goes back in."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from goldset.actions.review.checks import Place
from goldset.model.hashes import digest

Kind = Literal["text", "lines", "json", "choice", "flag", "ticks"]
Document = dict[str, Any]
"""The parts of a case that the form edits, as JSON. While a field is marked, it may be invalid."""

ABSENT: Any = object()


def name_of(path: Place) -> str:
    """Usable as an HTML id, whatever a parameter is called."""
    return "f" + digest(path)[:12]


def value_at(document: Any, path: Place, default: Any = None) -> Any:
    try:
        for step in path:
            document = document[step]
    except (KeyError, IndexError, TypeError):
        return default
    return document


def _put(node: Any, path: Place, value: Any = ABSENT) -> None:
    """Without a value, take the field away, and the objects that this leaves empty."""
    step, rest = path[0], path[1:]
    if rest:
        inner = node[step] if isinstance(step, int) else node.setdefault(step, {})
        _put(inner, rest, value)
        if inner == {} and isinstance(node, dict):
            del node[step]
    elif value is ABSENT:
        node.pop(step, None)
    else:
        node[step] = value


@dataclass(frozen=True)
class Field:
    path: Place
    label: str
    kind: Kind
    value: Any
    hint: str = ""
    options: list[Any] = field(default_factory=list)
    """What can be chosen or ticked."""
    default: bool = False
    """Of a flag."""
    placeholder: str = ""
    required: bool = False

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def is_set(self) -> bool:
        return self.checked != self.default if self.kind == "flag" else bool(self.text)

    @property
    def text(self) -> str:
        if self.value is ABSENT or (self.value is None and "params" not in self.path):
            return ""
        if self.kind in ("lines", "ticks"):
            return "\n".join(self.value)
        as_typed = isinstance(self.value, str) and (self.kind == "text" or _decoded(self.value) == self.value)
        return self.value if as_typed else json.dumps(self.value, ensure_ascii=False)

    @property
    def choices(self) -> list[str]:
        """The options as text, and the present value even if it is none of them."""
        texts = [Field(self.path, "", self.kind, option).text for option in self.options]
        return list(dict.fromkeys(filter(None, [*texts, self.text])))

    @property
    def checked(self) -> bool:
        return self.default if self.value is ABSENT else bool(self.value)

    @property
    def ticked(self) -> list[str]:
        return [] if self.value is ABSENT else self.value

    def fill(self, document: Document, typed: list[str]) -> None:
        """Text that isn't what the field takes goes in as text, so that the checks say so and nothing is lost."""
        text = typed[0] if typed else ""
        if self.kind == "flag":
            _put(document, self.path, ABSENT if bool(typed) == self.default else bool(typed))
        elif self.kind in ("lines", "ticks"):
            items = [line.strip() for line in text.split("\n")] if self.kind == "lines" else dict.fromkeys(typed)
            _put(document, self.path, [item for item in items if item.strip()] or ABSENT)
        elif not text.strip():
            _put(document, self.path)
        else:
            _put(document, self.path, text.strip() if self.kind == "text" else _decoded(text))


def _decoded(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()  # Refuses what Python reads and JSON lacks.
        return value
    return text
