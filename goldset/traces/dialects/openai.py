"""OpenAI Chat Completions, whose `tool_calls` and `tool` messages most other dialects borrow."""

from typing import Any

from goldset.traces.speech import Call, Dialect, Result
from goldset.traces.values import Json, decode, first


def tool_calls(message: Json) -> list[Call]:
    calls = message.get("tool_calls") or message.get("toolCalls") or message.get("function_call")
    if not calls:
        extra = message.get("additional_kwargs")
        return tool_calls(extra) if type(extra) is dict else []
    calls = decode(calls)
    if type(calls) is dict and "tool_calls" in calls:  # DSPy's list is an object.
        return tool_calls(calls)
    return [tool_call(decode(call)) for call in (calls if type(calls) is list else [calls]) if call]


def tool_call(call: Json) -> Call:
    function = call.get("function") or call.get("custom")
    function = function if type(function) is dict else call
    return Call(
        call.get("id") or first(call, "call_id", "tool_call_id", "toolCallId"),
        function.get("name") or first(function, "toolName", "tool_name", "function"),
        function.get("arguments") or first(function, "arguments", "args", "input", "parameters"),
    )


def tool_result(message: Json, content: Any) -> Result | None:
    id = first(message, "tool_call_id", "toolCallId", "call_id")
    if id is None and type(extra := message.get("additional_kwargs")) is dict:
        id = extra.get("tool_call_id")
    if id is None and _is_definition(content):
        return None
    failed = message.get("status") == "error" or bool(message.get("is_error"))
    return Result(id or message.get("id"), first(message, "name", "tool_name"), content, failed)


def _is_definition(content: Any) -> bool:
    """Langfuse lists the tools that a model was offered as tool messages."""
    return type(content) is dict and (content.get("type") == "function" or "input_schema" in content)


def _request(request: Json) -> Any:
    system = first(request, "system", "instructions", "system_prompt")
    return [{"role": "system", "content": system}, request["messages"]] if system else request["messages"]


def _choices(response: Json) -> Any:
    choices = response["choices"]
    return choices[:1] if type(choices) is list else None


def _choice(choice: Json) -> Any:
    message = choice["message"]
    if type(message) is str and ("finish_reason" in choice or (len(choice) == 1 and message.startswith('[{"'))):
        return {"role": "assistant", "content": message}  # Strands gives only the content.
    if type(message) is not dict:
        return None
    return {"role": "assistant", **message} if choice.keys() & {"finish_reason", "index"} else message


DIALECT = Dialect(
    "openai",
    parts={"refusal": lambda part: part.get("refusal")},
    envelopes={
        "messages": _request,
        "choices": _choices,
        "message": _choice,
        "tool_calls": lambda reply: None if "type" in reply else {**reply, "role": "assistant"},
    },
)
