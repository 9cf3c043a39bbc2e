"""Fetches what a removal check asks for through the frontier, so that robots.txt and the site's pace hold for it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from rrspider.crawl.frontier.base import Entry
from rrspider.crawl.refresh.removal_check import Answer, Check
from rrspider.crawl.refresh.revisits import RefreshFrontier


class ProbeRequests:
    def __init__(self, frontier: RefreshFrontier) -> None:
        self._frontier = frontier
        self._waiting: dict[int, Check] = {}  # by the identity of the entry that it waits for
        frontier.probe_ended = lambda entry: self.answer(entry, Answer(entry.lead.url))

    def start(self, check: Check) -> None:
        self._go_on(check, lambda: next(check))

    def answer(self, entry: Entry, answer: Answer) -> None:
        """Pass an answer on. Only an entry's first answer counts."""
        if check := self._waiting.pop(id(entry), None):
            self._go_on(check, lambda: check.send(answer))

    def _go_on(self, check: Check, step: Callable[[], str]) -> None:
        with suppress(StopIteration):
            self._waiting[id(self._frontier.send_probe(step()))] = check
