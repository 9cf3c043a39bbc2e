"""The downloader middleware that sends and keeps cookies."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from rrspider._compat import cookies_middleware
from rrspider.parsing.urls.scope import suffix_list

if TYPE_CHECKING:
    from scrapy.downloadermiddlewares.cookies import CookiesMiddleware

JAR = "rrspider_jar"  # a request's meta key: the cookie jar of its login
LOCAL = ".local"  # what http.cookiejar appends to a host without a dot


class LazyCookies:
    """Uses the jar of a request's login, which is never logged, or else Scrapy's, from the first cookie on."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._jar: CookiesMiddleware | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if JAR in request.meta:
            request.meta[JAR].add_cookie_header(request)
        elif self._jar is not None or request.cookies:
            self._scrapys().process_request(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if JAR in request.meta:
            request.meta[JAR].extract_cookies(response, request)
        elif b"Set-Cookie" in response.headers:
            self._scrapys().process_response(request, response)
        return response

    def _scrapys(self) -> CookiesMiddleware:
        if self._jar is None:
            self._jar = cookies_middleware(self._crawler, suffix_list())
        return self._jar
