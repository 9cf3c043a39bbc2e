"""A second look, at the end of our own crawl, at pages that were dropped before their template was known.

Without it, the order in which a pharmacy's pages arrive would decide which of them are kept.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.utils.defer import deferred_from_coro

from rrspider._compat import wake_engine
from rrspider.context import Context
from rrspider.items import Page, Stored
from rrspider.junk import Judgement, JunkKind
from rrspider.junk.judge import MAX_CREDIT
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import key_of
from rrspider.pipelines.processor import processor_of
from rrspider.state import PageRow, Verdict
from rrspider.state.site_stats import SiteRecord


class JunkRecheck:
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
