"""Argument values, and where in a case they are said."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from goldset.model.entry import Case
from goldset.model.expectations import ToolCall
from goldset.model.json_values import leaves
from goldset.model.text import normalise
from goldset.model.tools import Toolbox

_NUMBERS = dict(enumerate("zero one two three four five six seven eight nine ten eleven twelve".split()))
_CODE = re.compile(r"[A-Za-z0-9]*\d{3}[A-Za-z0-9]*|[\w.+-]+@[\w.-]*\w", re.ASCII)
_LARGEST = 1e21
_DISTINCT = 3
"""A shorter value, such as 2, means other things in other places."""


def mentions(text: str, value: Any) -> bool:
    """Whole values only: 471 is not in "4711". The # before an id and the commas in a number may be left out."""
    text, forms = normalise(text), {normalise(str(value)).lstrip("#$")}
    if isinstance(value, int | float) and abs(value) < _LARGEST:
        forms |= {f"{value:,}", f"{value:.2f}", f"{value:,.2f}"}
        forms |= {str(int(value)), _NUMBERS.get(int(value), "")} if value == int(value) else set()
    return any(re.search(_whole(form), text) for form in forms if form)


def _whole(value: str) -> str:
    return rf"(?<![A-Za-z0-9])(?<!\d[.,](?=\d)){re.escape(value)}(?![A-Za-z0-9])(?!(?<=\d)\.\d)"


def input_text(case: Case, *, query: bool = True) -> str:
    """All that the agent knows before it calls a tool."""
    history = [[message.content, *(call.params for call in message.tool_calls)] for message in case.history]
    return "\n".join(map(str, leaves([history, case.context, case.query if query else None])))


def literals(call: ToolCall, toolbox: Toolbox) -> Iterator[tuple[str, Any]]:
    """By parameter, the values that an agent can only copy. It can choose a flag or an option from the meaning."""
    tool = toolbox.tools.get(call.tool)
    options = list(_options(tool.schema)) if tool else []
    for name, given in call.compared_params.items():
        for value in leaves(given):
            if not isinstance(value, bool) and str(value).strip() and value not in options:
                yield name, value


def _options(schema: Any) -> Iterator[Any]:
    """The values of each `enum` and `const` in a schema."""
    if isinstance(schema, list):
        for part in schema:
            yield from _options(part)
    elif isinstance(schema, dict):
        for key, part in schema.items():
            # Under "properties", these two words are names of parameters, and their values are schemas.
            is_listing = key in ("enum", "const") and not isinstance(part, dict)
            yield from leaves(part) if is_listing else _options(part)


def in_query(case: Case, toolbox: Toolbox) -> list[str]:
    """What a rewording must keep: the argument values in the query, and whatever else looks like an id."""
    values = [value for call in case.calls() for _, value in literals(call, toolbox) if mentions(case.query, value)]
    codes = [code for code in _CODE.findall(case.query) if mentions(case.query, code)]
    return list(dict.fromkeys([*values, *codes]))


def only_in_query(case: Case, toolbox: Toolbox) -> list[str]:
    """The values of required arguments that the agent has no other way to know."""
    elsewhere = input_text(case, query=False)
    return [
        value
        for call in case.expected_tool_calls[:1]
        for name, value in literals(call, toolbox)
        if call.tool not in toolbox.tools or name in toolbox.tools[call.tool].required
        if mentions(case.query, value) and not mentions(elsewhere, value)
    ]


def changeable(case: Case, toolbox: Toolbox) -> list[str]:
    """The values in the query that can be replaced throughout the case. A stand-in for personal data stays."""
    if case.chunk_ids() or case.user_response.matches:
        return []
    bare = not (case.history or case.tool_fixtures or case.expects_reply or case.context)
    values = [str(value).lstrip("#$") for call in case.calls() for _, value in literals(call, toolbox)]
    return [
        value
        for value in dict.fromkeys(filter(None, values))
        if (uses := len(re.findall(_whole(value), case.query))) and (len(value) >= _DISTINCT or (bare and uses == 1))
        if not any(mentions(surrogate, value) or mentions(value, surrogate) for surrogate in case.provenance.surrogates)
    ]


def replaced(value: Any, changes: Mapping[str, str]) -> Any:
    """A free-form JSON value with whole values replaced, in keys too. Raises `ValueError` if a number can't be one."""
    if isinstance(value, dict):
        return {replaced(key, changes): replaced(item, changes) for key, item in value.items()}
    if isinstance(value, list):
        return [replaced(item, changes) for item in value]
    if isinstance(value, str):
        pattern = "|".join(map(_whole, sorted(changes, key=len, reverse=True)))
        return re.sub(pattern, lambda match: changes[match[0]], value)
    is_changed = isinstance(value, int | float) and str(value) in changes
    return type(value)(changes[str(value)]) if is_changed else value
