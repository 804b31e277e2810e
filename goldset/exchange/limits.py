"""The most that an import reads."""

MAX_BYTES = 256_000_000
"""Of a file, once unpacked."""
MAX_YAML_CHARACTERS = 32_000_000
MAX_ALIAS_GROWTH = 10_000_000
"""The characters that aliases may add to a YAML file."""
MAX_CELLS = 10_000_000
MAX_DEPTH = 60
MAX_TURNS = 200
"""Each turn repeats those before it as its history."""

TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep. Flatten it."


class UnreadableError(Exception):
    """Why a whole file can't be read, and what to do."""
