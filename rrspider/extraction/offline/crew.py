"""Spreading pages over processes."""

from __future__ import annotations

import multiprocessing
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import TypeVar

from rrspider.documents import Limits
from rrspider.extraction.offline.scout import Errand, Report, Scout, start_worker, work
from rrspider.extraction.options import Options
from rrspider.state import State

CHUNK_PAGES = 12  # sent to a worker at once
CHUNK_BYTES = 2**20
MAX_WORKERS = 32  # one process stores and writes for all, and can't keep more of them busy

Tag = TypeVar("Tag")


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_WORKERS)


class Crew:
    """With one worker, it is this process."""

    def __init__(self, state: State, options: Options, limits: Limits, workers: int) -> None:
        self.generation = 0  # to be raised when changed templates have been committed
        self.pool: ProcessPoolExecutor | None = None
        self._workers = workers
        self._scout = Scout(state, options, limits)
        if workers > 1:
            context = multiprocessing.get_context("spawn")  # a fork would inherit the open database
            self.pool = ProcessPoolExecutor(workers, context, start_worker, (state.folder, options, limits))

    def reports(self, errands: Iterable[tuple[Tag, Errand | None]]) -> Iterator[tuple[Tag, Report]]:
        """In the order given. Only a few pages for each worker are in memory. No errand gives no report: None."""
        running: deque[tuple[list[tuple[Tag, Errand | None]], Future[list[Report]]]] = deque()
        for chunk in _chunks(errands):
            running.append((chunk, self._submit([errand for _, errand in chunk if errand])))
            if len(running) > (2 * self._workers if self.pool else 0):
                yield from _paired(*running.popleft())
        while running:
            yield from _paired(*running.popleft())

    def close(self) -> None:
        if self.pool:
            self.pool.shutdown(cancel_futures=True)

    def _submit(self, errands: list[Errand]) -> Future[list[Report]]:
        if self.pool and errands:
            return self.pool.submit(work, errands, self.generation)
        future: Future[list[Report]] = Future()
        future.set_result(self._scout.run(errands, self.generation))
        return future


def _chunks(errands: Iterable[tuple[Tag, Errand | None]]) -> Iterator[list[tuple[Tag, Errand | None]]]:
    chunk, size = [], 0
    for tag, errand in errands:
        chunk.append((tag, errand))
        size += len(errand.page.body) if errand else 0
        if len(chunk) >= CHUNK_PAGES or size >= CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _paired(chunk: list[tuple[Tag, Errand | None]], future: Future[list[Report]]) -> Iterator[tuple[Tag, Report]]:
    reports = iter(future.result())
    return ((tag, next(reports) if errand else None) for tag, errand in chunk)
