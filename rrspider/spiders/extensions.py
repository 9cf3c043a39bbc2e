"""Shows a line of live progress on a terminal, and ends a crawl with its stats, its summary and its exit status."""

from __future__ import annotations

import logging
import sys
import time
from functools import partial
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.asyncio import create_looping_call

from rrspider._compat import is_closing
from rrspider.context.checkpoints import before_last_commit
from rrspider.crawl.completeness import completeness, urls_left
from rrspider.crawl.summary import Summary, problem_of
from rrspider.errors import FIELD_LOST, UserError, counted
from rrspider.spiders.base import FrontierSpider
from rrspider.spiders.site import SiteSpider
from rrspider.state.site_stats import SiteRecord

REFRESH_SECONDS = 0.25
CLEAR_LINE = "\r\x1b[K"


class Progress(logging.Filter):
    """It is also a filter on the log's handlers, to clear its line before a message is written."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__()
        self._crawler = crawler
        self._timer = create_looping_call(self._draw)
        self._started = time.monotonic()
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        items_on_screen = sys.stdout.isatty() and "stdout:" in crawler.settings.getdict("FEEDS")
        if not sys.stderr.isatty() or items_on_screen or not crawler.settings.getbool("LOG_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    def filter(self, record: logging.LogRecord) -> bool:
        sys.stderr.write(CLEAR_LINE)
        return True

    def _opened(self) -> None:
        for handler in logging.root.handlers:
            if getattr(handler, "stream", None) is sys.stderr:
                handler.addFilter(self)
        self._timer.start(REFRESH_SECONDS)

    def _closed(self) -> None:
        if self._timer.running:
            self._timer.stop()
        for handler in logging.root.handlers:
            handler.removeFilter(self)
        sys.stderr.write(CLEAR_LINE)

    def _draw(self) -> None:
        spider, stats = self._crawler.spider, self._crawler.stats
        assert isinstance(spider, FrontierSpider)
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        parts = [
            f"{minutes}:{seconds:02}",
            f"{stats.get_value('response_received_count', 0):,} fetched",
            f"{spider.frontier.queued():,} queued",
            f"{spider.context.extractor.held:,} held to learn from",
            f"{stats.get_value('item_scraped_count', 0):,} items",
        ]
        stopping = "  stopping..." if is_closing(self._crawler) else ""
        sys.stderr.write(f"{CLEAR_LINE}{'  '.join(parts)}{stopping}")
        sys.stderr.flush()


class SummaryExtension:
    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, SiteSpider)
        self._crawler = crawler
        self._spider = crawler.spider
        self._context = crawler.spider.context
        self.problem: UserError | None = None
        self._crawler.signals.connect(self._conclude, before_last_commit)
        crawler.signals.connect(self._count, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _count(self) -> None:
        with self._context.checkpoints.writing():
            records = list(self._context.state.site_stats)
            self._crawler.stats.set_value("rrspider/pages", sum(record.pages for record in records))
            self._crawler.stats.set_value("rrspider/skipped", sum(record.skipped.total() for record in records))

    def _conclude(self) -> None:
        if self._context.checkpoints.failure is not None:
            return
        records, finished = list(self._context.state.site_stats), self._spider.close_reason == "finished"
        if finished and self._spider.fetched_nothing(records):
            self.problem = UserError(_why_nothing(records))
            return
        lost = self._context.extractor.lost()
        if lost:
            named = "; ".join(f"{template}: {', '.join(fields)}" for template, fields in lost.items())
            self.problem = UserError(f"fields of an earlier run can no longer be found ({named}): see rrspider report")
            self.problem.status = FIELD_LOST
        if self._wants_summary():
            summary = Summary(records, self._spider.options.fields, lost, partial(completeness, self._context.state))
            lines = [*summary.lines(), self._last_line(summary, finished), *self._spider.postscript()]
            print(*map(self._spider.redactor.text, lines), sep="\n", file=sys.stderr)

    def _last_line(self, summary: Summary, finished: bool) -> str:
        if finished:
            left = sum(urls_left(self._context.state, record.site) for record in summary.records)
            end, rest = ("Stopped at the page limit", f"; {counted(left, 'URL')} left") if left else ("Done", "")
            return f"{end}. {summary.totals()}{rest}. Next: rrspider report, rrspider export tables"
        queued = counted(self._spider.frontier.queued(), "URL")
        return f"Stopped early. {summary.totals()}; {queued} queued. The same command resumes."

    def _wants_summary(self) -> bool:
        settings = self._crawler.settings
        level = settings["LOG_LEVEL"]
        number = level if isinstance(level, int) else logging.getLevelNamesMapping().get(level.upper(), 0)
        return settings.getbool("LOG_ENABLED") and number <= logging.WARNING


def _why_nothing(records: list[SiteRecord]) -> str:
    causes = [f"{record.site}: {problem}" for record in records if (problem := problem_of(record))]
    more = f"; and {len(causes) - 3} more" if len(causes) > 3 else ""
    return f"no seed could be fetched ({'; '.join(causes[:3]) or 'they redirect in a circle'}{more})"
