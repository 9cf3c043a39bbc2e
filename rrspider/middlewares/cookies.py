"""The downloader middleware that sends and keeps cookies, in the standard library's jars."""

from __future__ import annotations

import urllib.request
from collections.abc import Hashable, Iterator
from email.message import Message
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from rrspider.parsing.urls import host_of
from rrspider.parsing.urls.keys import hostname_of
from rrspider.parsing.urls.scope import domain_of

JAR = "rrspider_jar"  # a request's meta key: the cookie jar of its login
LOCAL = ".local"  # what http.cookiejar appends to a host without a dot


class Jar:
    """Keeps the cookies of each registered domain apart, so that none can be set for a suffix such as co.uk."""

    def __init__(self) -> None:
        self._by_domain: dict[str, CookieJar] = {}

    def __iter__(self) -> Iterator[Cookie]:
        return (cookie for jar in self._by_domain.values() for cookie in jar)

    def set_cookie(self, cookie: Cookie) -> None:
        self._of(cookie.domain.lstrip(".")).set_cookie(cookie)

    def add_cookie_header(self, request: Request) -> None:
        request.headers.pop("Cookie", None)
        if self._by_domain:
            asked = urllib.request.Request(request.url)
            self._at(request.url).add_cookie_header(asked)
            if cookies := asked.get_header("Cookie"):
                request.headers["Cookie"] = cookies.encode("utf-8", "surrogateescape")

    def extract_cookies(self, url: str, headers: list[bytes]) -> None:
        """Keep what these Set-Cookie headers of the URL's answer may set."""
        if headers:
            texts = [header.decode("utf-8", "surrogateescape") for header in headers]
            answer: Any = SimpleNamespace(info=lambda: _SetCookies(texts))
            self._at(url).extract_cookies(answer, urllib.request.Request(url))

    def _at(self, url: str) -> CookieJar:
        return self._of(hostname_of(host_of(url)))

    def _of(self, name: str) -> CookieJar:
        domain = domain_of(name.removesuffix(LOCAL))
        if domain not in self._by_domain:
            policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
            self._by_domain[domain] = CookieJar(policy)
        return self._by_domain[domain]


class _SetCookies(Message):
    """A response's headers as `http.cookiejar` asks for them, with bytes outside ASCII left as they came."""

    def __init__(self, values: list[str]) -> None:
        self._values = values

    def get_all(self, name: str, failobj: Any = None) -> Any:
        return self._values if name == "Set-Cookie" else failobj


class CookieMiddleware:
    """Uses the jar of a request's login, or else the crawl's. Scrapy's own would download the public suffix list."""

    def __init__(self) -> None:
        self._jars: dict[Hashable, Jar] = {}  # by the meta key `cookiejar`

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        if (jar := self._jar_for(request)) is None:
            return
        jar.extract_cookies(request.url, list(_given(request)))
        own = None if JAR in request.meta else request.headers.get("Cookie")
        jar.add_cookie_header(request)
        if own:  # from the user's DEFAULT_REQUEST_HEADERS, or from an earlier try of this request
            request.headers["Cookie"] = _merged(own, request.headers.get("Cookie") or b"")

    def process_response(self, request: Request, response: Response) -> Response:
        if (jar := self._jar_for(request)) is not None:
            jar.extract_cookies(request.url, response.headers.getlist("Set-Cookie"))
        return response

    def _jar_for(self, request: Request) -> Jar | None:
        if JAR in request.meta:
            jar: Jar = request.meta[JAR]
            return jar
        if request.meta.get("dont_merge_cookies"):
            return None
        return self._jars.setdefault(request.meta.get("cookiejar"), Jar())


def _given(request: Request) -> Iterator[bytes]:
    """Yield the cookies that a user's middleware has given the request, as Set-Cookie headers."""
    cookies: Any = request.cookies
    for one in [{"name": name, "value": cookies[name]} for name in cookies] if isinstance(cookies, dict) else cookies:
        scope = "".join(f"; {name}={one[name]}" for name in ("path", "domain") if one.get(name))
        yield f"{one['name']}={one['value']}{scope}".encode()


def _merged(own: bytes, kept: bytes) -> bytes:
    """Join two Cookie headers. Where both have a name, the jar's value is the newer.

    >>> _merged(b"id=1; lang=de", b"id=2")
    b'lang=de; id=2'
    """
    pairs = [pair.strip() for pair in kept.split(b";") if pair.strip()]
    names = {pair.partition(b"=")[0] for pair in pairs}
    others = [pair.strip() for pair in own.split(b";") if pair.strip().partition(b"=")[0] not in names]
    return b"; ".join(others + pairs)
