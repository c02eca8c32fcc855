import pytest

from nodes import Servers


@pytest.fixture
def servers(tmp_path):
    made = Servers(tmp_path)
    yield made
    made.stop()


@pytest.fixture
def node(servers):
    return servers.node()
