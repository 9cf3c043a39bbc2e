"""The spider middleware that hands pages to the processor, past Scrapy's rule of one item in, one item out."""

from __future__ import annotations

from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.defer import CancelledError

from rrspider._compat import is_closing
from rrspider.pipelines.processor import PageProcessor, check_processor, processor_of

MAX_DELAYED = 100  # pages of one callback that wait for its links: it may go on for hours


class PageMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        check_processor(crawler.settings)
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if not self._is_page(output):
                yield output
            elif is_closing(self._crawler):
                return
            else:
                try:
                    await self._processor.take_from_start(output)
                except CancelledError:  # the engine stops. Without asyncio it would log that as the spider's fault
                    return

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Pass the requests on, and then hand the pages to the processor, so that the crawl does not wait for it."""
        pages: list[Any] = []
        try:
            async for output in result:
                if not self._is_page(output):
                    yield output
                    continue
                pages.append(output)
                if len(pages) > MAX_DELAYED:
                    await self._processor.take(pages.pop(0), response)
        finally:
            for page in pages:
                await self._processor.take(page, response)

    def _is_page(self, output: Any) -> bool:
        return not isinstance(output, Request) and self._processor.wants(output)

    @cached_property
    def _processor(self) -> PageProcessor:
        return processor_of(self._crawler)
