"""How files hold spans and messages. The first container that recognises a record reads it."""

from goldset.traces.containers import logs, otlp

CONTAINERS = (
    otlp.CONTAINER,
    logs.CONTAINER,
)
