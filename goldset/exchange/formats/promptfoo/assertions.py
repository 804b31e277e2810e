"""promptfoo's assertions, as expectations."""

import re
from typing import Any

from goldset.exchange.mapping.fields import CALLS, CRITERIA, EXTRA_CALLS, REFERENCE
from goldset.exchange.rows import Json, Row, listed

_TYPED = re.compile(r"((?:not-)?(?:[a-z]+-[a-z0-9:-]*?[a-z0-9]|[a-z]+))(?:\(([\d.]+)\))?(?::\s*(.*))?", re.DOTALL)
_ONE_WORD = "contains icontains equals regex similar factuality grade javascript fn eval python latency cost".split()
_OF_CELLS = ("is-", "not-", "contains-", "icontains-", "llm-", "model-", "starts-", "g-eval", "answer-", "context-")
_VALUES = {
    **dict.fromkeys(("contains", "icontains", "contains-all", "icontains-all"), "user_response.contains"),
    **dict.fromkeys(("not-contains", "not-icontains"), "user_response.must_not_contain"),
    **dict.fromkeys(("not-contains-any", "not-icontains-any"), "user_response.must_not_contain"),
    **dict.fromkeys(("equals", "similar", "factuality", "model-graded-factuality"), REFERENCE),
    **dict.fromkeys(("llm-rubric", "grade", "g-eval", "model-graded-closedqa"), CRITERIA),
    "regex": "user_response.matches",
    "not-trajectory:tool-used": "agent_behavior.forbidden_tools",
    "trajectory:tool-used": "agent_behavior.required_tools",
}


def apply(row: Row, assertions: list[Json], variables: Json) -> list[Json]:
    """Put them into the row, and give back those that goldset has no rule for."""
    calls: list[Json] = []
    flat = [inner for one in assertions for inner in (one["assert"] if _is_plain_set(one) else [one])]
    ordered = sorted(flat, key=lambda assertion: assertion.get("type") == "trajectory:tool-args-match")
    others = [assertion for assertion in ordered if not _apply(row, calls, assertion, variables)]
    if calls:
        row.put("assert", CALLS, calls)
    return others


def from_cell(cell: str) -> Json:
    """Such as `contains: Paris` in a column `__expected`."""
    match = _TYPED.fullmatch(cell)
    if (
        cell.startswith("file://")
        or not match
        or not (match[1].startswith(_OF_CELLS) or (match[1] in _ONE_WORD and cell != match[1]))
    ):
        return {"type": "equals", "value": cell}
    is_list = match[1].endswith(("-all", "-any"))
    value = (
        [item.strip().strip('"') for item in re.findall(r'\s*"[^"]*"|[^,]+', match[3] or "")] if is_list else match[3]
    )
    return {"type": match[1], "value": value, **({"threshold": float(match[2])} if match[2] else {})}


def _is_plain_set(assertion: Json) -> bool:
    return assertion.get("type") == "assert-set" and "threshold" not in assertion


def _apply(row: Row, calls: list[Json], assertion: Json, variables: Json) -> bool:
    kind, value = assertion.get("type", ""), _resolved(assertion.get("value"), variables)
    column, items = f"assert.{kind}", listed(value)
    texts = [str(item) for item in items if isinstance(item, str | int | float)]
    is_plain = bool(texts) and len(texts) == len(items) and not any(t.startswith("file://") or "{{" in t for t in texts)
    if "transform" in assertion:
        return False
    if kind == "is-refusal":
        row.put(column, "agent_behavior.should_refuse", True)
    elif kind == "latency" and "threshold" in assertion:
        row.put(column, "agent_behavior.latency_ms_max", assertion["threshold"])
    elif kind == "word-count" and isinstance(value, dict) and value.keys() == {"max"}:
        row.put(column, "user_response.word_count_max", value["max"])
    elif kind == "trajectory:tool-sequence" and not calls:
        steps = value["steps"] if isinstance(value, dict) else items
        calls += [{"tool": step if isinstance(step, str) else step.get("name") or step["pattern"]} for step in steps]
        if isinstance(value, dict) and value.get("mode") == "exact":
            row.put(column, EXTRA_CALLS, False)
    elif kind == "trajectory:tool-args-match" and "name" in value:
        if not (call := next((c for c in calls if c["tool"] == value["name"] and "params" not in c), None)):
            calls.append(call := {"tool": value["name"]})
        call["params"] = value.get("args", value.get("arguments"))
    elif not is_plain:
        return False
    elif kind in ("tool-call-f1", "not-tool-call-f1"):
        tools = [name.strip() for text in texts for name in text.split(",")]
        if kind.startswith("not-"):
            row.put(column, "agent_behavior.forbidden_tools", tools)
        else:
            calls += [{"tool": tool} for tool in tools]
            row.put(column, "agent_behavior.tool_sequence_matters", False)
            if assertion.get("threshold", 1) == 1:
                row.put(column, EXTRA_CALLS, False)
    elif kind in ("contains-any", "icontains-any", "starts-with"):
        start = "^" if kind == "starts-with" else "(?i)" if kind.startswith("i") else ""
        row.put(column, "user_response.matches", [start + "|".join(map(re.escape, texts))])
    elif kind in _VALUES:
        row.put(column, _VALUES[kind], texts)
    else:
        return False
    return True


def _resolved(value: Any, variables: Json) -> Any:
    """A value that only names a variable is that variable's text."""
    if isinstance(value, list):
        return [_resolved(item, variables) for item in value]
    match = re.fullmatch(r"\{\{\s*(\w+)\s*\}\}", value) if isinstance(value, str) else None
    return variables.get(match[1], value) if match else value
