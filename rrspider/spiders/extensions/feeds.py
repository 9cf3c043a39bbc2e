"""Scrapy's feeds, made to survive an interruption.

JSON Lines is appended to, and flushed before each commit. Any other feed is written whole: its items are kept in the
state's journal until the run is finished, and a resumed run writes them again first. A feed in batches goes on with
the first batch that was not complete.
"""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any, TypedDict
from urllib.parse import urlparse

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedSlot, FileFeedStorage
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from rrspider._compat import SlotClosingFeedExporter
from rrspider.context import Context
from rrspider.context.signals import before_commit
from rrspider.errors import ArgumentError, UserError

logger = logging.getLogger(__name__)

LINE_FORMATS = ("jsonlines", "jsonl", "jl")
BLOCK = 2**16


def check_feeds(settings: BaseSettings) -> None:
    """Raises `UserError` if a local output can't be written."""
    for uri, options in settings.getdict("FEEDS").items():
        scheme = urlparse(str(uri)).scheme
        if options.get("format") and options["format"] not in settings.getwithbase("FEED_EXPORTERS"):
            raise ArgumentError(f"unknown output format {options['format']!r}: use jsonl, csv, json or xml")
        if len(scheme) > 1 and scheme not in settings.getwithbase("FEED_STORAGES"):
            raise ArgumentError(f"cannot write the output {uri}: no storage for {scheme}")
        batched = options.get("batch_item_count", settings.getint("FEED_EXPORT_BATCH_ITEM_COUNT"))
        if batched and not re.search(r"%\(batch_(?:id|time)\)", str(uri)):
            raise ArgumentError(f"the output {uri} is written in batches, so its name needs %(batch_id)d")
        if (len(scheme) <= 1 or scheme == "file") and "%(" not in str(uri):
            _try_writing(Path(file_uri_to_path(str(uri)) if scheme == "file" else uri))


def is_written_as_it_goes(options: Mapping[str, Any]) -> bool:
    return options.get("format") in LINE_FORMATS and "postprocessing" not in options


def _try_writing(path: Path) -> None:
    try:
        existed = path.exists()
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.is_fifo():
            path.open("ab").close()
        if not existed:
            path.unlink()
    except OSError as problem:
        raise UserError(f"cannot write the output {path}: {problem.strerror}") from None


class _Batch(TypedDict):
    """Where a feed in batches goes on after an interruption."""

    id: int
    uri: str
    before: int  # the feed's items in earlier batches
    items: int


class ResumableFeeds(SlotClosingFeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._context = Context.of(crawler)
        self.crawler.signals.connect(self._flush, before_commit)
        self._journalled = False
        self._resumed: dict[str, _Batch] = {}  # by URI template
        self._unstored: dict[FeedSlot, int] = {}  # the batches not yet complete, oldest first, and their `before`

    def open_spider(self, spider: Spider) -> None:
        notes = self._context.state.notes
        begun = notes.get("feeds", {})
        ours = set(begun["uris"]) if begun.get("run") == self._context.run else set()
        self._resumed = notes.get("feed_batches", {}) if ours else {}
        super().open_spider(spider)
        with self._context.checkpoints.writing():
            for slot in list(self.slots):
                try:
                    self._take_over(slot, spider, resumed=_identity(slot) in ours or slot.uri_template in self._resumed)
                except OSError as problem:
                    raise _unwritable(slot, problem) from None
            notes.set("feeds", {"run": self._context.run, "uris": sorted(ours | set(map(_identity, self.slots)))})
        self._context.checkpoints.commit()

    def new_slot(self, batch_id: int, uri: str, options: dict[str, Any], spider: Spider, template: str) -> FeedSlot:
        if not options["batch_item_count"]:
            return super().new_slot(batch_id, uri, options, spider, template)
        if previous := [slot for slot in self._unstored if slot.uri_template == template]:
            slot = super().new_slot(batch_id, uri, options, spider, template)
            self._unstored[slot] = self._unstored[previous[-1]] + previous[-1].itemcount
            _prepare_file(slot, resumed=False)
        else:
            batch = self._resumed.get(template, _Batch(id=batch_id, uri=uri, before=0, items=0))
            slot = super().new_slot(batch["id"], batch["uri"], options, spider, template)
            self._unstored[slot] = batch["before"]
        return slot

    def item_scraped(self, item: Any, spider: Spider) -> None:
        if self._context.checkpoints.failure is not None:
            return
        with self._context.checkpoints.writing():
            try:
                super().item_scraped(item, spider)
            except OSError as problem:
                raise _unwritable(self.slots[0], problem) from None
            if self._journalled:
                self._context.state.journal.append(item if isinstance(item, dict) else ItemAdapter(item).asdict())

    async def close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        if not slot.itemcount and self._reached_nothing(spider):
            return  # a typo or a dead network must not empty last week's file
        failures = f"feedexport/failed_count/{type(slot.storage).__name__}"
        try:
            if slot.itemcount:
                slot.finish_exporting()
                assert slot.file is not None
                slot.file.flush()
            await super().close_slot(slot, spider)
        except OSError as problem:
            self._context.checkpoints.fail(str(_unwritable(slot, problem)))
        if self.crawler.stats.get_value(failures):
            self._context.checkpoints.fail(f"cannot store the output {slot.uri}")
        elif slot not in self.slots:
            self._unstored.pop(slot, None)

    def _reached_nothing(self, spider: Spider) -> bool:
        fetched_nothing = getattr(spider, "fetched_nothing", None)
        return fetched_nothing is not None and fetched_nothing(list(self._context.state.site_stats))

    def _take_over(self, slot: FeedSlot, spider: Spider, *, resumed: bool) -> None:
        """Bring the slot to where the interrupted run left it."""
        if _prepare_file(slot, resumed=resumed):
            self._journalled = True
            items = filter(slot.filter.accepts, self._context.state.journal)
            others, self.slots = [other for other in self.slots if other is not slot], [slot]
            try:
                for item in islice(items, self._unstored.get(slot, 0), None):
                    super().item_scraped(item, spider)
            finally:
                self.slots = [*others, *self.slots]
        elif slot in self._unstored:
            self._journalled = True  # so that `before` holds if the next part is written with -O
            if (batch := self._resumed.get(slot.uri_template)) and batch["items"]:
                slot.start_exporting()
                slot.itemcount = batch["items"]

    def _flush(self) -> None:
        batches = {
            slot.uri_template: _Batch(id=slot.batch_id, uri=slot.uri, before=before, items=slot.itemcount)
            for slot, before in reversed(self._unstored.items())
        }
        self._context.state.notes.set("feed_batches", batches)
        for slot in {*self.slots, *self._unstored}:
            if slot.file is not None and is_written_as_it_goes(slot.feed_options):
                try:
                    if not slot.file.closed:
                        slot.file.flush()
                        if self._context.checkpoints.synced and os.path.isfile(_identity(slot)):
                            os.fsync(slot.file.fileno())
                except OSError as problem:
                    raise _unwritable(slot, problem) from None


def _prepare_file(slot: FeedSlot, *, resumed: bool) -> bool:
    """Make the slot's file ready for writing. Return whether it starts empty, and so needs the run's earlier items."""
    storage = slot.storage
    if isinstance(storage, FileFeedStorage):
        path = Path(storage.path)
        if path.exists() and not path.is_file():
            return False
        if storage.write_mode == "ab" and is_written_as_it_goes(slot.feed_options):
            end_last_line(path, ours=resumed)
            return False
        if storage.write_mode == "ab" and not resumed:
            set_aside(path)
        storage.write_mode = "wb"
    return not slot.uri.startswith("stdout")


def _identity(slot: FeedSlot) -> str:
    return os.path.abspath(slot.storage.path) if isinstance(slot.storage, FileFeedStorage) else slot.uri_template


def _unwritable(slot: FeedSlot, problem: OSError) -> UserError:
    return UserError(f"cannot write the output {slot.uri}: {problem.strerror}")


def set_aside(path: Path) -> None:
    """Rename a file to NAME.1. -o promises not to destroy it, and a CSV or JSON file cannot be appended to."""
    if path.is_file() and path.stat().st_size:
        names = (path.with_name(f"{path.name}.{number}") for number in range(1, 10**6))
        backup = next(name for name in names if not name.exists())
        path.rename(backup)
        logger.warning("%s cannot be appended to, so it is now %s (-O overwrites it instead)", path, backup.name)


def end_last_line(path: Path, *, ours: bool) -> None:
    """Cut off the half line that a crash left: its item comes again. Another's last line only gets its end."""
    if not path.is_file():
        return
    with path.open("r+b") as file:
        size = end = file.seek(0, os.SEEK_END)
        while end:
            start = max(end - BLOCK, 0)
            file.seek(start)
            found = file.read(end - start).rfind(b"\n")
            end = start + found + 1
            if found >= 0:
                break
        if end < size:
            file.seek(end)
            if ours or file.read(8) == b'{"url": ':
                file.truncate(end)
            else:
                file.seek(size)
                file.write(b"\n")
