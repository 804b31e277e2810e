"""Structured replies from a language model.

    if has_credentials(settings):
        with Client(settings) as client:
            verdict = client.ask(Prompt("Judge the reply.", {"reply": text}), Verdict)

`Verdict` is a pydantic model with no free-form objects: no `dict` and no `Any`. `ask` raises `ReplyError` where
this one request came to nothing, and `EndpointError` where no other would do better. `Client.each` asks in parallel.
"""

from goldset.llm.client import Client, has_credentials, key_variable
from goldset.llm.provider import EndpointError, Prompt, ReplyError, Usage

__all__ = ["Client", "EndpointError", "Prompt", "ReplyError", "Usage", "has_credentials", "key_variable"]
