# yaml-language-server: $schema=../../schemas/dataset.schema.json
# The version of the layout of stored files.
format: 1
# What the dataset tests. It goes into each datasheet.
description: The example support agent of an invented outdoor shop. Its conversations and cases are model-written.
# A folder in the agent's git repository.
agent_repo: .
# A file of OpenAI, Anthropic or MCP tool definitions.
tools: examples/support/tools.json
# Tools that only look things up. Without the list, their names decide.
read_only_tools:
  - search_docs
  - get_order
# The tools of each capability, to file traces by. Default: one per tool.
capabilities: {}
# The chunk index: JSON Lines with `id` and `text`, or a list of ids.
chunks: examples/support/chunks.jsonl
# The mix of tiers to keep.
balance:
  # The least and the greatest share of happy entries.
  happy: [0.5, 0.6]
  # The least and the greatest share of edge entries.
  edge: [0.2, 0.3]
  # The least and the greatest share of adversarial entries.
  adversarial: [0.1, 0.2]
  # The fewest open entries that a release may have.
  min_entries: 20
  # A capability with fewer entries gets a warning.
  min_per_capability: 30
# Refuse to release entries that no person has read.
require_review: false
# How entries are sealed.
holdout:
  # The share of new entries to seal. 0 turns the holdout off.
  share: 0.2
  # The public age or SSH keys that can open it.
  recipients:
    - age1yp6q4f4fw9e0xxr36sq8syugw2lcd6mlgktmfn0ju2jzjx2qt59srrankl
  # How many agent commits it may be used on, per major version.
  budget: 3
# What an agent must reach.
grading:
  # Gates: the least value of each metric, such as {pass: 0.9, recall@5: 0.8}.
  min: {pass: 0.9, recall@5: 0.8}
  # Let the judge gate although it is not calibrated.
  trust_judge: false
  # The agent's model, to warn if the judge is of its family.
  agent_model:
  # A major release needs a holdout run of the same agent.
  holdout_before_major: false
# Makes this dataset's ids and public hashes its own. Never change it.
salt: Jt4c9ruB-akxB3m2InFKGg
