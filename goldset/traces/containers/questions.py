"""Logs with one question and its answer to a record. The records of one session are the turns of a conversation."""

import re
from collections.abc import Iterator
from typing import Any

from goldset.messages import RawMessage, read_messages
from goldset.messages.attachments import ATTACHMENT_DOUBT, holds_attachment
from goldset.messages.chunks import chunk_ids
from goldset.messages.values import Json, as_text, decode, first, snake_case
from goldset.traces.assembly.inputs import paired_history
from goldset.traces.attributes import iso_time
from goldset.traces.containers import logs
from goldset.traces.containers.keys import ANSWER_KEYS, HISTORY_KEYS, QUESTION_KEYS, key_for, text_under, value_under
from goldset.traces.doubts import LOST_HISTORY, NO_STEPS
from goldset.traces.types import ALONE, Log, Transcript

_PASSAGES = re.compile(r"(retrieved_\w+|sources|source_documents|contexts?|chunks|documents|chunk_ids)")
_EXPECTATION = re.compile(r"(expected|gold|golden|reference|ideal)(_\w+)?|ground_truth\w*")
_LATENCY = re.compile(r"(latency|duration|elapsed|processing_time|response_time)_ms")
_MOST_TURNS = 50
"""A longer session is cut into conversations, since each rated turn repeats those before it."""

_EXPECTATION_DOUBT = "The record also says what was expected, which only goldset import reads."


def _recognises(record: Json) -> bool:
    has_outcome = text_under(record, ANSWER_KEYS) or (logs.error_in(record) and key_for(record, ANSWER_KEYS))
    return "role" not in record and bool(text_under(record, QUESTION_KEYS)) and bool(has_outcome)


def brings_history(record: Json) -> bool:
    """Return whether a record has earlier messages beside its question, which could pass for a whole conversation."""
    if "messages" in record or not key_for(record, HISTORY_KEYS) or not _recognises(record):
        return False
    return not _history_holds_the_turn(record)


def _history(record: Json) -> Any:
    """Return the first history that isn't null. A log may have several keys for one."""
    for name in HISTORY_KEYS:
        history = value_under(record, (name,))
        if history is not None:
            return history
    return None


def _history_holds_the_turn(record: Json) -> bool:
    """Return whether the history ends with the record's own turn.

    If it has the same question with another answer, the user has asked twice.
    """
    history = read_messages(_history(record))
    queries = [message.text.strip() for message in history if message.role == "user"]
    if queries[-1:] != [text_under(record, QUESTION_KEYS).strip()]:
        return False
    last = history[-1]
    is_answered = last.role == "assistant" and not last.calls
    return not is_answered or last.text.strip() == text_under(record, ANSWER_KEYS).strip()


def _session(record: Json) -> Any:
    """A record that names no session, or brings its own history, is a conversation by itself."""
    session = first(record, *logs.SESSION_KEYS)
    if not session or _history(record):
        return ALONE
    return session


def _read(records: list[Json]) -> Iterator[Log]:
    times = [iso_time(first(record, *logs.TIME_KEYS)) for record in records]
    if all(times):  # An export may list the newest first.
        records = [record for _, record in sorted(zip(times, records, strict=True), key=lambda pair: pair[0] or "")]
    for start in range(0, len(records), _MOST_TURNS):
        yield from _conversation(records[start : start + _MOST_TURNS], lacks_history=start > 0)


def _conversation(records: list[Json], lacks_history: bool) -> Iterator[Log]:
    """Yield the conversation up to each turn that has a rating or an id to be rated by, and up to its end."""
    history = decode(_history(records[0]))
    messages = read_messages(history) or paired_history(history)
    log = Log([], "questions", finished=True, doubts=[LOST_HISTORY] if lacks_history else [])
    turns = sum(message.role == "user" for message in messages)
    log.history_turns = turns
    for record in records:
        turns += 1
        messages += _turn(record)
        error = logs.error_in(record)
        if error:
            log.errors[turns] = error
        latency = _value(record, _LATENCY)
        if re.fullmatch(r"\d+(\.\d+)?", as_text(latency)):
            log.latencies[turns] = float(latency)
        if _value(record, _EXPECTATION):
            log.doubts = [*log.doubts, _EXPECTATION_DOUBT]
        logs.describe(log, record)
        if log.feedback or log.id or record is records[-1]:
            log.messages = list(messages)
            yield log
            log = Log([], log.format, finished=True, doubts=log.doubts, history_turns=turns)


def _turn(record: Json) -> list[RawMessage]:
    query = RawMessage("user", text_under(record, QUESTION_KEYS), time=first(record, *logs.TIME_KEYS))
    if any(holds_attachment(key, value) for key, value in record.items()):
        query.doubt = ATTACHMENT_DOUBT
    reply = RawMessage("assistant", text_under(record, ANSWER_KEYS))
    passages = _value(record, _PASSAGES)
    reply.chunk_ids = chunk_ids(passages) or chunk_ids({"chunk_ids": _value(record, re.compile(r"\w*chunk_ids"))})
    calls = logs.calls_beside(record)
    if calls is None and not reply.chunk_ids:
        reply.doubt = NO_STEPS
    return [query, calls, reply] if calls and calls.calls else [query, reply]


def _value(record: Json, pattern: re.Pattern[str]) -> Any:
    return next((value for key, value in record.items() if value and pattern.fullmatch(snake_case(key))), None)


TRANSCRIPT = Transcript("question log", _recognises, _session, _read)
