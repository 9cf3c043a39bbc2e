"""One line of live progress, on a terminal only."""

from __future__ import annotations

import logging
import sys
import time
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.asyncio import create_looping_call

from rrspider._compat import is_closing
from rrspider.spiders.base import FrontierSpider

REFRESH_SECONDS = 0.25
CLEAR_LINE = "\r\x1b[K"


class Progress(logging.Filter):
    """It is also a filter on the log's handlers, to clear its line before a message is written."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__()
        self._crawler = crawler
        self._timer = create_looping_call(self._draw)
        self._started = time.monotonic()
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        items_on_screen = sys.stdout.isatty() and "stdout:" in crawler.settings.getdict("FEEDS")
        if not sys.stderr.isatty() or items_on_screen or not crawler.settings.getbool("LOG_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    def filter(self, record: logging.LogRecord) -> bool:
        sys.stderr.write(CLEAR_LINE)
        return True

    def _opened(self) -> None:
        for handler in logging.root.handlers:
            if getattr(handler, "stream", None) is sys.stderr:
                handler.addFilter(self)
        self._timer.start(REFRESH_SECONDS)

    def _closed(self) -> None:
        if self._timer.running:
            self._timer.stop()
        for handler in logging.root.handlers:
            handler.removeFilter(self)
        sys.stderr.write(CLEAR_LINE)

    def _draw(self) -> None:
        spider, stats = self._crawler.spider, self._crawler.stats
        assert isinstance(spider, FrontierSpider)
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        parts = [
            f"{minutes}:{seconds:02}",
            f"{stats.get_value('response_received_count', 0):,} fetched",
            f"{spider.frontier.queued():,} queued",
            f"{spider.context.extractor.held:,} held to learn from",
            f"{stats.get_value('item_scraped_count', 0):,} items",
        ]
        stopping = "  stopping..." if is_closing(self._crawler) else ""
        sys.stderr.write(f"{CLEAR_LINE}{'  '.join(parts)}{stopping}")
        sys.stderr.flush()
