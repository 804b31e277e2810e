- id: goldset-check
  name: goldset check
  description: Stop a commit that holds personal data, or an invalid, stale, duplicate or leaked entry.
  entry: goldset check --pre-commit
  language: python
  # A change to the agent's tools or chunks makes entries stale too, and those files can be anywhere.
  always_run: true
  pass_filenames: false
