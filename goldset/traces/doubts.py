"""Why a turn may be misread or incomplete. A draft with a doubt waits for a person."""

import re
from collections.abc import Iterator, Sequence

from goldset.messages import RawCall, RawMessage
from goldset.messages.harness import has_call_in_text
from goldset.messages.reading import UNREAD_CALL_DOUBT

RESULT_WITHOUT_CALL = "A tool's result was recorded without its call."
CALL_WITHOUT_NAME = "A call was recorded without the name of its tool."
CALL_IN_TEXT = "The agent seems to call a tool in its text, in a notation that goldset doesn't read."
NO_STEPS = "Only the question and the answer were recorded, so it is unknown whether the agent called a tool."

HIDES_CALLS = frozenset({RESULT_WITHOUT_CALL, CALL_WITHOUT_NAME, CALL_IN_TEXT, NO_STEPS, UNREAD_CALL_DOUBT})
"""With one of these, a turn can't show which calls are right."""

LOST_HISTORY = "The conversation began before this record, and its earlier messages are not in the input."
RESULTS_BY_ORDER = "A result doesn't name its call, and may have been given to the wrong one of several calls."
CUT_OFF = "A text was cut off, by the recorder or by the model's limit on tokens."
_UNREAD_ARGUMENTS = "The arguments of a call weren't recorded, or not with their names."
_QUERY_IS_DATA = "The query looks like a program's data, and may not be what the user wrote."

_CUT_MARK = re.compile(
    r"[\[<(]\W{0,4}(?:\w+ ){0,3}truncated[^\]>)]{0,40}[\]>)]\W{0,3}$|\.\.\. ?truncated$", re.IGNORECASE
)
_CUT_MARK_CHARACTERS = 100
_SERIALISED = re.compile(
    r"""\s*(?:[\[{][\s\[{]*["'](?:role|messages|type|content|parts|args|kwargs|lc)["']|\[?\w*Message\(|<\|\w+\|>)"""
)
"""Messages or arguments that could not be decoded, mostly because the recorder cut them off."""
_PROGRAM_OUTPUT = re.compile(
    r"\s*(?:<\w+>.*</\w+>\s*\Z|(?:observation|exit ?code|(?:execution|tool|command) (?:result|output))\b[^\n:]{0,30}:)",
    re.IGNORECASE | re.DOTALL,
)
"""An agent that writes its commands as text gets their output back as a user's message."""


def find_doubts(query: str, messages: Sequence[RawMessage], response: str | None) -> Iterator[str]:
    """Yield the doubts that a turn's own text and calls give rise to."""
    if _SERIALISED.match(query) or _PROGRAM_OUTPUT.match(query):
        yield _QUERY_IS_DATA
    if _is_cut_off(query) or _is_cut_off(response or ""):
        yield CUT_OFF
    calls = [call for message in messages for call in message.calls]
    for call in calls:
        yield from _call_doubts(call)
    for message in messages:
        if message.doubt:
            yield message.doubt
        if not calls and message.role == "assistant" and has_call_in_text(message.text):
            yield CALL_IN_TEXT


def _call_doubts(call: RawCall) -> Iterator[str]:
    if not call.tool:
        yield CALL_WITHOUT_NAME
    elif call.params is None:
        yield _UNREAD_ARGUMENTS
    if call.result and isinstance(call.result.value, str) and _is_cut_off(call.result.value):
        yield CUT_OFF


def _is_cut_off(text: str) -> bool:
    return bool(_CUT_MARK.search(text[-_CUT_MARK_CHARACTERS:]))
