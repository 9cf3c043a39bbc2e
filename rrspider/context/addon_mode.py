"""In another project, Scrapy's runner logs why a crawl could not start. For our errors, one line is enough."""

from __future__ import annotations

import logging
import re
import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, Settings

from rrspider import defaults
from rrspider._compat import is_placeholder
from rrspider.context import crawl_settings
from rrspider.context.checkpoints import before_last_commit
from rrspider.context.owner import CrawlOwner
from rrspider.crawl.options import CrawlOptions
from rrspider.crawl.runs import Crawl, Run, remember_crawl
from rrspider.errors import ArgumentError, UserError, counted, plain
from rrspider.extraction import Extracted, Options
from rrspider.parsing.documents import Unreadable
from rrspider.parsing.urls import site_of
from rrspider.state import PageRow, Verdict
from rrspider.state.folder import SPIDERS

if TYPE_CHECKING:
    from rrspider.context import Context


RUNNERS = ("asyncio", "twisted")  # the loggers

logger = logging.getLogger(__name__)

DELAYS_PER_SAMPLE = 1.5  # not every page is of the template that waits
MAX_HOLD_SECONDS = 60.0


def log_refusals_in_one_line() -> None:
    """Shorten the log of our errors. They are still raised, so `scrapy crawl` ends with status 1."""
    for name in RUNNERS:
        logging.getLogger(name).addFilter(_shorten)


def _shorten(record: logging.LogRecord) -> bool:
    problem = record.exc_info[1] if record.exc_info else None
    if isinstance(problem, UserError):
        record.name, record.msg, record.args, record.exc_info = "rrspider", plain(str(problem)), (), None
    return True


class AddonMode(CrawlOwner):
    def __init__(self, crawler: Crawler, settings: Settings) -> None:
        """Check the RRSPIDER_ settings, and no others. Raises `ArgumentError`."""
        log_refusals_in_one_line()
        crawl_settings.check(
            BaseSettings({name: settings[name] for name in settings if str(name).startswith("RRSPIDER_")})
        )
        self._crawler = crawler
        self._settings = settings
        self._options = _options(settings)
        self._finished = False
        self._opened_at = time.time()

    @cached_property
    def folder(self) -> Path:
        """A folder for each spider, so that they can run at once. `scrapy shell` and `fetch` leave none behind."""
        spider = self._crawler.spider
        if spider is None or is_placeholder(spider):
            self._scratch = TemporaryDirectory(prefix="rrspider-", ignore_cleanup_errors=True)
            return Path(self._scratch.name)
        return Path(self._settings["RRSPIDER_STATE"], SPIDERS, re.sub(r"[^\w-]", "_", spider.name))

    def attach(self, context: Context) -> None:
        self._context = context
        records = self._options.items == "records"
        options = defaults.extraction(self._settings, records=records, fields=self._options.fields)
        context.options = replace(options, hold_seconds=hold_seconds(options, self._settings))
        self._crawler.signals.connect(self._end_run, before_last_commit)
        self._crawler.signals.connect(self._closed, signals.spider_closed)

    @cached_property
    def run(self) -> Run:
        """The run, begun at the first page: a spider that gives us none leaves the last run's account as it is."""
        assert self._crawler.spider is not None
        state = self._context.state
        run = Run.begin(state, self._crawler.spider.name, {"job": str(self._settings["JOBDIR"] or time.time())})
        remember_crawl(state, Crawl([], self._options))
        return run

    def outgoing(self, extracted: Extracted, page: int, items: list[dict[str, Any]]) -> list[dict[str, Any]]:
        record = self._context.state.site_stats[site_of(extracted.url)]
        record.pages += 1
        record.gave(extracted.template, items)
        self._crawler.stats.inc_value("rrspider/pages")
        return items

    def conclude(self) -> None:
        """Read what an earlier run left and report lost fields, after the last page."""
        if self._context.checkpoints.failure is None:
            with self._context.checkpoints.writing():
                self._read_orphans()
        self._report_losses()

    def _read_orphans(self) -> None:
        """Read the pages that were held when a process died.

        Their items died with it, but their data can reach the tables.
        """
        context, count = self._context, 0
        for row in context.state.pages.rows(Verdict.PENDING):
            if row.fetched_at < self._opened_at:
                with suppress(Unreadable):
                    count += self._settle(context.extractor.add(context.responses.stored_document(row), row))
        if count := count + self._settle(context.extractor.flush()):
            logger.warning(
                "An earlier run ended before %s gave items: rrspider export and extract now have their data",
                counted(count, "stored page"),
            )

    def _settle(self, ready: list[Extracted]) -> int:
        for extracted in ready:
            row: PageRow = extracted.ticket
            items = self._context.items(extracted, row.fetched_at)
            self._context.state.pages.settle(row.id, extracted.template, extracted.layout, items)
        return len(ready)

    def _report_losses(self) -> None:
        if "run" in vars(self) and self._context.checkpoints.failure is None:
            with self._context.checkpoints.writing():
                for template, fields in self._context.extractor.lost().items():
                    self._crawler.stats.inc_value("rrspider/lost_fields", len(fields))
                    named = plain(f"{template}: {', '.join(fields)}")
                    logger.warning("Fields of an earlier run can no longer be found (%s): see rrspider report", named)

    def _closed(self, reason: str) -> None:
        self._finished = reason == "finished"

    def _end_run(self) -> None:
        if self._finished and "run" in vars(self):
            self.run.finish()


def hold_seconds(options: Options, settings: BaseSettings) -> float:
    """Return how long to hold pages. A slow crawl needs longer to bring the samples that decide the names.

    >>> [hold_seconds(Options(), BaseSettings({"DOWNLOAD_DELAY": delay})) for delay in (0, 1, 9)]
    [10, 30.0, 60.0]
    """
    needed = options.samples * DELAYS_PER_SAMPLE * settings.getfloat("DOWNLOAD_DELAY")
    return max(options.hold_seconds, min(needed, MAX_HOLD_SECONDS))


def _options(settings: Settings) -> CrawlOptions:
    try:
        return CrawlOptions.parse({"items": settings["RRSPIDER_ITEMS"], "fields": settings["RRSPIDER_FIELDS"]})
    except ArgumentError as problem:
        raise ArgumentError(f"RRSPIDER_ITEMS: {problem}") from None
