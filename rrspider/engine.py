"""Making Scrapy's engine look again. It has no public way, and by itself it looks only every five seconds."""

from __future__ import annotations

from scrapy.crawler import Crawler


def wake_engine(crawler: Crawler) -> None:
    slot = crawler.engine._slot
    if slot is not None and slot.closing is None:
        slot.nextcall.schedule()
