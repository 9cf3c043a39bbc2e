"""Scrapy's scheduler interface over our frontier."""

from __future__ import annotations

import time
from collections import deque
from functools import partial
from typing import Self

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import CallLaterResult, call_later

from rrspider._compat import wake_engine
from rrspider.crawl.dispatcher import Fetch
from rrspider.spiders.base import FrontierSpider
from rrspider.state import Verdict

LONGEST_NAP = 0.25  # seconds: learning may have caught up, or another worker sent URLs


class FrontierScheduler(BaseScheduler):
    """The spider adds its links to the frontier itself. Requests are made only at the moment of their turn."""

    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, FrontierSpider)
        self._crawler = crawler
        self._spider = crawler.spider
        self._returned: deque[Request] = deque()  # by a user's middleware, such as one that retries with a new proxy
        self._alarm: CallLaterResult | None = None
        self._alarm_at = 0.0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        pass

    def close(self, reason: str) -> None:
        if self._alarm is not None:
            self._alarm.cancel()

    def has_pending_requests(self) -> bool:
        with self._spider.context.checkpoints.writing():
            return bool(self._returned) or self._spider.dispatcher.pending()
        return True

    def enqueue_request(self, request: Request) -> bool:
        self._returned.append(request)
        return True

    def next_request(self) -> Request | None:
        if self._returned:
            return self._returned.popleft()
        context, dispatcher = self._spider.context, self._spider.dispatcher
        if context.checkpoints.failure is not None:
            return None
        if context.extractor.congested:
            self._wake_in(LONGEST_NAP)
            return None
        with context.checkpoints.writing():
            if fetch := dispatcher.next():
                request = self._spider.request_for(fetch)
                if not fetch.robots:
                    context.extractor.expect(fetch.entry.lead.site, request.url, partial(self._is_coming, fetch))
                return request
            wait = dispatcher.wait()
            self._wake_in(LONGEST_NAP if wait is None else min(wait, LONGEST_NAP))
        return None

    def _is_coming(self, fetch: Fetch) -> bool:
        """Return whether the request is under way, or its page is stored and on its way to the extractor."""
        if not fetch.ended:
            return True
        row = self._spider.context.state.pages.get(fetch.entry.lead.key)
        return row is not None and row.verdict == Verdict.PENDING

    def _wake_in(self, seconds: float) -> None:
        at = time.monotonic() + seconds
        if self._alarm is not None:
            if self._alarm_at <= at:
                return
            self._alarm.cancel()
        self._alarm, self._alarm_at = call_later(seconds, self._ring), at

    def _ring(self) -> None:
        self._alarm = None
        wake_engine(self._crawler)
