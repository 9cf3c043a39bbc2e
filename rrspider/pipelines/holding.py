"""Pages that wait for their wrapper. Each one that goes in comes out once, whatever goes wrong."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from scrapy.crawler import Crawler
from scrapy.http import Response

from rrspider.documents import Unreadable
from rrspider.extraction import Extracted, items_of
from rrspider.items import Page, Stored
from rrspider.pipelines.adapting import Adapter, Content, Names
from rrspider.pipelines.intake import Intake, address_of
from rrspider.terminal import plain
from rrspider.workspace import Item, Workspace

logger = logging.getLogger(__name__)


@dataclass(eq=False, slots=True)
class Ticket:
    item: Any
    response: Response | None
    waiter: Callable[[list[Any]], None] | None = None  # takes the items of a page that waits in `process_item`
    stored: Stored | None = None


class Ready(NamedTuple):
    """A page's items. The page stays pending until they are out and `settle` is called."""

    ticket: Ticket
    outgoing: list[Any]
    extracted: Extracted | None = None
    items: tuple[Item, ...] = ()


class Hold:
    def __init__(self, crawler: Crawler, workspace: Workspace) -> None:
        settings = workspace.settings
        self.adapter = Adapter(Names.from_settings(settings), keep_html=settings.getbool("RRSPIDER_KEEP_HTML"))
        self.tickets: dict[Ticket, None] = {}  # in the order of arrival
        self._crawler = crawler
        self._workspace = workspace
        self._intake = Intake(workspace)

    def add(self, ticket: Ticket, content: Content) -> list[Ready]:
        """What is ready now, be it this page or held ones."""
        stored = ticket.item._stored if isinstance(ticket.item, Page) else None
        if stored is None and not self.adapter.can_take_data(ticket.item):
            return [self._untouched(ticket)]
        self.tickets[ticket] = None
        try:
            if self._workspace.failure is None:
                with self._workspace.writing():
                    unchanged = stored is not None and content.html == stored.document.html
                    ticket.stored = stored if unchanged else self._intake.stored(content, ticket.response)
        except Exception as problem:
            del self.tickets[ticket]
            return [self._unread(ticket, content, problem)]
        if ticket.stored is None:
            return self._leftovers()
        document = ticket.stored.document
        return self._step(lambda: self._workspace.extractor.add(document, ticket))

    def poll(self) -> list[Ready]:
        return self._step(self._workspace.extractor.poll) if self.tickets else []

    def flush(self) -> list[Ready]:
        """Learn now. Afterwards nothing is held."""
        return self._step(self._workspace.extractor.flush) + self._leftovers()

    def settle(self, ready: Ready) -> None:
        stored, extracted = ready.ticket.stored, ready.extracted
        if stored is not None and extracted is not None and self._workspace.failure is None:
            with self._workspace.writing():
                self._workspace.state.pages.settle(stored.id, extracted.template, extracted.layout, list(ready.items))
                self._workspace.page_done(stored.id)
        elif extracted is None:
            self.let_go(ready.ticket.item)

    def let_go(self, item: Any) -> None:
        """This page gives no data after all."""
        if isinstance(item, Page) and item._stored is not None:
            self._workspace.page_done(item._stored.id)

    def _step(self, step: Callable[[], list[Extracted]]) -> list[Ready]:
        results: list[Extracted] = []
        if self._workspace.failure is None:
            self._guarded(lambda: results.extend(step()))
        ready: list[Ready] = []
        for extracted in results:
            if extracted.ticket in self.tickets:
                self._guarded(self._finish, extracted, ready)
        return ready if self._workspace.failure is None else ready + self._leftovers()

    def _guarded(self, work: Callable[..., None], *arguments: Any) -> None:
        try:
            with self._workspace.writing():
                work(*arguments)
        except Exception:
            logger.exception("A fault in rrspider")

    def _finish(self, extracted: Extracted, ready: list[Ready]) -> None:
        ticket: Ticket = extracted.ticket
        assert ticket.stored is not None
        document, page, fetched_at = ticket.stored
        if not self._workspace.may_emit(page):
            del self.tickets[ticket]
            return
        items = self._workspace.items(extracted, fetched_at)
        outgoing = self._workspace.outgoing(extracted, page, items)
        if self._workspace.guest is not None or self._crawler.settings["ITEM_PIPELINES"]:
            outgoing = [item | {"data": _copied(item["data"])} if "data" in item else item for item in outgoing]
        ready.append(Ready(ticket, self.adapter.filled(ticket.item, outgoing, document.html), extracted, tuple(items)))
        del self.tickets[ticket]

    def _leftovers(self) -> list[Ready]:
        """After a fault or a full disk. Our own crawl resumes such pages; another project's get their HTML back."""
        tickets, self.tickets = self.tickets, {}
        return [self._untouched(one) for one in tickets if self._workspace.guest is not None or one.waiter]

    def _untouched(self, ticket: Ticket) -> Ready:
        self._crawler.stats.inc_value("rrspider/untouched")
        return Ready(ticket, [dict(ticket.item) if isinstance(ticket.item, Page) else ticket.item])

    def _unread(self, ticket: Ticket, content: Content, problem: Exception) -> Ready:
        fault = None if isinstance(problem, Unreadable) else problem
        logger.warning("No data from %s: %s", plain(content.url), plain(str(problem)), exc_info=fault)
        self._crawler.stats.inc_value("rrspider/unreadable")
        (item,) = items_of(Extracted(None, address_of(content.url), "", 0, {}, [], 0.0), time.time(), records=False)
        return Ready(ticket, self.adapter.filled(ticket.item, [item | {"template": None}], ""))


def _copied(value: Any) -> Any:
    """A later pipeline may change its data in place, and the state must keep what the page said."""
    if isinstance(value, dict):
        return {name: _copied(part) for name, part in value.items()}
    return [_copied(part) for part in value] if isinstance(value, list) else value
