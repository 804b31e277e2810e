"""Message logs: a conversation under some key, or a request with its response."""

from collections.abc import Iterator
from typing import Any

from goldset.traces.dialects import read_messages
from goldset.traces.feedback import logged_feedback
from goldset.traces.pieces import Container, Log
from goldset.traces.speech import Said
from goldset.traces.values import Json, as_object, as_text, decode, first

_CONVERSATIONS = ("messages", "traj", "trajectory", "conversation", "history", "items", "events", "contents")
_REQUESTS = ("request", "request_body", "requestBody", "req", "body", "kwargs", "input", "inputs", "prompt")
_RESPONSES = ("response", "response_body", "responseBody", "res", "resp", "completion", "output", "outputs", "result")
_SESSIONS = ("conversation_id", "conversationId", "session_id", "sessionId", "thread_id", "threadId")


def _read(record: Json) -> Iterator[Log]:
    request, messages = _request(record)
    if all(said.role == "system" for said in messages):
        return
    response = _response(record)
    reply = _reply(response, messages)
    error = _error(as_object(response)) or _error(record) or _error(_last_event(record))
    turn = sum(said.role == "user" for said in messages)
    feedback = logged_feedback(record)
    latency = first(record, "latency_ms", "duration_ms", "response_ms")
    is_whole = response is None and not error and messages[-1].role == "assistant" and not messages[-1].calls
    messages += reply
    yield Log(
        messages,
        next((said.dialect for said in messages if said.dialect), "anthropic" if "system" in request else "openai"),
        finished=is_whole or (response is None and bool(feedback)),
        errors={turn: error} if error else {},
        id=_text(first(record, "trace_id", "traceId")),
        conversation_id=_text(first(record, *_SESSIONS) or (record.get("id") if "events" in record else None)),
        feedback=feedback,
        latencies={turn: float(latency)} if type(latency) in (int, float) else {},
        response_id=_text(as_object(response).get("id")),
        follows=_text(request.get("previous_response_id")),
    )


def _request(record: Json) -> tuple[Json, list[Said]]:
    """Known keys come first, but a list of messages counts under any key."""
    lists = (key for key, value in record.items() if type(value) is list and key not in (*_RESPONSES, "choices"))
    for key in dict.fromkeys([*(key for key in (*_CONVERSATIONS, *_REQUESTS) if key in record), *lists]):
        value = decode(record[key])
        if type(value) is dict:
            request = as_object(value.get("body")) or value
        elif key in ("input", "contents"):
            request = {name: item for name, item in record.items() if name not in (*_RESPONSES, "choices")}
        else:
            request = {name: record[name] for name in ("system", "instructions", "system_prompt") if name in record}
            request["messages"] = value
        if messages := read_messages(request):
            return request, messages
    return {}, []


def _response(record: Json) -> Any:
    response = record if "choices" in record else first(record, *_RESPONSES)
    return as_object(response).get("body") or response


def _reply(response: Any, messages: list[Said]) -> list[Said]:
    if reply := read_messages(response):
        return reply
    is_answer = type(decode(response)) is str and response.strip() and messages[-1].role != "assistant"
    return [Said("assistant", response)] if is_answer else []


def _last_event(record: Json) -> Json:
    events = record.get("events")
    return as_object(events[-1]) if type(events) is list and events else {}


def _error(fields: Json) -> str | None:
    error = first(fields, "error", "exception", "errorMessage", "error_message", "errorCode", "error_code")
    if not error:
        status = first(fields, "status_code", "status")
        return f"HTTP {status}" if type(status) is int and status >= 400 else None
    return as_text(error.get("message") or error if type(error) is dict else error)


def _text(id: Any) -> str | None:
    return str(id) if type(id) in (str, int) else None


CONTAINER = Container("log", lambda record: True, _read)
