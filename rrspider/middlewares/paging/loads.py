"""The further loads of one page, by a form, a click or a scroll: their budget, their limits and their result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from rrspider._compat import is_closing
from rrspider.context.responses import EXTENDED, FETCH
from rrspider.crawl.failures import DownloadFailure
from rrspider.middlewares.download_errors import Failed
from rrspider.middlewares.side_requests import CrawlingSpider, take_turn
from rrspider.parsing.urls import key_of, site_of
from rrspider.state import Verdict
from rrspider.state.pages import LOADS

if TYPE_CHECKING:
    from rrspider.parsing.controls.joined_page import JoinedPage

HTML = "text/html; charset=utf-8"
# They describe the first load. With its validators, a refresh would take a page for unchanged whose data is not.
STALE_HEADERS = ("Content-Length", "Content-Encoding", "ETag", "Last-Modified")
SIZE_SHARE = 0.8  # of the limit on HTML, so that the last load still fits
PAGED = "rrspider_paged"  # a request's meta key: its forms have given all the pages
BUDGET = "max_pages"


class Loads:
    def __init__(self, spider: CrawlingSpider, request: Request, first: str) -> None:
        self.count = 0
        self.start(first)
        self._turns = 0
        self._spider = spider
        self._request = request
        self._site = site_of(request.url)
        self._is_free = request.meta[FETCH].is_probe

    def start(self, first: str) -> None:
        """Join the further loads to this HTML."""
        from rrspider.parsing.controls.joined_page import JoinedPage

        self.page: JoinedPage = JoinedPage(first)

    def remark(self, sentence: str) -> None:
        with self._spider.context.checkpoints.writing():
            self._spider.context.state.site_stats[self._site].remark(sentence)

    def limit(self) -> str | None:
        """Return the name of the limit that forbids another load. Raises `Failed` if the crawl is stopping."""
        spider, settings = self._spider, self._spider.crawler.settings
        if is_closing(spider.crawler):
            raise Failed(DownloadFailure("the crawl was stopped inside a list", retry=True))
        if self.count >= settings.getint("RRSPIDER_MAX_LOADS"):
            return "RRSPIDER_MAX_LOADS"
        if self.page.size > SIZE_SHARE * settings.getint("RRSPIDER_MAX_HTML_SIZE"):
            return "RRSPIDER_MAX_HTML_SIZE"
        return None if self._is_free or spider.frontier.has_room(self._site) else BUDGET

    async def take_turn(self) -> None:
        """Wait for the site's pace, unless the last step asked nothing of it."""
        if self._turns <= self.count:
            self._turns += 1
            await take_turn(self._spider, self._site)

    def charge(self) -> None:
        """Count a load as a page."""
        self.count += 1
        self._request.meta[EXTENDED], self._request.meta[LOADS] = True, self.count + 1
        with self._spider.context.checkpoints.writing():
            self._spider.context.state.site_stats[self._site].pages += 1
            if not self._is_free:
                self._spider.frontier.charge(self._site)

    def cut(self, cause: str, *, passing: bool, is_certain: bool = True) -> None:
        """Report that the list goes on. Raises `Failed` if the missing rows would be lost from an earlier copy.

        :param passing: whether another run may well get further.
        :param is_certain: whether the page has shown that it has more.
        """
        state = self._spider.context.state
        row = state.pages.get(key_of(self._request.url))
        is_refresh = self._spider.name == "refresh"
        if passing and row and (is_refresh or (cause != BUDGET and row.verdict == Verdict.KEPT)):
            self.charge()  # the first load, which the failure gives back
            raise Failed(DownloadFailure(f"the rest of a list ({cause}), so its last copy stays"))
        if is_certain:
            with self._spider.context.checkpoints.writing():
                state.site_stats[self._site].skip(f"the rest of a list ({cause})", self._request.url)


def with_html(request: Request, response: Response, html: str) -> HtmlResponse:
    """Return the response with other HTML."""
    headers = response.headers.copy()
    for name in STALE_HEADERS:
        headers.pop(name, None)
    headers["Content-Type"] = HTML
    body = html.encode("utf-8", "replace")
    return HtmlResponse(response.url, response.status, headers, body, request=request, encoding="utf-8")
