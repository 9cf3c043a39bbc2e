"""What the components of one crawler share: its state folder, each response's single parse, and the extractor."""

from __future__ import annotations

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import create_looping_call, sleep
from scrapy.utils.defer import deferred_from_coro

from rrspider import defaults
from rrspider.documents import Document, Reader, Unreadable
from rrspider.errors import UserError
from rrspider.extraction import Extracted, Extractor, Options, items_of
from rrspider.guest import Guest
from rrspider.state import PageRow, State
from rrspider.urls import key_of

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 0.5  # the most work that a crash makes us do again
KEPT_HEADERS = ("content-type", "etag", "last-modified")
NOT_A_PAGE = "rrspider_not_a_page"  # a request's meta key: robots.txt, a sitemap or a HEAD

Item = dict[str, Any]


class Junk(NamedTuple):
    kind: str  # "spam", "parked", "error", "blocked" or "placeholder"
    score: float


@dataclass
class _Seen:
    document: Document | Unreadable | None = None
    page: int | None = None
    junk: Junk | None = None


class Workspace:
    def __init__(self, crawler: Crawler, folder: Path | None = None) -> None:
        """Without a folder, we are a guest in another project's crawl. Raises `UserError`."""
        self._crawler = crawler
        self.settings = defaults.completed(crawler.settings)
        self.guest: Guest | None = None
        if folder is None:
            self.guest = Guest(crawler, self.settings)
            folder = self.guest.folder
        self.state = State(folder, write=True)
        self.options: Options = defaults.extraction(self.settings)
        self.reader = Reader(defaults.limits(self.settings))
        self.failure: UserError | None = None
        self.before_commit: list[Callable[[], None]] = []  # what must be durable first, such as the feeds
        self.after_commit: list[Callable[[], None]] = []
        self.at_end: list[Callable[[], None]] = []  # once the feeds are closed, before the last commit
        # What a page's items become on their way out. A refresh turns them into changes.
        self.outgoing: Callable[[Extracted, int, list[Item]], list[Item]] = lambda extracted, page, items: items
        # For a worker of a shared crawl, which may lose its hosts at any moment. Pages are given by their ids.
        self.may_request: Callable[[], bool] | None = None
        self.may_emit: Callable[[int], bool] = lambda page: True
        self.page_done: Callable[[int], None] = lambda page: None  # its items, if any, are with the feeds
        self.provisional = False  # while it is set nothing is committed, and closing undoes the run
        self.splits_pages = False  # whether our ITEM_PROCESSOR is there to make several items of one
        self.synced = False  # whether a commit waits for the disk
        self._seen: WeakKeyDictionary[Response, _Seen] = WeakKeyDictionary()
        self._timer = create_looping_call(self.checkpoint)
        self._closed = False
        crawler._rrspider_workspace = self  # type: ignore[attr-defined]
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._stopped, signals.engine_stopped)
        if self.guest:
            self.guest.attend(self)

    @classmethod
    def of(cls, crawler: Crawler) -> Workspace:
        return cls.existing(crawler) or cls(crawler)

    @staticmethod
    def existing(crawler: Crawler) -> Workspace | None:
        return getattr(crawler, "_rrspider_workspace", None)

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.state, self.options)

    @cached_property
    def run(self) -> int:
        return self.guest.run.number if self.guest else int(self.state.notes.get("run", 0))

    def document(self, response: Response) -> Document:
        """The response's one parse. Raises `Unreadable`."""
        seen = self._about(response)
        if seen.document is None:
            try:
                seen.document = self.reader.read(response.body, response.url, header(response, "content-type"))
            except Unreadable as problem:
                seen.document = problem.with_traceback(None)
        if isinstance(seen.document, Unreadable):
            raise Unreadable(str(seen.document))
        return seen.document

    def stored_document(self, row: PageRow) -> Document:
        return self.reader.read(self.state.pages.body(row.id), row.url, row.headers.get("content-type"))

    def store(self, response: Response, key: str | None = None) -> int:
        """Put the response into the page repository, once, as pending. Returns the page's id."""
        seen = self._about(response)
        if seen.page is None:
            headers = {name: value for name in KEPT_HEADERS if (value := header(response, name))}
            key = key or key_of(response.url)
            seen.page = self.state.pages.put(
                key, response.url, response.body, fetched_at=time.time(), headers=headers, run=self.run
            )
        return seen.page

    def condemn(self, response: Response, junk: Junk) -> None:
        """The junk filter's verdict, for the spider to act on."""
        self._about(response).junk = junk

    def junk(self, response: Response) -> Junk | None:
        return self._about(response).junk

    def items(self, extracted: Extracted, fetched_at: float) -> list[Item]:
        return items_of(extracted, fetched_at, records=self.options.records)

    def checkpoint(self) -> None:
        if self.failure is None and not self.provisional:
            with self.writing():
                if "extractor" in vars(self):
                    self.extractor.save()
                for step in self.before_commit:
                    step()
                self.state.commit()
                for step in self.after_commit:
                    step()

    def outlast_power_cuts(self) -> None:
        """Before the first write."""
        self.synced = True
        self.state.db.execute("PRAGMA synchronous = FULL")

    def drop_extractor(self) -> None:
        """With the pages that it holds and all that it has not saved."""
        self.extractor.close()
        del self.extractor

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Around all that writes to the state: a full or broken disk ends the crawl, and not just one page."""
        try:
            yield
        except sqlite3.OperationalError as problem:
            self.fail(f"cannot write to the state folder {self.state.folder}: {problem}")
        except UserError as problem:
            self.fail(str(problem))

    @staticmethod
    def ends_the_crawl(problem: Exception) -> bool:
        return isinstance(problem, sqlite3.OperationalError | UserError)

    def fail(self, cause: str) -> None:
        """End the crawl. Nothing more is committed, so the state stays as it was at the last checkpoint."""
        if self.failure is None:
            self.failure = UserError(f"{cause}; the same command resumes")
            if self.guest:  # our own command prints it
                logger.error("%s", cause)
            if not self._closed and self._crawler.engine.spider is not None:
                deferred_from_coro(self._crawler.engine.close_spider_async(reason="rrspider_failed"))

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        if self._timer.running:
            self._timer.stop()
        try:
            self.checkpoint()
            with self.writing():
                for step in self.at_end:
                    step()
            self.checkpoint()
        finally:
            if "extractor" in vars(self):
                self.extractor.close()
            self.state.close()

    def _opened(self) -> None:
        self._timer.start(CHECKPOINT_SECONDS, now=False)

    async def _stopped(self) -> None:
        # After a Ctrl-C during the close, Scrapy sends this signal while the pipelines and feeds are still closing.
        while self._crawler.engine.spider is not None:
            await sleep(0.02)
        self.close()

    def _about(self, response: Response) -> _Seen:
        seen = self._seen.get(response)
        if seen is None:
            seen = self._seen[response] = _Seen()
        return seen


def header(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("latin-1") if value else None
