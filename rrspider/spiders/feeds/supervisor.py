"""Keeps Scrapy's feeds in step with the state, and checks that each has received its items.

JSON Lines is appended to, and flushed before each commit. Any other feed is written whole: its items are kept in the
state's journal until the run is finished, and a resumed run writes them again first. A feed in batches goes on with
the first batch that was not complete.
"""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, ItemFilter
from scrapy.utils.misc import load_object

from rrspider._compat import closed_file, send_to_feeds
from rrspider.context import Context
from rrspider.context.signals import before_commit, feeds_closed, item_sent
from rrspider.errors import UserError
from rrspider.spiders.feeds.exporters import JsonLinesExporter
from rrspider.spiders.feeds.feed import STDOUT, Feed
from rrspider.spiders.feeds.storage import FEED, FileFeedStorage, is_pointless, unless_pointless
from rrspider.terminal import counted

BATCHES = "feed_batches"  # a note: by URI, the batch to go on with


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
