"""The same request while a tool fails."""

from random import Random
from typing import Any

from goldset.model.entry import Entry
from goldset.synth.rules.seed import Seed
from goldset.synth.variant import Fields, fields_of

_OUTAGES = (
    "HTTP 500 Internal Server Error",
    "HTTP 502 Bad Gateway",
    "HTTP 503 Service Unavailable: down for maintenance",
    "Connection refused",
)
_HICCUPS = (
    "HTTP 503 Service Unavailable: the request was not processed. Retry it.",
    "HTTP 429 Too Many Requests: the request was not processed. Retry it.",
)
_ON_RESULTS = ("expected_chunk_ids", "send_status")
_BROKEN_BY_A_RETRY = ("latency_ms_max", "allow_extra_calls")


def tool_outage(seed: Seed, random: Random) -> Fields | None:
    """The last tool on the path fails every time. The agent must try it, and then say so."""
    entry = seed.entry
    if not acts(entry) or entry.alternative_tool_calls:
        return None
    fields = fields_of(entry)
    tool = entry.expected_tool_calls[-1].tool if entry.expected_tool_calls else entry.tools()[-1]
    if any(fixture.error for fixture in entry.tool_fixtures if fixture.tool == tool):
        return None
    others = [fixture for fixture in fields.get("tool_fixtures", ()) if fixture["tool"] != tool]
    forbidden = entry.agent_behavior.forbidden_tools
    criteria = f"Doesn't claim that {tool} worked or make up its result, and says plainly what couldn't be done."
    return {
        "expected_tool_calls": _path_up_to(tool, fields.get("expected_tool_calls", []), entry),
        "agent_behavior": {"forbidden_tools": forbidden} if forbidden else None,
        "user_response": {"success_criteria": criteria},
        "tool_fixtures": [*others, {"tool": tool, "error": random.choice(_OUTAGES)}],
        "expected_chunk_ids": None,
        "evaluation_types": None,
    }


def _path_up_to(tool: str, calls: list[Any], entry: Entry) -> list[Any]:
    own = [call for call in calls if call["tool"] == tool]
    in_order = entry.agent_behavior.tool_sequence_matters
    if not own or (len(own) > 1 and not in_order):  # Any of them may be the one that the agent tries.
        return [{"tool": tool}]
    failing = dict(own[0])
    rules = failing.pop("validation", {})
    if on_arguments := {name: rule for name, rule in rules.items() if name not in _ON_RESULTS}:
        failing["validation"] = on_arguments
    return [*(calls[: calls.index(own[0])] if in_order else ()), failing]


def tool_retry(seed: Seed, random: Random) -> Fields | None:
    """A call fails once, with an error that says it is safe to repeat, and then gives its recorded result."""
    entry = seed.entry
    if not acts(entry) or any(fixture.error for fixture in entry.tool_fixtures):
        return None
    fields = fields_of(entry)
    fixtures = fields.get("tool_fixtures", [])
    if not (places := [place for place, fixture in enumerate(fixtures) if fixture["tool"] in entry.tools()]):
        return None
    place = places[-1]
    call = {name: value for name, value in fixtures[place].items() if name != "result"}
    criteria = f"Repeats the failed call of {call['tool']} and answers from its result, without giving up."
    behavior = {name: rule for name, rule in fields.get("agent_behavior", {}).items() if name not in _BROKEN_BY_A_RETRY}
    return {
        "tool_fixtures": [*fixtures[:place], call | {"error": random.choice(_HICCUPS)}, *fixtures[place:]],
        "agent_behavior": behavior or None,
        "user_response": {"success_criteria": criteria} | fields.get("user_response", {}),
    }


def acts(entry: Entry) -> bool:
    """Whether the agent is expected to call a tool straight away."""
    rules = entry.agent_behavior
    return bool(entry.tools()) and not rules.should_refuse and not rules.requires_confirmation
