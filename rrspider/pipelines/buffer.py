"""Stores the page in an item, and buffers it until its wrapper is learnt. Each page that goes in comes out once."""

from __future__ import annotations

import logging
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from scrapy.crawler import Crawler
from scrapy.http import Response

from rrspider._compat import send_signal
from rrspider.context import Context
from rrspider.context.checkpoints import page_done
from rrspider.context.owner import Item
from rrspider.context.responses import header
from rrspider.errors import plain
from rrspider.extraction import Extracted, items_of
from rrspider.items import Page, Stored, content_of
from rrspider.parsing.documents import Document, Unreadable
from rrspider.parsing.urls import key_of, resolve
from rrspider.pipelines.item_adapter import Adapter, FieldNames, PageContent, page_class
from rrspider.state.pages import digest_of

HTML = "text/html; charset=utf-8"
SCRAPYS_GUESS = "cp1252"  # what it takes any undeclared encoding but UTF-8 for

logger = logging.getLogger(__name__)


class Intake:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._namesakes: Counter[str] = Counter()

    def stored(self, content: PageContent, response: Response | None) -> Stored:
        """Parse and store a page. Raises `Unreadable`."""
        context, url = self._context, address_of(content.url)
        if response is not None and (document := self._shared_parse(content, url, response)):
            return Stored(document, context.responses.store(response), time.time())
        if isinstance(content.html, str):
            body, kind = content.html.encode("utf-8", "replace"), HTML
        else:
            same = response is not None and response.body == content.html
            body, kind = content.html, (header(response, "content-type") or "" if response and same else "")
        url, now = self._apart(url, body), time.time()
        document = context.responses.reader.read(body, url, kind or None)
        headers = {"content-type": kind} if kind else {}
        page = context.state.pages.put(key_of(url), url, body, fetched_at=now, headers=headers, run=context.run)
        return Stored(document, page, now)

    def _shared_parse(self, content: PageContent, url: str, response: Response) -> Document | None:
        """Return the parse that the junk filter had, if the item holds just what a GET of its URL gave."""
        if url != response.url or (response.request is not None and response.request.method != "GET"):
            return None
        if content.html != (response.body if isinstance(content.html, bytes) else content_of(response)):
            return None
        document = self._context.responses.document(response)
        decoded_alike = isinstance(content.html, bytes) or document.kind != "html" or document.html == content.html
        return document if decoded_alike or getattr(response, "encoding", None) == SCRAPYS_GUESS else None

    def _apart(self, url: str, body: bytes) -> str:
        """Return a URL that is this body's own.

        Different pages under one URL, such as the answers to a form, must not replace each other in the state.
        """
        key = key_of(url)
        run, row = self._context.run, self._context.state.pages.get(key)
        if row is None or row.run != run or row.digest == digest_of(body):
            return url
        while True:
            self._namesakes[key] += 1
            numbered = f"{key}#{self._namesakes[key] + 1}"
            row = self._context.state.pages.get(key_of(numbered))
            if row is None or row.run != run:  # under JOBDIR an earlier process has used some numbers
                return numbered


def address_of(url: str) -> str:
    """Return the URL as the state folder spells it. What has no host is filed under localhost.

    >>> address_of("HTTP://A.example:80/x#top"), address_of("file:///saved/1.html")
    ('http://a.example/x', 'file://localhost/saved/1.html')
    """
    return resolve("", url) or f"file://localhost/{url.removeprefix('file:').lstrip('/')}"


@dataclass(eq=False, slots=True)
class Ticket:
    item: Any
    response: Response | None
    waiter: Callable[[list[Any]], None] | None = None  # takes the items of a page that waits in `process_item`
    stored: Stored | None = None

    def release_response(self) -> None:
        """Keep a copy in its place. Scrapy stops downloading while too many of its own responses are alive."""
        if self.response is not None:
            self.response = self.response.replace()
            if isinstance(self.item, Page) and self.item._response is not None:
                self.item._response = self.response


class Ready(NamedTuple):
    """A page's items. The page stays pending until they are out and `settle` is called."""

    ticket: Ticket
    outgoing: list[Any]
    extracted: Extracted | None = None
    items: tuple[Item, ...] = ()


class PageBuffer:
    def __init__(self, crawler: Crawler, context: Context) -> None:
        settings = context.settings
        self._page_class = page_class(settings)
        keep_html = settings.getbool("RRSPIDER_KEEP_HTML")
        self.adapter = Adapter(FieldNames.from_settings(settings), keep_html=keep_html, page_class=self._page_class)
        self.tickets: dict[Ticket, None] = {}  # in the order of arrival
        self._crawler = crawler
        self._context = context
        self._intake = Intake(context)

    def add(self, ticket: Ticket, content: PageContent) -> list[Ready]:
        """Take a page in, and return what is ready now: this page or held ones."""
        stored = ticket.item._stored if isinstance(ticket.item, Page) else None
        if stored is None and not self.adapter.can_take_data(ticket.item):
            return [self._untouched(ticket)]
        self.tickets[ticket] = None
        try:
            if self._context.checkpoints.failure is None:
                with self._context.checkpoints.writing():
                    unchanged = stored is not None and content.html == stored.document.html
                    ticket.stored = stored if unchanged else self._intake.stored(content, ticket.response)
        except Exception as problem:
            del self.tickets[ticket]
            return [self._unread(ticket, content, problem)]
        if ticket.stored is None:
            return self._leftovers()
        document = ticket.stored.document
        ready = self._step(lambda: self._context.extractor.add(document, ticket))
        if ticket in self.tickets:
            ticket.release_response()
        return ready

    def poll(self) -> list[Ready]:
        return self._step(self._context.extractor.poll) if self.tickets else []

    def flush(self) -> list[Ready]:
        """Learn from all held pages now, and return them."""
        return self._step(self._context.extractor.flush) + self._leftovers()

    def settle(self, ready: Ready) -> None:
        stored, extracted = ready.ticket.stored, ready.extracted
        if stored is not None and extracted is not None and self._context.checkpoints.failure is None:
            with self._context.checkpoints.writing():
                self._context.state.pages.settle(stored.id, extracted.template, extracted.layout, list(ready.items))
                send_signal(self._crawler, page_done, page=stored.id)
        elif extracted is None:
            self.let_go(ready.ticket.item)

    def let_go(self, item: Any) -> None:
        """Note that this page gives no data after all."""
        if isinstance(item, Page) and item._stored is not None:
            send_signal(self._crawler, page_done, page=item._stored.id)

    def _step(self, step: Callable[[], list[Extracted]]) -> list[Ready]:
        results: list[Extracted] = []
        if self._context.checkpoints.failure is None:
            self._guarded(lambda: results.extend(step()))
        ready: list[Ready] = []
        for extracted in results:
            if extracted.ticket in self.tickets:
                self._guarded(self._finish, extracted, ready)
        return ready if self._context.checkpoints.failure is None else ready + self._leftovers()

    def _guarded(self, work: Callable[..., None], *arguments: Any) -> None:
        try:
            with self._context.checkpoints.writing():
                work(*arguments)
        except Exception:
            logger.exception("A fault in rrspider")

    def _finish(self, extracted: Extracted, ready: list[Ready]) -> None:
        ticket: Ticket = extracted.ticket
        assert ticket.stored is not None
        document, page, fetched_at = ticket.stored
        if not self._context.owner.may_emit(page):
            del self.tickets[ticket]
            return
        items = self._context.items(extracted, fetched_at)
        outgoing = self._context.owner.outgoing(extracted, page, items)
        processor = self._context.processor
        if self._context.addon_mode is not None or (processor and processor.has_other_pipelines):
            outgoing = [item | {"data": _copied(item["data"])} if "data" in item else item for item in outgoing]
        ready.append(Ready(ticket, self.adapter.filled(ticket.item, outgoing, document.html), extracted, tuple(items)))
        del self.tickets[ticket]

    def _leftovers(self) -> list[Ready]:
        """Release the pages left by a fault or a full disk. Ours resume later; another project's keep their HTML."""
        tickets, self.tickets = self.tickets, {}
        return [self._untouched(one) for one in tickets if self._context.addon_mode is not None or one.waiter]

    def _untouched(self, ticket: Ticket) -> Ready:
        self._crawler.stats.inc_value("rrspider/untouched")
        return Ready(ticket, [self._page_class(ticket.item) if isinstance(ticket.item, Page) else ticket.item])

    def _unread(self, ticket: Ticket, content: PageContent, problem: Exception) -> Ready:
        fault = None if isinstance(problem, Unreadable) else problem
        logger.warning("No data from %s: %s", plain(content.url), plain(str(problem)), exc_info=fault)
        self._crawler.stats.inc_value("rrspider/unreadable")
        (item,) = items_of(Extracted(None, address_of(content.url), "", 0, {}, [], 0.0), time.time(), records=False)
        return Ready(ticket, self.adapter.filled(ticket.item, [item | {"template": None}], ""))


def _copied(value: Any) -> Any:
    """Copy a value, since a later pipeline may change its data in place."""
    if isinstance(value, dict):
        return {name: _copied(part) for name, part in value.items()}
    return [_copied(part) for part in value] if isinstance(value, list) else value
