"""Answer an agent's tool calls from an entry's fixtures."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

from goldset.errors import GoldsetError
from goldset.grading.values import differing
from goldset.model.entry import Case

Fixture = Mapping[str, Any]


def fixtures_of(case: Case) -> list[dict[str, Any]]:
    """As an agent gets them: each names the params that the entry leaves loose, which no new call would repeat."""
    fixtures = [fixture.to_dict() for fixture in case.tool_fixtures]
    for fixture in fixtures:
        loose = {name for call in case.calls() if call.tool == fixture["tool"] for name in call.validation.loose_params}
        if own := sorted(loose.intersection(fixture.get("params", ()))):
            fixture["loose_params"] = own
    return fixtures


def answers(fixture: Fixture, tool: str, params: dict[str, Any]) -> bool:
    different = differing(fixture.get("params") or {}, params) if fixture["tool"] == tool else None
    return different is not None and all(name in fixture.get("loose_params", ()) for name in different)


class Replay:
    """Stands in for the tools during one turn, and records the calls.

    def agent(query, fixtures):
        tools = goldset.Replay(fixtures)
        order = tools.call("get_order", {"order_id": "A-1042"})
        return {"tool_calls": tools.calls, "response": f"It is {order['status']}."}
    """

    class Error(GoldsetError):
        """A replayed fault, or a call that no fixture answers."""

    def __init__(self, fixtures: Case | Iterable[Fixture]) -> None:
        self._fixtures = fixtures_of(fixtures) if isinstance(fixtures, Case) else list(fixtures)
        self._used: set[int] = set()
        self.calls: list[dict[str, Any]] = []

    def covers(self, tool: str, params: dict[str, Any] | None = None) -> bool:
        """Whether a fixture answers this call."""
        return any(answers(fixture, tool, params or {}) for fixture in self._fixtures)

    def call(self, tool: str, params: dict[str, Any] | None = None) -> Any:
        """The fixtures that answer a call are used in order, and the last of them again and again."""
        call: dict[str, Any] = {"tool": tool, "params": deepcopy(params or {})}
        self.calls.append(call)
        fixture = self._next(tool, call["params"]) or {"error": f"No fixture answers this call of {tool}."}
        if fixture.get("error"):
            call["error"] = fixture["error"]
            raise self.Error(fixture["error"])
        call["result"] = fixture.get("result")
        return deepcopy(call["result"])

    def _next(self, tool: str, params: dict[str, Any]) -> Fixture | None:
        if not (places := [i for i, fixture in enumerate(self._fixtures) if answers(fixture, tool, params)]):
            return None
        self._used.add(place := next((i for i in places if i not in self._used), places[-1]))
        return self._fixtures[place]
