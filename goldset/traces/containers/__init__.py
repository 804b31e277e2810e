"""How files hold spans and messages. The first container that recognises a record reads it."""

from goldset.traces.containers import agents_sdk, flat, jaeger, langfuse, langsmith, logs, mlflow, otlp

CONTAINERS = (
    otlp.CONTAINER,
    jaeger.CONTAINER,
    mlflow.CONTAINER,
    langsmith.CONTAINER,
    langfuse.CONTAINER,
    agents_sdk.CONTAINER,
    flat.CONTAINER,
)
"""Those that a record's own keys identify."""

LOGS = logs.CONTAINER
"""Tried on whatever is left."""
