"""promptfoo runs an export from end to end, against an agent that does right and one that does wrong."""

import json
import os
import shutil
import subprocess

import pytest
from exported import ENTRIES, FOLDER, assert_stamped, tools

PROVIDER = """
module.exports = class {
  constructor(options) { this.config = options.config; this.name = options.config.name; }
  id() { return this.name; }
  async callApi(prompt, context) {
    if (this.name === "judge") return {output: '{"pass": true, "score": 1, "category": "C", "reason": "Fine."}'};
    const reply = this.config.replies[Buffer.from(context.test.description).toString("hex")];
    return {output: JSON.parse(Buffer.from(reply, "hex")), metadata: {prompt, case: context.vars.case}};
  }
};
"""


def provider(name, reply):
    """The replies are in hex, since promptfoo would render them too."""
    replies = {id.encode().hex(): json.dumps(reply(entry)).encode().hex() for id, entry in ENTRIES.items()}
    return {"id": "file://provider.cjs", "label": name, "config": {"name": name, "replies": replies}}


def right(entry):
    content = " ".join([*entry.get("user_response", {}).get("contains", []), "39.90"])
    return {"content": content, "tool_calls": [{"name": tool} for tool in tools(entry)]}


def wrong(entry):
    return {"content": "49", "tool_calls": [{"name": "delete_account"}]}


# In a list, promptfoo also resolves file:// and $ref all through the file.
@pytest.mark.parametrize("tests", ["file://promptfoo.jsonl", ["file://promptfoo.json"], "file://promptfoo.yaml"])
def test_promptfoo(tests, tmp_path):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    (tmp_path / "secret.txt").write_text("LEAKED")
    (tmp_path / "provider.cjs").write_text(PROVIDER)
    config = {
        "prompts": ["<{{case.query}}>"],
        "providers": [provider("right", right), provider("wrong", wrong)],
        "defaultTest": {"options": {"provider": provider("judge", wrong)}},
        "tests": tests,
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    command = [os.environ["PROMPTFOO"], "eval", "-c", "config.json", "-o", "out.json", "--no-cache", "--no-write"]
    subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PROMPTFOO_CONFIG_DIR": str(tmp_path / "home")}, check=False
    )

    output = (tmp_path / "out.json").read_text(encoding="utf-8")
    assert "LEAKED" not in output
    results = json.loads(output)["results"]["results"]
    verdicts = [(one["testCase"]["description"], one["provider"]["label"], one["success"]) for one in results]
    assert sorted(verdicts) == [(id, name, name == "right") for id in ENTRIES for name in ("right", "wrong")]
    for result in results:
        entry = ENTRIES[result["testCase"]["description"]]
        assert result["response"]["metadata"]["prompt"] == f"<{entry['query']}>"
        assert result["response"]["metadata"]["case"].get("history") == entry.get("history")
        assert_stamped(result["metadata"], entry)
