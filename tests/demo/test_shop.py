from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from rrspider.demo import Shop, serve
from rrspider.parsing.documents import links_of, parse


def test_a_seed_decides_the_shop():
    assert Shop(seed=3).pages() == Shop(seed=3).pages() != Shop(seed=4).pages()


def test_every_page_is_linked_and_only_the_forbidden_basket_is_missing():
    pages = {path: html for path, html in Shop().pages().items() if not path.endswith((".svg", ".txt"))}
    links = {link.url for path, html in pages.items() for link in links_of(parse(html, f"http://shop.test{path}"))}
    assert {url.removeprefix("http://shop.test") for url in links if not url.endswith(".svg")} == {*pages, "/basket"}


def test_products_have_optional_parts():
    for part in ("was", "brand", "colour", "reviews"):
        assert {bool(getattr(product, part)) for product in Shop().products} == {True, False}


def test_the_server_follows_changes_and_steps_aside_from_a_taken_port():
    fetch = build_opener(ProxyHandler({})).open
    pages = {"/": "£1"}
    with serve(pages) as url, serve({}, port=int(url.split(":")[2].strip("/"))) as other:
        assert fetch(url).read().decode() == "£1"
        pages["/"] = "£2"
        assert fetch(url).read().decode() == "£2"
        with pytest.raises(HTTPError, match="404"):
            fetch(other)
