"""OpenAI's chat completions, which llama.cpp, vLLM, Ollama and most gateways also serve."""

import os
from typing import Any

import httpx2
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

_FAILURES: dict[str, Failure] = {"length": "truncated", "content_filter": "refused"}


class OpenAiApi:
    def __init__(self, settings: ModelSettings) -> None:
        self._model = settings.name
        self.url = settings.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise EndpointError("OPENAI_API_KEY holds a character that no key has. Copy the whole key again.")
        self._http = httpx2.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx2.Timeout(REPLY_SECONDS, connect=CONNECT_SECONDS),
        )

    def complete(self, prompt: Prompt, shape: type[BaseModel]) -> Completion | Fault:
        schema = {"name": shape.__name__, "strict": True, "schema": _strict(shape.model_json_schema())}
        body = {
            "model": self._model,
            "max_completion_tokens": prompt.max_tokens,
            "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        try:
            response = self._http.post("chat/completions", json=body)
        except httpx2.RequestError:
            return Fault(None, {}, "")
        if not response.is_success:
            return Fault(response.status_code, response.headers, response.text)
        try:
            return _completion(response.json())
        except (ValueError, TypeError, LookupError, AttributeError):
            return Fault(response.status_code, {}, "")

    def close(self) -> None:
        self._http.close()


def _completion(body: Any) -> Completion:
    choice, used = body["choices"][0], body.get("usage") or {}
    failure = "refused" if choice["message"].get("refusal") else _FAILURES.get(choice.get("finish_reason"))
    usage = Usage(1, int(used.get("prompt_tokens") or 0), int(used.get("completion_tokens") or 0))
    return Completion(str(choice["message"].get("content") or ""), failure, usage)


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """Strict mode takes only closed objects whose properties are all required and have no default."""
    for model in schema, *schema.get("$defs", {}).values():
        if properties := model.get("properties"):
            model.update(additionalProperties=False, required=list(properties))
            for definition in properties.values():
                definition.pop("default", None)
    return schema
