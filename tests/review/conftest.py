import pytest

from rrspider.demo import Shop
from rrspider.parsing.documents import Limits
from rrspider.review.session import ReviewSession
from rrspider.state import State
from tests.harness import shops
from tests.harness.stored import shop_pages, store


@pytest.fixture(scope="session")
def crawl(tmp_path_factory):
    """The state folder of a good shop, one whose SKUs stand in a sentence, and one that refused us."""
    folder = tmp_path_factory.mktemp("state")
    terse = {f"https://terse.test{path}": html for path, html in shops.terse(Shop(3, 8).products).items()}
    store(folder, shop_pages(Shop(products=12)) | terse)
    with State(folder, write=True) as state:
        state.notes.set("crawl", {"options": {"fields": ["title", "price", "code"]}})
        state.site_stats["closed.test"].skip("blocked (HTTP 403)", "https://closed.test/")
    return folder


@pytest.fixture
def open_session(tmp_path):
    """open_session(folder) has its fixes in the test's own rrspider.toml."""
    states = []

    def start(folder):
        states.append(State(folder, write=False))
        return ReviewSession(states[-1:], tmp_path / "rrspider.toml", Limits())

    yield start
    for state in states:
        state.close()
