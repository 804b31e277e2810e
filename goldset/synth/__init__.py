"""New cases, made by rule or by a model, and the gates that they must pass."""
