import pytest

from fleets import Fleet
from members import Cluster
from nodes import Servers


@pytest.fixture
def servers(tmp_path):
    made = Servers(tmp_path)
    yield made
    made.stop()


@pytest.fixture
def node(servers):
    return servers.node()


@pytest.fixture(params=[Cluster, Fleet], ids=["links", "nats"])
def transport(request):
    return request.param


@pytest.fixture
def cluster(servers, transport):
    return transport(servers).start()
