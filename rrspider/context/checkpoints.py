"""Commits the state at regular checkpoints, tells the components of each, and ends the crawl when it cannot."""

from __future__ import annotations

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scrapy.crawler import Crawler
from scrapy.signals import spider_opened
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro

from rrspider._compat import has_open_spider, send_signal
from rrspider.errors import UserError
from rrspider.state import State

before_commit = object()  # make durable what must be so before the state, such as the feeds
after_commit = object()
before_pipelines_close = object()  # the last moment to send items
item_sent = object()  # (receivers): every receiver of `item_scraped` has had an item
feeds_closed = object()  # the moment to check them
before_last_commit = object()
page_done = object()  # (page): the items of the page with this id, if any, are with the feeds

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 0.5  # the most work that a crash makes us do again


class Checkpointer:
    def __init__(self, crawler: Crawler, state: State, save: Callable[[], None], *, log_failure: bool) -> None:
        """Commit while the spider is open. `save` first writes to the state what is only in memory."""
        self.failure: UserError | None = None
        self.provisional = False  # while it is set nothing is committed, and closing undoes the run
        self.synced = False  # whether a commit waits for the disk
        self.closed = False
        self._crawler = crawler
        self._state = state
        self._save = save
        self._log_failure = log_failure
        self._timer = create_looping_call(self.commit)
        crawler.signals.connect(self._opened, spider_opened)

    def commit(self) -> None:
        if self.failure is None and not self.provisional:
            with self.writing():
                self._save()
                send_signal(self._crawler, before_commit)
                if self.failure is None:
                    self._state.commit()
                    send_signal(self._crawler, after_commit)

    def sync_to_disk(self) -> None:
        """Make every commit outlast a power cut. Call it before the first write."""
        self.synced = True
        self._state.db.execute("PRAGMA synchronous = FULL")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Guard all that writes to the state: a full or broken disk ends the crawl, and not just one page."""
        try:
            yield
        except sqlite3.OperationalError as problem:
            self.fail(f"cannot write to the state folder {self._state.folder}: {problem}")
        except UserError as problem:
            self.fail(str(problem))

    @staticmethod
    def ends_the_crawl(problem: Exception) -> bool:
        return isinstance(problem, sqlite3.OperationalError | UserError)

    def fail(self, cause: str) -> None:
        """End the crawl. Nothing more is committed, so the state stays as it was at the last checkpoint."""
        if self.failure is None:
            self.failure = UserError(f"{cause}; the same command resumes")
            if self._log_failure:
                logger.error("%s", cause)
            if not self.closed and has_open_spider(self._crawler):
                deferred_from_coro(self._crawler.engine.close_spider_async(reason="rrspider_failed"))

    def close(self) -> None:
        self.closed = True
        if self._timer.running:
            self._timer.stop()
        self.commit()
        if self.failure is None:
            with self.writing():
                send_signal(self._crawler, feeds_closed)
        with self.writing():
            send_signal(self._crawler, before_last_commit)
        self.commit()

    def _opened(self) -> None:
        self._timer.start(CHECKPOINT_SECONDS, now=False)
