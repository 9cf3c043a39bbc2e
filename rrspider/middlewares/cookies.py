"""Scrapy's cookies, without its download of the public suffix list and at no cost until a site sets one."""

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


class LazyCookies:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._jar: CookiesMiddleware | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if self._jar is not None or request.cookies:
            self._scrapys().process_request(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers:
            self._scrapys().process_response(request, response)
        return response

    def _scrapys(self) -> CookiesMiddleware:
        if self._jar is None:
            self._jar = cookies_middleware(self._crawler, suffix_list())
        return self._jar
