"""The visit history: when each page was revisited, and whether it had changed."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator

from rrspider.crawl.refresh.policy import DAY, History, Known
from rrspider.state.pages import Verdict

KEPT_VISITS = 100  # of a page: two years of weekly refreshes, so a page that changes its habits is followed

_KNOWN = (
    "SELECT key, template, MAX(fetched_at, IFNULL(MAX(at), 0)), COUNT(at), TOTAL(changed), TOTAL(days)"
    " FROM pages LEFT JOIN visits ON page = id WHERE verdict = ? AND run >= ? {} GROUP BY id"
)


class Visits:
    def __init__(self, db: sqlite3.Connection, since: int) -> None:
        """Only the pages of run `since` and later are known."""
        self._db = db
        self._since = since

    def add(self, page: int, copied_at: float, at: float, *, changed: bool) -> None:
        """A visit at `at` compared the page with its copy of `copied_at`."""
        (last,) = self._db.execute("SELECT MAX(at) FROM visits WHERE page = ?", (page,)).fetchone()
        days = max(at - max(last or 0, copied_at), 0) / DAY
        self._db.execute("INSERT OR IGNORE INTO visits VALUES (?, ?, ?, ?)", (page, at, days, changed))
        self._db.execute(
            "DELETE FROM visits WHERE page = :page"
            " AND at <= (SELECT at FROM visits WHERE page = :page ORDER BY at DESC LIMIT 1 OFFSET :kept)",
            {"page": page, "kept": KEPT_VISITS},
        )

    def known(self, verdict: Verdict = Verdict.KEPT) -> Iterator[tuple[str, Known]]:
        """By key. A page that is gone was last seen when that was found."""
        return map(_known, self._db.execute(_KNOWN.format(""), (verdict, self._since)))

    def get(self, key: str) -> Known | None:
        row = self._db.execute(_KNOWN.format("AND key = ?"), (Verdict.KEPT, self._since, key)).fetchone()
        return _known(row)[1] if row else None

    def rows_of_lists(self) -> dict[str, int]:
        """Return, by key, how many records each list page has."""
        return dict(self._db.execute("SELECT key, records FROM totals JOIN pages ON id = page WHERE records > 0"))

    def oldest_list(self, site: str) -> float | None:
        """When the least recently seen of the site's list pages was seen."""
        (moment,) = self._db.execute(
            "SELECT MIN(MAX(fetched_at, IFNULL((SELECT MAX(at) FROM visits WHERE page = pages.id), 0))) FROM pages"
            " WHERE site = ? AND verdict = ? AND id IN (SELECT page FROM sightings WHERE listed)",
            (site, Verdict.KEPT),
        ).fetchone()
        return moment  # type: ignore[no-any-return]


def _known(row: tuple[str, str, float, int, float, float]) -> tuple[str, Known]:
    key, template, seen_at, visits, changes, days = row
    return key, Known(template, History(visits, int(changes), days), seen_at)
