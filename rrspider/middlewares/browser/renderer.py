"""The downloader middleware that replaces a page's HTML with what its scripts make of it."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from html import escape
from typing import Any, Self, cast

from playwright.async_api import Browser, BrowserContext, Error, Page, Playwright, async_playwright
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from rrspider._compat import has_open_spider
from rrspider.context import crawl_settings
from rrspider.context.responses import EXTENDED, FETCH, NOT_A_PAGE
from rrspider.crawl.failures import DownloadFailure
from rrspider.errors import plain
from rrspider.middlewares.browser.fetched_data import with_subject
from rrspider.middlewares.browser.paging import BrowserPager
from rrspider.middlewares.browser.request_proxy import ProxiedAnswer, RequestProxy
from rrspider.middlewares.browser.tab import Visit
from rrspider.middlewares.cookies import JAR, LOCAL
from rrspider.middlewares.downloads import Failed
from rrspider.middlewares.logins import SESSION
from rrspider.middlewares.paging import HTML, MORE, PAGED, Loads, with_html
from rrspider.middlewares.side_requests import CrawlingSpider, html_of
from rrspider.parsing.controls.gates import gate_of
from rrspider.parsing.controls.paging_labels import links_to_next_page
from rrspider.parsing.documents import Document, Unreadable
from rrspider.parsing.documents.empty_pages import SHELL_HTML, is_login, is_shell
from rrspider.parsing.urls import host_of, origin_of, site_of

logger = logging.getLogger(__name__)

UNFINISHED = "still loading in the browser (RRSPIDER_RENDER_SECONDS)"

_NO_PEERS = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection; delete window.WebTransport;"


class BrowserFailed(Exception):
    """Its message is the cause."""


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
        self._chromium = Chromium(crawler.settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS"))
        crawler.signals.connect(self._stopped, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        document = self._document_to_render(request, response)
        if document is None:
            return response
        visit, drawn = self.visit_for(request, response, document), None
        try:
            async with self.opened(visit, request):
                if (html := await visit.html()) is not None and not visit.is_unfinished:
                    drawn = await self._with_all_loads(visit, request, with_html(request, response, html))
                    if visit.has_frames:
                        request.meta[EXTENDED] = True
        except BrowserFailed as cause:
            if self._has_started and visit.moved_to is None:
                self._remark(request, f"Some pages failed in the browser, and were read as plain HTML: {cause}.")
        for reason, url in visit.refusals.items():
            self._skip(request, f"a script's request: {reason}", url)
        if drawn is None and visit.moved_to is not None:
            return Response(response.url, 302, {"Location": visit.moved_to}, request=request)
        if drawn is None:
            self._crawler.stats.inc_value("rrspider/render/failed")
            if visit.is_unfinished:
                raise Failed(DownloadFailure(UNFINISHED, retry=True))
            return response
        self._crawler.stats.inc_value("rrspider/render/pages")
        if (shown := html_of(self._spider, drawn)) and is_shell(shown) and not is_login(shown):
            self._remark(request, "Some pages stayed empty in the browser.")
        return drawn

    def visit_for(self, request: Request, response: Response, document: Document) -> Visit:
        headers = ProxiedAnswer.of(response).headers | {"content-type": HTML}
        plain_page = ProxiedAnswer(
            200, headers, document.memo.get(SHELL_HTML, document.html).encode("utf-8", "replace")
        )
        return Visit(request, plain_page, self._request_proxy, self._seconds)

    @asynccontextmanager
    async def opened(self, visit: Visit, request: Request) -> AsyncIterator[None]:
        """Give the visit a tab for the length of the block. Raises `BrowserFailed`."""
        async with self._tabs:
            try:
                async with asyncio.timeout(None) as visit.limit:
                    await self._open(visit, request)
                    yield
            except (Error, TimeoutError) as problem:
                cause = plain(str(problem).partition("\n")[0]) or "its scripts did not end (RRSPIDER_RENDER_SECONDS)"
                logger.debug("The browser failed on %s: %s", request.url, cause)
                if not self._has_started:
                    self._context.checkpoints.fail(f"the browser cannot be started ({cause}): see docs/browser.md")
                raise BrowserFailed(cause[:100]) from None
            finally:
                await visit.close()

    def _document_to_render(self, request: Request, response: Response) -> Document | None:
        if FETCH not in request.meta or request.meta.get(NOT_A_PAGE) or not 200 <= response.status < 300:
            return None
        document = html_of(self._spider, response)
        is_wanted = self._spider.options.render == "always" or request.meta.get(MORE)
        return document if document and (is_wanted or is_shell(document)) else None

    async def _with_all_loads(self, visit: Visit, request: Request, drawn: Response) -> Response:
        """Return the drawn page with the rest of its list. Raises `Failed`."""
        document = html_of(self._spider, drawn)
        if document is None or request.meta.get(PAGED):
            return drawn
        if gate_of(document):
            return drawn
        first = document.memo.get(SHELL_HTML, document.html)
        if links_to_next_page(document):
            named = with_subject(document, first, visit)
            return drawn if named == first else with_html(request, drawn, named)
        loads = Loads(self._spider, request, document)
        try:
            is_logged_in = self._spider.follower.actions.is_logged_in(request.url)
            await BrowserPager(visit, loads, is_logged_in=is_logged_in).load_all()
        except Error:
            loads.cut("the browser failed", passing=True, is_certain=loads.count > 0)
        except Unreadable as problem:
            loads.cut(str(problem), passing=False)
        html = with_subject(document, loads.page.html, visit)
        if visit.moved_to is not None:  # a button that only leads to another URL
            html = html.replace("</head>", f'<link rel="next" href="{escape(visit.moved_to)}"></head>', 1)
        return drawn if html == first else with_html(request, drawn, html)

    async def _open(self, visit: Visit, request: Request) -> None:
        """Load the page in a new tab. Each login has a browser context of its own, out of other sites' reach."""
        session = request.meta.get(SESSION)
        options = {
            "user_agent": crawl_settings.user_agent(self._crawler.settings),
            "service_workers": "block",
            "accept_downloads": False,
            "storage_state": {"cookies": [], "origins": session.origins} if session and session.origins else None,
        }
        tab = await self._chromium.new_tab(f"login of {session.sites[0]}" if session else "default", options)
        self._has_started = True
        await visit.prepare(tab)
        await tab.add_init_script(_NO_PEERS)
        for cookie in cookies_for(request):
            with suppress(Error):  # Chromium is stricter than we are
                await tab.context.add_cookies([cookie])
        await tab.goto(request.url, wait_until="commit", timeout=0)

    def _skip(self, request: Request, reason: str, url: str) -> None:
        with self._context.checkpoints.writing():
            self._context.state.site_stats[site_of(request.url)].skip(reason, url)

    def _remark(self, request: Request, sentence: str) -> None:
        with self._context.checkpoints.writing():
            self._context.state.site_stats[site_of(request.url)].remark(sentence)

    async def _stopped(self) -> None:
        while has_open_spider(self._crawler):  # after a Ctrl-C during the close, tabs are still open
            await asyncio.sleep(0.02)
        await self._chromium.close()


class Chromium:
    def __init__(self, launch_options: dict[str, Any]) -> None:
        self._launch_options = launch_options
        self._lock = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._contexts: dict[str, BrowserContext] = {}

    async def new_tab(self, context: str, options: dict[str, Any]) -> Page:
        """Open a tab in the browser context of this name. A browser that has crashed is started again."""
        async with self._lock:
            if self._playwright is None:
                self._playwright = await async_playwright().start()
            if self._browser is None or not self._browser.is_connected():
                self._contexts.clear()
                self._browser = await self._playwright.chromium.launch(**self._launch_options)
            if context not in self._contexts:
                self._contexts[context] = await self._browser.new_context(**options)
        return await self._contexts[context].new_page()

    async def close(self) -> None:
        if self._browser is not None:
            with suppress(Error):
                await self._browser.close()
        if self._playwright is not None:
            await self._playwright.stop()


def cookies_for(request: Request) -> list[Any]:
    """Return the cookies of the page's login, or else those that Scrapy sent for it, as Playwright takes them."""
    if JAR not in request.meta:
        header = (request.headers.get("Cookie") or b"").decode("latin-1")
        pairs = (pair.strip().partition("=") for pair in header.split(";"))
        return [{"name": name, "value": value, "url": f"{origin_of(request.url)}/"} for name, _, value in pairs if name]
    suffix = "" if "." in host_of(request.url) else LOCAL
    return [
        {
            "name": cookie.name,
            "value": cookie.value or "",
            "domain": cookie.domain.removesuffix(suffix),
            "path": cookie.path,
            "secure": cookie.secure,
            "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly"))),
        }
        for cookie in request.meta[JAR]
    ]
