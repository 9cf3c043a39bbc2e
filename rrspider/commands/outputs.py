"""`-o` and `-O` for a command that has no crawler, with Scrapy's formats and the rules of our own feeds."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from scrapy.exceptions import UsageError
from scrapy.exporters import BaseItemExporter
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from rrspider._compat import feeds_named
from rrspider.errors import ArgumentError, UserError
from rrspider.files import appended_file, is_device, replaced_file, set_aside
from rrspider.parsing.redaction import Redactor
from rrspider.spiders.feeds.feed import LINE_FORMATS

STDOUT = "stdout:"


class Outputs:
    """JSON Lines is appended to. Any other file takes its place only once it is whole."""

    def __init__(self, settings: Settings, append: list[str], overwrite: list[str]) -> None:
        """Check the outputs. Raises `ArgumentError`."""
        self.redactor = Redactor(())
        self._settings = settings
        self._exporters: list[BaseItemExporter] = []
        if append and overwrite:
            raise ArgumentError("use either -o or -O")
        named = [f"{word}:jsonl" if word == "-" else word for word in append or overwrite or ["-"]]
        self._overwrite = bool(overwrite)
        try:
            self._feeds = feeds_named(settings, named)
        except UsageError:
            raise ArgumentError(
                f"cannot tell the format of {', '.join(named)}: use .jsonl, .csv, .json or .xml"
            ) from None
        if remote := [uri for uri in self._feeds if "://" in uri]:
            raise ArgumentError(f"cannot write to {remote[0]}: name a local file")
        self.prints = STDOUT in self._feeds
        self.paths = [Path(uri) for uri in self._feeds if uri != STDOUT]

    @contextmanager
    def opened(self) -> Iterator[None]:
        try:
            with ExitStack() as stack:
                for uri, feed in self._feeds.items():
                    file = sys.stdout.buffer if uri == STDOUT else stack.enter_context(self._file(Path(uri), feed))
                    self._exporters.append(self._exporter(file, feed))
                    self._exporters[-1].start_exporting()
                yield
                for exporter in self._exporters:
                    exporter.finish_exporting()
        except BrokenPipeError:
            raise
        except OSError as problem:
            raise UserError(f"cannot write {', '.join(self._feeds)}: {problem.strerror or problem}") from None

    def write(self, item: dict[str, Any]) -> None:
        item = self.redactor.data(item) if self.redactor else item
        for exporter in self._exporters:
            exporter.export_item(item)

    @contextmanager
    def _file(self, path: Path, feed: dict[str, Any]) -> Iterator[BinaryIO]:
        if is_device(path) or (feed["format"] in LINE_FORMATS and not self._overwrite):
            with appended_file(path) as file:
                yield file
        else:
            with replaced_file(path) as draft:
                with draft.open("wb") as file:
                    yield file
                if not self._overwrite:
                    set_aside(path)

    def _exporter(self, file: BinaryIO, feed: dict[str, Any]) -> BaseItemExporter:
        kind = load_object(self._settings.getwithbase("FEED_EXPORTERS")[feed["format"]])
        exporter: BaseItemExporter = kind(
            file, fields_to_export=feed["fields"], encoding=feed["encoding"], indent=feed["indent"]
        )
        return exporter
