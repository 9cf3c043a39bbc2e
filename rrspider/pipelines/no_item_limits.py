"""Holding pages must not look like a crawl that finds nothing, which two of Scrapy's limits would close."""

from __future__ import annotations

import time

from scrapy.crawler import Crawler

SHARE = 1 / 3  # of a limit: the rest is left for learning, and for the responses that arrive meanwhile


class NoItemLimits:
    """How long no item has come out, measured as CLOSESPIDER_PAGECOUNT_NO_ITEM and _TIMEOUT_NO_ITEM measure it."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._responses = crawler.settings.getint("CLOSESPIDER_PAGECOUNT_NO_ITEM") * SHARE
        self._seconds = crawler.settings.getint("CLOSESPIDER_TIMEOUT_NO_ITEM") * SHARE
        self._since = (0, time.monotonic())

    def end(self) -> None:
        if self._responses or self._seconds:
            self._since = (self._received(), time.monotonic())

    def is_too_long(self) -> bool:
        responses, moment = self._since
        if self._responses and self._received() - responses >= self._responses:
            return True
        return bool(self._seconds) and time.monotonic() - moment >= self._seconds

    def _received(self) -> int:
        return int(self._crawler.stats.get_value("response_received_count", 0))
