"""What containers give (spans and logs), and what a convention makes of a span (a step)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast, final

from msgspec import Struct, field

from goldset.messages import RawMessage, read_messages
from goldset.messages.values import Json, as_text
from goldset.model.trace import Feedback

ROOT_SPAN_ID = "trace"
"""The id of a span that stands for a format's trace object, which a file may or may not have."""

UNEXPLAINED = "The span failed."
"""The error of a span whose status gives no reason."""

MOVED_CONTENT = "gen_ai.moved_content"
"""Our name for the log record into which AWS's distribution moves a span's input and output. It has none of its own."""


class Span(Struct, gc=False):
    """A span, a run or an observation, or a later addition to one. Pieces with the same id are merged."""

    trace: str
    id: str
    """Empty for feedback on the trace as a whole."""
    parent: str | None = None
    name: str = ""
    start: int = 0
    """Nanoseconds since 1970. 0 is unknown."""
    end: int = 0
    attributes: Json = field(default_factory=dict)
    error: str | None = None
    events: Sequence[Json] = ()
    """Each has its name under `event.name`."""
    feedback: Sequence[Feedback] = ()


def exception_in(events: Sequence[Json]) -> str | None:
    """Return the type and the message of the first exception among a span's events."""
    for event in events:
        if event["event.name"] == "exception":
            parts = [as_text(event.get("exception.type")), as_text(event.get("exception.message"))]
            return ": ".join(filter(None, parts)) or "An exception was recorded."
    return None


@final
class Log(Struct, eq=False, gc=False):
    """A conversation as a list of messages, whole or as far as one request had come."""

    messages: list[RawMessage]
    format: str
    """The name of its dialect, or of the tool that wrote it."""
    finished: bool = False
    """Whether no later record can continue it."""
    errors: dict[int, str] = field(default_factory=dict)
    """By the number of user messages before the failure."""
    latencies: dict[int, float] = field(default_factory=dict)
    """Milliseconds, by the same number."""
    id: str | None = None
    conversation_id: str | None = None
    user_id: str | None = None
    time: Any = None
    """When the record was written, as it says that."""
    feedback: Sequence[Feedback] = ()
    doubts: Sequence[str] = ()
    history_turns: int = 0
    """How many of its turns have logs of their own."""
    response_id: str | None = None
    """The id by which a later request may name this one as its history."""
    previous_response_id: str | None = None


@dataclass(frozen=True)
class Container:
    """A format in which one record holds spans or whole conversations."""

    name: str
    recognises: Callable[[Json], object]
    read: Callable[[Json], Iterable[Span | Log]]


ALONE = object()
"""The session of a line that is a conversation by itself."""


@dataclass(frozen=True)
class Transcript:
    """A format in which each record is one line of a conversation."""

    name: str
    recognises: Callable[[Json], object]
    session: Callable[[Json], Any]
    """Returns what the lines of one conversation share, `ALONE`, or None if a line doesn't say."""
    read: Callable[[list[Json]], Iterable[Log]]
    """Given the lines of one conversation."""


Kind = Literal["model", "tool", "retriever", "check", "other"]
KINDS: dict[str, Kind] = {
    **dict.fromkeys(("llm", "chat_model", "generation", "chat", "generate_content", "text_completion"), "model"),
    **dict.fromkeys(("tool", "execute_tool"), "tool"),
    **dict.fromkeys(("retriever", "retrieval"), "retriever"),
    **dict.fromkeys(("guardrail", "evaluator"), "check"),
}
"""The conventions' names for the kinds of span that matter."""


class Step(Struct, eq=False, gc=False):
    """What a span did. Its input and output are decoded only if they are needed."""

    kind: Kind = "other"
    input: Any = None
    """A model's may be a function that returns it, where that takes work."""
    output: Any = None
    tool: Any = None
    call_id: Any = None
    conversation_id: Any = None
    error: str | None = None
    feedback: Sequence[Feedback] = ()
    system: Any = None
    """The system prompt, where it is not among the input's messages."""
    caught: str | None = None
    """An exception that the span records, and that didn't make it fail."""
    span: Span = cast(Span, None)
    """Set once a convention has made the step."""
    parent: "Step | None" = None
    enclosing_tool: "Step | None" = None
    """The nearest tool step above it. What happens inside a tool is the tool's or a sub-agent's own work."""
    encloses_work: bool = False
    """Whether a model or a tool works somewhere below it."""
    wraps_tools: bool = False
    """Whether a child of it is a tool."""
    _input_messages: list[RawMessage] | None = None
    _output_messages: list[RawMessage] | None = None

    @property
    def recorded_input(self) -> Any:
        return self.input() if callable(self.input) else self.input

    @property
    def input_messages(self) -> list[RawMessage]:
        if self._input_messages is None:
            self._input_messages = read_messages(self.recorded_input)
        return self._input_messages

    @property
    def output_messages(self) -> list[RawMessage]:
        if self._output_messages is None:
            self._output_messages = read_messages(self.output)
        return self._output_messages

    @property
    def ends_in_call(self) -> bool:
        messages = self.output_messages
        return bool(messages and messages[-1].calls)


@dataclass(frozen=True)
class Convention:
    """One recorder's names for the attributes of a span."""

    name: str
    marks: frozenset[str]
    """A span follows the convention if it has any of these attributes."""
    read: Callable[[Span], Step]
    capture: str
    """How to make the recorder keep messages."""
