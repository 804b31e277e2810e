"""Pairs the sightings of each call: by id, else by tool and order. Never by arguments alone: a retry has the same."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from goldset.traces.assembly.queries import after_query
from goldset.traces.pieces import Step
from goldset.traces.recording import parameters, split_turns
from goldset.traces.speech import Call, Result, Said
from goldset.traces.values import Json, decode

_NO_TOOLS = ("(merged", "handoff to ")
"""Tool spans that sum up ADK's parallel calls, or repeat a hand-off that the model asked for under another name."""

_NEAREST = 50
"""How many calls of one tool are compared by their arguments, which keeps a long trace linear."""


@dataclass(slots=True)
class _Request:
    call: Call
    model: Step | None


class Ledger:
    def __init__(self) -> None:
        self.spoken: list[Said] = []
        self.calls: list[Call] = []
        self.run_by: dict[Step | None, Call] = {}
        self.unclaimed: dict[str, list[Call]] = {}
        """By tool, the calls that no tool span has been paired with."""
        self._unasked = False
        self._requests: defaultdict[str, list[_Request]] = defaultdict(list)
        self._by_id: dict[str, Call] = {}

    @property
    def is_complete(self) -> bool:
        """Whether there are calls, and each was seen being asked for and being answered."""
        return (
            bool(self.calls)
            and not self._unasked
            and all(call.result and call.arguments is not None for call in self.calls)
        )

    def add_reply(self, model: Step) -> None:
        for said in _with_results(after_query(model.replied)):
            if calls := [call for call in said.calls if call.tool and not self._is_repeat(call, model)]:
                self._add(Said("assistant", said.text, calls), model)
                for call in calls:
                    self.unclaimed.setdefault(str(call.tool), []).append(call)

    def _add(self, said: Said, model: Step | None, place: int | None = None) -> None:
        self.spoken.insert(len(self.spoken) if place is None else place, said)
        for call in said.calls:
            self.calls.append(call)
            self._requests[str(call.tool)].append(_Request(call, model))
            if call.id:
                self._by_id[str(call.id)] = call

    def _is_repeat(self, call: Call, model: Step) -> bool:
        """Two instrumentations may record one model call. A retry looks the same, but begins after the first ended."""
        for earlier in self._requests[str(call.tool)][-_NEAREST:]:
            other = earlier.model
            if other and other is not model:
                nested = other.inside is model.inside and other in (model.parent, model.parent and model.parent.parent)
                same_id = bool(call.id) and call.id == earlier.call.id
                if same_id and (nested or model.span.start < other.span.end or len(str(call.id)) > 16):
                    return True
                if nested and parameters(call) == parameters(earlier.call):
                    return True
        return False

    def add_run(self, step: Step) -> None:
        tool = str(step.tool or step.span.name)
        if tool.startswith(_NO_TOOLS):
            return
        arguments = _arguments(step.input)
        outer = self.run_by.get(step.inside) or self.run_by.get(step.parent)
        is_inner = outer and (
            outer.tool == tool or (arguments and step.parent in self.run_by and parameters(outer) == arguments)
        )
        is_asked = outer and self.unclaimed.get(tool) and self._asked_inside(tool, step)
        call = outer if is_inner and not is_asked else self._claim(tool, step.call_id, arguments)
        call = call or (self._claim_renamed(tool, arguments) if step.kind == "tool" and not step.wraps_tools else None)
        if call is None:
            if step.kind != "tool" or (step.wraps_tools and any(self.unclaimed.values())):
                return
            self._unasked = True
            self._add(Said("assistant", calls=[call := Call(step.call_id, tool, arguments)]), None)
        self.run_by[step] = call
        if call.arguments is None or (
            call.arguments in ({}, "{}") and type(arguments) is dict and "input" not in arguments
        ):
            call.arguments = arguments
        if step.error and not (call.result and call.result.failed):
            call.result = Result(call.id, tool, step.error, failed=True)
        elif step.output is not None and call.result is None:
            call.result = Result(call.id, tool, step.output)

    def _asked_inside(self, tool: str, step: Step) -> bool:
        """A span inside a span of the same tool records the same call, unless a sub-agent asked for it anew."""
        model = self._requests[tool][-1].model
        return bool(model and model.inside and model.inside is step.inside)

    def _claim_renamed(self, name: str, arguments: Any) -> Call | None:
        """A span may be named for the function behind a tool, or carry a prefix."""
        for tool, waiting in self.unclaimed.items():
            if waiting and (tool in name or name in tool or (arguments and parameters(waiting[0]) == arguments)):
                return self._claim(tool, None, arguments)
        return None

    def _claim(self, tool: str, id: Any, arguments: Any) -> Call | None:
        call = self._by_id.get(str(id)) if id else None
        waiting = self.unclaimed.get(str(call.tool) if call else tool, [])
        if call is None and waiting:
            nearest = waiting[:_NEAREST] if len(waiting) > 1 else []
            call = next((call for call in nearest if _agree(parameters(call), arguments)), waiting[0])
        if call in waiting:
            waiting.remove(call)
        return call

    def add_transcript(self, messages: list[Said]) -> None:
        """Fills in what the spans left out. Calls without a known id are paired by tool and order."""
        counts: defaultdict[str, int] = defaultdict(int)
        for said in messages:
            if said.result and (call := self._by_id.get(str(said.result.id))):
                call.result = call.result or said.result
        anchor = None
        for said in _with_results(messages):
            new = []
            for told in said.calls:
                same_tool, number = self._requests[str(told.tool)], counts[str(told.tool)]
                counts[str(told.tool)] += 1
                known = self._by_id.get(str(told.id))
                if known is None and number < len(same_tool):
                    request = same_tool[number]
                    known = None if told.id and request.call.id and request.model else request.call
                if known is None:
                    new.append(told)
                    continue
                anchor, known.id, known.result = known, known.id or told.id, known.result or told.result
                if parameters(known) is None:
                    known.arguments = told.arguments
            if new:
                place = next((n + 1 for n, other in enumerate(self.spoken) if anchor in other.calls), 0)
                self._add(Said("assistant", said.text, new), None, place)
                anchor = new[-1]


def _with_results(messages: list[Said]) -> list[Said]:
    return split_turns(messages)[0] if len(messages) > 1 else messages


def _arguments(recorded: Any) -> Any:
    """Without what decorators and callbacks wrap around a function's arguments."""
    value = decode(recorded)
    if type(value) is not dict:
        return value
    if "input_str" in value:
        return _arguments(value.get("inputs") or value["input_str"])
    if value.get("type") == "tool_call" and "args" in value:
        return value["args"]
    if "kwargs" in value and value.keys() <= {"args", "kwargs", "sanitize_inputs_outputs"}:
        positional = value.get("args") or []
        return value["kwargs"] or (positional[0] if len(positional) == 1 else None if positional else {})
    if value.keys() == {"input"} and type(inner := decode(value["input"])) is dict:
        return inner
    return value


def _agree(asked: Json | None, given: Any) -> bool:
    """A tool with one parameter may be recorded with the bare value."""
    return asked == given or (asked is not None and list(asked.values()) == [given])
