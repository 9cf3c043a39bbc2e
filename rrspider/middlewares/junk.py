"""The spider middleware that keeps junk from becoming items."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, NotConfigured
from scrapy.http import HtmlResponse, Response
from scrapy.utils.defer import deferred_from_coro

from rrspider import defaults
from rrspider._compat import wake_engine
from rrspider.context import Context
from rrspider.context.addon_mode import log_refusals_in_one_line
from rrspider.context.responses import FETCH, NOT_A_PAGE, Junk
from rrspider.errors import ArgumentError, plain
from rrspider.items import Page, Stored
from rrspider.junk import Judgement, JunkKind, Neighbours
from rrspider.junk.judge import MAX_CREDIT, judge_for, load_counts, read_threshold
from rrspider.parsing.documents import Document, Unreadable
from rrspider.parsing.urls import key_of, site_of
from rrspider.pipelines.processor import processor_of
from rrspider.state import PageRow, Verdict
from rrspider.state.site_stats import SiteRecord

logger = logging.getLogger(__name__)

FROM_JUNK = "rrspider_from_junk"  # a request's meta key
LAST = -1000  # added to the priority of a junk page's links


class SpamMiddleware:
    """Judges each page, stores a junk page and drops its items. Our own spiders act on the verdict themselves."""

    def __init__(self, crawler: Crawler) -> None:
        """Load the junk model. Raises `UserError` for a wrong setting or a damaged model.

        :param crawler: The crawler whose RRSPIDER_SPAM_ settings apply.
        """
        log_refusals_in_one_line()
        settings = defaults.completed(crawler.settings)
        try:
            if not settings.getbool("RRSPIDER_SPAM_ENABLED"):
                raise NotConfigured
        except ValueError:
            raise ArgumentError("RRSPIDER_SPAM_ENABLED must be 0 or 1") from None
        counts = load_counts(settings["RRSPIDER_SPAM_MODEL"])
        threshold = read_threshold(settings["RRSPIDER_SPAM_THRESHOLD"])
        self._crawler = crawler
        self._context = Context.of(crawler)
        self._judge = judge_for(self._context.state, counts, threshold)
        self._ours = self._context.addon_mode is None
        self._recheck = JunkRecheck(crawler, self._judgement) if self._ours else None
        self._kept: Counter[str] = Counter()  # by site

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_spider_input(self, response: Response) -> None:
        if not self._is_page(response):
            return
        if self._context.owner.has_kept(response):
            self._kept[site_of(response.url)] += 1
            return
        try:
            judgement = self._judgement(self._context.responses.document(response))
        except Unreadable:
            return
        except Exception:
            logger.exception("Cannot judge %s, so it is kept", plain(response.url))
            return
        with self._context.checkpoints.writing():
            self._judge.remember(response.url, judgement)
        if judgement.is_junk:
            self._drop(response, judgement)
        else:
            self._kept[site_of(response.url)] += 1

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Drop a junk page's items. Its links go last unless it is a start page; junk behind junk leads nowhere."""
        async for output in result:
            # The errback of a failed download has no response.
            if response is None or self._ours or self._context.responses.junk(response) is None:
                yield output
            elif isinstance(output, Request) and (link := _behind_junk(output, response)):
                yield link

    def _is_page(self, response: Response) -> bool:
        """Return whether to judge the response. Another spider's JSON, feeds and files are its own business."""
        readable = self._ours or isinstance(response, HtmlResponse)
        return readable and 200 <= response.status < 300 and not response.meta.get(NOT_A_PAGE)

    def _judgement(self, document: Document) -> Judgement:
        return self._judge.judge(document, self._neighbours)

    def _neighbours(self, document: Document) -> Neighbours:
        return Neighbours(self._kept[site_of(document.url)], self._context.extractor.support(document))

    def _drop(self, response: Response, judgement: Judgement) -> None:
        context, kind = self._context, str(judgement.kind)
        context.responses.mark_as_junk(response, Junk(kind, judgement.score))
        if self._ours and FETCH in response.meta and response.meta[FETCH].is_probe:
            return  # a refresh's question, whose answer was to give no item anyway
        self._crawler.stats.inc_value("rrspider/junk/dropped")
        self._crawler.stats.inc_value(f"rrspider/junk/{kind}")
        level = logging.DEBUG if self._ours else logging.INFO  # our own crawl has its summary
        logger.log(level, "Dropped as junk (%s, score %.1f): %s", kind, judgement.score, plain(response.url))
        if self._recheck:
            self._recheck.note(response.url, judgement)
        else:
            with context.checkpoints.writing():
                context.state.pages.judge(context.responses.store(response), Verdict.JUNK, judgement.score)


def _behind_junk(request: Request, junk: Response) -> Request | None:
    """Return a junk page's request as it may be sent, if at all."""
    if not junk.meta.get("depth"):
        return request
    if junk.meta.get(FROM_JUNK):
        return None
    return request.replace(priority=request.priority + LAST, meta=request.meta | {FROM_JUNK: True})


class JunkRecheck:
    """Judges the dropped pages again at the end, lest the order of a pharmacy's pages decide which are kept."""

    def __init__(self, crawler: Crawler, judge: Callable[[Document], Judgement]) -> None:
        self._crawler = crawler
        self._judge = judge
        self._context = Context.of(crawler)
        self._waiting: dict[str, JunkKind] = {}  # by URL key
        self._hearing = False
        crawler.signals.connect(self._idle, signals.spider_idle)

    def note(self, url: str, judgement: Judgement) -> None:
        if judgement.mark is None and judgement.credit < MAX_CREDIT:
            self._waiting[key_of(url)] = judgement.kind

    def _idle(self) -> None:
        if self._waiting and not self._hearing and not processor_of(self._crawler).holds_pages:
            self._hearing = True
            deferred_from_coro(self._hear_all())
        if self._hearing:
            raise DontCloseSpider

    async def _hear_all(self) -> None:
        try:
            while self._waiting and self._context.checkpoints.failure is None:
                key, kind = self._waiting.popitem()
                with self._context.checkpoints.writing():
                    row = self._context.state.pages.find(key)
                    if row and row.verdict == Verdict.JUNK:
                        await self._hear(row, kind)
        finally:
            self._waiting.clear()
            self._hearing = False
            wake_engine(self._crawler)

    async def _hear(self, row: PageRow, kind: JunkKind) -> None:
        document = self._context.responses.stored_document(row)
        if self._judge(document).is_junk:
            return
        state = self._context.state
        state.pages.judge(row.id, Verdict.PENDING)
        _unskip(state.site_stats[row.site], f"junk: {kind}", row.url)
        self._crawler.stats.inc_value("rrspider/junk/dropped", -1)
        self._crawler.stats.inc_value(f"rrspider/junk/{kind}", -1)
        await processor_of(self._crawler).take(Page._from_stored(Stored(document, row.id, row.fetched_at)))


def _unskip(record: SiteRecord, reason: str, url: str) -> None:
    record.skipped -= Counter([reason])
    if reason not in record.skipped or record.examples.get(reason) == url:
        record.examples.pop(reason, None)
