"""What the components of one crawler share: its state folder, response cache, checkpointer and extractor."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import sleep

from rrspider import defaults
from rrspider._compat import has_open_spider
from rrspider.context.addon_mode import AddonMode
from rrspider.context.checkpoints import Checkpointer
from rrspider.context.owner import CrawlOwner, Item
from rrspider.context.responses import ResponseCache
from rrspider.extraction import Extracted, Extractor, Options, items_of
from rrspider.parsing.documents import Reader
from rrspider.state import State

if TYPE_CHECKING:
    from rrspider.pipelines.processor import PageProcessor


class Context:
    def __init__(self, crawler: Crawler, owner: CrawlOwner | None = None) -> None:
        """Open the state folder. Without an owner, we are an add-on in another project. Raises `UserError`."""
        self._crawler = crawler
        self.settings = defaults.completed(crawler.settings)
        self.addon_mode: AddonMode | None = None
        folder = Path(self.settings["RRSPIDER_STATE"])
        if owner is None:
            owner = self.addon_mode = AddonMode(crawler, self.settings)
            folder = self.addon_mode.folder
        self.owner = owner
        self.state = State(folder, write=True)
        self.options: Options = defaults.extraction(self.settings)
        self.responses = ResponseCache(Reader(defaults.limits(self.settings)), self.state.pages, lambda: self.run)
        self.checkpoints = Checkpointer(crawler, self.state, self._save, log_failure=self.addon_mode is not None)
        self.processor: PageProcessor | None = None  # our ITEM_PROCESSOR, which can make several items of one
        crawler._rrspider_context = self  # type: ignore[attr-defined]
        crawler.signals.connect(self._stopped, signals.engine_stopped)
        if self.addon_mode:
            self.addon_mode.attach(self)

    @classmethod
    def of(cls, crawler: Crawler) -> Context:
        return cls.existing(crawler) or cls(crawler)

    @staticmethod
    def existing(crawler: Crawler) -> Context | None:
        return getattr(crawler, "_rrspider_context", None)

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.state, self.options)

    @cached_property
    def run(self) -> int:
        return self.addon_mode.run.number if self.addon_mode else int(self.state.notes.get("run", 0))

    def items(self, extracted: Extracted, fetched_at: float) -> list[Item]:
        return items_of(extracted, fetched_at, records=self.options.records)

    def drop_extractor(self) -> None:
        """Close the extractor, with the pages that it holds and all that it has not saved."""
        self.extractor.close()
        del self.extractor

    def close(self) -> None:
        if self.checkpoints.closed:
            return
        try:
            self.checkpoints.close()
        finally:
            if "extractor" in vars(self):
                self.extractor.close()
            self.state.close()

    def _save(self) -> None:
        if "extractor" in vars(self):
            self.extractor.save()

    async def _stopped(self) -> None:
        # After a Ctrl-C during the close, Scrapy sends this signal while the pipelines and feeds are still closing.
        while has_open_spider(self._crawler):
            await sleep(0.02)
        self.close()
