"""Fetches what an inquest asks for through the frontier, so that robots.txt and the site's pace hold for it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from rrspider.crawl.inquest import Answer, Hearing
from rrspider.frontier.contract import Entry
from rrspider.state.revisits import RefreshFrontier


class Errands:
    def __init__(self, frontier: RefreshFrontier) -> None:
        self._frontier = frontier
        self._waiting: dict[int, Hearing] = {}  # by the identity of the entry that it waits for
        frontier.errand_ended = lambda entry: self.answer(entry, Answer(entry.lead.url))

    def start(self, hearing: Hearing) -> None:
        self._go_on(hearing, lambda: next(hearing))

    def answer(self, entry: Entry, answer: Answer) -> None:
        """Only an entry's first answer counts."""
        if hearing := self._waiting.pop(id(entry), None):
            self._go_on(hearing, lambda: hearing.send(answer))

    def _go_on(self, hearing: Hearing, step: Callable[[], str]) -> None:
        with suppress(StopIteration):
            self._waiting[id(self._frontier.send_errand(step()))] = hearing
