import pytest

from tests.harness.commands import Shell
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
