"""A conversation split into turns. It becomes a validated `Trace` only when someone wants all of it."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct, field

from goldset.messages import RawCall, RawMessage, RawResult, read_messages
from goldset.messages.chunks import chunk_ids
from goldset.messages.harness import without_reasoning
from goldset.messages.results import failure, unwrapped
from goldset.messages.values import Json, as_object, as_text, storable
from goldset.model.problem import Location
from goldset.model.trace import Feedback, Trace
from goldset.traces.attributes import iso_time
from goldset.traces.doubts import HIDES_CALLS, RESULT_WITHOUT_CALL, RESULTS_BY_ORDER, find_doubts
from goldset.traces.feedback import unclear_doubt


class RawTurn(Struct, gc=False):
    """A query, and what the agent did about it. Results hang on their calls, so `messages` has no tool messages."""

    query: str
    messages: list[RawMessage] = field(default_factory=list)
    response: str | None = None
    error: str | None = None
    """A failure outside the calls."""
    chunk_ids: Sequence[str] = ()
    """Those retrieved outside the calls."""
    latency_ms: float | None = None
    time: Any = None
    """When the query came, as that was recorded."""
    doubts: Sequence[str] = ()

    @property
    def calls(self) -> list[RawCall]:
        return [call for message in self.messages for call in message.calls if call.tool]


class Recording(Struct, eq=False, gc=False):
    format: str
    location: Location
    opening: list[RawMessage]
    turns: list[RawTurn]
    id: str | None = None
    conversation_id: str | None = None
    user_id: str | None = None
    feedback: Sequence[Feedback] = ()
    doubts: Sequence[str] = ()
    system: Any = None
    """A system prompt that is not in `opening`, as it was recorded."""
    history_turns: int = 0
    """How many of the turns are only history here, and have traces of their own."""
    start: int = 0
    """Of its first span."""

    # For `continuations`
    may_repeat: bool = False
    """Whether it may repeat an earlier record."""
    is_open: bool = False
    """Whether a later record may repeat it."""
    is_one_request: bool = False
    """Whether it is a trace with one call of a model and no more."""
    starts_midway: bool = False
    """Whether it repeats requests whose records were not seen."""
    is_continued: bool = False

    # As in its `Group`
    size: int = 0
    first_position: int = 0
    last_position: int = 0

    @property
    def order(self) -> tuple[int, str, int]:
        """Logs come in the order of the input, and traces after them by their start."""
        if self.format.startswith("log/"):
            return 0, "", self.last_position
        return self.start, self.id or "", self.last_position

    def to_trace(self) -> Trace:
        turns = [_turn_fields(turn) for turn in self.turns]
        if not HIDES_CALLS.isdisjoint(self.doubts):
            turns = [turn | {"has_unread_calls": True} for turn in turns]
        doubts = [*self.doubts, *(message.doubt for message in self.opening if message.doubt)]
        doubts += [unclear_doubt(feedback) for feedback in self.feedback if feedback.verdict == "unclear"]
        fields = {
            "format": self.format,
            "id": self.id,
            "conversation_id": self.conversation_id,
            "user_id": self.user_id,
            "opening": _history([*self._system_prompt(), *self.opening]),
            "turns": turns,
            "feedback": [feedback.to_dict() for feedback in self.feedback if feedback.verdict != "unclear"],
            "doubts": list(dict.fromkeys(doubts)),
            "is_continued": self.is_continued,
        }
        return Trace.model_validate(storable(fields))

    def _system_prompt(self) -> list[RawMessage]:
        if any(message.role == "system" for message in self.opening):
            return []
        return read_messages({"role": "system", "content": self.system})


def split_turns(messages: Iterable[RawMessage]) -> tuple[list[RawMessage], list[RawTurn]]:
    """Return what precedes the first user message, and the turns."""
    opening = RawTurn("")
    turns = [opening]
    pending = PendingCalls()
    by_order = []
    for message in messages:
        turn = turns[-1]
        if message.role == "user":
            turns.append(RawTurn(message.text, time=message.time, doubts=[message.doubt] if message.doubt else ()))
        elif message.result:
            turn.response = None
            if pending.goes_by_order(message.result):
                by_order.append((turn, message.result))
            if not pending.answer(message.result):
                turn.doubts = [*turn.doubts, RESULT_WITHOUT_CALL]
        else:
            turn.messages.append(message)
            if message.calls:
                turn.response = None
                pending.expect(message.calls)
            elif message.role == "assistant":
                turn.chunk_ids = message.chunk_ids or turn.chunk_ids
                turn.response = _extended_reply(turn.response, without_reasoning(message.text))
    for turn, result in by_order:
        # The order is enough only where no result has an id, and every call got one.
        if (result.id or pending.count) and RESULTS_BY_ORDER not in turn.doubts:
            turn.doubts = [*turn.doubts, RESULTS_BY_ORDER]
    return opening.messages, turns[1:]


def _extended_reply(reply: str | None, text: str) -> str | None:
    """Return the reply with one more message. An agent may send its answer in several, and a log may repeat one."""
    if not text.strip() or (reply and reply.endswith(text)):
        return reply
    if not reply or text.startswith(reply):
        return text
    return f"{reply}\n\n{text}"


class PendingCalls:
    """Calls that wait for a result. A result finds its call by id, else by tool and order, else by order."""

    def __init__(self) -> None:
        self._queues: defaultdict[tuple[str, str], deque[RawCall]] = defaultdict(deque)
        self.count = 0
        """How many calls still lack a result."""

    def expect(self, calls: Iterable[RawCall]) -> None:
        for call in calls:
            if call.result is None:
                self.count += 1
            for key in (("id", str(call.id)), ("tool", str(call.tool)), ("any", "")):
                self._queues[key].append(call)

    def goes_by_order(self, result: RawResult) -> bool:
        """Return whether only its order tells which of several calls a result belongs to."""
        return self.count > 1 and self._key(result) == ("any", "")

    def answer(self, result: RawResult) -> bool:
        """Give the result to its call, and return whether there was one. A result may be recorded twice."""
        key = self._key(result)
        queue = self._queues.get(key)
        while queue:
            call = queue.popleft()
            if call.result is None:
                call.tool = call.tool or result.tool
                call.result = result
                self.count -= 1
                return True
        return key[0] == "id" or (bool(result.tool) and key in self._queues and not result.id)

    def _key(self, result: RawResult) -> tuple[str, str]:
        """Return the key of the queue in which the result's call waits."""
        if result.id:
            # Where calls have no ids, as with Gemini, some frameworks use the tool's name as the result's id.
            for key in ("id", str(result.id)), ("tool", str(result.id)):
                if key in self._queues:
                    return key
        return ("tool", str(result.tool)) if result.tool else ("any", "")


def _turn_fields(turn: RawTurn) -> Json:
    calls = turn.calls
    observed_calls = [_observed_call(call) for call in calls]
    chunks = list(turn.chunk_ids)
    error = turn.error
    for call in observed_calls:
        chunks += call.get("chunk_ids", ())
        error = error or call.get("error")
    observed = _without_nulls(
        tool_calls=observed_calls,
        chunk_ids=list(dict.fromkeys(chunks)),
        response=turn.response,
        error=error,
        latency_ms=turn.latency_ms,
    )
    doubts = list(dict.fromkeys([*turn.doubts, *find_doubts(turn.query, turn.messages, turn.response)]))
    return {
        "query": turn.query,
        "id": str(calls[0].id) if calls and calls[0].id else None,
        "messages": _history(turn.messages),
        "observed": observed,
        "time": iso_time(turn.time),
        "doubts": doubts,
        "has_unread_calls": not HIDES_CALLS.isdisjoint(doubts),
    }


def _observed_call(call: RawCall) -> Json:
    tool = str(call.tool)
    error = failure(call.result)
    chunks = list(dict.fromkeys(call.chunk_ids))
    result = None
    if call.result and not error:
        result, _ = unwrapped(call.result)
        artifact = as_object(call.result.value).get("artifact")  # LangChain keeps the passages beside the text.
        chunks = chunks or chunk_ids(result, tool) or chunk_ids(artifact, tool)
    return _without_nulls(tool=tool, params=call.params, result=result, error=error, chunk_ids=chunks or None)


def _history(messages: list[RawMessage]) -> list[Json]:
    """Return the messages as an entry has them, with a tool message for each result."""
    history: list[Json] = []
    for message in messages:
        calls = [call for call in message.calls if call.tool]
        listed = [{"tool": str(call.tool), "params": call.params or {}} for call in calls]
        if message.text or listed:
            history.append(_without_nulls(role=message.role, content=message.text or None, tool_calls=listed or None))
        if any(call.result for call in calls):
            history += [{"role": "tool", "tool": str(call.tool), "content": _result_text(call)} for call in calls]
    return history


def _result_text(call: RawCall) -> str:
    return as_text(unwrapped(call.result)[0]) if call.result else ""


def _without_nulls(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
