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

from rrspider.documents import Document
from rrspider.engine import wake_engine
from rrspider.items import Page, Stored
from rrspider.pipelines.processor import processor_of
from rrspider.spam import Judgement, Kind
from rrspider.spam.judge import MAX_CREDIT
from rrspider.state import PageRow, Verdict
from rrspider.state.ledger import SiteRecord
from rrspider.urls import key_of
from rrspider.workspace import Workspace


class Appeals:
    def __init__(self, crawler: Crawler, judge: Callable[[Document], Judgement]) -> None:
        self._crawler = crawler
        self._judge = judge
        self._workspace = Workspace.of(crawler)
        self._waiting: dict[str, Kind] = {}  # by URL key
        self._hearing = False
        crawler.signals.connect(self._idle, signals.spider_idle)

    def note(self, url: str, judgement: Judgement) -> None:
        if judgement.mark is None and judgement.credit < MAX_CREDIT:
            self._waiting[key_of(url)] = judgement.kind

    def _idle(self) -> None:
        if self._waiting and not self._hearing:
            self._hearing = True
            deferred_from_coro(self._hear_all())
        if self._hearing:
            raise DontCloseSpider

    async def _hear_all(self) -> None:
        try:
            while self._waiting and self._workspace.failure is None:
                key, kind = self._waiting.popitem()
                with self._workspace.writing():
                    row = self._workspace.state.pages.find(key)
                    if row and row.verdict == Verdict.JUNK:
                        await self._hear(row, kind)
        finally:
            self._waiting.clear()
            self._hearing = False
            wake_engine(self._crawler)

    async def _hear(self, row: PageRow, kind: Kind) -> None:
        document = self._workspace.stored_document(row)
        if self._judge(document).is_junk:
            return
        state = self._workspace.state
        state.pages.judge(row.id, Verdict.PENDING)
        _unskip(state.ledger[row.site], f"junk: {kind}", row.url)
        self._crawler.stats.inc_value("rrspider/junk/dropped", -1)
        self._crawler.stats.inc_value(f"rrspider/junk/{kind}", -1)
        await processor_of(self._crawler).take(Page._from_stored(Stored(document, row.id, row.fetched_at)))


def _unskip(record: SiteRecord, reason: str, url: str) -> None:
    record.skipped -= Counter([reason])
    if reason not in record.skipped or record.examples.get(reason) == url:
        record.examples.pop(reason, None)
