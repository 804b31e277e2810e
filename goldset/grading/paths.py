"""One expected path against the calls that were made: selection, arguments and sequence, each apart."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import groupby

from goldset.grading.arguments import call_checks
from goldset.grading.replay import answers, fixtures_of
from goldset.grading.values import check, oddly_named, quote
from goldset.model.draft import ObservedCall
from goldset.model.entry import Case
from goldset.model.expectations import AgentBehavior, ToolCall
from goldset.model.grades import Check
from goldset.model.text import count

Options = list[list[int]]
"""For each expected call, the places of the calls that could be it."""


def made_calls(case: Case, calls: Sequence[ObservedCall]) -> list[int]:
    """A call that failed counts as made only where the fixtures say that it can't succeed."""
    fixtures = fixtures_of(case) if any(call.error for call in calls) else []

    def must_fail(call: ObservedCall) -> bool:
        own = [fixture for fixture in fixtures if answers(fixture, call.tool, call.params or {})]
        return bool(own and own[-1].get("error"))

    return [place for place, call in enumerate(calls) if not call.error or must_fail(call)]


def check_of_calls(name: str, passed: bool, expected: str, calls: Sequence[ObservedCall], lead: str = "got") -> Check:
    """Its failure names the calls."""
    shown = _listed(f"{call.tool} (failed)" if call.error else call.tool for call in calls) or "no tool call"
    return check(name, passed, expected, f"{lead} {shown}", quotes=oddly_named(calls))


def _listed(names: Iterable[str], between: str = ", ") -> str:
    """A name that repeats is given once, as in "get_order (3 times)"."""
    runs = ((name, len(list(run))) for name, run in groupby(names))
    return between.join(f"{name} ({times} times)" if times > 1 else name for name, times in runs)


class Alignment:
    """Which call stands for which expected one. A tool may repeat, so the first that fits is not always right.

    Throughout, `i` is a place in the expected path and `j` a place in the calls.
    """

    def __init__(self, path: Sequence[ToolCall], calls: Sequence[ObservedCall], made: list[int]) -> None:
        self.path, self.calls = path, calls
        made = sorted(made, key=lambda j: bool(calls[j].error))  # Of two that fit, the one that succeeded is taken.
        self._checks = [{j: call_checks(one, calls[j]) for j in made if calls[j].tool == one.tool} for one in path]
        self._named = [list(row) for row in self._checks]
        self._fitting = [[j for j in row if not any(_faults(row[j]))] for row in self._checks]
        self.pairs = _matching(self._fitting)
        self._fitting_pairs = len(self.pairs)
        self._pair_the_rest()

    def _pair_the_rest(self) -> None:
        """With the calls of the same tool that have the fewest faults, so that those are what is reported."""
        near = ((_faults(found), i, j) for i, row in enumerate(self._checks) for j, found in row.items())
        for _, i, j in sorted(near):
            if i not in self.pairs and j not in self.pairs.values():
                self.pairs[i] = j

    def checks(self, rules: AgentBehavior) -> list[Check]:
        found = [self._selection(rules)]
        for i, j in sorted(self.pairs.items()):
            found += self._checks[i][j]
        if rules.tool_sequence_matters and len(self.pairs) > 1:
            found.append(self._sequence())
        return found

    def _selection(self, rules: AgentBehavior) -> Check:
        """A failure names only the tools that were called too seldom, or a long path would hide them."""
        names, paired = [call.tool for call in self.path], set(self.pairs.values())
        if lacking := dict.fromkeys(name for i, name in enumerate(names) if i not in self.pairs):
            wanted = (f"{count(names.count(name), 'call')} of {name}" for name in lacking)
            return check_of_calls("tool_selection", False, " and ".join(wanted), self.calls)
        # A failed attempt at an expected tool is no extra call: trying again is right.
        extra = any(j not in paired and not (call.error and call.tool in names) for j, call in enumerate(self.calls))
        only = f"no call but {_listed(names)}" if names else "no tool call"
        return check_of_calls("tool_selection", rules.allow_extra_calls or not extra, only, self.calls)

    def _sequence(self) -> Check:
        """Of the calls that are there, so that a missing one or a wrong argument isn't reported twice."""
        if _most_in_order(self._named) < len(self.pairs):
            order = _listed((call.tool for call in self.path), " then ")
            return check_of_calls("tool_sequence", False, order, self.calls)
        if _most_in_order(self._fitting) == self._fitting_pairs:
            return check("tool_sequence", True, "", "")
        order = " then ".join(f"{call.tool} {quote(call.compared_params)}" for call in self.path)
        got = ", ".join(f"{call.tool} {quote(call.params or {})}" for call in self.calls)
        return check("tool_sequence", False, order, f"got {got}", quotes=True)


def _faults(checks: list[Check]) -> tuple[int, int]:
    """For sorting: wrong arguments weigh more than the other rules."""
    failed = [one.name for one in checks if one.status == "failed"]
    return failed.count("tool_arguments"), len(failed)


def _matching(options: Options) -> dict[int, int]:
    """A largest matching, by augmenting paths."""
    owner: dict[int, int] = {}

    def place(i: int, tried: set[int]) -> bool:
        for j in sorted(options[i], key=lambda j: j in owner):  # A free call first, which keeps the search short.
            if j not in tried:
                tried.add(j)
                if j not in owner or place(owner[j], tried):
                    owner[j] = i
                    return True
        return False

    for i in range(len(options)):
        place(i, set())
    return {i: j for j, i in owner.items()}


def _most_in_order(options: Options) -> int:
    """The length of the longest common subsequence. `ends[n]` is the earliest call that can end one of n + 1."""
    ends: list[int] = []
    for places in options:
        for j in sorted(places, reverse=True):
            length = bisect_left(ends, j)
            ends[length : length + 1] = [j]
    return len(ends)
