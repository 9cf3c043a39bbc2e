"""A state folder as a crawl leaves it, without the crawl."""

from rrspider.extraction import Extractor, Options, items_of
from rrspider.parsing.documents import parse
from rrspider.parsing.urls import key_of
from rrspider.state import State

SITE = "https://shop.test"


def shop_pages(shop, site=SITE):
    """The demo shop's lists and products, by URL."""
    products = {product.path for product in shop.products}
    return {site + path: html for path, html in shop.pages().items() if path in products or "/category/" in path}


def store(folder, pages, at=1_700_000_000):
    """One more run over these pages, by URL. Returns their items."""
    with State(folder, write=True) as state:
        run = state.notes.get("run", 0) + 1
        state.notes.set("run", run)
        extractor, ready, items = Extractor(state, Options(), background=False), [], []
        for url, html in pages.items():
            page = state.pages.put(key_of(url), url, html.encode(), fetched_at=at, run=run)
            ready += extractor.add(parse(html, url), page)
        for one in ready + extractor.flush():
            items += items_of(one, at, records=False)
            state.pages.settle(one.ticket, one.template, one.layout, items[-1:])
        extractor.lost()
        extractor.save()
        extractor.close()
    return items
