import pytest
from scrapy import Request
from scrapy.http import Response

from rrspider.middlewares.cookies import CookieMiddleware


def sent(set_by, header, url, **options):
    middleware, request = CookieMiddleware(), Request(url, **options)
    middleware.process_response(Request(set_by), Response(set_by, headers={"Set-Cookie": header}))
    middleware.process_request(request)
    return request.headers.get("Cookie")


@pytest.mark.parametrize(
    ("set_by", "header", "url", "wanted"),
    [
        ("http://a.shop.co.uk/", "id=1; Domain=shop.co.uk", "http://b.shop.co.uk/", b"id=1"),
        ("http://shop.co.uk/", "id=1", "http://b.shop.co.uk/", None),
        ("http://shop.co.uk/", "id=1; Domain=co.uk", "http://other.co.uk/", None),
        ("http://ann.github.io/", "id=1; Domain=github.io", "http://bob.github.io/", None),
        ("https://shop.example/", "id=1; Secure", "http://shop.example/", None),
        ("http://localhost:81/", "id=1", "http://localhost:82/", b"id=1"),
        ("http://[::1]:81/", "id=1", "http://[::1]:81/a", b"id=1"),
        ("http://shop.example/", b"town=K\xf6ln", "http://shop.example/", b"town=K\xf6ln"),
    ],
)
def test_a_cookie_goes_back_where_a_browser_sends_it(set_by, header, url, wanted):
    assert sent(set_by, header, url) == wanted


def test_a_requests_own_cookies_are_sent_too():
    url = "http://shop.example/"
    assert sent(url, "id=2", url, headers={"Cookie": "lang=de; id=1"}) == b"lang=de; id=2"
    assert set(sent(url, "id=2", url, cookies={"lang": "de"}).split(b"; ")) == {b"id=2", b"lang=de"}
    assert sent(url, "id=2", url, meta={"dont_merge_cookies": True}) is None
