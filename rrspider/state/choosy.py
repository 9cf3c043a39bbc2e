"""Best-first across sites. They take turns, so without this a poor one gets as much of a budget as a good one."""

from __future__ import annotations

import json
import math
import sqlite3
from collections.abc import Iterable

from rrspider.frontier.contract import Entry, Policy
from rrspider.state.frontier import SqliteFrontier

WINDOW = 200  # wide enough to keep several sites busy at a polite pace

_OPEN = "FROM urls WHERE status = 0 AND site NOT IN (SELECT value FROM json_each(?))"


class ChoosyFrontier(SqliteFrontier):
    """Under `max_pages`, a site waits while its best URL is not among the best of all that the budget still covers."""

    def __init__(self, db: sqlite3.Connection, policy: Policy, window: float = WINDOW) -> None:
        super().__init__(db, policy)
        self._window = window
        self._bar = math.inf  # the worst rank that may be taken
        self._good_for = 0  # takes, before the bar is set again: that reads the whole queue
        self._waiting: set[str] = set()
        self._sites: set[str] = set()  # the first two: one site alone never waits
        self._is_current = False  # it was set with nothing under way, and nothing has been taken since

    def woken(self) -> Iterable[str]:
        idle = self._total == self._fetched
        if self._waiting and (self._good_for <= 0 or (idle and not self._is_current)):
            self._set_bar()
        woken = super().woken()
        if len(self._sites) < 2:
            self._sites.update(woken)
        return woken

    def take(self, site: str) -> Entry | None:
        if self._policy.max_pages is not None and self._total < self._policy.max_pages and len(self._sites) > 1:
            if self._good_for <= 0:
                self._set_bar()
            (rank,) = self._db.execute("SELECT MIN(rank) FROM urls WHERE site = ? AND status = 0", (site,)).fetchone()
            if rank is not None and rank > self._bar:
                self._waiting.add(site)
                return None
        entry = super().take(site)
        if entry is not None:
            self._good_for -= 1
            self._is_current = False
        return entry

    def _set_bar(self) -> None:
        assert self._policy.max_pages is not None
        count = int(max(min(self._window, self._policy.max_pages - self._total), 1))
        each = self._policy.max_pages_per_site
        full = json.dumps([site for site, pages in self._reserved.items() if pages >= each] if each else [])
        row = self._db.execute(f"SELECT rank {_OPEN} ORDER BY rank LIMIT 1 OFFSET ?", (full, count - 1)).fetchone()
        self._bar, self._good_for = row[0] if row else math.inf, (count + 1) // 2
        self._is_current = self._total == self._fetched
        good = [site for (site,) in self._db.execute(f"SELECT DISTINCT site {_OPEN} AND rank <= ?", (full, self._bar))]
        self._woken |= dict.fromkeys(site for site in good if site in self._waiting)
        self._waiting.difference_update(good)
