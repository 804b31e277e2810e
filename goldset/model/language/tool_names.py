"""What a tool's name says about it: whether it reads, writes, signs in, asks the user or hands over."""

import re
from functools import lru_cache
from typing import Literal

from goldset.model.text import name_words

HAND_OVER = frozenset({"escalate", "handoff", "human"})
"""Words in the name of a tool that passes the conversation to a person."""

_FETCHING = frozenset("fetch find get list lookup read retrieve search show view".split())
_READING = _FETCHING | frozenset(
    "browse calculate calculator check compare compute count describe estimate extract inspect load look preview query "
    "retrieval retriever scrape think track validate verify".split()
)
_WRITING = frozenset(
    "activate add append apply approve assign cancel create deactivate delete destroy disable enable erase execute "
    "insert make modify overwrite pay publish purge put reject remove rename replace revoke save send submit "
    "subscribe terminate unsubscribe upsert withdraw write".split()
)
_WRITING_LAST = frozenset("clear close deploy drop edit move patch reset restart set start stop update upload".split())
"""These are verbs at the end of `compute_instances_stop`, and nouns in `get_bus_stop`."""
_WRITING_FIRST = _WRITING_LAST | frozenset(
    "book buy change charge checkout deposit escalate exchange issue place post purchase refund reserve return run "
    "schedule transfer".split()
)
"""These are verbs in `refund_order`, and nouns after a reading verb, as in `get_refund`."""
_WRITING_PHRASE = re.compile(r"\b(?:check (?:out|in)|load (?:funds?|money|cash|credits?|wallet|card)|top up)\b")
_FACTS = frozenset(
    "date details eligibility fee fees history info link log options policy reason rules status time url".split()
)
"""Before one of these, a verb only names a subject, as in `get_cancel_policy`."""

_SIGNING_IN = re.compile(r"\b(?:authenticate|authentication|auth|login|log in|signin|sign in|identify|whoami)\b")
_CONSENT = "approval|confirmation|permission"
_ASKING = re.compile(
    rf"\bask(?:$| (?:user|human|customer|for|question)\b)"
    rf"|\b(?:ask|request|await|get|require|wait for) (?:\w+ )?(?:{_CONSENT})$|^(?:user |human )?(?:{_CONSENT})$"
)
_PREPARING = re.compile(
    r"^(?:ask|draft|propose)\b|\b(?:create|save|write) (?:\w+ )?draft\b|\b(?:escalate|handoff|to human)\b"
)
_NOTING = re.compile(r"^(?:flag|log|refuse)\b")


@lru_cache(maxsize=1024)
def effect_of(name: str) -> Literal["reads", "writes", "unknown"]:
    """Return what a tool does, by its name. Any writing verb makes it a write."""
    words = name_words(name)
    has_read = False
    for index, word in enumerate(words):
        if _is_writing_verb(words, index, has_read):
            return "writes"
        has_read = has_read or word in _READING
    phrase = _WRITING_PHRASE.search(" ".join(words))
    if phrase and _FETCHING.isdisjoint(words[:1]) and _FACTS.isdisjoint(words[-1:]):
        return "writes"
    return "reads" if has_read or _SIGNING_IN.search(_own_words(name)) else "unknown"


def _is_writing_verb(words: list[str], index: int, follows_a_read: bool) -> bool:
    word = words[index]
    if word not in _WRITING and word not in _WRITING_FIRST:
        return False
    if not follows_a_read or words[index - 1] in ("and", "or", "then"):
        return True
    if word in _WRITING:
        return _FACTS.isdisjoint(words[index + 1 :])
    return word in _WRITING_LAST and index == len(words) - 1 and _FETCHING.isdisjoint(words)


def signs_in(name: str) -> bool:
    """Return whether a tool only establishes who the user is, as `authenticate` does."""
    return bool(_SIGNING_IN.search(_own_words(name))) and effect_of(name) != "writes"


def asks_user(name: str) -> bool:
    """Return whether a tool puts a question to the user. `send_confirmation` doesn't."""
    return bool(_ASKING.search(_own_words(name)))


def hands_over(name: str) -> bool:
    return not HAND_OVER.isdisjoint(name_words(name)) and not asks_user(name)


def only_prepares(name: str) -> bool:
    """Return whether a tool asks, drafts or hands over, none of which needs the user's permission."""
    return asks_user(name) or bool(_PREPARING.search(_own_words(name)))


def takes_note(name: str) -> bool:
    return bool(_NOTING.search(_own_words(name)))


@lru_cache(maxsize=1024)
def _own_words(name: str) -> str:
    """Return the words of a name without its namespace, as in `mail.draft_reply` or `mcp__mail__draft_reply`."""
    return " ".join(name_words(re.split(r"__|[./:]", name)[-1]))
