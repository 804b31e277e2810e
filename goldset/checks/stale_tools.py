"""Expectations that no longer fit the agent's tools."""

import shlex
from collections.abc import Iterator
from functools import lru_cache

from goldset.checks.json_schema import UnusableSchemaError, violations
from goldset.checks.subject import Subject
from goldset.model.entry import Case
from goldset.model.expectations import ToolCall
from goldset.model.finding import Finding
from goldset.model.text import did_you_mean
from goldset.model.tools import Tool, Toolbox


def check(subject: Subject) -> Iterator[Finding]:
    for entry in subject.entries if subject.toolbox.tools else ():
        yield from _findings(entry, subject.toolbox)


def check_sealed(subject: Subject) -> Iterator[Finding]:
    """The names of a sealed entry's tools are public."""
    for facts in subject.sealed if subject.toolbox.tools else ():
        for name in facts.tools:
            if name not in subject.toolbox.tools:
                yield Finding.error("stale", _gone(name, subject.toolbox), facts.id)


def check_case(case: Case, toolbox: Toolbox) -> Iterator[Finding]:
    """The errors only."""
    if toolbox.tools:
        yield from (finding for finding in _findings(case, toolbox) if finding.severity == "error")


def check_arguments(case: Case, toolbox: Toolbox) -> Iterator[Finding]:
    edit, faults, doubts = f"goldset edit {case.id}", list[str](), list[str]()
    for call in case.calls():
        if tool := toolbox.tools.get(call.tool):
            try:
                faults += _misfits(call, tool)
            except UnusableSchemaError:
                doubts.append(
                    f"The values for {tool.name} went unchecked: its definition is not a valid, self-contained "
                    "JSON Schema. Mend the tools file."
                )
    yield from (Finding.error("stale", f"{fault} Correct it: {edit}", case.id) for fault in dict.fromkeys(faults))
    yield from (Finding.warning("stale", doubt, case.id) for doubt in dict.fromkeys(doubts))
    were_free = case.provenance.free_params
    for name, params in free_params(case, toolbox).items():
        for param in params:
            fix = f"Give it a value: {edit}. To accept any value: goldset approve {case.id}"
            if were_free is None:  # Approved without the tools, so the argument may have been left out on purpose.
                yield Finding.warning("stale", f'{name} requires "{param}", which the call lacks. {fix}', case.id)
            elif param not in were_free.get(name, ()):
                yield Finding.error("stale", f'{name} now requires "{param}". {fix}', case.id)


def free_params(case: Case, toolbox: Toolbox) -> dict[str, list[str]]:
    """By tool, the required arguments that a call leaves out although it lists others."""
    free: dict[str, set[str]] = {}
    for call in case.calls():
        if call.params and (tool := toolbox.tools.get(call.tool)):
            free.setdefault(call.tool, set()).update(tool.required - {*call.params, *call.validation.loose_params})
    return {name: sorted(params) for name, params in free.items() if params}


def _findings(case: Case, toolbox: Toolbox) -> Iterator[Finding]:
    """A tool in `history` may be gone: that records what was, and no run depends on it."""
    expected = case.tools()
    yield from (Finding.error("stale", _gone(name, toolbox), case.id) for name in expected if name not in toolbox.tools)
    yield from check_arguments(case, toolbox)
    others = {
        "forbidden_tools": case.agent_behavior.forbidden_tools,
        "tool_fixtures": [fixture.tool for fixture in case.tool_fixtures],
        "requires_tools": case.metadata.requires_tools,
    }
    for place, names in others.items():
        for name in dict.fromkeys(names):
            if name not in toolbox.tools and name not in expected:
                yield Finding.warning("stale", f"In {place}, {_gone(name, toolbox)}", case.id)


def _gone(name: str, toolbox: Toolbox) -> str:
    return _explain_gone(name, tuple(toolbox.tools))


@lru_cache(1024)
def _explain_gone(name: str, known: tuple[str, ...]) -> str:
    fix = f"If it was renamed: goldset check --rename-tool {shlex.quote(f'{name}=NEW')}"
    return f'"{name}" is not a tool of the agent{did_you_mean(name, known) or "."} {fix}'


def _misfits(call: ToolCall, tool: Tool) -> Iterator[str]:
    for name in dict.fromkeys([*call.params, *call.validation.loose_params]) if tool.is_closed else ():
        if name not in tool.parameters:
            yield f'"{name}" is not a parameter of {tool.name}{did_you_mean(name, tool.parameters) or "."}'
    if params := call.compared_params:
        for name, rule in violations(tool.schema_text, params).items():
            yield f'The value of "{name}" doesn\'t fit {tool.name}, which asks for {rule:.200}.'
