"""The feed storages of our own crawls."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler

from rrspider.context import Context
from rrspider.context.signals import before_commit
from rrspider.spiders.feeds.feed import Feed, local_path
from rrspider.spiders.feeds.files import end_last_line, is_device, set_aside

FEED = "rrspider_feed"  # an option of each feed: a function that returns its `Feed`
NOTE = "feeds"  # the files that this run has begun


class FileFeedStorage(io.BufferedIOBase):
    """A local file or the standard output, and the file object for it. It is flushed before each commit.

    A failure to write ends the crawl, with nothing more committed.
    """

    supported_modes = frozenset({"append", "overwrite", "create"})

    def __init__(self, crawler: Crawler, uri: str, feed: Feed) -> None:
        self._crawler = crawler
        self._context = Context.of(crawler)
        self._uri = uri
        self._feed = feed
        self._file: IO[bytes] | None = None
        self._is_regular = False
        self._has_earlier_items = feed.keeps_earlier_items

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any]) -> Self:
        return cls(crawler, uri, feed_options[FEED]())

    def open(self, spider: Spider) -> Self:
        path = local_path(self._uri)
        if self._context.checkpoints.failure is None and not is_pointless(self._feed, self._context):
            with self._context.checkpoints.writing(), self._failing_the_crawl():
                self._file = sys.stdout.buffer if path is None else self._opened(path)
                self._is_regular = path is not None and path.is_file()
                self._crawler.signals.connect(self.flush, before_commit)
        return self

    def store(self, file: object) -> None:
        self.flush()
        closing, self._file = self._file, None
        if closing is not None and closing is not sys.stdout.buffer:
            with self._failing_the_crawl():
                closing.close()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self._file is not None:
            with self._failing_the_crawl():
                if not (self._feed.is_replaying and self._has_earlier_items):
                    self._file.write(data)
                self._feed.lines += bytes(data).count(b"\n")
        return len(data)

    def flush(self) -> None:
        if self._file is not None:
            with self._failing_the_crawl():
                self._file.flush()
                if self._context.checkpoints.synced and self._is_regular:
                    os.fsync(self._file.fileno())

    def _opened(self, path: Path) -> IO[bytes]:
        if is_device(path):
            return path.open("ab")
        notes, run, mode = self._context.state.notes, self._context.run, self._feed.mode
        noted = notes.get(NOTE, {})
        begun = set(noted["uris"]) if noted.get("run") == run else set()
        is_resumed = os.path.abspath(path) in begun
        path.parent.mkdir(parents=True, exist_ok=True)
        if self._has_earlier_items:
            end_last_line(path, ours=is_resumed)
            file = path.open("ab")
        else:
            if mode == "append" and not is_resumed:
                set_aside(path)
            file = path.open("xb") if mode == "create" and not is_resumed else path.open("wb")
        notes.set(NOTE, {"run": run, "uris": sorted({*begun, os.path.abspath(path)})})
        return file

    @contextmanager
    def _failing_the_crawl(self) -> Iterator[None]:
        try:
            yield
        except OSError as problem:
            broken, self._file = self._file, None
            if broken is not None and broken is not sys.stdout.buffer:
                with suppress(OSError):
                    broken.close()
            self._context.checkpoints.fail(f"cannot write the output {self._uri}: {problem.strerror}")


def is_pointless(feed: Feed, context: Context) -> bool:
    """Return whether the run has reached nothing: a typo or a dead network must not empty last week's file."""
    return not feed.accepted and context.owner.fetched_nothing(list(context.state.site_stats))


def unless_pointless(storage: Any, is_skipped: Callable[[], bool]) -> type:
    """Return a remote storage's class, changed to upload nothing while `is_skipped`."""

    def store(self: object, file: IO[bytes]) -> Any:
        return file.close() if is_skipped() else storage.store(self, file)

    return type(storage.__name__, (storage,), {"store": store})
