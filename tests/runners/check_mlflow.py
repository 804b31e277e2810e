"""A local MLflow keeps every record apart, with its expectations."""

from exported import ENTRIES, REFUND, assert_stamped, reference, rows, tools


def test_mlflow(tmp_path, monkeypatch):
    import mlflow
    from mlflow.genai.datasets import create_dataset, get_dataset

    monkeypatch.chdir(tmp_path)
    mlflow.set_tracking_uri(f"sqlite:///{tmp_path}/mlflow.db")
    dataset = create_dataset("shop-1.2.0", experiment_id=mlflow.create_experiment("goldset"))
    dataset.merge_records(rows("mlflow.jsonl"))
    stored = get_dataset(dataset_id=dataset.dataset_id).to_dict()["records"]
    records = {record["tags"]["goldset_id"]: record for record in stored}
    assert records.keys() == ENTRIES.keys()
    for id, entry in ENTRIES.items():
        expected = records[id]["expectations"]
        assert (records[id]["inputs"]["query"], expected.get("expected_response")) == (entry["query"], reference(entry))
        assert [call["name"] for call in expected.get("expected_tool_calls", [])] == tools(entry)
        assert_stamped(records[id]["tags"], entry)
    assert records["everything"]["expectations"]["expected_tool_calls"][1]["arguments"] == REFUND
