import pytest

from goldset.privacy import Scrubber


@pytest.fixture(scope="session")
def scrubber():
    return Scrubber()


@pytest.fixture(scope="session")
def patterns():
    return Scrubber(patterns_only=True)
