"""What we need of Scrapy's engine and it has no public way to do. tests/test_scrapy_names.py pins each name."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler


def wake_engine(crawler: Crawler) -> None:
    """Make the engine look again. By itself it looks only every five seconds."""
    slot = crawler.engine._slot
    if slot is not None and slot.closing is None:
        slot.nextcall.schedule()


def is_closing(crawler: Crawler) -> bool:
    slot = crawler.engine._slot
    return slot is None or slot.closing is not None


def is_downloading(crawler: Crawler) -> bool:
    return bool(crawler.engine.downloader.active)


def resume_closing(crawler: Crawler) -> None:
    """A close that began while an item from `start()` was in the pipelines never hears that it has left them."""
    scraper = crawler.engine.scraper
    if scraper.slot is not None and scraper.slot.closing is not None and not scraper.slot.closing.called:
        scraper._check_if_closing()


class Doorstop:
    """While it is set, a closing engine keeps its downloader open, as it does for a response that is being scraped."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._token: Request | None = None

    def set(self) -> None:
        slot = self._crawler.engine._slot
        if self._token is None and slot is not None and not (slot.closing is not None and slot.closing.called):
            self._token = Request("data:,")
            slot.add_request(self._token)

    def release(self) -> None:
        token, self._token = self._token, None
        if token is not None and (slot := self._crawler.engine._slot) is not None:
            slot.remove_request(token)
