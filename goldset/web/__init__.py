"""The review page. It holds no rules: it turns requests into actions, and their results into HTML."""
