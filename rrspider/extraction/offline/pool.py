"""Reads many stored pages with the latest wrappers and fixes: from the cache where it can, and else on all cores."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TypeVar

from rrspider.extraction.batches import HeldPage
from rrspider.extraction.items import Options
from rrspider.extraction.postprocessing import Fixed, Postprocessor
from rrspider.extraction.reading_cache import ReadingCache
from rrspider.extraction.registry import Sites
from rrspider.extraction.router import Read, route
from rrspider.extraction.stored import StoredCrawl
from rrspider.extraction.template import DOCUMENT
from rrspider.parsing.documents import Limits, Reader, Unreadable
from rrspider.parsing.urls import key_of
from rrspider.state import PageRow, State
from rrspider.state.pages import StoredPage

GC_THRESHOLD = 20_000  # a page's tree is thousands of objects without cycles, which need no sweeping

CHUNK_PAGES = 12  # sent to a worker at once
CHUNK_BYTES = 2**20
MAX_WORKERS = 32  # one process stores and writes for all, and can't keep more of them busy

Tag = TypeVar("Tag")

Report = Fixed | Unreadable | None  # None: the page needs learning

SOLO_SECONDS = 2.0  # of reading in this process, before it is worth starting others


class PageTask(NamedTuple):
    page: StoredPage
    site: str
    template: str | None = None  # and layout: known of a page that was read before, byte for byte
    layout: int | None = None
    exhausted: Sequence[str] = ()  # the site's templates that won't be relearnt


class PoolWorker:
    def __init__(self, state: State, options: Options, limits: Limits) -> None:
        self._state = state
        self._reader = Reader(limits)
        self._postprocessor = Postprocessor(state, options)
        self._sites = Sites(state)
        self._generation = 0

    def run(self, tasks: Sequence[PageTask], generation: int = 0) -> list[Report]:
        """Run the tasks and return their reports. A new `generation` says that the saved templates have changed."""
        if generation != self._generation:
            self._sites, self._generation = Sites(self._state), generation
        reports = [self._report(task) for task in tasks]
        self._sites.trim()
        return reports

    def _report(self, task: PageTask) -> Report:
        site = self._sites[task.site]
        if not site.templates:
            return None
        try:
            document = task.page.document(self._reader)
        except Unreadable as problem:
            return problem
        name = task.template or (f"{site.name}/{DOCUMENT}" if document.kind not in ("html", "json") else "")
        if name in site.templates:
            return self._postprocessor.read(document, site.templates[name], task.layout)
        for template in site.templates.values():
            template.layouts[-1].lessons = sys.maxsize if template.name in task.exhausted else 0
        try:
            found = route(HeldPage(document, None, site.name, key_of(document.url), None, None), site)
        except Exception:  # the extractor knows what to do with such a page
            return None
        return self._postprocessor.fix(document, *found) if isinstance(found, Read) else None


_worker: PoolWorker | None = None


def start_worker(folder: Path, options: Options, limits: Limits) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends the pool
    gc.set_threshold(GC_THRESHOLD)
    _worker = PoolWorker(State(folder, write=False), options, limits)


def work(tasks: Sequence[PageTask], generation: int) -> list[Report]:
    assert _worker
    return _worker.run(tasks, generation)


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_WORKERS)


class Pool:
    """With one worker, it is this process. So it is until it has spent `solo_seconds` on reading."""

    def __init__(self, state: State, options: Options, limits: Limits, workers: int, solo_seconds: float = 0) -> None:
        self.generation = 0  # to be raised when changed templates have been committed
        self.pool: ProcessPoolExecutor | None = None
        self._workers = workers
        self._solo_seconds = solo_seconds
        self._worker = PoolWorker(state, options, limits)
        if workers > 1:
            context = multiprocessing.get_context("spawn")  # a fork would inherit the open database
            self.pool = ProcessPoolExecutor(workers, context, start_worker, (state.folder, options, limits))

    def reports(self, tasks: Iterable[tuple[Tag, PageTask | None]]) -> Iterator[tuple[Tag, Report]]:
        """Yield a report for each task, in order, and None for no task. Only a few pages a worker are in memory."""
        running: deque[tuple[list[tuple[Tag, PageTask | None]], Future[list[Report]]]] = deque()
        for chunk in _chunks(tasks):
            running.append((chunk, self._submit([task for _, task in chunk if task])))
            if len(running) > (2 * self._workers if self.pool else 0):
                yield from _paired(*running.popleft())
        while running:
            yield from _paired(*running.popleft())

    def close(self) -> None:
        if self.pool:
            self.pool.shutdown(cancel_futures=True)

    def _submit(self, tasks: list[PageTask]) -> Future[list[Report]]:
        if self.pool and tasks and self._solo_seconds <= 0:
            return self.pool.submit(work, tasks, self.generation)
        future: Future[list[Report]] = Future()
        start = time.monotonic()
        future.set_result(self._worker.run(tasks, self.generation))
        self._solo_seconds -= time.monotonic() - start
        return future


def _chunks(tasks: Iterable[tuple[Tag, PageTask | None]]) -> Iterator[list[tuple[Tag, PageTask | None]]]:
    chunk, size = [], 0
    for tag, task in tasks:
        chunk.append((tag, task))
        size += len(task.page.body) if task else 0
        if len(chunk) >= CHUNK_PAGES or size >= CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _paired(chunk: list[tuple[Tag, PageTask | None]], future: Future[list[Report]]) -> Iterator[tuple[Tag, Report]]:
    reports = iter(future.result())
    return ((tag, next(reports) if task else None) for tag, task in chunk)


class Rereader:
    """Reads a page again only if it, its template, that template's fixes or rrspider have changed."""

    def __init__(self, state: State, options: Options, limits: Limits, workers: int = 1) -> None:
        self.stored_crawl = StoredCrawl(state, options, Reader(limits))
        self._state = state
        self._options = options
        self._limits = limits
        self._workers = workers
        self._templates = {template.name: template for template in self.stored_crawl.templates()}

    def read(self, rows: Iterable[PageRow]) -> Iterator[tuple[PageRow, Fixed | Unreadable | None]]:
        """Yield each row, in order, with what its page gives. That is None for a page that has no template yet."""
        with (
            closing(ReadingCache(self._state.folder, self.stored_crawl.postprocessor.fixes)) as cache,
            closing(Pool(self._state, self._options, self._limits, self._workers, SOLO_SECONDS)) as pool,
        ):
            for (row, cached), report in pool.reports(self._task(row, cache) for row in rows):
                if isinstance(report, Fixed):
                    cache.put(row, self._templates[report.template], report)
                yield row, cached or report

    def _task(self, row: PageRow, cache: ReadingCache) -> tuple[tuple[PageRow, Fixed | None], PageTask | None]:
        template = self._templates.get(row.template or "")
        cached = cache.get(row, template) if template else None
        if template is None or cached:
            return (row, cached), None
        return (row, None), PageTask(self._state.pages.stored(row), template.site, row.template, row.layout)
