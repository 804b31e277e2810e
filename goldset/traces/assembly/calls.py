"""One list of calls from the places where a call shows: a model's reply, a tool span, and later inputs."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from goldset.traces.assembly.queries import Ask
from goldset.traces.pieces import Step
from goldset.traces.recording import parameters, split_turns
from goldset.traces.results import chunk_ids
from goldset.traces.speech import Call, Result, Said
from goldset.traces.values import Json, decode

_NEAREST = 50
"""How many calls of one tool are compared by their arguments, which keeps a long trace linear."""


@dataclass(slots=True)
class _Request:
    call: Call
    model: Step | None


def gather_calls(ask: Ask, steps: list[Step]) -> tuple[list[Said], list[str]]:
    """The turn's messages that make calls, in the order of asking, and the chunks retrieved outside any call."""
    ledger = _Ledger()
    for step in steps:
        if step.kind == "model":
            ledger.add_reply(step)
        elif step.kind == "tool" or (ledger.unclaimed and step.span.name in ledger.unclaimed):
            ledger.add_run(step)
    if not ledger.spoken or any(not call.result or call.arguments is None for call in ledger.calls) or ledger.unasked:
        for transcript in _transcripts(ask, steps):
            ledger.add_transcript(transcript)
    outside: list[str] = []
    for step in steps:
        if step.kind == "retriever" and (found := chunk_ids(step.output)):
            if call := ledger.run_by.get(step) or ledger.run_by.get(step.inside) or ledger.run_by.get(step.parent):
                call.chunk_ids = [*call.chunk_ids, *found]
            else:
                outside += found
    return ledger.spoken, outside


def _transcripts(ask: Ask, steps: list[Step]) -> list[list[Said]]:
    """What followed the query, as each model was told it and as the outermost span sums it up."""
    told = [step.heard for step in steps if step.kind == "model"]
    if ask.step.kind != "model":
        told.append(ask.step.replied)
    return [after_query(messages) for messages in reversed(told)]


def after_query(messages: list[Said]) -> list[Said]:
    last = next((place for place in reversed(range(len(messages))) if messages[place].role == "user"), -1)
    return messages[last + 1 :]


class _Ledger:
    def __init__(self) -> None:
        self.spoken: list[Said] = []
        self.calls: list[Call] = []
        self.run_by: dict[Step | None, Call] = {}
        self.unclaimed: dict[str, list[Call]] = {}
        """By tool, the calls that no tool span has been paired with."""
        self.unasked = False
        """Whether a tool ran that no recorded reply asked for."""
        self._requests: defaultdict[str, list[_Request]] = defaultdict(list)
        self._by_id: dict[str, Call] = {}

    def add_reply(self, model: Step) -> None:
        for said in split_turns([Said("user"), *after_query(model.replied)])[1][0].said:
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
        arguments = _arguments(step.input)
        outer = self.run_by.get(step.inside) or self.run_by.get(step.parent)
        call = outer if outer and outer.tool == tool and not self._is_other(outer, step) else None
        call = call or self._claim(tool, step.call_id, arguments)
        if call is None:
            if step.kind != "tool":
                return
            self.unasked = True
            self._add(Said("assistant", calls=[call := Call(step.call_id, tool, arguments)]), None)
        self.run_by[step] = call
        if call.arguments is None:
            call.arguments = arguments
        if step.error and not (call.result and call.result.failed):
            call.result = Result(call.id, tool, step.error.partition("Traceback (most")[0] or step.error, failed=True)
        elif step.output is not None and call.result is None:
            call.result = Result(call.id, tool, step.output)

    def _is_other(self, outer: Call, step: Step) -> bool:
        """A span inside a span of the same tool records the same call, unless a sub-agent asked for it anew."""
        return bool(step.call_id and outer.id and self._by_id.get(str(step.call_id), outer) is not outer)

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
        for said in split_turns([Said("user"), *messages])[1][0].said:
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
