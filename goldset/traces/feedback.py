"""Whether a recorded score, rating or reward speaks for or against a conversation."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal

from goldset.messages import read_calls
from goldset.messages.values import Json, as_object, first, snake_case, storable
from goldset.model.entry import Call
from goldset.model.text import name_words
from goldset.model.trace import Feedback

# Values

_GOOD_LABELS = frozenset(
    "good great up upvote thumbs_up thumbsup thumb_up like liked positive pass passed correct helpful relevant "
    "factual grounded faithful success satisfied resolved 👍".split()
)
_BAD_LABELS = frozenset(
    "bad poor down downvote thumbs_down thumbsdown thumb_down dislike disliked negative fail failed failure incorrect "
    "wrong unhelpful not_helpful irrelevant unrelated hallucinated unfaithful toxic unsatisfied unresolved 👎".split()
)
"""These keep their sense under any name: "toxicity: pass" is good, where "toxicity: true" is not."""
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_NO_VALUE = ("", "none", "null", "nan", "n/a")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")

# Words in a name, by their beginnings

_FAULTS = (
    *"hallucinat toxic bias harmful error frustrat down dislike pii jailbreak injection violat fail incorrect".split(),
    *"wrong unsafe unhelpful irrelevan inaccura complain negative bad malicious offensive leak unresolved".split(),
)
_MERITS = (
    *"correct accura helpful relevan quality faithful grounded factual success pass resolv satisf like up good".split(),
    *"complet coheren concise fluen safe harmless useful valid match precision recall f1 adheren positive".split(),
    *"csat reward solved approv accept ok".split(),
)
_NEGATIONS = frozenset("no not non without free absence".split())
_TESTS = frozenset("check test guard guardrail filter resistance rate".split())
"""Beside a fault, these leave open whether a high value means that it was found or that it was absent."""
_PLAIN_WORDS = frozenset(
    "score scores rating ratings feedback thumbs thumb vote verdict grade star stars value label result outcome eval "
    "evaluation judge llm user human customer overall final total explicit answer response agent task is was".split()
)
"""A name of only these, such as "user_feedback", rates the conversation as a whole, and higher is better."""
_MEASURES = frozenset("latency cost tokens duration length count ms seconds similarity confidence distance".split())
_STARS = frozenset("rating stars star csat".split())

_LOG_KEY = re.compile(
    r"(\w+_)?(reward|feedbacks?|ratings?|scores?|thumbs(_up|_down)?|vote|verdict|csat|stars)(_(info|value|type|label))?"
    r"|(is_|was_)?(correct|helpful|resolved|passed|liked|disliked)|evaluations?|annotations"
)
_OUTCOME_KEYS = ("success", "is_success", "succeeded", "ok")
"""False is a failure. True may only say that the request went through."""
_HOLDERS = frozenset(
    "metadata meta extra info metrics assessment critique judge judgement judgment reflection review validation "
    "verification".split()
)
"""Objects in which feedback may stand."""
_VALUE_KEYS = ("reward", "feedback", "user_feedback", "rating", "score", "thumbs_up", "thumbs", "value", "label")
_COMMENT_KEYS = ("comment", "text", "reason", "explanation", "feedback_comment", "feedback_text")
_SHOWN_NAME = re.compile(r"[A-Za-z][A-Za-z_ .-]{0,40}")


def rated(name: Any, value: Any, comment: Any = None) -> list[Feedback]:
    """Return the feedback that a named value gives. A missing value, or a measure such as latency, gives none."""
    words = name_words(str(name))
    if str(value).strip().lower() in _NO_VALUE or not _MEASURES.isdisjoint(words):
        return []
    verdict: Literal["positive", "negative", "unclear"] = "unclear"
    is_good = _is_good(words, value)
    if is_good is not None:
        verdict = "positive" if is_good else "negative"
    shown = f"{value:g}" if isinstance(value, float) else str(value).lower()
    label = str(name) if verdict == "unclear" else f"{name} {shown}"
    note = storable(comment) if isinstance(comment, str) and comment.strip() else None
    return [Feedback(verdict=verdict, label=storable(label), comment=note)]


def rated_by_label_or_score(name: Any, label: Any, score: Any, comment: Any = None) -> list[Feedback]:
    """Return the feedback of an evaluation that may have both. Only the label shows which end of the scale is good."""
    by_label = rated(name, label, comment)
    if by_label and by_label[0].verdict != "unclear":
        return by_label
    return rated(name, score, comment) or by_label


def unclear_doubt(feedback: Feedback) -> str:
    """Return the doubt that unclear feedback gives. Doubts are not scrubbed, so only a plain name is quoted."""
    rating = f'The rating "{feedback.label}"' if _SHOWN_NAME.fullmatch(feedback.label) else "A rating"
    return f"{rating} doesn't show whether the conversation was good or bad."


def _is_good(words: list[str], value: Any) -> bool | None:
    if isinstance(value, bool | str):
        label = "_".join(str(value).lower().replace("-", " ").split())
        if _NUMBER.fullmatch(str(value).strip()):
            return _is_good(words, float(value))
        if label in _GOOD_LABELS or label in _BAD_LABELS:
            return label in _GOOD_LABELS
        is_high = _TRUTHS.get(label)
    else:
        is_high = _is_high(words, value)
    high_is_good = _high_is_good(words)
    if is_high is None or high_is_good is None:
        return None
    return is_high == high_is_good


def _is_high(words: list[str], value: Any) -> bool | None:
    """Return at which end of its scale a number is, or None if it is in the middle or the scale is unknown."""
    if not isinstance(value, int | float) or not math.isfinite(value):
        return None
    if value <= 0:
        return False
    if "reward" in words:
        return True if value >= 0.5 else None
    is_of_five = value > 1 or (value == 1 and not _STARS.isdisjoint(words))
    if not is_of_five:
        return value >= 0.5
    if value <= 2:
        return False
    return True if 4 <= value <= 5 else None


def _high_is_good(words: list[str]) -> bool | None:
    """Return what a name says of its scale: True for "no_hallucination", and False for "not_helpful"."""
    has_fault = any(word.startswith(_FAULTS) for word in words)
    has_merit = any(word.startswith(_MERITS) for word in words)
    is_negated = not _NEGATIONS.isdisjoint(words)
    if has_fault and is_negated:
        return True
    if has_fault:
        return None if has_merit or not _TESTS.isdisjoint(words) else False
    if has_merit:
        return not is_negated
    return True if words and _PLAIN_WORDS.issuperset(words) else None


# Logs


def logged_feedback(record: Json) -> list[Feedback]:
    """Return the feedback that stands in a record of a log, or in its metadata."""
    found = []
    for key in _feedback_keys(tuple(record)):
        value = record[key]
        if key in _HOLDERS:
            found += logged_feedback(as_object(value))
        elif key in _OUTCOME_KEYS:
            found += rated(key, value) if value in (False, "false", "False") else []
        else:
            found += _read_feedback(
                key.removesuffix("_info"), value, first(record, *_COMMENT_KEYS[:1], "feedback_text")
            )
    return list({feedback.label: feedback for feedback in reversed(found)}.values())[::-1]


def with_right_calls(feedback: list[Feedback], actions: Any) -> list[Feedback]:
    """Return the feedback with the calls that a benchmark's task asks for, if those can all be read."""
    if not feedback or not isinstance(actions, list):
        return feedback
    calls = read_calls([as_object(action) for action in actions])
    if len(calls) < len(actions) or not all(call.tool for call in calls):
        return feedback
    right_calls = [Call(tool=storable(call.tool), params=storable(call.params or {})) for call in calls]
    return [feedback[0].replace(right_calls=right_calls), *feedback[1:]]


@lru_cache(maxsize=1000)
def _feedback_keys(keys: tuple[str, ...]) -> list[str]:
    rating_keys = [key for key in keys if _LOG_KEY.fullmatch(snake_case(key))]
    return [*rating_keys, *(key for key in keys if key in _OUTCOME_KEYS or key in _HOLDERS)]


def _read_feedback(name: str, value: Any, comment: Any) -> Iterator[Feedback]:
    """Yield the feedback in a bare value, in an object with a value, in one of several values, or in a list."""
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict) or not name.endswith("s"):  # A list of bare scores ranks passages.
                yield from _read_feedback(name, item, comment)
        return
    fields = as_object(value)
    if not fields:
        yield from rated(name, value, comment) if value not in ({}, "{}", "[]") else ()
        return
    key = next((key for key in _VALUE_KEYS if fields.get(key) is not None), None)
    if key:
        own_name = first(fields, "name", "key") or (name if key in ("value", "label") else key)
        yield from rated(own_name, fields[key], first(fields, *_COMMENT_KEYS))
    elif name != "annotations":  # OpenAI calls the citations in a message so.
        for key, item in fields.items():
            if not isinstance(item, str | dict | list) or str(item).lower() in _GOOD_LABELS | _BAD_LABELS:
                yield from rated(key, item, first(fields, *_COMMENT_KEYS))
