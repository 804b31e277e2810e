"""One module per topic. A command parses, calls one action and prints; it imports that action when it runs."""
