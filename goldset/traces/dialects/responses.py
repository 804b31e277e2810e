"""OpenAI Responses, where calls and results are items beside the messages."""

from typing import Any

from goldset.traces.dialects import gemini
from goldset.traces.speech import Call, Dialect, Part, Result
from goldset.traces.values import Json, first

_HOSTED_TOOLS = ("web_search", "file_search", "code_interpreter", "image_generation")


def _call(item: Json) -> Call:
    if "function_call" in item:  # Gemini has a part of the same name.
        return gemini.call(item)
    return Call(first(item, "call_id", "id"), item.get("name"), first(item, "arguments", "input"))


def _result(item: Json) -> Result:
    return Result(item.get("call_id"), item.get("name"), item.get("output"))


def _hosted(item: Json) -> list[Part]:
    """A tool that the provider ran: one item is both call and result."""
    tool = item.get("name") or item["type"].removesuffix("_call")
    arguments = first(item, "arguments", "action") or {key: item[key] for key in ("queries", "code") if key in item}
    failed = item.get("status") == "failed" or bool(item.get("error"))
    value = first(item, "error", "output", "results", "outputs")
    return [Call(item.get("id"), tool, arguments), Result(item.get("id"), tool, value, failed)]


def _request(request: Json) -> Any:
    items = request["input"]
    if type(items) is str and request.keys() & {"model", "instructions", "previous_response_id"}:
        items = [{"role": "user", "content": items}]
    return [{"role": "system", "content": request.get("instructions")}, items] if type(items) is list else None


DIALECT = Dialect(
    "responses",
    parts={
        "function_call": _call,
        "custom_tool_call": _call,
        "function_call_output": _result,
        "custom_tool_call_output": _result,
        "mcp_call": _hosted,
        **{f"{tool}_call": _hosted for tool in _HOSTED_TOOLS},
    },
    envelopes={
        "output": lambda response: response["output"] if type(response["output"]) in (list, dict) else None,
        "input": _request,
    },
)
