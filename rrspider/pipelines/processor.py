"""The ITEM_PROCESSOR that lets a page wait for its wrapper, and become any number of items.

It builds the usual pipelines and cuts them at ours: pages pass the earlier half, and items the later half.
"""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, DropItem
from scrapy.http import Response
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.asyncio import create_looping_call, sleep
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.log import logformatter_adapter
from twisted.python.failure import Failure

from rrspider.engine import wake_engine
from rrspider.items import Page
from rrspider.pipelines.wrapper import Ready, WrapperPipeline
from rrspider.workspace import Workspace

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1


class PageProcessor:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._workspace = Workspace.of(crawler)
        self._all = ItemPipelineManager.from_crawler(crawler)
        self.middlewares = self._all.middlewares
        cut = next(index for index, one in enumerate(self.middlewares) if isinstance(one, WrapperPipeline))
        self._ours: WrapperPipeline = self.middlewares[cut]
        self._earlier = ItemPipelineManager(*self.middlewares[:cut], crawler=crawler)
        self._later = ItemPipelineManager(*self.middlewares[cut + 1 :], crawler=crawler)
        self._queue: deque[Ready] = deque()
        self._busy = 0  # tasks that are sending items
        self._timer = create_looping_call(lambda: self._in_background(self._ours._poll))
        crawler.signals.connect(self._idle, signals.spider_idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def open_spider_async(self) -> None:
        await self._all.open_spider_async()
        self._timer.start(POLL_SECONDS, now=False)

    async def process_item_async(self, item: Any) -> Any:
        return await self._all.process_item_async(item)

    async def close_spider_async(self) -> None:
        if self._timer.running:
            self._timer.stop()
        self._in_background(self._ours._flush)
        while self._busy:
            await sleep(0.01)
        await self._all.close_spider_async()

    async def take(self, page: Page) -> None:
        """Pass a page through the earlier pipelines to ours, and send whatever is ready."""
        if self._earlier.middlewares:
            passed = await self._through(self._earlier, page, page._response)
            if passed is None:
                if page._stored:
                    self._workspace.page_done(page._stored.id)
                return
            page = passed
        if self._collect(lambda: self._ours._add(page)):
            self._busy += 1
            await self._send_queue()

    async def send(self, item: Any) -> None:
        """Pass a finished item through the later pipelines to the feeds."""
        if self._later.middlewares and (item := await self._through(self._later, item, None)) is None:
            return
        spider = self._crawler.spider
        assert spider is not None
        if logger.isEnabledFor(logging.DEBUG):
            self._log(self._crawler.logformatter.scraped(item, None, spider))
        await self._crawler.signals.send_catch_log_async(signals.item_scraped, item=item, response=None, spider=spider)

    def _idle(self) -> None:
        self._in_background(self._ours._flush)
        if self._busy:
            raise DontCloseSpider

    def _collect(self, step: Callable[[], list[Ready]]) -> bool:
        if self._workspace.failure is None:
            with self._workspace.writing():
                self._queue += step()
        return bool(self._queue)

    def _in_background(self, step: Callable[[], list[Ready]]) -> None:
        if self._collect(step):
            self._busy += 1
            deferred_from_coro(self._then_wake(self._send_queue()))

    async def _then_wake(self, work: Coroutine[Any, Any, None]) -> None:
        await work
        wake_engine(self._crawler)

    async def _send_queue(self) -> None:
        try:
            while self._queue:
                ready = self._queue.popleft()
                for item in ready.outgoing:
                    await self.send(item)
                with self._workspace.writing():
                    self._ours._settle(ready)
        finally:
            self._busy -= 1

    async def _through(self, half: ItemPipelineManager, item: Any, response: Response | None) -> Any:
        """The item as this half leaves it, or None if it was dropped or failed, which is told as Scrapy tells it."""
        spider, formatter = self._crawler.spider, self._crawler.logformatter
        assert spider is not None
        about = {"item": item, "response": response, "spider": spider}
        try:
            return await half.process_item_async(item)
        except DropItem as drop:
            self._log(formatter.dropped(item, drop, response, spider))
            await self._crawler.signals.send_catch_log_async(signals.item_dropped, exception=drop, **about)
        except Exception as problem:
            self._log(formatter.item_error(item, problem, response, spider), exc_info=True)
            await self._crawler.signals.send_catch_log_async(signals.item_error, failure=Failure(), **about)  # type: ignore[no-untyped-call]
        return None

    def _log(self, message: Any, exc_info: bool = False) -> None:
        if message is not None:
            logger.log(*logformatter_adapter(message), extra={"spider": self._crawler.spider}, exc_info=exc_info)


def processor_of(crawler: Crawler) -> PageProcessor:
    processor: object = crawler.engine.scraper.itemproc
    assert isinstance(processor, PageProcessor)
    return processor
