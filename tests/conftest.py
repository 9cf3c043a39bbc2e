import pytest

from tests.harness.commands import Shell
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
def shell(tmp_path):
    return Shell(tmp_path)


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
def forker():
    forker = Forker()
    yield forker
    forker.close()


@pytest.fixture
def quick_shell(tmp_path, forker):
    """A shell whose commands start in a fraction of the time. It has no standard output."""
    return ForkedShell(tmp_path, forker)
