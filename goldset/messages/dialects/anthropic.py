"""Anthropic Messages, and Bedrock's Converse, which has the same blocks under other names."""

from goldset.messages.calls import read_call
from goldset.messages.types import Dialect, RawResult
from goldset.messages.values import Json, result_in

_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use", "toolUse")
_SERVER_TOOLS = ("mcp", "web_search", "web_fetch", "code_execution", "bash_code_execution")
_RESULT_BLOCKS = ("tool_result", *(f"{tool}_tool_result" for tool in _SERVER_TOOLS))


def _result(block: Json) -> RawResult:
    value = result_in(block, "content", "result", "output")
    return RawResult(block.get("tool_use_id"), None, value, bool(block.get("is_error")))


def _converse_result(block: Json) -> RawResult:
    result = block["toolResult"]
    return RawResult(result.get("toolUseId"), None, result.get("content"), result.get("status") == "error")


DIALECT = Dialect(
    "anthropic",
    parts={
        **dict.fromkeys(_CALL_BLOCKS, read_call),
        **dict.fromkeys(_RESULT_BLOCKS, _result),
        "toolResult": _converse_result,
    },
)
