"""Each command parses, calls one action and prints. `cli/sections.py` lists them."""
