"""Files that the real frameworks wrote, against what is known to be in them."""

import gzip
import json

from tests.traces.builders import read


def facts(query, turns, seen):
    calls = [(call["tool"], call.get("params") or {}) for call in seen["tool_calls"]]
    answer = (seen.get("response") or "").strip()
    return json.dumps(
        [query.strip(), turns, calls, sorted(seen["chunk_ids"]), answer, bool(seen.get("error"))], sort_keys=True
    )


def test_every_file_is_read_exactly(shared):
    files = [file for file in (shared / "data").glob("traces*/*") if file.with_suffix(".expected.json").exists()]
    assert len(files) > 150
    for file in files:
        known = json.loads(file.with_suffix(".expected.json").read_text(encoding="utf-8"))
        traces, problems = read(file)
        found = [facts(t.turns[-1].query, len(t.turns) - 1, t.turns[-1].observed.to_dict()) for t in traces]
        assert sorted(found) == sorted(facts(e["query"], e["history_turns"], e) for e in known if e["query"]), file.name
        assert bool(problems) == (not traces), file.name


def test_feedback_comes_from_every_format_that_has_it(shared):
    for pattern in "langsmith-*-flows.runs.jsonl", "langfuse-*.api.json", "langfuse-*.ingest.jsonl", "mlflow-*.jsonl":
        traces, _ = read(shared / "data/traces" / pattern)
        [rated] = [trace for trace in traces if trace.feedback]
        assert ("torn" in rated.turns[0].query, rated.feedback[0].verdict) == (True, "negative"), pattern


def test_every_call_has_its_result_or_its_error(shared):
    for file in (shared / "data/traces").glob("*-errors.*l"):
        calls = [call for trace in read(file)[0] for call in trace.turns[-1].observed.tool_calls]
        assert [call.result["order_id"] if call.result else bool(call.error) for call in calls].count(True) == 1, (
            file.name
        )
        assert all(call.result or call.error for call in calls), file.name


def test_rewards(shared):
    traces, problems = read(shared / "data/tau_retail/trajectories.json")
    assert (len(traces), sum(trace.feedback[0].verdict == "negative" for trace in traces), problems) == (60, 14, [])


def test_protobuf_in_gzip_and_cut_short(shared, tmp_path):
    file = shared / "data/traces/genai-pydanticai-flows.framed.pb"
    (tmp_path / "whole").write_bytes(gzip.compress(file.read_bytes()))
    (tmp_path / "cut").write_bytes(file.read_bytes()[:-9])
    assert read(tmp_path / "whole") == read(file)
    traces, problems = read(tmp_path / "cut")
    assert traces and "cut short" in problems[0]
