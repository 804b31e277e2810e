"""Files, git, DVC and age: the only code that writes to a workspace."""
