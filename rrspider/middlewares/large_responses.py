"""Large responses are parsed one at a time, since a page's tree takes some forty times its bytes."""

from __future__ import annotations

import gc
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import sleep

from rrspider.context import Context
from rrspider.context.responses import FETCH
from rrspider.crawl.dispatcher import Fetch

LARGE = 2**20  # sixteen smaller ones fit in memory together
HUGE = 4 * LARGE
NAP = 0.05


class BulkMiddleware:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._inside: Fetch | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Context.of(crawler))

    async def process_response(self, request: Request, response: Response) -> Response:
        if len(response.body) >= LARGE and FETCH in request.meta:
            while True:
                free = self._is_free()
                await sleep(NAP)  # for the page before it to get from the spider to the extractor
                if free and self._is_free():
                    break
            if len(response.body) >= HUGE:
                gc.collect()  # what is left of the one before
            self._inside = request.meta[FETCH]
        return response

    def _is_free(self) -> bool:
        busy = self._inside is not None and not self._inside.ended
        return self._context.checkpoints.failure is not None or not (busy or self._context.extractor.congested)
