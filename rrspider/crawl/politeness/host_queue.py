"""Whose turn it is. Sites take turns, and one that is slow or huge can't use up the others' share."""

from __future__ import annotations

import heapq
from itertools import count

from rrspider.crawl.politeness.throttle import Pace, PolitenessSettings


class HostQueue:
    def __init__(self, politeness: PolitenessSettings) -> None:
        self._politeness = politeness
        self._paces: dict[str, Pace] = {}
        self._willing: set[str] = set()  # sites that may have work
        self._line: list[tuple[float, int, str]] = []  # a heap: due, ticket, site
        self._in_line: set[str] = set()
        self._tickets = count()
        self.active = 0

    def __bool__(self) -> bool:
        """Whether any site has work or a request under way."""
        return bool(self._willing or self.active)

    def pace(self, site: str) -> Pace:
        if site not in self._paces:
            self._paces[site] = self._politeness.pace(site)
        return self._paces[site]

    def wake(self, site: str) -> None:
        self._willing.add(site)
        self._line_up(site)

    def rest(self, site: str) -> None:
        """The site has nothing to fetch until it is woken."""
        self._willing.discard(site)

    def turn(self, now: float) -> str | None:
        """The site that has waited longest among those that are due. Answer with `start`, `rest` or `wake`."""
        while self._line and self._line[0][0] <= now and self.active < self._politeness.total:
            site = heapq.heappop(self._line)[2]
            self._in_line.discard(site)
            pace = self._paces[site]
            if site not in self._willing or pace.active >= min(pace.room, self._share()):
                continue  # it lines up again when a request of its own ends
            if pace.due <= now:
                return site
            self._line_up(site)
        return None

    def wait(self, now: float) -> float | None:
        """The seconds until a site is due, if that is what holds the crawl up."""
        return max(self._line[0][0] - now, 0.0) if self._line and self.active < self._politeness.total else None

    def start(self, site: str, now: float) -> None:
        self.active += 1
        self.pace(site).start(now)
        self._line_up(site)

    def finish(self, site: str) -> None:
        self.active -= 1
        self.pace(site).active -= 1
        if site in self._willing:
            self._line_up(site)

    def _share(self) -> int:
        return max(self._politeness.total // len(self._willing), 1)

    def _line_up(self, site: str) -> None:
        if site not in self._in_line:
            self._in_line.add(site)
            heapq.heappush(self._line, (self.pace(site).due, next(self._tickets), site))
