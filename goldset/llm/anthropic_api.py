"""Anthropic's Messages API, through its SDK."""

import os

import anthropic
from pydantic import BaseModel

from goldset.llm.provider import (
    CONNECT_SECONDS,
    REPLY_SECONDS,
    Completion,
    EndpointError,
    Failure,
    Fault,
    Prompt,
    Usage,
)
from goldset.model.llm import ModelSettings

_FAILURES: dict[str | None, Failure | None] = {
    "end_turn": None,
    "refusal": "refused",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
}


class AnthropicApi:
    def __init__(self, settings: ModelSettings, *, has_key: bool) -> None:
        self._model = settings.name
        try:
            self._sdk = anthropic.Anthropic(
                # A local server takes any key, and the SDK sends no request without one.
                api_key=None if has_key else "none",
                base_url=settings.base_url or os.environ.get("ANTHROPIC_BASE_URL") or None,
                timeout=anthropic.Timeout(REPLY_SECONDS, connect=CONNECT_SECONDS),
                max_retries=0,  # The SDK would obey a Retry-After of hours, and couldn't be stopped meanwhile.
                open_telemetry=False,
            )
        except anthropic.AnthropicError as error:
            raise EndpointError(f"Anthropic's credentials can't be read: {error}") from None
        self.url = str(self._sdk.base_url)

    def complete(self, prompt: Prompt, shape: type[BaseModel]) -> Completion | Fault:
        try:
            # `parse()` would hide why a reply ended, and what it cost.
            response = self._sdk.messages.with_raw_response.create(
                model=self._model,
                max_tokens=prompt.max_tokens,
                system=prompt.system,
                messages=[{"role": "user", "content": prompt.user}],
                output_config={"format": {"type": "json_schema", "schema": anthropic.transform_schema(shape)}},
            )
        except anthropic.APIStatusError as error:
            return Fault(error.status_code, error.response.headers, error.response.text)
        except anthropic.APIConnectionError:
            return Fault(None, {}, "")
        except anthropic.AnthropicError as error:
            raise EndpointError(f"Anthropic's SDK sent no request: {error}") from None
        try:
            message = response.parse()
            text = "".join(block.text for block in message.content if block.type == "text")
            usage = Usage(1, int(message.usage.input_tokens), int(message.usage.output_tokens))
        except (ValueError, TypeError, AttributeError):
            return Fault(response.status_code, {}, "")
        return Completion(text, _FAILURES.get(message.stop_reason, "malformed"), usage)

    def close(self) -> None:
        self._sdk.close()
