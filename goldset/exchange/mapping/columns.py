"""Which field a column fills, judged by its name."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from goldset.errors import InvalidError
from goldset.exchange.mapping.fields import ARGUMENTS, CALLS, CRITERIA, FIELDS, OURS, REFERENCE
from goldset.exchange.mapping.values import ADD_UP
from goldset.exchange.paths import EXTRA, short
from goldset.model.text import did_you_mean, name_words, normalise

Section = Literal["", "input", "expected", "labels"]


class Guess(NamedTuple):
    field: str
    rank: int
    """Of several columns for one field, the lowest fills it."""
    tentative: bool = False
    """Whether a value that doesn't fit only shows that the column means something else."""
    step: int | None = None
    """Which call the column is about, as in `tool_2` and `args_2`."""


@lru_cache(1 << 14)
def fold(name: str) -> str:
    """Without letter case, punctuation, a remark in brackets and a plural's s."""
    return re.sub(r"(?<=.)\([^()]*\)|[\W_]", "", normalise(name)).removesuffix("s")


def _by_name() -> dict[str, Guess]:
    table = {"name": Guess("id", 99, True)}
    for field, (_, names) in FIELDS.items():
        own = [] if field == ARGUMENTS else [short(field) + "?" * (field in ("context", EXTRA, OURS))]
        for rank, name in enumerate([field, *own, *names.split()]):
            table[fold(name)] = Guess(field, rank, name.endswith("?"))
    return table


_GUESSES = _by_name()
_ENVELOPES: dict[Section, str] = {
    "input": "input vars case input_data request payload",
    "expected": "output expected expected_output reference_output expectations expect ground_truth reference target "
    "agent_behavior user_response expected_behavior expected_result assertions checks",
    "labels": "metadata additional_metadata meta custom_column_key_values tags",
}
_SECTIONS = {fold(name): section for section, names in _ENVELOPES.items() for name in names.split()}
_PREFIX = re.compile(r"(input|output|reference_output|metadata)s?_", re.IGNORECASE)  # LangSmith's CSV
_ONE_NAME = re.compile(r"(\([^()]*+\)|[^,;|\t])++")  # Not a whole header, split at the wrong separator.
_OFFERED = frozenset({"tools", "functions"})
"""What the agent has, not what it must call."""
_ASKS = frozenset("question questions query queries prompt prompts utterance utterances input inputs message".split())
_ANSWERS = frozenset({"expected answer", "expected response", "correct answer", "reference answer", "ground truth"})
_REPLY = frozenset({"reply", "answer", "response", "output"})
_USED = frozenset({"to", "be", "call", "called", "use", "used", "invoked"})
"""As in "Expected tool to be called"."""
_ABOUT_QUERIES = frozenset(
    "system num max total rewritten id no number index count type category class source length tokens token "
    "score level language lang date time file files path template version style params parameters schema "
    "contains contain keywords format doc docs chunks context contexts sources pages".split()
)
_VAGUE = _GUESSES["problem"].rank
_LOOSE = 200
_NUMBERED = re.compile(r"(?:step)?(\D*)(\d\d?)(\D*)")


class Columns:
    def __init__(self, chosen: Mapping[str, str]) -> None:
        """`chosen` has the user's field for a column."""
        self.chosen = {_key(column): _field(field) for column, field in chosen.items()}
        self.unseen = {_key(column): column for column in chosen}
        self.guess = lru_cache(1 << 14)(self._guess)

    def asked(self, column: str) -> str | None:
        """The field that the user gave a column, named in full or by its last part."""
        for key in (_key(column), _key(short(column))) if self.chosen else ():
            if key in self.chosen:
                self.unseen.pop(key, None)
                return self.chosen[key]
        return None

    def opens(self, column: str) -> bool:
        """Whether an object under this name holds further columns."""
        if self.asked(column):
            return False
        if any(key.startswith(_key(column) + ".") for key in self.chosen):
            return True
        return len(parts := column.split(".")) <= 2 and all(fold(part) in _SECTIONS for part in parts)

    def rate(self, names: Iterable[object]) -> int:
        """How many fields these columns fill. 0 if none of them can hold a query."""
        texts = [name for name in names if isinstance(name, str) and len(name) < 200 and _ONE_NAME.fullmatch(name)]
        fields = {guess.field for guess in map(self.guess, texts) if guess}
        has_input = "query" in fields or any(
            section(name) == "input" or name.startswith("__expected") for name in texts
        )
        return len(fields | {"query"}) if has_input else 0

    def _guess(self, column: str) -> Guess | None:
        if field := self.asked(column):
            return Guess(field, -1)
        guess = usual_guess(column)
        return None if guess and guess.field in self.chosen.values() else guess


@lru_cache(1 << 14)
def section(column: str) -> Section:
    return _SECTIONS.get(fold(column.partition(".")[0]), "") if "." in column else ""


def inner_name(column: str) -> str:
    """Without the envelopes around it."""
    while section(column):
        column = column.partition(".")[2]
    return column


def is_sure(guess: Guess | None) -> bool:
    """Whether a column holds a query by any reading of its name."""
    return guess is not None and guess.field == "query" and guess.rank < _VAGUE


def usual_guess(column: str) -> Guess | None:
    if not (part := section(column)):
        if column.strip().lower() in _OFFERED:
            return None
        if (guess := _GUESSES.get(fold(column))) or not (prefix := _PREFIX.match(column)):
            return guess or _numbered(column) or _by_words(column)
        return usual_guess(f"{prefix[1]}.{column[prefix.end() :]}")
    name = inner_name(column)
    guess = _GUESSES.get(fold(name))
    if part == "expected":
        if fold(name) in ("text", "content", "message", "reply", "finalanswer", "finalresponse"):
            return Guess(REFERENCE, _LOOSE)
        guess = _GUESSES.get(fold(f"expected {name}")) or guess
        if not guess and (words := name_words(name)) and words[0] in _REPLY:
            guess = _about_reply(words[1:])
        if guess and guess.field.startswith(("id", "query", "history", "context", "metadata")):
            return None
    elif part == "input":
        guess = None if name.lower() in _OFFERED else guess or _by_words(name)
        is_label = guess and guess.field.startswith(("id", "metadata"))
        if guess and (is_label or (guess.tentative and guess.field in (CALLS, ARGUMENTS))):
            return None
    elif guess and (guess.field in ("query", "context", REFERENCE) or fold(name) == "name"):
        return guess._replace(rank=guess.rank + _LOOSE) if name.startswith("expected") else None
    return guess and guess._replace(rank=guess.rank + 1)


def _numbered(name: str) -> Guess | None:
    """Such as `tool_2`, "Tool 2 args" or `chunk_id_3`."""
    if not (match := _NUMBERED.fullmatch(fold(name))):
        return None
    stem, number = fold(match[1] + match[3]), int(match[2])
    guess = _GUESSES.get("arg" if stem in ("param", "parameter", "toolparam", "toolargument") else stem)
    if guess and guess.field in (CALLS, ARGUMENTS):
        return Guess(guess.field, guess.rank + _LOOSE, step=number)
    adds_up = guess and (guess.field == CRITERIA or FIELDS[guess.field].convert in ADD_UP)
    return guess._replace(rank=_LOOSE + number) if guess and adds_up else None


def _by_words(name: str) -> Guess | None:
    """Such as "Customer question"."""
    words = name_words(name)
    if len(words) > 1 and words[0] in ("expect", "expects"):
        return usual_guess(" ".join(["expected", *words[1:]]))
    if len(words) > 2 and words[-2] == "in" and words[-1] in _REPLY:
        return _about_reply(words[:-2])
    if len(words) > 1 and words[0] in _REPLY and (rule := _about_reply(words[1:])):
        return rule
    if len(words) > 1 and words[-1] == "expected":
        return _GUESSES.get(fold(" ".join(["expected", *words[:-1]])))
    if words[:1] == ["expected"] and (tools := _GUESSES.get(fold(" ".join(w for w in words if w not in _USED)))):
        return tools._replace(tentative=words[1] == "used") if tools.field == CALLS else None
    if len(name) > 50 or name.endswith(("?", "？", ".")) or not _ABOUT_QUERIES.isdisjoint(words):
        return None
    if " ".join(words[:2]) in _ANSWERS or name.endswith(("答案", "回答")):
        return Guess(REFERENCE, _LOOSE)
    if len(name) <= 6 and name.endswith(("问题", "問題", "質問", "질문")):
        return Guess("query", _VAGUE)
    if _ASKS.isdisjoint(words if len(words) <= 3 else words[:1]) or "expected" in words:
        return None
    return Guess("query", _VAGUE if words[-1] in _ASKS else _LOOSE)


def _about_reply(words: list[str]) -> Guess | None:
    """The rule in `reply_contains` or `must_contain_in_answer`."""
    guess = _GUESSES.get(fold(" ".join(words)))
    return guess if guess and guess.field.endswith((".contains", ".must_not_contain", ".matches")) else None


def _key(column: str) -> str:
    return ".".join(re.sub(r"[\s_-]", "", part) for part in normalise(column).split("."))


def _field(name: str) -> str:
    group, _, key = name.strip().removeprefix("metadata.").partition(".")
    if group in ("context", "extra") and key:
        return f"{'context' if group == 'context' else EXTRA}.{key}"
    if guess := _GUESSES.get(fold(name)):
        return guess.field
    known = [short(field) for field in FIELDS if field not in (OURS, ARGUMENTS)] + ["arguments"]
    raise InvalidError(f"--map: {name!r} is no field{did_you_mean(name, known) or '.'} Known: {', '.join(known)}")
