"""Scrapy's feeds, made to survive an interruption.

JSON Lines is appended to, and flushed before each commit. Any other feed is written whole: its items are kept in the
state's journal until the run is finished, and a resumed run writes them again first.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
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


class ResumableFeeds(SlotClosingFeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._context = Context.of(crawler)
        self.crawler.signals.connect(self._flush, before_commit)
        self._journalled = False

    def open_spider(self, spider: Spider) -> None:
        super().open_spider(spider)
        notes = self._context.state.notes
        begun = notes.get("feeds", {})
        ours = set(begun["uris"]) if begun.get("run") == self._context.run else set()
        with self._context.checkpoints.writing():
            for slot in self.slots:
                try:
                    self._take_over(slot, resumed=_identity(slot) in ours)
                except OSError as problem:
                    raise _unwritable(slot, problem) from None
            notes.set("feeds", {"run": self._context.run, "uris": sorted(ours | set(map(_identity, self.slots)))})
        self._context.checkpoints.commit()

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

    def _reached_nothing(self, spider: Spider) -> bool:
        fetched_nothing = getattr(spider, "fetched_nothing", None)
        return fetched_nothing is not None and fetched_nothing(list(self._context.state.site_stats))

    def _take_over(self, slot: FeedSlot, *, resumed: bool) -> None:
        storage = slot.storage
        if slot.uri.startswith("stdout") or slot.feed_options["batch_item_count"]:
            return
        if isinstance(storage, FileFeedStorage):
            path = Path(storage.path)
            if path.exists() and not path.is_file():
                return
            if storage.write_mode == "ab" and is_written_as_it_goes(slot.feed_options):
                end_last_line(path, ours=resumed)
                return
            if storage.write_mode == "ab" and not resumed:
                set_aside(path)
            storage.write_mode = "wb"
        self._journalled = True
        for item in self._context.state.journal:
            if slot.filter.accepts(item):
                slot.start_exporting()
                assert slot.exporter is not None
                slot.exporter.export_item(item)
                slot.itemcount += 1

    def _flush(self) -> None:
        for slot in self.slots:
            if slot.file is not None and is_written_as_it_goes(slot.feed_options):
                try:
                    if not slot.file.closed:
                        slot.file.flush()
                        if self._context.checkpoints.synced and os.path.isfile(_identity(slot)):
                            os.fsync(slot.file.fileno())
                except OSError as problem:
                    raise _unwritable(slot, problem) from None


def _identity(slot: FeedSlot) -> str:
    return os.path.abspath(slot.storage.path) if isinstance(slot.storage, FileFeedStorage) else slot.uri_template


def _unwritable(slot: FeedSlot, problem: OSError) -> UserError:
    return UserError(f"cannot write the output {slot.uri}: {problem.strerror}")


def set_aside(path: Path) -> None:
    """-o promises not to destroy a file, and a second CSV or JSON appended to the first would be neither."""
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
