import pytest

from tests.harness.forked import ForkedShell, Forker
from tests.harness.redis import RedisServer
from tests.harness.site import Site


@pytest.fixture
def serve():
    """serve(routes) starts a site on loopback for the length of the test."""
    sites = []

    def start(routes=None, **options):
        sites.append(Site(routes, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def shell(tmp_path, forker):
    return ForkedShell(tmp_path, forker)


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis"), keeps_data=False)
    yield server
    server.kill()


@pytest.fixture
def redis(shared_redis):
    """An empty Redis server."""
    shared_redis.client.flushall()
    return shared_redis


@pytest.fixture(scope="session")
def forker(tmp_path_factory):
    forker = Forker(tmp_path_factory.mktemp("forker"))
    yield forker
    forker.close()
