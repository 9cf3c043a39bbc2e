"""The feed storages of our own crawls, which keep in step with the state and check that each feed has its items.

JSON Lines is appended to, and flushed before each commit. Any other feed is written whole: its items are kept in the
state's journal until the run is finished, and a resumed run writes them again first. A feed in batches goes on with the
first batch that was not complete.
"""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, Self

from itemadapter import ItemAdapter
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, ItemFilter
from scrapy.utils.misc import load_object

from rrspider._compat import closed_file, send_to_feeds
from rrspider.context import Context
from rrspider.context.checkpoints import before_commit, feeds_closed, item_sent
from rrspider.errors import UserError, counted
from rrspider.files import appended_file, is_device, set_aside
from rrspider.spiders.feeds.exporters import JsonLinesExporter
from rrspider.spiders.feeds.feed import STDOUT, Feed, local_path

FEED = "rrspider_feed"  # an option of each feed: a function that returns its `Feed`
NOTE = "feeds"  # the files that this run has begun

BATCHES = "feed_batches"  # a note: by URI, the batch to go on with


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
            file = appended_file(path, is_ours=is_resumed)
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


class FeedSupervisor:
    def __init__(self, crawler: Crawler, context: Context, feeds: list[Feed], *, resumed: bool) -> None:
        """Put our storages, filters and URI parameters into the settings, which must not be frozen yet."""
        self._crawler = crawler
        self._context = context
        self._feeds = feeds
        self._sent = 0  # items that the feeds should have been offered
        self._is_journalled = any(feed.batch_size or not feed.keeps_earlier_items for feed in feeds)
        batches = context.state.notes.get(BATCHES, {}) if resumed else {}
        for feed in feeds:
            if feed.batch_size and feed.uri in batches:
                feed.first_batch = batches[feed.uri]
        exporters = crawler.settings.getwithbase("FEED_EXPORTERS")
        self._line_feeds = [
            feed
            for feed in feeds
            if feed.is_written_as_it_goes
            and load_object(exporters[feed.format]) is JsonLinesExporter
            and not feed.options.get("item_processor")
        ]
        self._configure(resumed=resumed)
        crawler.signals.connect(self._replay, signals.engine_started)
        crawler.signals.connect(self._journal, signals.item_scraped)
        crawler.signals.connect(self._file_closed, signals.feed_slot_closed)
        crawler.signals.connect(self._count, item_sent)
        crawler.signals.connect(self._checkpoint, before_commit)
        crawler.signals.connect(self._check_closed, feeds_closed)

    def _configure(self, *, resumed: bool) -> None:
        settings = self._crawler.settings
        storages = dict.fromkeys(("", "file", STDOUT), FileFeedStorage) | settings.getdict("FEED_STORAGES")
        for scheme in {feed.scheme for feed in self._feeds if not feed.is_local}:
            storages[scheme] = unless_pointless(
                load_object(settings.getwithbase("FEED_STORAGES")[scheme]),
                lambda: all(is_pointless(feed, self._context) for feed in self._feeds),
            )
        feeds = {feed.uri: self._options_of(feed, resumed=resumed) for feed in self._feeds}
        for name, value in (("FEED_STORAGES", storages), ("FEEDS", feeds), ("FEED_URI", None)):
            settings.set(name, value, settings.getpriority(name) or 0)

    def _options_of(self, feed: Feed, *, resumed: bool) -> dict[str, Any]:
        """Return the feed's options for Scrapy. They hold only functions of ours, which a copy leaves as they are."""
        users_filter = load_object(feed.options.get("item_filter", ItemFilter))(feed.options)
        users_parameters = feed.options.get("uri_params", self._crawler.settings["FEED_URI_PARAMS"])
        to_skip = feed.first_batch["before"]

        def accepts(item: Any) -> bool:
            nonlocal to_skip
            if self._context.checkpoints.failure is not None:
                return False
            if not feed.is_replaying:
                feed.offered += 1
            elif feed.keeps_earlier_items and not (feed.batch_size and feed.is_local):
                return False
            if not users_filter.accepts(item):
                return False
            if feed.is_replaying and to_skip:
                to_skip -= 1
                return False
            feed.accepted += 1
            return True

        def uri_params(parameters: dict[str, Any], spider: object) -> dict[str, Any]:
            parameters = feed.uri_parameters(parameters)
            return (users_parameters and load_object(users_parameters)(parameters, spider)) or parameters

        options = feed.options | {"format": feed.format, "uri_params": uri_params, FEED: lambda: feed}
        options["item_filter"] = lambda _: SimpleNamespace(accepts=accepts)
        if "overwrite" not in options:
            options["mode"] = feed.mode
        if resumed and feed.first_batch["before"]:
            options["store_empty"] = False  # there may be nothing left for another batch
        return options

    async def _replay(self) -> None:
        """Give the feeds the items of an interrupted run, before any new one."""
        checkpoints = self._context.checkpoints
        if self._crawler.get_extension(FeedExporter) is None:
            checkpoints.fail(f"the output {self._feeds[0].uri} cannot be opened: Scrapy's FeedExporter is off")
        elif self._is_journalled:
            for feed in self._feeds:
                feed.is_replaying = True
            try:
                for item in self._context.state.journal:
                    await send_to_feeds(self._crawler, item)
            except Exception as problem:
                checkpoints.fail(f"the items of the interrupted run cannot be written again ({problem!r})")
            for feed in self._feeds:
                feed.is_replaying = False

    def _journal(self, item: Any) -> None:
        if self._is_journalled and self._context.checkpoints.failure is None:
            with self._context.checkpoints.writing():
                self._context.state.journal.append(item if isinstance(item, dict) else ItemAdapter(item).asdict())

    def _count(self) -> None:
        self._sent += 1

    def _file_closed(self, slot: object) -> None:
        closed = closed_file(slot)
        feed: Feed = closed.options[FEED]()
        if any(name.startswith("feedexport/failed_count/") for name in self._crawler.stats.get_stats()):
            self._context.checkpoints.fail(f"cannot store the output {feed.uri}")
            return
        feed.stored += closed.items
        if feed.batch_size and closed.items == feed.batch_size:
            feed.complete_batches.add(feed.first_batch["id"] + closed.batch - 1)

    def _checkpoint(self) -> None:
        """Let the state be committed only if the feeds have all that it counts as given. Raises `UserError`."""
        for feed in self._feeds:
            _require(feed, feed.offered, self._sent)
        for feed in self._line_feeds:
            _require(feed, feed.lines, feed.accepted)
        self._context.state.notes.set(BATCHES, {one.uri: one.open_batch() for one in self._feeds if one.batch_size})

    def _check_closed(self) -> None:
        for feed in self._feeds:
            if not feed.options.get("item_processor"):  # which may make any number of one
                _require(feed, feed.stored, feed.accepted)


def _require(feed: Feed, received: int, due: int) -> None:
    if received < due:
        raise UserError(f"the output {feed.uri} has received {received:,} of {counted(due, 'item')}")
