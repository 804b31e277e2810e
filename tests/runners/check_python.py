"""The real loaders read our exports, and find in them what the entries say."""

import json
from typing import Any

import pytest
from exported import ENTRIES, FOLDER, REFUND, assert_stamped, reference, rows, tools


@pytest.mark.parametrize("container", ["json", "jsonl"])
def test_deepeval(container):
    from deepeval.dataset import EvaluationDataset

    dataset = EvaluationDataset()
    getattr(dataset, f"add_goldens_from_{container}_file")(str(FOLDER / f"deepeval.{container}"))
    goldens = {golden.name: golden for golden in dataset.goldens}
    assert list(goldens) == list(ENTRIES)
    for id, entry in ENTRIES.items():
        assert (goldens[id].input, goldens[id].expected_output) == (entry["query"], reference(entry))
        assert [call.name for call in goldens[id].expected_tools or []] == tools(entry)
        assert_stamped(goldens[id].additional_metadata, entry)
    assert goldens["everything"].expected_tools[1].input_parameters == REFUND
    assert "Confirms the {{ refund }}" in goldens["everything"].expectations.must
    assert goldens["no-tools"].expected_tools == ([] if container == "json" else None)


def test_ragas_with_turns():
    from ragas import EvaluationDataset

    samples = dict(zip(ENTRIES, EvaluationDataset.from_jsonl(FOLDER / "ragas.jsonl"), strict=True))
    for id, entry in ENTRIES.items():
        assert (samples[id].user_input[-1].content, samples[id].reference) == (entry["query"], reference(entry))
        assert [call.name for call in samples[id].reference_tool_calls or []] == tools(entry)
    assert [message.type for message in samples["everything"].user_input] == ["human", "ai", "tool", "ai", "human"]
    assert samples["everything"].reference_tool_calls[1].args == REFUND
    assert samples["no-tools"].reference_tool_calls == []


def test_ragas_with_chunks():
    from ragas import EvaluationDataset

    samples = EvaluationDataset.from_jsonl(FOLDER / "ragas-single-turn.jsonl")
    assert [sample.user_input for sample in samples] == [entry["query"] for entry in ENTRIES.values()]
    assert samples[0].reference_context_ids == ["kb#9", "kb#2", "kb#3"]


@pytest.mark.parametrize("container", ["json", "jsonl"])
def test_inspect(container):
    from inspect_ai.dataset import json_dataset

    samples = {sample.id: sample for sample in json_dataset(str(FOLDER / f"inspect.{container}"))}
    assert list(samples) == list(ENTRIES)
    for id, entry in ENTRIES.items():
        said = samples[id].input
        assert (said if isinstance(said, str) else said[-1].content) == entry["query"]
        assert samples[id].target == (reference(entry) or "")
        assert [call["name"] for call in samples[id].metadata.get("expected_tools", [])] == tools(entry)
        assert_stamped(samples[id].metadata, entry)
    asked, answered = samples["everything"].input[2:4]
    assert (asked.tool_calls[0].arguments, asked.tool_calls[0].id) == ({"full": True}, answered.tool_call_id)


@pytest.mark.parametrize("container", ["json", "yaml"])
def test_pydantic_evals(container):
    from pydantic_evals import Dataset
    from pydantic_evals.evaluators import ArgumentCorrectness, Contains, MaxToolCalls

    dataset = Dataset[Any, Any, Any].from_file(FOLDER / f"pydantic-evals.{container}")
    cases = {case.name: case for case in dataset.cases}
    assert list(cases) == list(ENTRIES)
    for id, entry in ENTRIES.items():
        assert (cases[id].inputs["query"], cases[id].expected_output) == (entry["query"], reference(entry))
        assert_stamped(cases[id].metadata, entry)
    assert cases["everything"].inputs["context"] == ENTRIES["everything"]["context"]
    assert ArgumentCorrectness("issue_refund", REFUND) in cases["everything"].evaluators
    assert MaxToolCalls(0) in cases["no-tools"].evaluators
    assert Contains("ships", case_sensitive=False, as_strings=True) in cases["007"].evaluators


def test_adk():
    from google.adk.evaluation.eval_case import get_all_tool_calls
    from google.adk.evaluation.local_eval_sets_manager import load_eval_set_from_file

    eval_set = load_eval_set_from_file(str(FOLDER / "adk.json"), "unused")
    cases = {case.eval_id: case for case in eval_set.eval_cases}
    assert (eval_set.eval_set_id, list(cases)) == ("shop_1_2_0", list(ENTRIES))
    for id, entry in ENTRIES.items():
        [turn] = cases[id].conversation
        assert turn.user_content.parts[0].text == entry["query"]
        assert (turn.final_response and turn.final_response.parts[0].text) == reference(entry)
        assert [call.name for call in get_all_tool_calls(turn.intermediate_data)] == tools(entry)
        assert_stamped(cases[id].metadata, entry)
    case = cases["everything"]
    assert case.conversation[0].intermediate_data.tool_uses[1].args == REFUND
    assert case.session_input.state == ENTRIES["everything"]["context"]
    assert case.session_input.events[2].get_function_responses()[0].response == {"plan": "gold"}


def test_agentevals():
    from agentevals.trajectory.match import create_trajectory_match_evaluator

    references = {row["id"]: row for row in rows("agentevals.jsonl")}

    def passes(id, *calls):
        made = [{"function": {"name": name, "arguments": json.dumps(params)}} for name, params in calls]
        run = [*references[id]["inputs"]["messages"][-1:], {"role": "assistant", "content": "", "tool_calls": made}]
        evaluator = create_trajectory_match_evaluator(**references[id]["evaluator"])
        return evaluator(outputs=run, reference_outputs=references[id]["reference_outputs"])["score"]

    for id, entry in ENTRIES.items():
        assert passes(id, *((c["tool"], c.get("params", {})) for c in entry.get("expected_tool_calls", [])))
    assert passes("007", ("search", {}), ("get_order", {"order_id": "00417", "verbose": True}))
    assert passes("formula", ("calculate", {"any": "arguments"}))
    assert not passes("007", ("get_order", {"order_id": 417}))
    assert not passes("everything", ("search_orders", {"filter": {}}), ("issue_refund", REFUND))
    assert not passes("no-tools", ("issue_refund", {}))


def test_datasets(tmp_path):
    from datasets import load_dataset

    loaded = load_dataset("json", data_files=str(FOLDER / "huggingface.jsonl"), split="train", cache_dir=tmp_path)
    assert list(loaded) == rows("huggingface.jsonl")
    for row, entry in zip(loaded, ENTRIES.values(), strict=True):
        assert (row["id"], row["query"], row["answer"]) == (entry["id"], entry["query"], reference(entry) or "")
        assert_stamped(row, entry)
    assert json.loads(loaded[1]["expected_tool_calls"])[1]["args"] == REFUND
