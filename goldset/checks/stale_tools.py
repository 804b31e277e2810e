"""Expectations that no longer fit the agent's tools."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

from goldset.checks.subject import Subject
from goldset.model.entry import Case
from goldset.model.expectations import ToolCall
from goldset.model.finding import Finding
from goldset.model.text import did_you_mean
from goldset.model.tools import Tool, Toolbox


def check(subject: Subject) -> Iterator[Finding]:
    tools = subject.toolbox.tools
    for entry in subject.entries:
        yield from check_case(entry, subject.toolbox)
    for facts in subject.sealed if tools else ():
        for name in facts.tools:
            if name not in tools:
                yield Finding.error("stale", f"Sealed entry: {_unknown(name, subject.toolbox)}", facts.id)


def check_case(case: Case, toolbox: Toolbox) -> Iterator[Finding]:
    if not toolbox.tools:
        return
    faults = [_unknown(name, toolbox) for name in case.tools() if name not in toolbox.tools]
    for call in case.calls():
        if tool := toolbox.tools.get(call.tool):
            faults += _misfits(call, tool)
    if (were_free := case.provenance.free_params) is not None:
        faults += [
            f'{name} now requires "{param}". Give it a value, or list it in loose_params: goldset edit {case.id}'
            for name, params in free_params(case, toolbox).items()
            for param in params
            if param not in were_free.get(name, ())
        ]
    yield from (Finding.error("stale", fault, case.id) for fault in dict.fromkeys(faults))


def free_params(case: Case, toolbox: Toolbox) -> dict[str, list[str]]:
    """By tool, the required arguments that a call leaves out although it lists others."""
    free: dict[str, set[str]] = {}
    for call in case.calls():
        if call.params and (tool := toolbox.tools.get(call.tool)):
            free.setdefault(call.tool, set()).update(tool.required - {*call.params, *call.validation.loose_params})
    return {name: sorted(params) for name, params in free.items() if params}


def _unknown(name: str, toolbox: Toolbox) -> str:
    return f'"{name}" is not a tool of the agent{did_you_mean(name, toolbox.tools) or "."}'


def _misfits(call: ToolCall, tool: Tool) -> Iterator[str]:
    for name in call.params:
        if tool.is_closed and name not in tool.parameters:
            yield f'"{name}" is not a parameter of {tool.name}{did_you_mean(name, tool.parameters) or "."}'
    known = {name: value for name, value in call.compared_params.items() if name in tool.parameters}
    if known:
        yield from _violations(tool, known)


def _violations(tool: Tool, params: dict[str, Any]) -> Iterator[str]:
    from jsonschema import SchemaError
    from referencing.exceptions import Unresolvable

    try:
        errors = [error for error in _validator(json.dumps(tool.schema)).iter_errors(params) if error.absolute_path]
    except (SchemaError, Unresolvable, RecursionError):
        yield f"The definition of {tool.name} is not a valid, self-contained JSON Schema. Mend the tools file."
        return
    for error in errors:
        rule = json.dumps({error.validator: error.validator_value}, ensure_ascii=False)
        yield f'The value of "{error.absolute_path[0]}" doesn\'t fit {tool.name}, which asks for {rule:.200}.'


@cache
def _validator(schema_text: str) -> Any:
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    schema = json.loads(schema_text)
    kind = validators.validator_for(schema, default=Draft202012Validator)
    kind.check_schema(schema)
    return kind(schema, registry=Registry())  # With an empty registry, a remote $ref is never fetched.
