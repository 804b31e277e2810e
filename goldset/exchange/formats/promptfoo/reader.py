"""promptfoo's tests, in a config or a file of their own. No template is rendered and no script is run."""

import re
from collections.abc import Iterator
from typing import Any

from goldset.exchange.mapping.fields import CALLS, CRITERIA, EXTRA_CALLS, REFERENCE
from goldset.exchange.rows import Files, Json, Reader, Row, is_blank, listed
from goldset.model.problem import Problem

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
_SCRIPT = re.compile(r"\.(py|[cm]?[jt]s)(:\w+)?$")


def _recognises(record: Json) -> bool:
    is_config = not record.keys().isdisjoint(("tests", "scenarios")) and ("prompts" in record or "providers" in record)
    is_config = is_config or ("tests" in record and "defaultTest" in record)
    is_test = isinstance(record.get("vars"), dict) or (isinstance(record.get("vars"), str) and "assert" in record)
    return is_config or is_test or any(key.startswith("__expected") for key in record)


def _read(record: Json, where: str, files: Files) -> Iterator[Row | Problem]:
    if "tests" not in record and "scenarios" not in record:
        yield from _tests(record, where, {}, files)
        return
    default = _inlined(record.get("defaultTest"), files) or {}
    yield from _tests(listed(record.get("tests")), where, default, files)
    for number, scenario in enumerate(listed(record.get("scenarios")), 1):
        scenario = _inlined(scenario, files)
        for config in listed(scenario.get("config")) or [{}]:
            base = _merged(default, _inlined(config, files))
            yield from _tests(listed(scenario.get("tests")), f"{where}, test scenario {number}", base, files)


def _tests(tests: Any, where: str, default: Json, files: Files, depth: int = 0) -> Iterator[Row | Problem]:
    if isinstance(tests, list):
        for number, test in enumerate(tests, 1):
            yield from _tests(test, f"{where}, test {number}", default, files, depth)
    elif isinstance(tests, str) or "path" in tests:
        path = (tests if isinstance(tests, str) else tests["path"]).removeprefix("file://").partition("#")[0]
        records = [] if depth or _SCRIPT.search(path) else files.beside(path)
        if not records:
            yield Problem(
                where, "names tests that aren't in a data file below this folder. Import those by themselves."
            )
        for record in records:
            yield from _tests(record.value, record.where, default, files, depth + 1)
    else:
        is_row = tests.keys().isdisjoint(("vars", "assert"))
        yield from _test(_merged(default, _from_cells(tests) if is_row else tests, files), where)


def _inlined(value: Any, files: Files) -> Any:
    """What a reference to a data file stands for."""
    if not isinstance(value, str):
        return value
    return next((record.value for record in files.beside(value.removeprefix("file://"))), {})


def _merged(default: Json, test: Json, files: Files | None = None) -> Json:
    own = _inlined(test.get("vars"), files) if files else test.get("vars")
    return test | {
        "vars": {**(default.get("vars") or {}), **(own or {})},
        "assert": [*listed(test.get("assert")), *listed(default.get("assert"))],
        "metadata": {**(default.get("metadata") or {}), **(test.get("metadata") or {})},
    }


def _from_cells(cells: Json) -> Json:
    test: Json = {"vars": {}, "assert": [], "metadata": {}}
    for column, cell in cells.items():
        if column.startswith("__expected"):
            test["assert"] += [] if is_blank(cell) else [_assertion(str(cell))]
        elif column.startswith("__metadata:"):
            test["metadata"][column.removeprefix("__metadata:").removesuffix("[]")] = cell
        elif column.startswith("__"):
            test[column.removeprefix("__")] = cell
        else:
            test["vars"][column] = cell
    return test


def _assertion(cell: str) -> Json:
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


def _test(test: Json, where: str) -> Iterator[Row | Problem]:
    row = Row(where, {name: value for name, value in test.items() if name != "assert"})
    calls: list[Json] = []
    flat = [inner for one in test["assert"] for inner in (one["assert"] if _is_plain_set(one) else [one])]
    ordered = sorted(flat, key=lambda assertion: assertion.get("type") == "trajectory:tool-args-match")
    others = [assertion for assertion in ordered if not _apply(row, calls, assertion, test["vars"])]
    if calls:
        row.put("assert", CALLS, calls)
    if others:
        row.put("assert", "metadata.extra.assert", others)
        yield Problem(where, "has assertions that goldset can't check. They were kept in metadata.extra.")
    if any(isinstance(v, str) and (v.startswith("file://") or "{{" in v) for v in test["vars"].values()):
        yield Problem(where, "has a template or a file reference in its vars, which was kept as it is written.")
    yield row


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


READER = Reader("promptfoo", _recognises, _read)
