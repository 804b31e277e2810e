"""Ask a model, retry what may pass, and validate the reply."""

import os
import random
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from queue import SimpleQueue
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError

from goldset.llm.provider import Completion, EndpointError, Fault, Prompt, Provider, ReplyError, Usage
from goldset.model.llm import ModelSettings

Shape = TypeVar("Shape", bound=BaseModel)
Item = TypeVar("Item")
Result = TypeVar("Result")

_CREDENTIALS = {
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "ANTHROPIC_FEDERATION_RULE_ID"),
    "openai": ("OPENAI_API_KEY",),
}
_ATTEMPTS = 5
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 120
_TOO_LONG = re.compile(r"too long|context[ _](length|size|window)", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.IGNORECASE)
_FENCED = re.compile(r"\A\s*```(?:json)?|```\s*\Z")


def has_credentials(settings: ModelSettings) -> bool:
    """Whether a model can be asked: there is a key, or a `base_url`, which may need none."""
    return bool(settings.base_url) or _has_key(settings)


def key_variable(settings: ModelSettings) -> str:
    """The environment variable to name in a message."""
    return _CREDENTIALS[settings.provider][0]


def _has_key(settings: ModelSettings) -> bool:
    return any(os.environ.get(name, "").strip() for name in _CREDENTIALS[settings.provider])


class Client:
    """May be shared by threads. Making one sends nothing."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings, self.usage = settings, Usage()
        self._provider = _provider(settings)
        self._counting, self._closed = threading.Lock(), threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self._provider.close()

    def ask(self, prompt: Prompt, shape: type[Shape]) -> Shape:
        """Raises `ReplyError` for a reply that is refused, cut short or not of this shape, or else `EndpointError`."""
        completion = self._complete(prompt, shape)
        with self._counting:
            self.usage += completion.usage
        text = _FENCED.sub("", completion.text)  # A server that ignores the schema may let Markdown through.
        if completion.failure:
            raise ReplyError(completion.failure, text)
        try:
            return shape.model_validate_json(text)
        except ValidationError:
            raise ReplyError("malformed", text) from None

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[tuple[Item, Result]]:
        """Each item with `work(item)` as it finishes, `concurrency` at a time. Items are drawn in this thread.

        After an exception no more work starts; what is under way is yielded, and then the exception is raised.
        """
        done: SimpleQueue[tuple[Item, Result] | Exception] = SimpleQueue()

        def run(item: Item) -> None:
            try:
                done.put((item, work(item)))
            except Exception as error:
                done.put(error)

        waiting, running, errors = iter(items), 0, list[Exception]()
        while True:
            if not errors:
                for item in islice(waiting, self.settings.concurrency - running):
                    # A pool's threads would keep the program alive after Ctrl-C until the model has answered.
                    threading.Thread(target=run, args=(item,), daemon=True).start()
                    running += 1
            if not running:
                break
            outcome, running = done.get(), running - 1
            if isinstance(outcome, Exception):
                errors.append(outcome)
            else:
                yield outcome
        if errors:
            raise errors[0]

    def _complete(self, prompt: Prompt, shape: type[BaseModel]) -> Completion:
        attempt = 0
        while isinstance(outcome := self._provider.complete(prompt, shape), Fault):
            if outcome.status == 413 or (outcome.status == 400 and _TOO_LONG.search(outcome.body)):
                raise ReplyError("too long")
            attempt += 1
            wait = _wait(outcome, attempt)
            if attempt == _ATTEMPTS or not _may_pass(outcome) or wait > _LONGEST_WAIT or self._closed.wait(wait):
                raise EndpointError(self._explain(outcome))
        return outcome

    def _explain(self, fault: Fault) -> str:
        """The server's own words are left out: they may quote the prompt or the key."""
        url = re.sub(r"(?<=//)[^/]*@|\?.*", "", self._provider.url).rstrip("/")  # Either part may hold a secret.
        name, status = self.settings.name, fault.status
        if status is None:
            return f"{url} can't be reached, or didn't answer in time. Check the network and model.base_url."
        if status == 402 or _NO_CREDIT.search(fault.body):
            advice = "The account has no credit left."
        elif status in (401, 403):
            advice = f"Check the key in {key_variable(self.settings)}, and that it may use {name}."
        elif status == 429:
            advice = "The rate limit is used up. Try again later, or lower model.concurrency in goldset.yaml."
        elif _may_pass(fault):
            advice = "Try again later."
        elif status in (400, 422):
            advice = f"Check that model.name in goldset.yaml ({name}) is a model there that has structured output."
        else:
            advice = f"Check model.provider, model.base_url and model.name ({name}) in goldset.yaml."
        oddly = ", but not as this API does" if status < 300 else ""
        return f"{url} answered with HTTP {status}{oddly}. {advice}"


def _may_pass(fault: Fault) -> bool:
    passing = fault.status is None or fault.status in (408, 409, 429) or fault.status >= 500
    return passing and not _NO_CREDIT.search(fault.body)


def _wait(fault: Fault, attempt: int) -> float:
    try:
        return max(0.0, float(fault.headers["retry-after"]))
    except (KeyError, ValueError):
        return _FIRST_WAIT * 2.0 ** (attempt - 1) * random.uniform(0.75, 1.25)


def _provider(settings: ModelSettings) -> Provider:
    from httpx2 import InvalidURL

    try:
        if settings.provider == "openai":
            from goldset.llm.openai_api import OpenAiApi

            return OpenAiApi(settings)
        from goldset.llm.anthropic_api import AnthropicApi

        return AnthropicApi(settings, has_key=_has_key(settings))
    except InvalidURL:
        raise EndpointError("The model's base URL is not a valid URL. Check model.base_url in goldset.yaml.") from None
