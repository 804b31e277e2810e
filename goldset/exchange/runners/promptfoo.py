"""promptfoo's tests, in a config or a file of their own. No template is rendered and no script is run."""

import re
from collections.abc import Iterator
from typing import Any

from goldset.exchange.dotted import (
    ARGUMENTS,
    CALL_ORDER,
    CALLS,
    CONTAINS,
    CONTAINS_ANY,
    CRITERIA,
    EQUALS,
    EXTRA,
    EXTRA_CALLS,
    MATCHES,
    REFERENCE,
    REQUIRED_TOOLS,
    SHOULD_REFUSE,
)
from goldset.exchange.mapping.fields import NOT_MATCHES
from goldset.exchange.mapping.names import is_sure_query, usual_guess
from goldset.exchange.mapping.values import text
from goldset.exchange.rows import Json, Row, is_blank, listed
from goldset.exchange.runners.base import CHUNKS, FREE_FORM, Files, Reader, Sample, Writer, as_json
from goldset.model.json_values import leaves
from goldset.model.problem import Location, Problem

# Reading tests

_PROMPTS = "prompts of the config"
_DEFAULTS = "assertions of defaultTest"
"""These travel with each test, under keys that no test has."""
_SCRIPT = re.compile(r"\.(py|[cm]?[jt]s)(:\w+)?$")


def _recognises(record: Json) -> bool:
    has_tests = "tests" in record or "scenarios" in record
    is_config = has_tests and not record.keys().isdisjoint(("prompts", "providers", "defaultTest"))
    is_test = isinstance(record.get("vars"), dict) or (isinstance(record.get("vars"), str) and "assert" in record)
    return is_config or is_test or any(key.startswith("__expected") for key in record)


def _read(record: Json, location: Location, files: Files) -> Iterator[Row | Problem]:
    if "tests" not in record and "scenarios" not in record:
        yield from _tests(record, location, {}, files)
        return
    default = {**(_inlined(record.get("defaultTest"), files) or {}), _PROMPTS: listed(record.get("prompts"))}
    default[_DEFAULTS] = listed(default.pop("assert", None))
    yield from _tests(listed(record.get("tests")), location, default, files)
    for number, scenario in enumerate(listed(record.get("scenarios")), 1):
        scenario = _inlined(scenario, files)
        for config in listed(scenario.get("config")) or [{}]:
            base = _merged(default, _inlined(config, files))
            yield from _tests(listed(scenario.get("tests")), location.at("test scenario", number), base, files)


def _tests(tests: Any, location: Location, default: Json, files: Files, depth: int = 0) -> Iterator[Row | Problem]:
    """Yield the rows of a test, of a list of tests, or of the file that a text names."""
    if isinstance(tests, list):
        for number, test in enumerate(tests, 1):
            yield from _tests(test, location.at("test", number), default, files, depth)
    elif isinstance(tests, str) or "path" in tests:
        reference = tests if isinstance(tests, str) else tests["path"]
        path = reference.removeprefix("file://").partition("#")[0]
        records = [] if depth or _SCRIPT.search(path) else files.beside(path)
        if not records:
            cause = "names tests that aren't in a data file below this folder."
            yield location.problem(cause, "Import those by themselves.")
        for record in records:
            yield from _tests(record.value, record.location, default, files, depth + 1)
    else:
        if tests.keys().isdisjoint(("vars", "assert")):
            tests = _from_cells(tests)
        for test in _one_for_each_query(_merged(default, tests, files)):
            yield from _test(test, location)


def _one_for_each_query(test: Json) -> list[Json]:
    """Return a test for each query in a list. Other lists stay whole, since they are seldom meant to multiply."""
    for name, value in test["vars"].items():
        are_texts = isinstance(value, list) and value and all(isinstance(item, str) for item in value)
        if are_texts and is_sure_query(usual_guess(f"vars.{name}")):
            return [test | {"vars": test["vars"] | {name: query}} for query in value]
    return [test]


def _inlined(value: Any, files: Files) -> Any:
    """Return what a reference to a data file stands for."""
    if not isinstance(value, str):
        return value
    records = files.beside(value.removeprefix("file://"))
    return records[0].value if records else {}


def _merged(default: Json, test: Json, files: Files | None = None) -> Json:
    own_variables = _inlined(test.get("vars"), files) if files else test.get("vars")
    inherited = {"threshold": default["threshold"]} if "threshold" in default else {}
    return {
        **inherited,
        **test,
        _PROMPTS: default.get(_PROMPTS, []),
        _DEFAULTS: default.get(_DEFAULTS, []),
        "vars": {**(default.get("vars") or {}), **(own_variables or {})},
        "assert": [*listed(test.get("assert")), *listed(default.get("assert"))],
        "metadata": {**(default.get("metadata") or {}), **(test.get("metadata") or {})},
    }


def _from_cells(cells: Json) -> Json:
    """Return the test in a row of a table."""
    test: Json = {"vars": {}, "assert": [], "metadata": {}}
    for column, cell in cells.items():
        if column.startswith("__expected"):
            if not is_blank(cell):
                test["assert"].append(_assertion_in_cell(str(cell)))
        elif column.startswith("__metadata:"):
            test["metadata"][column.removeprefix("__metadata:").removesuffix("[]")] = cell
        elif column.startswith("__"):
            test[column.removeprefix("__")] = cell
        else:
            test["vars"][column] = cell
    return test


def _test(test: Json, location: Location) -> Iterator[Row | Problem]:
    row = Row(location, {name: value for name, value in test.items() if name not in ("assert", _PROMPTS, _DEFAULTS)})
    options = test.get("options")
    assertions = test["assert"]
    if not (isinstance(options, dict) and options.get("disableDefaultAsserts")):
        assertions = assertions + test[_DEFAULTS]
    rules = _Rules(row, test["vars"])
    rules.add_set(assertions, test.get("threshold"))
    rules.finish()
    if rules.unchecked:
        row.put("assert", f"{EXTRA}.assert", rules.unchecked)
        yield location.problem("has assertions that goldset can't check. They were kept in metadata.extra.")
    if rules.minds_case:
        yield location.problem("has an assertion in which letter case counts. In goldset's phrases it doesn't.")
    if any(map(_is_reference, test["vars"].values())):
        row.doubts.append("it has a template or a file reference in its vars, which was kept as it is written.")
    _query_from_prompts(row, test[_PROMPTS])
    yield row


def _query_from_prompts(row: Row, prompts: list[Any]) -> None:
    """The query is the one variable that the prompts use or, in a test without variables, the one prompt."""
    variables = row.values["vars"]
    used = {name for prompt in prompts for name in re.findall(r"\{\{-?\s*(\w+)", text(prompt))} & variables.keys()
    if len(used) == 1 and len(variables) > 1:
        name = used.pop()
        if isinstance(variables[name], str):
            row.put(f"vars.{name}", "query", variables.pop(name))
    elif not variables and len(prompts) == 1 and isinstance(prompts[0], str) and not prompts[0].startswith("file://"):
        row.put("prompts", "query", prompts[0])


def _is_reference(value: Any) -> bool:
    """Return whether promptfoo would put a file or a template's result in the value's place."""
    return isinstance(value, str) and (value.startswith("file://") or "{{" in value)


# Reading assertions

_TYPED_CELL = re.compile(r"((?:not-)?(?:[a-z]+-[a-z0-9:-]*?[a-z0-9]|[a-z]+))(?:\(([\d.]+)\))?(?::\s*(.*))?", re.DOTALL)
_WORD_TYPES = "contains icontains equals regex similar factuality grade javascript fn eval python latency cost".split()
_TYPE_PREFIXES = (
    "is-",
    "not-",
    "contains-",
    "icontains-",
    "llm-",
    "model-",
    "starts-",
    "g-eval",
    "answer-",
    "context-",
)
_ONE_PHRASE_TYPES = ("contains", "icontains", "contains-any", "icontains-any")
_FIELDS_BY_TYPE = {
    **dict.fromkeys(("contains", "icontains", "contains-all", "icontains-all"), CONTAINS),
    **dict.fromkeys(("contains-any", "icontains-any"), CONTAINS_ANY),
    **dict.fromkeys(("not-contains", "not-icontains"), "user_response.must_not_contain"),
    **dict.fromkeys(("not-contains-any", "not-icontains-any"), "user_response.must_not_contain"),
    **dict.fromkeys(("equals", "similar", "factuality", "model-graded-factuality"), REFERENCE),
    **dict.fromkeys(("llm-rubric", "grade", "g-eval", "model-graded-closedqa"), CRITERIA),
    "regex": MATCHES,
    "not-regex": NOT_MATCHES,
    "not-trajectory:tool-used": "agent_behavior.forbidden_tools",
    "trajectory:tool-used": REQUIRED_TOOLS,
}


def _assertion_in_cell(cell: str) -> Json:
    """Return the assertion in a cell such as `contains: Paris`. A cell with no type is the whole expected reply."""
    match = _TYPED_CELL.fullmatch(cell)
    kind, threshold, value = match.groups() if match else ("", None, None)
    is_typed = kind.startswith(_TYPE_PREFIXES) or (kind in _WORD_TYPES and cell != kind)
    if cell.startswith("file://") or not is_typed:
        return {"type": "equals", "value": cell}
    if kind.endswith(("-all", "-any")):
        value = [item.strip().strip('"') for item in re.findall(r'\s*"[^"]*"|[^,]+', value or "")]
    assertion: Json = {"type": kind, "value": value}
    if threshold:
        assertion["threshold"] = float(threshold)
    return assertion


class _Rules:
    """Turns the assertions of one test into rules of its row."""

    def __init__(self, row: Row, variables: Json) -> None:
        self.unchecked: list[Json] = []
        self.minds_case = False
        self._row = row
        self._variables = variables
        self._calls: list[Json] = []
        self._argument_checks: list[Json] = []

    def add_set(self, assertions: list[Json], threshold: Any) -> None:
        """Add assertions that must all pass or, with a threshold, only that share of their weight."""
        self.unchecked += [assertion for assertion in assertions if assertion.get("weight") == 0]
        assertions = [assertion for assertion in assertions if assertion.get("weight") != 0]
        if not assertions:
            return
        weights = [assertion.get("weight", 1) for assertion in assertions]
        least_share = min(weights) / sum(weights)
        if is_blank(threshold) or float(threshold) > 1 - least_share:
            for assertion in assertions:
                self._add(assertion)
            return
        phrases = [self._texts(assertion) for assertion in assertions if assertion.get("type") in _ONE_PHRASE_TYPES]
        is_any_phrase = 0 < float(threshold) <= least_share and len(phrases) == len(assertions) and all(phrases)
        if is_any_phrase:
            self._row.put("assert", CONTAINS_ANY, [phrase for texts in phrases for phrase in texts])
        else:
            self.unchecked.append({"type": "assert-set", "threshold": threshold, "assert": assertions})

    def finish(self) -> None:
        """Add the calls. Their arguments come last, since they may be about the calls of any other assertion."""
        for value in self._argument_checks:
            call = next((call for call in self._calls if call["tool"] == value["name"] and "params" not in call), None)
            if call is None:
                call = {"tool": value["name"]}
                self._calls.append(call)
            call["params"] = value.get("args", value.get("arguments"))
        if self._calls:
            self._row.put("assert", CALLS, self._calls)

    def _add(self, assertion: Json) -> None:
        if assertion.get("type") == "assert-set":
            self.add_set(assertion["assert"], assertion.get("threshold"))
        elif "transform" in assertion or not (self._add_structured(assertion) or self._add_textual(assertion)):
            self.unchecked.append(assertion)

    def _add_structured(self, assertion: Json) -> bool:
        kind = assertion.get("type", "")
        value = self._resolved(assertion.get("value"))
        column = f"assert.{kind}"
        if kind == "is-refusal":
            self._row.put(column, SHOULD_REFUSE, True)
        elif kind == "latency" and "threshold" in assertion:
            self._row.put(column, "agent_behavior.latency_ms_max", assertion["threshold"])
        elif kind == "word-count" and isinstance(value, dict) and value.keys() == {"max"}:
            self._row.put(column, "user_response.word_count_max", value["max"])
        elif kind == "equals" and isinstance(value, dict):
            self._row.put(column, EQUALS, value)
        elif kind == "trajectory:tool-sequence" and not self._calls:
            for step in value["steps"] if isinstance(value, dict) else listed(value):
                self._calls.append({"tool": step if isinstance(step, str) else step.get("name") or step["pattern"]})
            if isinstance(value, dict) and value.get("mode") == "exact":
                self._row.put(column, EXTRA_CALLS, False)
        elif kind == "trajectory:tool-args-match" and "name" in value:
            self._argument_checks.append(value)
        else:
            return False
        return True

    def _add_textual(self, assertion: Json) -> bool:
        kind = assertion.get("type", "")
        texts = self._texts(assertion)
        if not texts:
            return False
        column = f"assert.{kind}"
        tools = [name.strip() for joined in texts for name in joined.split(",")]
        if kind == "tool-call-f1":
            self._calls += [{"tool": tool} for tool in tools]
            self._row.put(column, CALL_ORDER, False)
            if assertion.get("threshold", 1) == 1:
                self._row.put(column, EXTRA_CALLS, False)
            elif len(tools) > 1:
                self._row.doubts.append("its tool-call-f1 passes with only some of the tools, and all are expected.")
        elif kind == "not-tool-call-f1":
            self._row.put(column, "agent_behavior.forbidden_tools", tools)
        elif kind == "starts-with":
            self._row.put(column, MATCHES, ["^" + re.escape(texts[0])])
        elif kind in _FIELDS_BY_TYPE:
            self._row.put(column, _FIELDS_BY_TYPE[kind], texts)
            if kind == "equals":
                self._row.put(column, EQUALS, texts[0])
            has_letters = any(phrase.lower() != phrase.upper() for phrase in texts)
            self.minds_case = self.minds_case or (kind.removeprefix("not-").startswith("contains") and has_letters)
        else:
            return False
        return True

    def _texts(self, assertion: Json) -> list[str]:
        """Return the assertion's values, or none unless all are texts or numbers that stand for themselves."""
        items = listed(self._resolved(assertion.get("value")))
        texts = [str(item) for item in items if isinstance(item, str | int | float)]
        if len(texts) < len(items) or any(map(_is_reference, texts)) or "transform" in assertion:
            return []
        return texts

    def _resolved(self, value: Any) -> Any:
        """Return the variable's text in place of a value that only names a variable."""
        if isinstance(value, list):
            return [self._resolved(item) for item in value]
        match = re.fullmatch(r"\{\{\s*(\w+)\s*\}\}", value) if isinstance(value, str) else None
        return self._variables.get(match[1], value) if match else value


# Writing
#
# No text of a case may be taken for a template, a file or a schema reference. Only strings inside an object in `vars`
# arrive unchanged. So that is where the case goes, and where an assertion's text goes unless it is harmless.

_ACTIVE = re.compile(r"\{[{%#]|#\}|\A(file://|package:)")
_ONLY_PYTHON = re.compile(r"\(\?[aiLmsuxP#>(]|\\[AZz]|[*+?}]\+")
_ANY_OVERLAP = 0.001
"""The F1 score of two sets of tool names is above this if they share a name."""


def _row(sample: Sample) -> Json:
    texts: list[str] = []

    def inert(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(inert, value))
        if not isinstance(value, str) or not _ACTIVE.search(value):
            return value
        texts.append(value)
        return f"{{{{ expected.texts[{len(texts) - 1}] }}}}"

    assertions = [{key: inert(value) for key, value in one.items()} for one in (*_on_calls(sample), *_on_reply(sample))]
    case = {name: _intact(sample, name, value) for name, value in sample.inputs().items()}
    labels = {name: value for name, value in sample.labels().items() if not _names_file(value)}
    variables = {"case": case} | ({"expected": {"texts": texts}} if texts else {})
    return {"description": sample.entry.id, "vars": variables, "metadata": labels, "assert": assertions}


def _intact(sample: Sample, field: str, value: Any) -> Any:
    if not isinstance(value, str) and ('"$ref":' in as_json(value) or any(map(_is_rounded, leaves(value)))):
        sample.caveats[field] = (
            "written as JSON text, since promptfoo would follow a $ref or round a large number in it"
        )
        return as_json(value)
    return value


def _is_rounded(value: Any) -> bool:
    return isinstance(value, int) and abs(value) > 2**53


def _names_file(label: Any) -> bool:
    return any(text.startswith("file://") for text in leaves(label))


def _on_calls(sample: Sample) -> Iterator[Json]:
    rules = sample.entry.agent_behavior
    tools = sample.first_path().tools()
    if rules.allow_extra_calls:
        yield from ({"type": "tool-call-f1", "value": [tool], "threshold": _ANY_OVERLAP} for tool in tools)
    elif tools:
        yield {"type": "tool-call-f1", "value": tools}
    else:
        sample.caveats[EXTRA_CALLS] = 'promptfoo has no assertion for "calls no tool"'
    if rules.forbidden_tools:
        yield {"type": "not-tool-call-f1", "value": rules.forbidden_tools, "threshold": _ANY_OVERLAP}
    if rules.latency_ms_max:
        yield {"type": "latency", "threshold": rules.latency_ms_max}


def _on_reply(sample: Sample) -> Iterator[Json]:
    reply = sample.entry.user_response
    yield from ({"type": "icontains", "value": phrase} for phrase in reply.contains)
    if reply.contains_any:
        yield {"type": "icontains-any", "value": reply.contains_any}
    yield from ({"type": "not-icontains", "value": phrase} for phrase in reply.must_not_contain)
    for pattern in reply.matches:
        if _ONLY_PYTHON.search(pattern):
            sample.caveats["user_response.matches"] = "a pattern that JavaScript would misread was left out"
        else:
            yield {"type": "regex", "value": pattern}
    if reply.word_count_max:
        yield {"type": "word-count", "value": {"max": reply.word_count_max}}
    yield from ({"type": "llm-rubric", "value": rubric} for rubric in sample.rubrics())
    if reply.reference:
        yield {"type": "factuality", "value": reply.reference}


_NAMES_ONLY = "without tracing, promptfoo compares only the names of the tools"
_UNCHECKED = (ARGUMENTS, CALL_ORDER)
_NO_ASSERTION = (
    "agent_behavior.allow_extra_writes",
    "agent_behavior.optional_tools",
    "user_response.must_answer",
    "user_response.must_be_grounded",
    "user_response.equals",
)
READER = Reader("promptfoo", _recognises, _read)
WRITER = Writer(
    "promptfoo",
    _row,
    FREE_FORM - {*CHUNKS, *_UNCHECKED, *_NO_ASSERTION},
    ("jsonl", "json", "yaml"),
    hints=dict.fromkeys(_UNCHECKED, _NAMES_ONLY),
)
