"""The downloader middleware that replaces a page's HTML with what its scripts make of it."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress
from typing import Any, Self, cast

from playwright.async_api import Error, Page
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from rrspider.context import crawl_settings
from rrspider.context.responses import FETCH, NOT_A_PAGE
from rrspider.middlewares.browser.request_proxy import Answer, RequestProxy
from rrspider.middlewares.browser.tab import Visit
from rrspider.middlewares.side_requests import CrawlingSpider
from rrspider.parsing.documents import Document, Unreadable
from rrspider.parsing.documents.empty_pages import is_login, is_shell
from rrspider.parsing.urls import origin_of, site_of
from rrspider.terminal import plain

logger = logging.getLogger(__name__)

HTML = "text/html; charset=utf-8"
GRACE_SECONDS = 5.0  # past its deadline, for a tab to hand over its HTML: its scripts may be in an endless loop
# They describe the plain HTML. With its validators, a refresh would take a page for unchanged whose data is not.
STALE_HEADERS = ("Content-Length", "Content-Encoding", "ETag", "Last-Modified")
_NO_PEERS = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection; delete window.WebTransport;"


class Renderer:
    """A page that a script sends elsewhere becomes a redirect, so scope, robots.txt and the guard judge its target."""

    def __init__(self, crawler: Crawler) -> None:
        spider = cast(CrawlingSpider, crawler.spider)
        self._crawler = crawler
        self._spider = spider
        self._context = spider.context
        self._seconds = crawler.settings.getfloat("RRSPIDER_RENDER_SECONDS")
        self._tabs = asyncio.Semaphore(max(crawler.settings.getint("PLAYWRIGHT_MAX_PAGES_PER_CONTEXT"), 1))
        self._has_started = False
        self._request_proxy = RequestProxy(spider)
        self._playwright = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        crawler.signals.connect(self._stopped, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        document = self._document_to_render(request, response)
        if document is None:
            return response
        answer = Answer.of(response)
        plain_page = Answer(200, answer.headers | {"content-type": HTML}, document.html.encode("utf-8", "replace"))
        visit = Visit(request, plain_page, self._request_proxy, self._seconds)
        async with self._tabs:
            html = await self._render(visit, request)
        for reason, url in visit.refusals.items():
            self._skip(request, f"a script's request: {reason}", url)
        if visit.moved_to is not None:
            return Response(response.url, 302, {"Location": visit.moved_to}, request=request)
        return self._drawn(request, response, html)

    def _document_to_render(self, request: Request, response: Response) -> Document | None:
        if FETCH not in request.meta or request.meta.get(NOT_A_PAGE) or not 200 <= response.status < 300:
            return None
        try:
            document = self._context.responses.document(response)
        except Unreadable:
            return None
        wanted = document.kind == "html" and (self._spider.options.render == "always" or is_shell(document))
        return document if wanted else None

    async def _render(self, visit: Visit, request: Request) -> str | None:
        try:
            async with asyncio.timeout(None) as limit:

                async def opened(tab: Page, _: Request) -> None:
                    limit.reschedule(asyncio.get_running_loop().time() + self._seconds + GRACE_SECONDS)
                    self._has_started = True
                    await visit.prepare(tab, request)
                    await tab.add_init_script(_NO_PEERS)
                    with suppress(Error):  # Chromium is stricter about cookies than Scrapy
                        await tab.context.add_cookies(_cookies_of(request))

                await self._playwright.download_request(Request(request.url, meta=self._meta(opened)))
                return await visit.html()
        except (Error, TimeoutError) as problem:
            cause = plain(str(problem).partition("\n")[0]) or "its scripts did not end (RRSPIDER_RENDER_SECONDS)"
            logger.debug("The browser failed on %s", request.url, exc_info=True)
            if not self._has_started:
                self._context.checkpoints.fail(f"the browser cannot be started ({cause}): see docs/browser.md")
            elif visit.moved_to is None:
                self._remark(request, f"Some pages failed in the browser, and were read as plain HTML: {cause[:100]}.")
            return None
        finally:
            await visit.close()

    def _meta(self, opened: object) -> dict[str, Any]:
        return {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_page_init_callback": opened,
            "playwright_page_goto_kwargs": {"wait_until": "commit", "timeout": 0},
            "playwright_context_kwargs": {
                "user_agent": crawl_settings.user_agent(self._crawler.settings),
                "service_workers": "block",
                "accept_downloads": False,
            },
        }

    def _drawn(self, request: Request, response: Response, html: str | None) -> Response:
        if html is None:
            self._crawler.stats.inc_value("rrspider/render/failed")
            return response
        self._crawler.stats.inc_value("rrspider/render/pages")
        headers = response.headers.copy()
        for name in STALE_HEADERS:
            headers.pop(name, None)
        headers["Content-Type"] = HTML
        body = html.encode("utf-8", "replace")
        drawn = HtmlResponse(response.url, response.status, headers, body, request=request, encoding="utf-8")
        try:
            document = self._context.responses.document(drawn)
        except Unreadable:  # the spider says why
            return drawn
        if is_shell(document) and not is_login(document):
            self._remark(request, "Some pages stayed empty in the browser.")
        return drawn

    def _skip(self, request: Request, reason: str, url: str) -> None:
        with self._context.checkpoints.writing():
            self._context.state.site_stats[site_of(request.url)].skip(reason, url)

    def _remark(self, request: Request, sentence: str) -> None:
        with self._context.checkpoints.writing():
            self._context.state.site_stats[site_of(request.url)].remark(sentence)

    async def _stopped(self) -> None:
        while self._crawler.engine.spider is not None:  # after a Ctrl-C during the close, tabs are still open
            await asyncio.sleep(0.02)
        await self._playwright.close()


def _cookies_of(request: Request) -> list[Any]:
    """The cookies that Scrapy sent for the page, for its scripts and their requests."""
    pairs = (
        pair.strip().partition("=") for pair in (request.headers.get("Cookie") or b"").decode("latin-1").split(";")
    )
    return [{"name": name, "value": value, "url": f"{origin_of(request.url)}/"} for name, _, value in pairs if name]
