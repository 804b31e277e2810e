"""Where the cases stand: `tables` finds them in a table, and `nested` in a JSON or YAML value."""
