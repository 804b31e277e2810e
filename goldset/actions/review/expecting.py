"""Make what the agent did into what a case expects. The case is JSON, since it may be invalid while it is edited."""

from typing import Any

from goldset.actions.add_from_trace import proposer_for
from goldset.actions.context import Context
from goldset.errors import InvalidError
from goldset.model.draft import Draft, Observed, ObservedCall


def on_offer(case: Draft) -> Observed:
    """What the agent did. An entry keeps no observation, so there its fixtures stand in."""
    return case.observed or Observed(tool_calls=[ObservedCall(**fixture.to_dict()) for fixture in case.tool_fixtures])


def place_of(call: ObservedCall, case: dict[str, Any]) -> int | None:
    """The place of the expected call that was taken from this one."""
    for place, expected in enumerate(case.get("expected_tool_calls", ())):
        if expected["tool"] == call.tool and expected.get("params", {}) == (call.params or {}):
            return place
    return None


def toggle_call(context: Context, case: dict[str, Any], seen: Observed, number: int) -> None:
    """Expect one call as a good trace would propose it, in the order of the run. If it is expected already, it goes."""
    if not 0 <= number < len(seen.tool_calls):
        raise InvalidError("The agent made no such call.")
    call, expected = seen.tool_calls[number], case.setdefault("expected_tool_calls", [])
    if (place := place_of(call, case)) is not None:
        del expected[place]
        return
    proposal = proposer_for(context).expectation(Observed(tool_calls=[call.replace(error=None)]))
    # A notepad or a calculator is never proposed, but a person may ask for it.
    [taken] = proposal["expected_tool_calls"] or [{"tool": call.tool, "params": call.params or {}}]
    later = [place for other in seen.tool_calls[number + 1 :] if (place := place_of(other, case)) is not None]
    expected.insert(min(later, default=len(expected)), taken)


def expect_all(context: Context, case: dict[str, Any], seen: Observed) -> None:
    """As a good trace would propose it. Rules that the proposal says nothing of stay."""
    for name, value in proposer_for(context).expectation(seen).items():
        case[name] = case.get(name, {}) | value if isinstance(value, dict) else value
