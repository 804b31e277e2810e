from contextlib import ExitStack

import pytest

from tests.llm.server import ModelServer


@pytest.fixture
def serve(workspace):
    """Starts a server, and makes it the workspace's model."""
    with ExitStack() as stack:

        def start(answer, provider="anthropic", concurrency=1):
            server = stack.enter_context(ModelServer(answer))
            server.configure(workspace, provider, concurrency=concurrency)
            return server

        yield start
