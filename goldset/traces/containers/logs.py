"""Message logs: a conversation under some key, a request with its response, or one message to a line."""

import re
from collections.abc import Iterator
from typing import Any

from goldset.messages import RawMessage, read_calls, read_messages
from goldset.messages.attachments import ATTACHMENT_DOUBT, holds_attachment
from goldset.messages.calls import looks_like_call, names_calls
from goldset.messages.reading import UNREAD_CALL_DOUBT, is_message
from goldset.messages.streams import chunks_in
from goldset.messages.types import count_queries
from goldset.messages.values import MISSHAPEN, Json, as_object, as_text, decode, first
from goldset.traces.containers.keys import QUESTION_KEYS, REPLY_KEYS, text_under
from goldset.traces.doubts import CUT_OFF, NO_STEPS
from goldset.traces.feedback import logged_feedback, with_right_calls
from goldset.traces.types import Container, Log, Transcript

SESSION_KEYS = ("conversation_id", "conversationId", "session_id", "sessionId", "thread_id", "threadId", "chat_id")
TIME_KEYS = ("timestamp", "created_at", "createdAt", "start_time", "startTime", "time", "ts", "date", "created")
_USER_KEYS = ("user_id", "userId", "customer_id", "customerId", "end_user_id")
_CONVERSATION_KEYS = ("messages", "traj", "trajectory", "conversation", "history", "items", "events", "contents")
_REQUEST_KEYS = ("request", "request_body", "requestBody", "req", "body", "kwargs", "input", "inputs", "prompt")
_RESPONSE_KEYS = (
    *("response", "response_body", "responseBody", "res", "resp"),
    *("completion", "output", "outputs", "result"),
)
_SYSTEM_KEYS = ("system", "instructions", "system_prompt")
_TURN_KEYS = ("turns", "rounds", "exchanges")
"""Lists of messages under these keys are parts of one conversation."""
_PART_KEYS = ("parts", "content")
_TOKEN_LIMIT_REASONS = ("length", "max_tokens", "MAX_TOKENS", "max_output_tokens")

_OTHER_CONVERSATION_DOUBT = "The record holds further messages under another key, which were not read."
_REPLY_BESIDE_DOUBT = "The reply stood beside the messages, and may be the right answer instead of what the agent said."
_EXTRA_USER_DOUBT = "The response holds a user message that the request lacks."


def read(record: Json) -> Iterator[Log]:
    """Yield the conversation in a record, if it holds just one."""
    response = _find_response(record)
    key, request, messages = _find_request(record, is_pair=response is not None)
    if all(message.role == "system" for message in messages):
        return
    outcome = _outcome(response)
    error = error_in(outcome) or error_in(record)
    is_answered = not error and messages[-1].role == "assistant" and not messages[-1].calls

    log = Log(messages, "")
    describe(log, record)
    log.feedback = with_right_calls([*log.feedback, *_message_feedback(request)], _tau_bench_actions(record))
    log.finished = response is None and (is_answered or bool(log.feedback))
    log.errors = _event_errors(record.get("events"))
    _add_reply(log, response)
    _add_calls_beside(log, record, key)
    if error:
        log.errors[count_queries(log.messages)] = error
    elif log.messages[-1].role != "assistant" and not chunks_in(response):
        _add_reply_beside(log, record)
    latency = first(record, "latency_ms", "duration_ms", "response_ms")
    if type(latency) in (int, float):
        log.latencies[count_queries(log.messages)] = float(latency)
    if "events" in record:  # An ADK session
        log.conversation_id = log.conversation_id or _id_text(record.get("id"))
    if "output" in outcome:
        log.response_id = _id_text(outcome.get("id"))
    log.previous_response_id = _id_text(request.get("previous_response_id"))
    log.time = log.time or first(outcome, "created", "created_at")
    log.doubts = [*log.doubts, *_doubts(record, key, outcome, log.messages)]
    usual_dialect = "anthropic" if "system" in request else "openai"
    log.format = next((message.dialect for message in log.messages if message.dialect), usual_dialect)
    yield log


def describe(log: Log, record: Json) -> None:
    """Give a log the ids, the time and the feedback of its record."""
    metadata = as_object(record.get("metadata"))
    log.id = _id_text(first(record, "trace_id", "traceId"))
    log.conversation_id = _id_text(first(record, *SESSION_KEYS))
    log.user_id = _id_text(first(record, *_USER_KEYS) or first(metadata, *_USER_KEYS))
    log.time = first(record, *TIME_KEYS)
    log.feedback = logged_feedback(record)


def holds_message(value: Any) -> bool:
    """Return whether a record is one message of a conversation, which other records go on with."""
    try:
        return type(value) is dict and not is_conversation(value) and bool(read_messages(value))
    except MISSHAPEN:
        return False


def is_conversation(value: Any) -> bool:
    """Return whether a value is a list of messages with a user's among them, or an object that has such a list."""
    if type(value) is dict and "role" not in value:
        lists = [item for key, item in value.items() if type(item) is list and key not in _PART_KEYS]
        requests = [value[key] for key in _REQUEST_KEYS if type(value.get(key)) is dict]
        return any(map(is_conversation, [*lists, *requests]))
    if type(value) is not list or not value or type(value[0]) is str:
        return False
    try:
        return count_queries(read_messages(value)) > 0
    except MISSHAPEN:
        return False


def are_keyed_conversations(record: Json) -> bool:
    """Return whether a record has only lists of messages, under keys that look like ids."""
    if len(record) < 2 or not all(type(value) is list for value in record.values()):
        return False
    return all(re.search(r"\d", key) and is_conversation(value) for key, value in record.items())


def lone_response(record: Json) -> Any:
    """Return the provider's object in a record that has no request."""
    return next(filter(_is_response, (record, *record.values())), None)


def error_in(fields: Json) -> str | None:
    error = first(fields, "error", "exception", "errorMessage", "error_message", "errorCode", "error_code")
    if type(error) is dict:
        error = error.get("message") or error
    if error:
        return as_text(error)
    status = first(fields, "status_code", "status")
    if type(status) is int and status >= 400:
        return f"HTTP {status}"
    return f"Its status is {status}." if status in ("error", "failed", "timeout") else None


# The request


def _find_request(record: Json, is_pair: bool) -> tuple[str, Json, list[RawMessage]]:
    """Return the key of the conversation, the request that it is part of, and its messages."""
    for key in _request_keys(record, is_pair):
        value = decode(record[key])
        if chunks_in(value) or _are_several_conversations(key, value, is_pair):
            continue
        if type(value) is dict:
            request = as_object(value.get("body")) or value
        elif key in ("input", "contents"):
            request = {name: item for name, item in record.items() if name not in (*_RESPONSE_KEYS, "choices")}
        else:
            request = {name: record[name] for name in _SYSTEM_KEYS if name in record}
            request["messages"] = value
        messages = read_messages(request)
        if messages:
            return key, request, messages
    return "", {}, []


def _request_keys(record: Json, is_pair: bool) -> list[str]:
    """Known keys come first. A list of messages counts under any other, and so does a request beside its response."""
    keys = [key for key in (*_CONVERSATION_KEYS, *_REQUEST_KEYS) if key in record]
    for key, value in record.items():
        if key in keys or key in _RESPONSE_KEYS or key == "choices":
            continue
        if type(value) is list or ((is_pair or key.startswith("request")) and _is_request(value)):
            keys.append(key)
    return keys


def _is_request(value: Any) -> bool:
    return type(value) is dict and not value.keys().isdisjoint(("messages", "input", "contents"))


def _are_several_conversations(key: str, value: Any, is_pair: bool) -> bool:
    """Return whether the items of a list are conversations, and not the messages of one."""
    if type(value) is not list:
        return False
    conversations = [item for item in value if is_conversation(item)]
    if len(conversations) <= 1:  # LangChain puts the messages of one request into a second list.
        return bool(conversations) and type(conversations[0]) is dict and not is_pair and key not in _TURN_KEYS
    if key not in _TURN_KEYS:
        return True
    queries = [message.text for message in read_messages(value) if message.role == "user"]
    return queries.count(queries[0]) > 1 if queries else True  # Each turn may repeat those before it.


# The response


def _find_response(record: Json) -> Any:
    if "choices" in record:
        return record
    response = first(record, *_RESPONSE_KEYS)
    if response is not None:
        body = _http_body(as_object(response)) or response
        return chunks_in(body) or body
    return _providers_value(record)


def _http_body(response: Json) -> Any:
    """Return the body of a logged HTTP response. A proxy may keep a stream under a key of its own."""
    if response.get("body"):
        return response["body"]
    return _providers_value(response) if "status_code" in response else None


def _providers_value(fields: Json) -> Any:
    """Return a provider's own object or stream, which counts under any key."""
    for value in fields.values():
        response = value if _is_response(value) else chunks_in(value)
        if response:
            return response
    return None


def _is_response(value: Any) -> bool:
    if type(value) is not dict:
        return False
    return value.get("object") == "response" or not value.keys().isdisjoint(("choices", "candidates", "stop_reason"))


def _outcome(response: Any) -> Json:
    """Return the object that has the response's id and its error. In a stream that is the last chunk."""
    if type(response) is list and response:
        last = as_object(response[-1])
        return as_object(last.get("response")) or last
    return as_object(response)


def _add_reply(log: Log, response: Any) -> None:
    if type(response) is list and error_in(_outcome(response)):  # What came before a stream broke off is no reply.
        return
    reply = read_messages(response)
    if not reply:
        text = decode(response)
        if type(text) is dict:
            text = first(text, "content", "text", "answer", "reply", "output_text")
        if type(text) is str and text.strip() and log.messages[-1].role != "assistant":
            log.messages.append(RawMessage("assistant", response if type(response) is str else text))
        return
    asked = [message.text.strip() for message in log.messages if message.role == "user"]
    repeated = [message.text.strip() for message in reply if message.role == "user"]
    if asked and asked[-1] in repeated and len(repeated) >= len(asked):  # It gives the whole conversation back.
        has_system = any(message.role == "system" for message in reply)
        log.messages = [message for message in log.messages if message.role == "system" and not has_system]
    elif asked and repeated == asked[-1:]:  # It gives the last turn back.
        reply = reply[[message.role for message in reply].index("user") + 1 :]
    elif repeated:
        log.doubts = [*log.doubts, _EXTRA_USER_DOUBT]
    log.messages += reply


# What stands beside the messages


def calls_beside(record: Json, skip: str = "") -> RawMessage | None:
    """Return the calls that a record lists under a key of their own, as a message. It has none if the list is empty."""
    places = [record, as_object(record.get("metadata"))]
    places += [record[key] for key in _RESPONSE_KEYS if type(record.get(key)) is dict]
    empty = None
    for fields in places:
        for key, value in fields.items():
            items = value if type(value) is list else []
            if key == skip or key in ("tools", "functions") or "expect" in key:
                continue
            if names_calls(key) and type(value) in (list, dict, str):
                empty = RawMessage("assistant", calls=read_calls(value))
                if empty.calls:
                    return empty
            elif key in ("steps", "intermediate_steps", "actions") and any(map(looks_like_call, items)):
                return RawMessage("assistant", calls=read_calls(list(filter(looks_like_call, items))))
    return empty


def _add_calls_beside(log: Log, record: Json, key: str) -> None:
    if any(message.calls for message in log.messages):
        return
    listed = calls_beside(record, skip=key)
    if not listed or not listed.calls:
        return
    if count_queries(log.messages) == 1:
        query = [message.role for message in log.messages].index("user")
        log.messages.insert(query + 1, listed)
    else:  # It is unknown to which turn they belong.
        log.doubts = [*log.doubts, UNREAD_CALL_DOUBT]


def _add_reply_beside(log: Log, record: Json) -> None:
    """Add the reply that an application logs under a key of its own. It may not log its calls at all."""
    text = text_under(record, REPLY_KEYS)
    if not text:
        return
    shows_calls = any(message.calls for message in log.messages) or calls_beside(record) is not None
    log.messages.append(RawMessage("assistant", text, doubt=_REPLY_BESIDE_DOUBT if shows_calls else NO_STEPS))


def _message_feedback(request: Json) -> Iterator[Any]:
    """Yield the ratings that stand on single messages, as a chat's thumbs do."""
    messages = request.get("messages")
    for message in messages if type(messages) is list else ():
        if type(message) is dict and len(message) > 2 and message.get("role") not in ("tool", "function"):
            yield from logged_feedback(message)


def _tau_bench_actions(record: Json) -> Any:
    task = as_object(as_object(record.get("info")).get("task"))
    return task.get("actions")


def _event_errors(events: Any) -> dict[int, str]:
    """Return the failures in an ADK session, which has an event for each, also if the agent recovered from it."""
    errors: dict[int, str] = {}
    if type(events) is not list or chunks_in(events):
        return errors
    turn = 0
    for event in events:
        turn += count_queries(read_messages(event))
        error = error_in(as_object(event))
        if error:
            errors[turn] = error
    return errors


def _doubts(record: Json, key: str, outcome: Json, messages: list[RawMessage]) -> Iterator[str]:
    choices = first(outcome, "choices", "candidates")
    choice = as_object(choices[0]) if type(choices) is list and choices else outcome
    reason = first(choice, "finish_reason", "finishReason", "stop_reason")
    if (reason or as_object(outcome.get("incomplete_details")).get("reason")) in _TOKEN_LIMIT_REASONS:
        yield CUT_OFF
    if _has_further_turn(record, messages):
        yield _OTHER_CONVERSATION_DOUBT
    for name, value in record.items():
        if name == key or name in _RESPONSE_KEYS:
            continue
        first_item = value[0] if type(value) is list and value else value
        if holds_attachment(name, value):
            yield ATTACHMENT_DOUBT
        elif is_message(first_item):
            texts = {message.text for message in messages}
            if any(message.role != "system" and message.text not in texts for message in read_messages(value)):
                yield _OTHER_CONVERSATION_DOUBT


def _has_further_turn(record: Json, messages: list[RawMessage]) -> bool:
    """Return whether a question and a reply stand beside the messages, and neither is in any of them."""
    for names in REPLY_KEYS, QUESTION_KEYS:
        text = text_under(record, names).strip()
        if not text or any(text in message.text for message in messages):
            return False
    return True


def _id_text(id: Any) -> str | None:
    return str(id) if type(id) in (str, int) else None


# One message to a line


def _is_line(record: Json) -> bool:
    """Beside messages, a log has events of its own, of which some may be calls."""
    return holds_message(record) or is_message(record) or looks_like_call(record)


def _read_lines(lines: list[Json]) -> Iterator[Log]:
    session = next(filter(None, (first(line, *SESSION_KEYS) for line in lines)), None)
    user_id = next(filter(None, (first(line, *_USER_KEYS) for line in lines)), None)
    return read({"messages": lines, "conversation_id": session, "user_id": user_id})


CONTAINER = Container("log", lambda record: True, read)
TRANSCRIPT = Transcript("log", _is_line, lambda line: first(line, *SESSION_KEYS), _read_lines)
