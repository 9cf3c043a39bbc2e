import pytest

from rrspider.extraction import Options
from rrspider.extraction.offline import pool
from rrspider.extraction.offline.pool import Rereader
from rrspider.extraction.postprocessing import Postprocessor
from rrspider.parsing.documents import Limits, Unreadable
from rrspider.parsing.urls import key_of
from rrspider.state import cache
from tests.extraction.bench import HEADERS
from tests.harness import store
from tests.harness.store import SITE, details, listings, products

GOODS = products(6)


@pytest.fixture
def read(bench, monkeypatch):
    """read() gives what each URL gives, and the URLs that this process had to parse for it."""
    bench.crawl(details(GOODS) | listings(GOODS, 3) | {f"{SITE}/care.txt": "Keep the kettle dry."})
    parsed, original = [], Postprocessor.read
    monkeypatch.setattr(Postprocessor, "read", lambda self, d, *a: parsed.append(d.url) or original(self, d, *a))

    def run(limits=None, workers=1):
        parsed.clear()
        bench.state.commit()
        rereader = Rereader(bench.state, Options(fixes=bench.fixes), limits or Limits(), workers)
        return {row.url: found for row, found in rereader.read(bench.state.pages.rows())}, set(parsed)

    return run


def test_a_page_is_read_again_only_when_something_that_it_depends_on_has_changed(bench, read):
    first, parsed = read()
    assert not parsed  # the crawl has left what it read
    (bench.state.folder / cache.FILE).unlink()
    assert read() == (first, set(first))
    assert read() == (first, set())

    url = GOODS[0].url
    html = store.detail(GOODS[0]).replace(GOODS[0].code, "ZZ-99999")
    bench.state.pages.put(key_of(url), url, html.encode(), fetched_at=1, headers=HEADERS)
    found, parsed = read()
    assert (found[url].data["code"], parsed) == ("ZZ-99999", {url})

    bench.fixes.write_text('["shop.example/product".code]\nrename = "article"\n')
    found, parsed = read()
    assert (found[url].data["article"], parsed) == ("ZZ-99999", set())
    (bench.state.folder / cache.FILE).unlink()
    assert read() == (found, set(found))
    bench.fixes.write_text("")
    assert (read()[0][url].data["code"], read()[1]) == ("ZZ-99999", set())

    bench.fixes.write_text('["shop.example/product"]\nheading = {css = "h1"}\n')
    found, parsed = read()
    assert (found[url].data["heading"], parsed) == (found[url].data["title"], set(details(GOODS)))
    assert read() == (found, set())

    stored = bench.state.templates.load("shop.example")["shop.example/product"]
    stored["layouts"][0]["wrapper"]["plans"].pop()
    bench.state.templates.save("shop.example", "shop.example/product", stored)
    assert read()[1] == set(details(GOODS))
    (bench.state.folder / cache.FILE).unlink()
    assert isinstance(read(Limits(html_bytes=100))[0][url], Unreadable)


def test_a_cache_that_cannot_be_used_only_misses(bench, read):
    path = bench.state.folder / cache.FILE
    path.write_text("not a database " * 20)
    first, _ = read()
    assert read() == (first, set(first))
    assert read() == (first, set())
    path.unlink()
    path.mkdir()
    assert read() == (first, set(first))


def test_other_processes_give_what_this_one_does(bench, read, monkeypatch):
    first, _ = read()
    (bench.state.folder / cache.FILE).unlink()
    monkeypatch.setattr(pool, "SOLO_SECONDS", 0)
    assert read(workers=2) == (first, set())
