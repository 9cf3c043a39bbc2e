"""The visit history: when each page was revisited, and whether it had changed."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator

from rrspider.freshness.policy import DAY, History, Known
from rrspider.state.pages import PageRow, Verdict

KEPT_VISITS = 100  # of a page: two years of weekly refreshes, so a page that changes its habits is followed


class Visits:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, page: PageRow, at: float, *, changed: bool) -> None:
        """`page` is the row as it was before this visit."""
        (last,) = self._db.execute("SELECT MAX(at) FROM visits WHERE page = ?", (page.id,)).fetchone()
        days = max(at - max(last or 0, page.fetched_at), 0) / DAY
        self._db.execute("REPLACE INTO visits VALUES (?, ?, ?, ?)", (page.id, at, days, changed))
        self._db.execute(
            "DELETE FROM visits WHERE page = :page"
            " AND at <= (SELECT at FROM visits WHERE page = :page ORDER BY at DESC LIMIT 1 OFFSET :kept)",
            {"page": page.id, "kept": KEPT_VISITS},
        )

    def known(self) -> Iterator[tuple[str, Known]]:
        """The kept pages of the last crawl and its refreshes, by key."""
        rows = self._db.execute(
            "SELECT key, template, MAX(fetched_at, IFNULL(MAX(at), 0)), COUNT(at), TOTAL(changed), TOTAL(days)"
            " FROM pages LEFT JOIN visits ON page = id WHERE verdict = ? GROUP BY id",
            (Verdict.KEPT,),
        )
        for key, template, seen_at, visits, changes, days in rows:
            yield key, Known(template, History(visits, int(changes), days), seen_at)
