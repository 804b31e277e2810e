"""The keys under which home-made logs have a question, its answer and its history, in any letter case."""

from functools import lru_cache
from typing import Any

from goldset.messages.values import Json, as_text, snake_case

QUESTION_KEYS = tuple(
    "question query user_query user_question user_message user_input user_prompt user_text input_text prompt input "
    "inputs instruction request message user human q".split()
)
REPLY_KEYS = tuple(
    "answer response reply assistant_response assistant_message assistant_reply bot_response bot_message bot_reply "
    "ai_response agent_response model_response llm_response final_answer final_response generated_answer "
    "actual_output model_output output_text response_text completion output outputs".split()
)
ANSWER_KEYS = (*REPLY_KEYS, "assistant", "bot", "result", "a")
"""Only beside a question do the last four hold a reply. Elsewhere they may hold a name or a status."""
HISTORY_KEYS = ("history", "chat_history", "conversation_history", "message_history", "previous_messages")


def key_for(record: Json, names: tuple[str, ...]) -> str | None:
    """Return the record's key for the first of these names that it has."""
    return _first_key(tuple(record), names)


def value_under(record: Json, names: tuple[str, ...]) -> Any:
    key = key_for(record, names)
    return record[key] if key else None


def text_under(record: Json, names: tuple[str, ...]) -> str:
    """Return the text under the likeliest of these keys. It may stand further down, as in `input.question`."""
    value = value_under(record, names)
    if isinstance(value, dict):
        return text_under(value, (*names, "text", "content", "message"))
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return as_text(value) if as_text(value).strip() else ""
    return ""


@lru_cache(maxsize=1000)
def _first_key(keys: tuple[str, ...], names: tuple[str, ...]) -> str | None:
    by_name = {snake_case(key): key for key in keys}
    return next((by_name[name] for name in names if name in by_name), None)
