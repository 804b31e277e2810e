"""Which field a column fills, judged by its name."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from goldset.exchange.dotted import ARGUMENTS, CALLS, CRITERIA, EXTRA, OURS, REFERENCE, short
from goldset.exchange.mapping.fields import FIELDS, TRANSLATED_FIELDS, is_list
from goldset.model.entry import EXPECTATION_FIELDS
from goldset.model.text import name_words, normalise

Envelope = Literal["", "input", "expected", "labels"]
"""What the columns inside an object such as `input` or `metadata` are about."""

CHOSEN = -1
"""The rank of a column that `--map` names."""
FAR_FETCHED = 200
"""A rank after those of all the listed names."""
CACHED_NAMES = 1 << 14
_LONGEST_PHRASE = 50
_LONGEST_CJK_NAME = 6
"""In characters. A longer text is a sentence that happens to hold a known word."""
_REMARK = re.compile(r"(?<=.)\(([^()]*)\)")


class Guess(NamedTuple):
    field: str
    rank: int = 0
    """Of several columns for one field, the lowest fills it."""
    tentative: bool = False
    """Whether a value that doesn't fit only shows that the column means something else."""
    step: int | None = None
    """Which call the column is about, as in `tool_2` and `args_2`."""


@lru_cache(CACHED_NAMES)
def fold(name: str) -> str:
    """Without letter case, punctuation, a remark in brackets and a plural's s."""
    return re.sub(rf"{_REMARK.pattern}|[\W_]", "", normalise(name)).removesuffix("s")


def _listed_names() -> dict[str, Guess]:
    table = {"name": Guess("id", FAR_FETCHED, tentative=True)}
    for field, (_, names) in FIELDS.items():
        own = f"{short(field)}?" if field in ("context", "today", EXTRA, OURS) else short(field)
        for rank, name in enumerate([field, *([] if field == ARGUMENTS else [own]), *names.split()]):
            table[fold(name)] = Guess(field, rank, name.endswith("?"))
    for field, names in TRANSLATED_FIELDS.items():
        for rank, name in enumerate([short(field), *names.split()], FAR_FETCHED):
            table[fold(name)] = Guess(field, rank)
    return table


_LISTED = _listed_names()
_VAGUE = _LISTED["problem"].rank
"""From this name on, those of the query may mean something else."""
_ENVELOPE_NAMES: dict[Envelope, str] = {
    "input": "input vars case input_data request payload",
    "expected": "output expected expected_output reference_output expectations expect ground_truth reference target "
    "agent_behavior user_response expected_behavior expected_result assertions checks expects assert asserts",
    "labels": "metadata additional_metadata meta custom_column_key_values tags",
}
ENVELOPES = {fold(name): envelope for envelope, names in _ENVELOPE_NAMES.items() for name in names.split()}
_PREFIX = re.compile(r"(input|output|reference_output|metadata)s?_", re.IGNORECASE)  # LangSmith's CSV
_NUMBERED = re.compile(r"(?:step)?(\D*)(\d\d?)(\D*)")
_DENIALS = set(
    "actual observed predicted generated not don never forbidden disallowed banned avoid wrong incorrect bad".split()
)
_OF_THE_AGENT = set("agent assistant bot chatbot model llm ai gpt current got given used called available".split())
_MAY_BE_OBSERVED = (CALLS, ARGUMENTS, REFERENCE, "expected_chunk_ids")
_SAYS_EXPECTED = re.compile(r"expect|gold|reference|ideal|(?<!in)correct|target|truth|should", re.IGNORECASE)
_RULE_WORDS = frozenset(
    "must should forbid forbidden assert assertion assertions contain contains matches required disallowed "
    "require check checks judge grader graders scorers tolerance equals "
    "answerable unanswerable refuse refusal abstain".split()
)
_BOUND_WORDS = frozenset("min max not any all allowed".split())
_EXPECTATION_WORDS = frozenset(
    "expect expects expected expectation expectations gold golden ideal truth oracle".split()
)
_HISTORY = re.compile(
    r"(\w+_)?(history|dialog|dialogue|transcript|setup|preamble)(_\w+)?|context(_messages|_turns)"
    r"|(prior|previous|preceding|earlier)_(context|conversation|questions?|queries|query|turn|message)"
)
_OFFERED = {"tools", "functions"}
"""What the agent has, not what it must call."""
_EXPECTED = re.compile(r"\A(expects?|gold|golden|reference|ideal|correct|target|ground truth) ")
_QUERY_WORDS = set("question questions query queries prompt prompts utterance utterances input inputs message".split())
_ANSWERS = {"expected answer", "expected response", "correct answer", "reference answer", "ground truth"}
_REPLY = {"reply", "answer", "response", "output"}
_USED = {"to", "be", "call", "called", "use", "used", "invoked"}
"""As in "Expected tool to be called"."""
_ABOUT_QUERIES = set(
    "system num max total rewritten id no number index count type category class source length tokens token "
    "score level language lang date time file files path template version style params parameters schema "
    "contains contain keywords format doc docs chunks context contexts sources pages".split()
)


def listed_guess(*words: str) -> Guess | None:
    return _LISTED.get(fold(" ".join(words)))


@lru_cache(CACHED_NAMES)
def usual_guess(column: str) -> Guess | None:
    """Return the field that a column's name stands for.

    Words in brackets are a remark, unless they complete the name or say that the column is no expectation.
    """
    guess = _plain_guess(column)
    remark = " ".join(_REMARK.findall(column))
    if not remark:
        return guess
    name = _REMARK.sub("", column)
    words = name_words(remark)
    completed = listed_guess(remark, name) or listed_guess(name, remark)
    if not completed and words[:1] in (["must"], ["should"]):
        completed = listed_guess(remark)
    if not guess:
        return completed
    if guess.field not in _MAY_BE_OBSERVED:
        return completed if completed and completed.field.startswith(EXPECTATION_FIELDS) else guess

    denials = _DENIALS | _OF_THE_AGENT
    if says_expected(column):
        denials = _DENIALS if len(words) < 3 else set()  # A longer remark is a sentence, in which "not" denies nothing.
    return completed or (guess if denials.isdisjoint(words) else None)


def says_expected(column: str) -> bool:
    """Return whether the name rules out that the column holds what the agent did, as `answer` or `tool_calls` may."""
    return bool(_SAYS_EXPECTED.search(column))


@lru_cache(CACHED_NAMES)
def looks_like_expectation(column: str) -> bool:
    """Return whether a column seems to say what the agent must do, be that a rule of goldset's or not."""
    words = name_words(column)
    if envelope_of(column) == "expected" or words[:1] == ["reference"]:
        return True
    if words[-1:] == ["format"] and not _REPLY.isdisjoint(words):
        return True
    return not _EXPECTATION_WORDS.isdisjoint(words) or not _RULE_WORDS.isdisjoint(words)


def looks_like_rule(key: str) -> bool:
    """Return whether a key of an expected output is a rule about it, as `min_results` is, and not a part of it."""
    words = name_words(key)
    if len(words) > 1 and (words[0] == "no" or not _BOUND_WORDS.isdisjoint(words)):
        return True
    return not _RULE_WORDS.isdisjoint(words)


@lru_cache(CACHED_NAMES)
def looks_like_history(column: str) -> bool:
    return bool(_HISTORY.fullmatch("_".join(name_words(inner_name(column)))))


def looks_like_fixture(column: str) -> bool:
    """Return whether a column seems to say what the agent's tools return in this case."""
    return not {"stub", "stubs", "mock", "mocks", "mocked", "fixture", "fixtures"}.isdisjoint(name_words(column))


def is_one_tool(column: str) -> bool:
    """Return whether a column is named for a single tool or call."""
    return short(column).lower().endswith(("tool", "call", "tool_name", "tool name"))


def _plain_guess(column: str) -> Guess | None:
    if envelope_of(column):
        return _in_envelope(envelope_of(column), inner_name(column))
    if column.strip().lower() in (*_OFFERED, "turn"):  # A `turn` says which one is meant, unlike `turns`.
        return None
    guess = listed_guess(column)
    prefix = _PREFIX.match(column)
    if prefix and not guess:
        return usual_guess(f"{prefix[1]}.{column[prefix.end() :]}")
    return guess or _numbered(column) or _by_words(column)


def is_sure_query(guess: Guess | None) -> bool:
    """Whether a column holds a query by any reading of its name."""
    return guess is not None and guess.field == "query" and guess.rank < _VAGUE


def envelope_of(column: str) -> Envelope:
    outer, dot, _ = column.partition(".")
    return ENVELOPES.get(fold(outer), "") if dot else ""


def inner_name(column: str) -> str:
    """Without the envelopes around it."""
    while envelope_of(column):
        column = column.partition(".")[2]
    return column


def _in_envelope(envelope: Envelope, name: str) -> Guess | None:
    """Return the field of a name inside an envelope. It must belong there, and ranks after the same name outside."""
    guess = listed_guess(name)
    if envelope == "expected":
        if fold(name) in ("text", "content", "message", "reply", "finalanswer", "finalresponse"):
            return Guess(REFERENCE, FAR_FETCHED)
        guess = listed_guess("expected", name) or guess or _about_reply(name_words(name))
        if guess and guess.field.startswith(("id", "query", "history", "context", "metadata")):
            return None
    elif envelope == "input":
        if name.lower() in _OFFERED:
            return None
        guess = guess or _by_words(name)
        if guess and (guess.field.startswith(("id", "metadata")) or (guess.tentative and CALLS in guess.field)):
            return None
    elif guess and (guess.field in ("query", "context", REFERENCE) or fold(name) == "name"):
        return guess._replace(rank=guess.rank + FAR_FETCHED) if name.startswith("expected") else None
    return guess._replace(rank=guess.rank + 1) if guess else None


def _numbered(name: str) -> Guess | None:
    """Return the field of a name such as `tool_2`, "Tool 2 args" or `chunk_id_3`."""
    match = _NUMBERED.fullmatch(fold(name))
    if not match:
        return None
    stem = fold(match[1] + match[3])
    number = int(match[2])
    guess = _LISTED.get("arg" if stem in ("param", "parameter", "toolparam", "toolargument") else stem)
    if guess and guess.field in (CALLS, ARGUMENTS):
        return Guess(guess.field, guess.rank + FAR_FETCHED, step=number)
    if guess and (guess.field == CRITERIA or is_list(guess.field)):
        return guess._replace(rank=FAR_FETCHED + number)
    return None


def _by_words(name: str) -> Guess | None:
    """Return the field of a name that is not listed, judged by the words in it."""
    words = name_words(name)
    guess = _about_reply(words) or _about_expectation(words)
    if guess:
        return guess
    is_sentence = len(name) > _LONGEST_PHRASE or name.endswith(("?", "？", "."))
    if is_sentence or not _ABOUT_QUERIES.isdisjoint(words):
        return None
    if " ".join(words[:2]) in _ANSWERS or name.endswith(("答案", "回答")):
        return Guess(REFERENCE, FAR_FETCHED)
    if len(name) <= _LONGEST_CJK_NAME and name.endswith(("问题", "問題", "質問", "질문")):
        return Guess("query", _VAGUE)
    # "Customer question" and "Questions asked by the customer", but no sentence that merely holds such a word.
    leading_words = words if len(words) <= 3 else words[:1]
    if _QUERY_WORDS.isdisjoint(leading_words) or "expected" in words or "expect" in words:
        return None
    return Guess("query", _VAGUE if words[-1] in _QUERY_WORDS else FAR_FETCHED)


def _about_expectation(words: list[str]) -> Guess | None:
    """Return the field of a name such as `golden_tool_calls`, "Answer expected" or "Expected tool to be called"."""
    if words[-1:] == ["expected"]:
        words = ["expected", *words[:-1]]
    words = _EXPECTED.sub("expected ", " ".join(words)).split()
    if len(words) < 2 or words[0] != "expected":
        return None
    guess = listed_guess(*words) or _about_reply(words[1:])
    if guess:
        return guess
    guess = listed_guess(*(word for word in words if word not in _USED))
    if guess and guess.field == CALLS:
        return guess._replace(tentative=words[1] == "used")
    return None


def _about_reply(words: list[str]) -> Guess | None:
    """Return the rule in a name such as `reply_contains` or `must_contain_in_answer`."""
    guess = None
    if len(words) > 2 and words[-2] == "in" and words[-1] in _REPLY:
        guess = listed_guess(*words[:-2])
    elif words and words[0] in _REPLY:
        guess = listed_guess(*words[1:])
    is_on_wording = guess and guess.field.endswith(("contains", "contains_any", "must_not_contain", "matches"))
    return guess if is_on_wording else None
