"""The downloader middleware that submits a pager's form until the list ends, and returns one page with all its rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from rrspider.context.responses import FETCH, NOT_A_PAGE
from rrspider.crawl import failures
from rrspider.middlewares.cookies import JAR
from rrspider.middlewares.download_errors import Failed, of_response
from rrspider.middlewares.guard import VOUCHED
from rrspider.middlewares.paging.loads import BUDGET, PAGED, Loads, with_html
from rrspider.middlewares.side_requests import CrawlingSpider, html_of, redirect_target, send
from rrspider.parsing.controls.gates import gate_at, gate_of
from rrspider.parsing.controls.paging_labels import links_to_next_page, may_have_pager, may_scroll
from rrspider.parsing.documents import Document
from rrspider.parsing.totals import stated_total
from rrspider.parsing.urls import key_of, site_of
from rrspider.state.pages import LOADS

if TYPE_CHECKING:
    from rrspider.parsing.controls.forms import Submission

NEEDS_BROWSER = "Some pages have more behind a button or a scroll: try -a render=auto."
MORE = "rrspider_more"  # a request's meta key: only a browser can get the rest of the page
SCROLL_MARKS = (b"nfinite", b"ndless")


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
            loads = Loads(self._spider, request, document.html)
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
            if not loads.page.add(document.html, overlaps=False):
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
        """Raises `Failed`."""
        if not self._may_send(form, request):
            raise Failed(failures.DownloadFailure("its form leads elsewhere"))
        if reason := self._spider.dispatcher.refusal(form.url):
            raise Failed(failures.DownloadFailure(reason))
        for _ in range(self._settings.getint("RETRY_TIMES") * self._settings.getbool("RETRY_ENABLED")):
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
