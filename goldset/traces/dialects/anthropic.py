"""Anthropic Messages, and Bedrock's Converse, which has the same blocks under other names."""

from goldset.traces.speech import Call, Dialect, Result
from goldset.traces.values import Json

_SERVER_TOOLS = ("mcp", "web_search", "web_fetch", "code_execution", "bash_code_execution")


def _call(block: Json) -> Call:
    return Call(block.get("id"), block.get("name"), block.get("input"))


def _result(block: Json) -> Result:
    return Result(block.get("tool_use_id"), None, block.get("content"), bool(block.get("is_error")))


def _converse_call(block: Json) -> Call:
    use = block["toolUse"]
    return Call(use.get("toolUseId"), use.get("name"), use.get("input"))


def _converse_result(block: Json) -> Result:
    result = block["toolResult"]
    return Result(result.get("toolUseId"), None, result.get("content"), result.get("status") == "error")


DIALECT = Dialect(
    "anthropic",
    parts={
        **dict.fromkeys(("tool_use", "server_tool_use", "mcp_tool_use"), _call),
        **dict.fromkeys(("tool_result", *(f"{tool}_tool_result" for tool in _SERVER_TOOLS)), _result),
        "toolUse": _converse_call,
        "toolResult": _converse_result,
    },
)
