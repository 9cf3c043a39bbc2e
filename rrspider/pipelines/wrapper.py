"""The item pipeline that turns pages into items."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

from rrspider._compat import is_closing, resume_closing, wake_engine
from rrspider.context import Context
from rrspider.errors import ArgumentError
from rrspider.items import Page
from rrspider.pipelines.buffer import PageBuffer, Ready, Ticket
from rrspider.pipelines.item_adapter import PageContent

POLL_SECONDS = 0.1

SHARE = 1 / 3  # of a limit: the rest is left for learning, and for the responses that arrive meanwhile


class WrapperPipeline:
    """Groups pages by template, holds the first of each until its wrapper is learnt, and gives their items.

    Listed alone, it makes a page wait in `process_item`. That takes room from the crawl, so the wait ends as soon as
    no further page can come. Under `PageProcessor` a page waits outside Scrapy, and may become several items.
    """

    def __init__(self, crawler: Crawler) -> None:
        """Open the state folder. Raises `UserError` for a wrong setting or a folder that is in use.

        :param crawler: The crawler whose RRSPIDER_ settings apply.
        """
        self._crawler = crawler
        self._context = Context.of(crawler)
        if self._context.options.records and self._context.processor is None:
            raise ArgumentError(
                "RRSPIDER_ITEMS=records needs ADDONS = {'rrspider.Addon': 500}: a pipeline cannot split an item"
            )
        self._buffer = PageBuffer(crawler, self._context)
        self._no_item_limits = NoItemLimits(crawler)
        self._timer = create_looping_call(self._tick)
        self._deliver: Callable[[list[Ready]], None] | None = None  # the processor's way to the later pipelines
        self._waiting = 0  # pages in `process_item`
        self._arrived = self._released = False  # since the last tick
        self._downloads = 0  # under way
        crawler.signals.connect(self._download_began, signals.request_reached_downloader)
        crawler.signals.connect(self._download_ended, signals.request_left_downloader)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        self._timer.start(POLL_SECONDS, now=False)

    def close_spider(self) -> None:
        if self._timer.running:
            self._timer.stop()
        if self._context.addon_mode is not None:
            self._context.addon_mode.conclude()

    async def process_item(self, item: Any) -> Any:
        content = self._buffer.adapter.content(item)
        return item if content is None else (await self._wait_for(item, content))[-1]

    async def _wait_for(self, item: Any, content: PageContent) -> list[Any]:
        outcome: Deferred[list[Any]] = Deferred()
        self._waiting += 1
        self._pass_on(self._add(item, content, None, outcome.callback))
        if items := await maybe_deferred_to_future(outcome):
            return items
        raise DropItem("a fix drops the page's template", log_level="DEBUG")

    def _add(
        self,
        item: Any,
        content: PageContent,
        response: Response | None,
        waiter: Callable[[list[Any]], None] | None = None,
    ) -> list[Ready]:
        """Add an item's page, and return the pages that are ready and that the processor must send."""
        self._arrived = True
        if isinstance(item, Page) and item._response is not None:
            response = item._response
        ready = self._buffer.add(Ticket(item, response, waiter), content)
        if not ready and (self._no_item_limits.is_too_long() or not self._timer.running):
            ready = self._buffer.flush()
        return self._without_waiters(ready)

    def _download_began(self) -> None:
        self._downloads += 1

    def _download_ended(self) -> None:
        self._downloads -= 1

    def _flush(self) -> None:
        self._pass_on(self._without_waiters(self._buffer.flush()))

    def _tick(self) -> None:
        if self._released:  # the engine does not notice when an item from start() has left the pipelines
            wake_engine(self._crawler)
        stalled = not self._arrived and not self._downloads
        self._arrived = self._released = False
        closing = is_closing(self._crawler)
        if self._buffer.tickets and ((stalled and (self._waiting or closing)) or self._no_item_limits.is_too_long()):
            self._flush()
        else:
            self._pass_on(self._without_waiters(self._buffer.poll()))
        if closing:
            resume_closing(self._crawler)

    def _without_waiters(self, pages: list[Ready]) -> list[Ready]:
        if pages:
            self._no_item_limits.end()
        for ready in pages:
            if ready.ticket.waiter is not None:
                self._waiting -= 1
                self._released = True
                self._buffer.settle(ready)
                ready.ticket.waiter(ready.outgoing)
        return [ready for ready in pages if ready.ticket.waiter is None]

    def _pass_on(self, pages: list[Ready]) -> None:
        if self._deliver is not None:
            self._deliver(pages)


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
