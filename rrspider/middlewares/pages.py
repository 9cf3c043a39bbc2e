"""The spider middleware that hands pages to the processor, past Scrapy's rule of one item in, one item out."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response

from rrspider.items import Page
from rrspider.pipelines.processor import processor_of


class PageMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if isinstance(output, Page):
                await processor_of(self._crawler).take(output)
            else:
                yield output

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """The links go first, so that the crawl does not wait for the pipelines."""
        pages = []
        try:
            async for output in result:
                if isinstance(output, Page):
                    pages.append(output)
                else:
                    yield output
        finally:
            for page in pages:
                await processor_of(self._crawler).take(page)
