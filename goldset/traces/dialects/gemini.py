"""Gemini and Google ADK, in snake case or camel case."""

from typing import Any

from goldset.traces.speech import Call, Dialect, Result
from goldset.traces.values import Json, first


def call(part: Json) -> Call:
    fields = first(part, "function_call", "functionCall")
    return Call(fields.get("id"), fields.get("name"), fields.get("args") or {})


def _result(part: Json) -> Result:
    fields = first(part, "function_response", "functionResponse")
    return Result(fields.get("id"), fields.get("name"), fields.get("response"))


def _request(request: Json) -> Any:
    config = request.get("config") or request
    system, contents = first(config, "system_instruction", "systemInstruction"), request["contents"]
    return [
        {"role": "system", "content": system.get("parts") if type(system) is dict else system},
        [_content(item) for item in (contents if type(contents) is list else [contents])],
    ]


def _content(item: Any) -> Any:
    return {**item, "role": item.get("role") or "user"} if type(item) is dict else {"role": "user", "content": item}


def _event(event: Json) -> Any:
    content = event["content"]
    if type(content) is not dict or "parts" not in content or event.get("partial"):
        return None
    return {**content, "role": content.get("role") or ("user" if event.get("author") == "user" else "model")}


DIALECT = Dialect(
    "gemini",
    parts={"functionCall": call, "function_response": _result, "functionResponse": _result},
    envelopes={
        "contents": _request,
        "candidates": lambda response: response["candidates"][:1] if type(response["candidates"]) is list else None,
        "content": _event,
        "new_message": lambda run: _content(run["new_message"]),
    },
)
