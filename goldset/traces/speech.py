"""Messages and calls as the readers pass them on. They are plain and cheap: an archive has millions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from goldset.model.inputs import Role
from goldset.traces.values import Json


class Result(Struct, eq=False, gc=False):
    """What came back from a tool, still encoded as it was recorded."""

    id: Any
    tool: Any
    value: Any
    failed: bool = False


class Call(Struct, eq=False, gc=False):
    id: Any
    tool: Any
    arguments: Any
    result: Result | None = None
    chunk_ids: Sequence[str] = ()
    """Those of retriever spans inside the call."""


class Said(Struct, eq=False, gc=False):
    role: Role
    text: str = ""
    calls: Sequence[Call] = ()
    result: Result | None = None
    """Set on tool messages, and only on them."""
    dialect: str = ""
    """Set where the message shows it."""


def count_queries(messages: Iterable[Said]) -> int:
    return sum(said.role == "user" for said in messages)


Part = str | Call | Result | None


@dataclass(frozen=True)
class Dialect:
    name: str
    parts: Mapping[str, Callable[[Json], Part | list[Part]]] = field(default_factory=dict)
    """Readers of a message's parts, by the part's `type` or, where no reader knows that, by a key."""
    envelopes: Mapping[str, Callable[[Json], Any]] = field(default_factory=dict)
    """For an object that has this key and no role: the messages in it, or None if it is something else."""
