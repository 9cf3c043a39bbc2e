"""How our own crawl ends: its stats, its summary and its exit status."""

from __future__ import annotations

import logging
import sys
from functools import partial
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from rrspider.context.signals import before_last_commit
from rrspider.crawl.completeness import completeness, urls_left
from rrspider.crawl.diagnosis import problem_of
from rrspider.crawl.summary import Summary
from rrspider.errors import FIELD_LOST, UserError
from rrspider.spiders.site import SiteSpider
from rrspider.state.site_stats import SiteRecord
from rrspider.terminal import counted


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
