"""The two jobs of `rrspider extract`: reading the stored pages again, and taking in saved ones."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from rrspider.extraction.extractor import Extractor
from rrspider.extraction.items import Extracted, Options, items_of
from rrspider.extraction.offline.pool import PageTask, Pool, Report, Rereader
from rrspider.extraction.offline.sources import Saved
from rrspider.extraction.postprocessing import Fixed
from rrspider.parsing.documents import Limits, Reader, Unreadable
from rrspider.parsing.urls import key_of
from rrspider.state import PageRow, State, Verdict
from rrspider.state.pages import digest_of

NO_CRAWL = 0  # the run of a page that came from a file
COMMIT_PAGES = 2000
PAUSE_SECONDS = 0.02

Item = dict[str, Any]


@dataclass
class Outcome:
    pages: Counter[str] = field(default_factory=Counter)  # by template
    items: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    examples: dict[str, str] = field(default_factory=dict)  # of each reason
    lost: dict[str, list[str]] = field(default_factory=dict)

    def skip(self, reason: str, what: str) -> None:
        self.skipped[reason] += 1
        self.examples.setdefault(reason, what)


@dataclass
class Job:
    options: Options
    limits: Limits
    workers: int
    write: Callable[[Item], object]
    outcome: Outcome = field(default_factory=Outcome)

    def emit(self, extracted: Extracted, fetched_at: float) -> list[Item]:
        items = items_of(extracted, fetched_at, records=self.options.records)
        self.outcome.pages[extracted.template] += 1
        self.outcome.items += len(items)
        for item in items:
            self.write(item)
        return items


def reread(state: State, job: Job, tick: Callable[[], object]) -> None:
    """Write the items of the kept pages, as the latest wrappers and fixes give them. Nothing is learnt."""
    rereader = Rereader(state, job.options, job.limits, job.workers)
    stored_crawl = rereader.stored_crawl
    rows = (row for row in state.pages.rows() if row.verdict in (Verdict.KEPT, Verdict.PENDING))
    for row, report in rereader.read(rows):
        tick()
        if isinstance(report, Fixed):
            job.emit(stored_crawl.present(report), row.fetched_at)
        else:
            job.outcome.skip(str(report or "waiting for its crawl to be resumed"), row.url)


class SavedTicket(NamedTuple):
    page: int | None
    fetched_at: float


class SavedPageIntake:
    """Saved pages join the state, so that `show`, `fix` and `export` work on them. A crawl's copy is never replaced."""

    def __init__(self, state: State, job: Job) -> None:
        self._state = state
        self._job = job
        self._reader = Reader(job.limits)
        state.commit()  # the workers open it
        self._pool = Pool(state, job.options, job.limits, job.workers)
        self._extractor = Extractor(
            state, replace(job.options, hold_seconds=math.inf), background=self._pool.pool or False
        )

    def run(self, pages: Iterable[Saved]) -> None:
        with closing(self._pool), closing(self._extractor):
            for count, (saved, report) in enumerate(self._pool.reports(self._tasks(pages)), 1):
                self._take(saved, report)
                while self._extractor.congested:
                    time.sleep(PAUSE_SECONDS)
                    self._settle(self._extractor.poll())
                if self._extractor.save():
                    self._state.commit()
                    self._pool.generation += 1
                elif count % COMMIT_PAGES == 0:
                    self._state.commit()
            self._settle(self._extractor.flush())
            self._job.outcome.lost = self._extractor.lost()

    def _tasks(self, pages: Iterable[Saved]) -> Iterator[tuple[Saved, PageTask | None]]:
        for saved in pages:
            row = self._state.pages.get(key_of(saved.page.url))
            if row and row.verdict == Verdict.KEPT and row.digest == digest_of(saved.page.body):
                yield saved, PageTask(saved.page, saved.site, row.template, row.layout)
            elif (row and row.template) or self._pool.pool is None:  # it must be compared with its past
                yield saved, None
            else:
                yield saved, PageTask(saved.page, saved.site, exhausted=self._extractor.exhausted(saved.site))

    def _take(self, saved: Saved, report: Report) -> None:
        try:
            found = report or saved.page.document(self._reader)
        except Unreadable as problem:
            found = problem
        if isinstance(found, Unreadable):
            self._job.outcome.skip(str(found), saved.page.url)
            return
        row = self._store(saved)
        ticket = SavedTicket(row.id if row else None, saved.fetched_at)
        if isinstance(found, Fixed):
            self._settle(self._extractor.accept(found, ticket, row))
        else:
            self._settle(self._extractor.add(found, ticket, site=saved.site, stored=row is not None))

    def _store(self, saved: Saved) -> PageRow | None:
        (url, body, _), pages = saved.page, self._state.pages
        key = key_of(url)
        if (row := pages.get(key)) and row.run != NO_CRAWL:
            return None
        pages.put(key, url, body, fetched_at=saved.fetched_at, headers=saved.headers, run=NO_CRAWL, site=saved.site)
        return pages.get(key)

    def _settle(self, ready: Sequence[Extracted]) -> None:
        for extracted in ready:
            page, fetched_at = extracted.ticket
            items = self._job.emit(extracted, fetched_at)
            if page is not None:
                self._state.pages.settle(page, extracted.template, extracted.layout, items)
