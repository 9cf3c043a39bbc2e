"""Where lessons run."""

from __future__ import annotations

from collections import deque
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

from rrspider.extraction.holding import Batch
from rrspider.extraction.lessons import Lesson
from rrspider.wrapper import Model


class Learner:
    """Runs lessons in one background thread, in a given pool of processes or at once. They come back in order."""

    def __init__(self, background: bool | Executor) -> None:
        self._thread = ThreadPoolExecutor(1, "rrspider-learner") if background is True else None
        self._pool = background if isinstance(background, Executor) else None
        self._running: deque[tuple[Batch, Lesson, Future[Any]]] = deque()

    def start(self, batch: Batch, lesson: Lesson) -> None:
        future: Future[Any]
        if self._pool:
            future = self._pool.submit(_learn_as_json, lesson)
        elif self._thread:
            future = self._thread.submit(lesson.learn)
        else:
            future = Future()
            future.set_result(lesson.learn())
        self._running.append((batch, lesson, future))

    def finished(self, *, wait: bool) -> tuple[Batch, Lesson, Model | None] | None:
        if not self._running or not (wait or self._running[0][2].done()):
            return None
        batch, lesson, future = self._running[0]
        model = future.result()
        self._running.popleft()
        return batch, lesson, Model.from_json(model) if isinstance(model, dict) else model

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(wait=False, cancel_futures=True)


def _learn_as_json(lesson: Lesson) -> object:
    model = lesson.learn()
    return model and model.to_json()
