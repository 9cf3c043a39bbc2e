"""Gets the further loads of a page within their budget. The middleware submits a pager's form until the list ends."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from rrspider._compat import is_closing
from rrspider.context.responses import EXTENDED, FETCH, NOT_A_PAGE
from rrspider.crawl import failures
from rrspider.crawl.failures import DownloadFailure
from rrspider.middlewares.cookies import JAR
from rrspider.middlewares.downloads import Failed, of_response
from rrspider.middlewares.guard import VOUCHED
from rrspider.middlewares.side_requests import CrawlingSpider, html_of, redirect_target, send, take_turn
from rrspider.parsing.controls.gates import gate_at, gate_of
from rrspider.parsing.controls.joined_page import JoinedPage
from rrspider.parsing.controls.paging_labels import links_to_next_page, may_have_pager, may_scroll
from rrspider.parsing.documents import Document
from rrspider.parsing.totals import stated_total
from rrspider.parsing.urls import key_of, site_of
from rrspider.state import Verdict
from rrspider.state.pages import LOADS

if TYPE_CHECKING:
    from rrspider.parsing.controls.forms import Submission


HTML = "text/html; charset=utf-8"
# They describe the first load. With its validators, a refresh would take a page for unchanged whose data is not.
STALE_HEADERS = ("Content-Length", "Content-Encoding", "ETag", "Last-Modified")
SIZE_SHARE = 0.8  # of the limit on HTML, so that the last load still fits
PAGED = "rrspider_paged"  # a request's meta key: its forms have given all the pages
BUDGET = "max_pages"

NEEDS_BROWSER = "Some pages have more behind a button or a scroll: try -a render=auto."
MORE = "rrspider_more"  # a request's meta key: only a browser can get the rest of the page
SCROLL_MARKS = (b"nfinite", b"ndless")


class Loads:
    def __init__(self, spider: CrawlingSpider, request: Request, first: Document) -> None:
        self.count = 0
        self.start(first)
        self._turns = 0
        self._spider = spider
        self._request = request
        self._site = site_of(request.url)
        self._is_free = request.meta[FETCH].is_probe

    def start(self, first: Document) -> None:
        """Join the further loads to this page."""
        self.page = JoinedPage(first)

    def read(self, html: str) -> Document:
        """Return a load that a browser has drawn. Raises `Unreadable`."""
        return self._spider.context.responses.reader.read(html, self._request.url)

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


class FormPagerMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._spider = cast(CrawlingSpider, crawler.spider)
        self._settings = crawler.settings

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        if not self._is_page(request, response):
            return response
        has_buttons = may_have_pager(response.body)
        if not has_buttons and not any(mark in response.body for mark in SCROLL_MARKS):
            return response
        document = html_of(self._spider, response)
        if document is None or gate_of(document) or links_to_next_page(document):
            return response
        from rrspider.parsing.controls.pagers import FormPager

        pager = FormPager(document, 1) if has_buttons else None
        if pager and (form := pager.next_page()) and self._may_send(form, request):
            loads = Loads(self._spider, request, document)
            if await self._load_all(loads, request, form, document) or loads.count:
                request.meta[PAGED] = True
                return with_html(request, response, loads.page.html) if loads.count else response
        if (pager and pager.has_control()) or may_scroll(document):
            request.meta[MORE] = True
            if self._spider.options.render == "never":
                with self._spider.context.checkpoints.writing():
                    self._spider.context.state.site_stats[site_of(request.url)].remark(NEEDS_BROWSER)
        return response

    def _is_page(self, request: Request, response: Response) -> bool:
        is_html = response.status == 200 and isinstance(response, HtmlResponse)
        return is_html and FETCH in request.meta and not request.meta.get(NOT_A_PAGE)

    async def _load_all(self, loads: Loads, request: Request, first: Submission, page: Document) -> bool:
        """Return whether the list was cut short, which is then reported."""
        from rrspider.parsing.controls.pagers import FormPager

        form: Submission | None = first
        while form is not None:
            if limit := loads.limit():
                loads.cut(limit, passing=limit == BUDGET)
                return True
            try:
                document = await self._load(request, form)
            except Failed as problem:
                loads.cut(problem.failure.reason, passing=True)
                return True
            if not loads.page.add(document, overlaps=False):
                known = self._stored_loads(request) if document.title != page.title else 0  # a notice, and no list
                is_early = loads.count + 1 < (stated_total(page).pages or known)
                if is_early or loads.page.is_broken:
                    cause = "a page without its rows" if is_early else "its pages have no list in common"
                    loads.cut(cause, passing=is_early)
                return is_early or loads.page.is_broken
            loads.charge()
            form = FormPager(document, loads.count + 1).next_page()
        return False

    def _stored_loads(self, request: Request) -> int:
        row = self._spider.context.state.pages.get(key_of(request.url))
        return int(row.headers.get(LOADS, 1)) if row else 1

    async def _load(self, request: Request, form: Submission) -> Document:
        """Send a form and return the page that answers. Raises `Failed`."""
        if not self._may_send(form, request):
            raise Failed(failures.DownloadFailure("its form leads elsewhere"))
        if reason := self._spider.dispatcher.refusal(form.url):
            raise Failed(failures.DownloadFailure(reason))
        for _ in range(self._settings.getint("RETRY_TIMES") if self._settings.getbool("RETRY_ENABLED") else 0):
            try:
                return await self._send(request, form)
            except Failed as problem:
                if not problem.failure.retry:
                    raise
                self._spider.dispatcher.spare(site_of(request.url), problem.failure)
        return await self._send(request, form)

    async def _send(self, request: Request, form: Submission) -> Document:
        meta = {name: request.meta[name] for name in (JAR, VOUCHED) if name in request.meta}
        response = await send(self._spider, request, form, lambda step: self._may_follow(step, request), meta)
        document = html_of(self._spider, response)
        target = redirect_target(response)
        if gate := (target and gate_at(target)) or (document and gate_of(document)):
            raise Failed(failures.DownloadFailure(str(gate)))
        if response.status != 200 or document is None:
            raise Failed(of_response(response, self._settings))
        return document

    def _may_send(self, form: Submission, request: Request) -> bool:
        return site_of(form.url) == site_of(request.url) and not self._spider.follower.scope.denies(form.url)

    def _may_follow(self, step: Submission, request: Request) -> bool:
        refused = self._spider.dispatcher.refusal(step.url) or self._spider.follower.actions.acts(step.url)
        return self._may_send(step, request) and not refused
