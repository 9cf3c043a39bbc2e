"""The ITEM_PROCESSOR that lets a page wait for its wrapper, and become any number of items.

It builds the usual pipelines and cuts them at ours: pages pass the earlier half, and items the later half.
"""

from __future__ import annotations

import logging
from collections.abc import Coroutine, Iterable, Iterator
from typing import Any, Self, cast

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, DropItem
from scrapy.http import Response
from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.asyncio import sleep
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from scrapy.utils.misc import load_object
from twisted.internet.defer import DeferredList
from twisted.python.failure import Failure

from rrspider._compat import CloseBlocker, Pipelines, log_arguments, send_signal, wake_engine
from rrspider.context import Context
from rrspider.context.checkpoints import before_pipelines_close, item_sent
from rrspider.errors import ArgumentError
from rrspider.items import Page
from rrspider.pipelines.buffer import Ready
from rrspider.pipelines.wrapper import POLL_SECONDS, WrapperPipeline

logger = logging.getLogger(__name__)

NAP_SECONDS = 0.005
_LOST = object()  # in place of an item that a pipeline dropped or failed on

Work = Coroutine[Any, Any, None]


class PageProcessor:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._context = Context.of(crawler)
        self._context.processor = self
        self._all = Pipelines.from_crawler(crawler)
        self.middlewares = self._all.middlewares
        cuts = [index for index, one in enumerate(self.middlewares) if isinstance(one, WrapperPipeline)]
        if len(cuts) != 1:
            raise ArgumentError(f"ITEM_PIPELINES must hold one WrapperPipeline, not {len(cuts)}")
        self._ours = cast(WrapperPipeline, self.middlewares[cuts[0]])
        self._ours._deliver = self._deliver
        self._buffer = self._ours._buffer
        self._earlier, self._later = self._all.split_at(cuts[0])
        self._busy = 0  # tasks that have pages or items in hand
        self._close_blocker = CloseBlocker(crawler)  # after an early close, a later pipeline may still have to download
        crawler.signals.connect(self._idle, signals.spider_idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def has_other_pipelines(self) -> bool:
        return len(self.middlewares) > 1

    @property
    def holds_pages(self) -> bool:
        """Whether pages wait for a wrapper. The crawl does not end before they have one."""
        return bool(self._buffer.tickets and self._context.extractor.held)

    async def open_spider_async(self) -> None:
        await self._all.open_spider_async()

    async def process_item_async(self, item: Any) -> Any:
        """Process an item that Scrapy hands in, and return one. A page comes here if it passed no spider middleware."""
        item = _as_page(await self._earlier.process_item_async(item), item)
        if (content := self._buffer.adapter.content(item)) is not None:
            response = item._response if isinstance(item, Page) else None
            *others, item = await self._ours._wait_for(item, content)
            await self._send_each(iter(others), response)
        return await self._later.process_item_async(item)

    async def close_spider_async(self) -> None:
        await self._drain()
        send_signal(self._crawler, before_pipelines_close)
        await self._drain()
        await self._all.close_spider_async()

    def run(self, work: Work) -> None:
        """Start work that sends items. The crawl does not end before it."""
        deferred_from_coro(self._counted(work))

    def wants(self, output: Any) -> bool:
        return isinstance(output, Page) or self._buffer.adapter.content(output) is not None

    async def take(self, page: Any, response: Response | None = None) -> None:
        """Pass a page through the earlier pipelines to ours, and send whatever is ready."""
        await self._counted(self._take(page, response))

    async def take_from_start(self, page: Any) -> None:
        """Process a page in a task of its own, since a Ctrl-C cancels the one that reads `start()`."""
        done: list[None] = []
        deferred_from_coro(self._counted(self._take(page, None))).addBoth(done.append)
        await sleep(0)  # the engine's turn: it sends requests, and hears of signals
        while not done and self._busy > self._crawler.settings.getint("CONCURRENT_ITEMS"):
            await sleep(NAP_SECONDS)

    async def send(self, item: Any, response: Response | None = None) -> None:
        """Pass a finished item through the later pipelines to the feeds."""
        if redactor := self._context.owner.redactor:
            item = redactor.data(item)
        if self._later.middlewares and (item := await self._through(self._later, item, response)) is _LOST:
            return
        crawler, spider = self._crawler, self._crawler.spider
        assert spider is not None
        if self._context.addon_mode is not None or logger.isEnabledFor(logging.DEBUG):
            self._log(crawler.logformatter.scraped(item, response, spider), item)
        about = {"item": item, "response": response, "spider": spider}
        answers = await crawler.signals.send_catch_log_async(signals.item_scraped, **about)
        send_signal(crawler, item_sent, receivers=[receiver for receiver, _ in answers])

    async def _take(self, page: Any, response: Response | None) -> None:
        original = page
        if self._earlier.middlewares:
            page = _as_page(await self._through(self._earlier, page, response), page)
        content = self._buffer.adapter.content(page)
        if content is None:
            if page is not _LOST:
                await self.send(page, response)
            self._buffer.let_go(original)
            return
        await self._send_pages(self._ours._add(page, content, response))
        # Our own scheduler pauses by itself. Another pauses when its responses are not let go.
        while self._context.addon_mode is not None and self._buffer.tickets and self._context.extractor.congested:
            await sleep(POLL_SECONDS)

    async def _drain(self) -> None:
        self._ours._flush()
        while self._busy:
            await sleep(NAP_SECONDS)
            self._ours._flush()

    def _idle(self) -> None:
        """Learn from the pages that are held, in the background: a wait would block the reactor."""
        if self.holds_pages:
            self._context.extractor.hurry()
            raise DontCloseSpider
        self._ours._flush()
        if self._busy:
            raise DontCloseSpider

    def _deliver(self, pages: list[Ready]) -> None:
        if pages:
            self.run(self._send_pages(pages))
        else:
            self._review()

    def _counted(self, work: Work) -> Work:
        """Count the work from now, although its task may start later."""

        async def run() -> None:
            try:
                await work
            except Exception:
                logger.exception("A fault in rrspider")
            finally:
                self._busy -= 1
                self._review()
                if not self._busy:
                    wake_engine(self._crawler)

        self._busy += 1
        self._review()
        return run()

    def _review(self) -> None:
        if self.has_other_pipelines and (self._busy or self._buffer.tickets):
            self._close_blocker.set()
        else:
            self._close_blocker.release()

    async def _send_pages(self, pages: list[Ready]) -> None:
        if self._later.middlewares and len(pages) > 1:
            await _together(map(self._send_page, pages))
        else:
            for ready in pages:
                await self._send_page(ready)

    async def _send_page(self, ready: Ready) -> None:
        """Send a page's items through the later pipelines, up to CONCURRENT_ITEMS at once."""
        items, response = iter(ready.outgoing), ready.ticket.response
        if self._later.middlewares and len(ready.outgoing) > 1:
            lanes = min(len(ready.outgoing), max(self._crawler.settings.getint("CONCURRENT_ITEMS"), 1))
            await _together(self._send_each(items, response) for _ in range(lanes))
        else:
            await self._send_each(items, response)
        self._buffer.settle(ready)

    async def _send_each(self, items: Iterator[Any], response: Response | None) -> None:
        for item in items:
            await self.send(item, response)

    async def _through(self, half: Pipelines, item: Any, response: Response | None) -> Any:
        """Pass an item through one half of the pipelines. A drop or a failure is told as Scrapy tells it."""
        spider, formatter = self._crawler.spider, self._crawler.logformatter
        assert spider is not None
        about = {"item": item, "response": response, "spider": spider}
        try:
            return await half.process_item_async(item)
        except DropItem as drop:
            self._log(formatter.dropped(item, drop, response, spider), item)
            await self._crawler.signals.send_catch_log_async(signals.item_dropped, exception=drop, **about)
        except Exception as problem:
            self._log(formatter.item_error(item, problem, response, spider), item, exc_info=True)
            await self._crawler.signals.send_catch_log_async(signals.item_error, failure=Failure(), **about)  # type: ignore[no-untyped-call]
        return _LOST

    def _log(self, message: Any, item: Any, exc_info: bool = False) -> None:
        if message is not None:
            extra = {"spider": self._crawler.spider, "item": item}
            logger.log(*log_arguments(message), extra=extra, exc_info=exc_info)


def processor_of(crawler: Crawler) -> PageProcessor:
    processor = Context.of(crawler).processor
    assert processor is not None
    return processor


def check_processor(settings: BaseSettings, *, allow_default: bool = False) -> None:
    """Raise `ArgumentError` if the project, or another add-on, has an ITEM_PROCESSOR of its own."""
    found = load_object(settings["ITEM_PROCESSOR"])
    if found is not PageProcessor and not (allow_default and found is load_object(default_settings.ITEM_PROCESSOR)):
        raise ArgumentError(
            f"rrspider.Addon needs the setting ITEM_PROCESSOR, which is {found.__module__}.{found.__name__} here:"
            " remove that, or drop the add-on and list rrspider.pipelines.WrapperPipeline in ITEM_PIPELINES"
        )


def _as_page(passed: Any, original: Any) -> Any:
    """Turn a `Page` that an earlier pipeline has copied into a plain dict back into one."""
    return original._with(passed) if isinstance(original, Page) and type(passed) is dict else passed


async def _together(work: Iterable[Work]) -> None:
    await maybe_deferred_to_future(DeferredList([deferred_from_coro(one) for one in work]))
