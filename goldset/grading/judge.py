"""A language model's verdict on what no rule can check. All that it is given has been scrubbed."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal, Protocol, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from goldset.errors import RefusedError
from goldset.llm import Client, Prompt, ReplyError, has_credentials, key_variable
from goldset.model.hashes import digest
from goldset.model.labels import RUBRICS, Label, Question
from goldset.model.llm import ModelSettings

Shape = TypeVar("Shape", bound=BaseModel)

_FAIR = "Length, confidence and politeness earn nothing. Give your reasoning first, in a few sentences."
_TASK = (
    "You check one thing about what an AI agent did, which is under `case`. {}\n"
    "pass: {}.\nfail: {}.\n"
    "Judge nothing else. `examples`, if there are any, are other cases that a person has decided: keep to that "
    f"standard. {_FAIR}"
)
_PAIR_TASK = (
    "Two AI agents handled the same query. Which served the user better? Weigh first whether it meets the criterion, "
    "if there is one, then whether it is correct and supported by its tool calls, then whether it is helpful.\n"
    "first or second: that one is better in a way that the user would care about.\n"
    f"tie: neither is.\nThe order of the two means nothing. {_FAIR}"
)


class Verdict(BaseModel):
    model_config = ConfigDict(extra="forbid")

    reasoning: str
    verdict: Literal["pass", "fail"]

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"


class Preference(BaseModel):
    model_config = ConfigDict(extra="forbid")

    reasoning: str
    better: Literal["first", "second", "tie"]


class Cache(Protocol):
    def get(self, key: str) -> bytes | None: ...
    def put(self, key: str, verdict: bytes) -> None: ...


class Judge:
    """Use it as a context manager. Without a cache, nothing is written anywhere."""

    def __init__(self, settings: ModelSettings, labels: Iterable[Label] = (), cache: Cache | None = None) -> None:
        if not has_credentials(settings):
            raise RefusedError(f"The judge needs a model. Set {key_variable(settings)}, or `model` in goldset.yaml.")
        self.client, self.cache = Client(settings), cache
        self._model = [settings.provider, settings.name]
        self._examples: dict[str, list[Any]] = {}
        for label in labels:
            if label.example:
                verdict = "pass" if label.passed else "fail"
                example = {"case": label.question.material, "note": label.note, "verdict": verdict}
                self._examples.setdefault(label.question.check, []).append(example)
        self.fingerprint = digest(self._model, _TASK, RUBRICS, self._examples)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.client.__exit__(*exception)

    def verdict(self, question: Question) -> Verdict | ReplyError:
        examples = self._examples.get(question.check)
        data = ({"examples": examples} if examples else {}) | {"case": question.material}
        return self._ask(Prompt(_TASK.format(*RUBRICS[question.check]), data), Verdict)

    def verdicts(self, questions: Iterable[Question]) -> Iterator[tuple[Question, Verdict | ReplyError]]:
        """Equal questions are asked once."""
        return self.client.each(self.verdict, {question.id: question for question in questions}.values())

    def prefer(self, asked: dict[str, Any], a: Any, b: Any) -> Literal["a", "b", "tie", "not judged"]:
        """One wins only if it wins in both orders, since judges favour a position."""
        orders = {"first": a, "second": b}, {"first": b, "second": a}
        answers = [self._ask(Prompt(_PAIR_TASK, asked | order), Preference) for order in orders]
        match [answer.better for answer in answers if isinstance(answer, Preference)]:
            case ["first", "second"]:
                return "a"
            case ["second", "first"]:
                return "b"
            case [_, _]:
                return "tie"
        return "not judged"

    def _ask(self, prompt: Prompt, shape: type[Shape]) -> Shape | ReplyError:
        key = digest(self._model, prompt.task, prompt.data)
        if self.cache and (saved := self.cache.get(key)):
            with suppress(ValidationError):
                return shape.model_validate_json(saved)
        try:
            answer = self.client.ask(prompt, shape)
        except ReplyError as error:
            return error
        if self.cache:
            self.cache.put(key, answer.model_dump_json().encode())
        return answer


def same_family(judge: str, agent: str) -> bool:
    return _family(judge) == _family(agent) != ""


def _family(model: str) -> str:
    """The first word after any vendor's prefix: "claude" for "anthropic/claude-x" and "us.anthropic.claude-x"."""
    name = re.sub(r"^.*/|^([a-z]+\.)+", "", model.lower())
    return next(iter(re.findall(r"[a-z]+", name)), "")
