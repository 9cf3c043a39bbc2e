"""Pages in, items out."""

from __future__ import annotations

import time
from typing import Any, NamedTuple, Self

from scrapy.crawler import Crawler

from rrspider.extraction import Extracted
from rrspider.items import Page, Stored
from rrspider.workspace import Item, Workspace


class Ticket(NamedTuple):
    page: int
    fetched_at: float
    own: dict[str, Any]  # the user's fields


class Ready(NamedTuple):
    """A page's items. The page stays pending until they are out and `settle` is called."""

    extracted: Extracted
    page: int
    items: list[Item]
    outgoing: list[Item]


class WrapperPipeline:
    """Groups pages by template, holds the first of each until its wrapper is learnt, and gives their items."""

    def __init__(self, crawler: Crawler) -> None:
        self._workspace = Workspace.of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _add(self, page: Page) -> list[Ready]:
        stored = page._stored or self._store(page)
        own = {name: value for name, value in page.items() if name not in ("url", "html")}
        return self._ready(self._workspace.extractor.add(stored.document, Ticket(stored.id, stored.fetched_at, own)))

    def _poll(self) -> list[Ready]:
        return self._ready(self._workspace.extractor.poll())

    def _flush(self) -> list[Ready]:
        return self._ready(self._workspace.extractor.flush())

    def _settle(self, ready: Ready) -> None:
        self._workspace.state.pages.settle(ready.page, ready.extracted.template, ready.extracted.layout, ready.items)
        self._workspace.page_done(ready.page)

    def _store(self, page: Page) -> Stored:
        assert page._response is not None
        return Stored(self._workspace.document(page._response), self._workspace.store(page._response), time.time())

    def _ready(self, results: list[Extracted]) -> list[Ready]:
        ready = []
        for extracted in results:
            ticket = extracted.ticket
            assert isinstance(ticket, Ticket)
            if not self._workspace.may_emit(ticket.page):
                continue
            items = self._workspace.items(extracted, ticket.fetched_at)
            outgoing = [item | ticket.own for item in self._workspace.outgoing(extracted, ticket.page, items)]
            ready.append(Ready(extracted, ticket.page, items, outgoing))
        return ready
