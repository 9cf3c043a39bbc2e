"""One output of a run: where it goes, how it is resumed, and how its file is prepared so that nothing is spoilt."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NotRequired, TypedDict
from urllib.parse import urlparse

from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from rrspider.errors import ArgumentError
from rrspider.files import is_device, try_writing

LINE_FORMATS = ("jsonlines", "jsonl", "jl")

STDOUT = "stdout"
TIMES = ("time", "batch_time")  # the parameters of a URI that differ from process to process


class FeedBatch(TypedDict):
    """The first batch of a feed that is not complete."""

    id: int
    before: int  # the feed's items in earlier batches
    times: NotRequired[dict[str, str]]  # that its name was made with


def local_path(uri: str) -> Path | None:
    """Return the file that a URI names, or None if it names another storage.

    >>> local_path("out/a.csv").name, local_path("file:///a%20b.csv").name, local_path("s3://bucket/a.csv")
    ('a.csv', 'a b.csv', None)
    """
    scheme = urlparse(uri).scheme
    if scheme == "file":
        return Path(file_uri_to_path(uri))
    return Path(uri) if len(scheme) <= 1 else None  # a letter is a drive


class Feed:
    def __init__(self, uri: str, options: Mapping[str, Any], settings: BaseSettings) -> None:
        """Check the feed. Raises `UserError` if it can't be written."""
        self.uri = uri
        self.options = dict(options)
        self.scheme = urlparse(uri).scheme
        self.path = local_path(uri)
        self.format = options.get("format") or Path(uri).suffix.removeprefix(".")
        self.batch_size = int(options.get("batch_item_count", settings.getint("FEED_EXPORT_BATCH_ITEM_COUNT")))
        self.is_local = self.path is not None or self.scheme == STDOUT
        self.mode = self._mode(settings)
        self._check(settings)

        self.offered = 0  # items, in this process
        self.accepted = 0  # by its filter
        self.lines = 0  # written to a local file
        self.stored = 0  # items in the files that are closed
        self.is_replaying = False

        self.first_batch = FeedBatch(id=1, before=0)
        self.complete_batches: set[int] = set()
        self.batch_times: dict[int, dict[str, str]] = {}

    @property
    def is_written_as_it_goes(self) -> bool:
        return self.is_local and self.format in LINE_FORMATS and "postprocessing" not in self.options

    @property
    def keeps_earlier_items(self) -> bool:
        """Whether the items that an interrupted run gave it are still there. If not, they are written again."""
        if self.path is None:
            return self.scheme == STDOUT
        return is_device(self.path) or (self.mode == "append" and self.is_written_as_it_goes)

    def open_batch(self) -> FeedBatch:
        """Return the batch with which a resumed run would go on."""
        number = self.first_batch["id"]
        while number in self.complete_batches:
            number += 1
        before = self.first_batch["before"] + (number - self.first_batch["id"]) * self.batch_size
        return FeedBatch(id=number, before=before, times=self.batch_times.get(number, {}))

    def uri_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """Number a batch on from the interrupted run's, and give the batch that it left open its old name."""
        number = self.first_batch["id"] + parameters["batch_id"] - 1
        times = {name: parameters[name] for name in TIMES}
        if number == self.first_batch["id"]:
            times |= self.first_batch.get("times", {})
        self.batch_times[number] = times
        return parameters | times | {"batch_id": number}

    def _mode(self, settings: BaseSettings) -> str:
        if "overwrite" in self.options:
            return "overwrite" if self.options["overwrite"] else "append"
        return str(self.options.get("mode") or settings["FEED_MODE"] or ("append" if self.is_local else "overwrite"))

    def _check(self, settings: BaseSettings) -> None:
        if not settings.getwithbase("FEED_EXPORTERS").get(self.format):
            raise ArgumentError(f"unknown output format {self.format!r}: use jsonl, csv, json or xml")
        if not self.is_local and not settings.getwithbase("FEED_STORAGES").get(self.scheme):
            raise ArgumentError(f"cannot write the output {self.uri}: no storage for {self.scheme}")
        if self.mode not in ("append", "overwrite", "create"):
            raise ArgumentError(f"unknown mode {self.mode!r} of the output {self.uri}: use append, overwrite or create")
        if self.batch_size and not re.search(r"%\(batch_(?:id|time)\)", self.uri):
            raise ArgumentError(f"the output {self.uri} is written in batches, so its name needs %(batch_id)d")
        if self.batch_size and self.options.get("item_processor"):
            raise ArgumentError(f"the output {self.uri} could not be resumed: use batches or an item_processor")
        if self.path is not None and "%(" not in self.uri:
            try_writing(self.path)


def feeds_in(settings: BaseSettings) -> list[Feed]:
    """Return the outputs that the settings name. Raises `UserError` if one can't be written."""
    named = settings.getdict("FEEDS")
    if settings["FEED_URI"]:
        named = {settings["FEED_URI"]: {"format": settings["FEED_FORMAT"]}, **named}
    return [Feed(str(uri), options, settings) for uri, options in named.items()]
