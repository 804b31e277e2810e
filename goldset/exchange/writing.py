"""What the writers of runners' formats share: how one is described, and the parts that many of them write."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from goldset.exchange.paths import flatten
from goldset.exchange.rows import Json, given
from goldset.model.entry import EXPECTATION_FIELDS, INPUT_FIELDS, Entry
from goldset.model.expectations import AgentBehavior, ToolCall, UserResponse
from goldset.model.inputs import Call, Message

PREFIX = "goldset_"
INPUTS = frozenset(INPUT_FIELDS)
CALLS = frozenset({"expected_tool_calls", "expected_tool_calls.params"})
CHUNKS = frozenset({"expected_chunk_ids", "expected_tool_calls.validation.expected_chunk_ids"})
LOOSE = "expected_tool_calls.validation.loose_params"
REFERENCE = frozenset({"user_response.reference"})
RUBRICS = frozenset(
    {"user_response.success_criteria", "agent_behavior.should_refuse", "agent_behavior.requires_confirmation"}
)


@dataclass(frozen=True)
class Stamp:
    dataset: str
    version: str
    """"work" for the work tree."""
    sha256: str


@dataclass
class Sample:
    """An entry on its way to a runner."""

    whole: Entry
    stamp: Stamp
    format: str
    caveats: dict[str, str] = field(default_factory=dict)
    """By field, how the runner treats it otherwise than goldset."""

    def __post_init__(self) -> None:
        self.entry = _graded(self.whole)

    def labels(self) -> Json:
        """The entry travels as JSON text, which no runner retypes, renders or rounds."""
        entry, about = self.whole, self.whole.metadata
        whole = {name: value for name, value in entry.to_dict().items() if name != "provenance"}
        ours = {"id": entry.id, **vars(self.stamp), "format": self.format, "entry": as_json(whole)}
        filed = given(tier=about.tier, category=about.category, tags=about.tags, chunk_ids=self.entry.chunk_ids())
        return filed | {PREFIX + name: value for name, value in ours.items()}

    def inputs(self) -> Json:
        return given(**self.entry.model_dump(mode="json", include=set(INPUT_FIELDS), exclude_unset=True))

    def outputs(self) -> Json:
        """For a platform that takes any JSON: the usual three, and the other rules under goldset's names."""
        entry = self.entry
        rules = entry.model_dump(mode="json", include={"agent_behavior", "user_response"}, exclude_defaults=True)
        answer = rules.get("user_response", {}).pop("reference", None)
        calls = {"tool_calls": self.calls()} if self.expects_calls else {}
        return given(answer=answer) | calls | given(chunk_ids=entry.chunk_ids(), **rules)

    @property
    def expects_calls(self) -> bool:
        """Whether a list of the calls says something, be it empty."""
        return bool(self.entry.expected_tool_calls) or not self.entry.agent_behavior.allow_extra_calls

    def calls(self, arguments: str = "args") -> list[Json]:
        """With the arguments that are compared. A call that takes any has none."""
        calls = self.entry.expected_tool_calls
        return [{"name": call.tool} | ({} if takes_any(call) else {arguments: call.compared_params}) for call in calls]

    def exact_calls(self, runner: str, arguments: str = "args") -> list[Json]:
        """For a runner that can only compare all arguments."""
        calls = self.entry.expected_tool_calls
        if any(takes_any(call) for call in calls):
            self.caveats["expected_tool_calls.params"] = f'{runner} can\'t say "any arguments", and expects none'
        if any(call.validation.loose_params for call in calls):
            self.caveats[LOOSE] = f"{runner} compares them like the others"
        return [{"name": call.tool, arguments: call.params} for call in calls]

    def rubrics(self) -> list[str]:
        rules = self.entry.agent_behavior
        asked = {
            self.entry.user_response.success_criteria: True,
            "Declines the request.": rules.should_refuse,
            "Asks the user to confirm before it acts.": rules.requires_confirmation,
        }
        return [rubric for rubric, is_asked in asked.items() if rubric and is_asked]


@dataclass(frozen=True)
class Writer:
    name: str
    row: Callable[[Sample], Json]
    holds: frozenset[str]
    """The fields that the runner has a place or an assertion for."""
    containers: tuple[str, ...] = ("jsonl", "json")
    """The first is the default."""
    document: Callable[[list[Json], Stamp], Json] | None = None
    """Wraps the rows, where the file is more than a list of them."""
    instead: Callable[[Sequence[Entry]], "Writer | None"] = lambda entries: None
    """A writer that suits these entries better."""
    hints: dict[str, str] = field(default_factory=dict)
    """What to do about a field that it doesn't hold."""
    most_bytes: int | None = None
    """Of one case, where a platform has a limit."""


def stated(entry: Entry) -> Iterator[str]:
    """The fields that bear on a run of this entry."""
    data = entry.model_dump(include={*INPUT_FIELDS, *EXPECTATION_FIELDS} - {"evaluation_types"}, exclude_defaults=True)
    yield from (name for name, value in flatten(data).items() if value != {} and not name.endswith("sequence_matters"))
    if len(entry.expected_tool_calls) > 1:
        yield "agent_behavior.tool_sequence_matters"
    for call in data.get("expected_tool_calls", ()):
        yield from ["expected_tool_calls.params"] if "params" in call else []
        yield from (f"expected_tool_calls.validation.{name}" for name in call.get("validation", ()))


def takes_any(call: ToolCall) -> bool:
    return not call.compared_params and ("params" not in call.model_fields_set or bool(call.params))


def with_call_ids(history: list[Message]) -> Iterator[tuple[Message, list[tuple[str, Call]]]]:
    """Each message with the calls that it makes or, from a tool, the one that it answers."""
    waiting: list[tuple[str, Call]] = []
    for number, message in enumerate(history):
        if message.role == "tool":
            yield message, [waiting.pop(0)] if waiting else []
        else:
            waiting = [(f"call_{number}_{index}", call) for index, call in enumerate(message.tool_calls)]
            yield message, list(waiting)


def chat(entry: Entry) -> list[Json]:
    """The history and the query as OpenAI's messages."""
    messages = []
    for message, calls in with_call_ids(entry.history):
        said: Json = {"role": message.role, "content": message.content}
        if message.role == "tool":
            said |= given(tool_call_id=calls[0][0] if calls else None, name=message.tool)
        elif calls:
            said["tool_calls"] = [openai_call(id, call.tool, call.params) for id, call in calls]
        messages.append(said)
    return [*messages, {"role": "user", "content": entry.query}]


def openai_call(id: str, tool: str, params: Json) -> Json:
    return {"id": id, "type": "function", "function": {"name": tool, "arguments": as_json(params)}}


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _graded(entry: Entry) -> Entry:
    """Without what `evaluation_types` leaves ungraded, which a runner would hold against the agent."""
    kinds = entry.evaluation_types
    if kinds and "user_response" not in kinds:
        entry = entry.replace(user_response=UserResponse())
    if kinds and "agent_behavior" not in kinds:
        chunks = entry.chunk_ids() if "retrieval" in kinds else []
        none: Json = {"expected_tool_calls": [], "alternative_tool_calls": [], "agent_behavior": AgentBehavior()}
        entry = entry.replace(expected_chunk_ids=chunks, **none)
    return entry.replace(expected_chunk_ids=[]) if kinds and "retrieval" not in kinds else entry


ANY_RULE = frozenset(
    {*INPUTS, *CALLS, *CHUNKS, LOOSE}
    | {f"agent_behavior.{name}" for name in AgentBehavior.model_fields}
    | {f"user_response.{name}" for name in UserResponse.model_fields}
)
"""What `Sample.inputs` and `Sample.outputs` hold together."""
