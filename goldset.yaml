# The version of the layout of stored files.
format: 1
# How personal data is found.
privacy:
  # The model that finds names: a hub name or a local folder.
  model:
  # Values that are never personal data.
  allow: []
  # Further kinds of personal data: a name, and a regular expression.
  patterns: {}
# The LLM for variants and judging.
model:
  # The API to speak. `openai` is any endpoint with OpenAI's chat completions.
  provider: anthropic
  # The model's id.
  name: claude-sonnet-5-6
  # The endpoint. Default: ANTHROPIC_BASE_URL or OPENAI_BASE_URL, or else the provider's own.
  base_url:
  # How many requests may be under way at once.
  concurrency: 4
# How near-duplicates are found.
similarity:
  # Whether `check` compares meanings, which needs the model.
  enabled: true
  # The ONNX embedding model: a hub name or a local folder.
  model:
  # The cosine similarity from which two texts are near.
  threshold: 0.9
