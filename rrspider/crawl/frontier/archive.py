"""What earlier crawls of other sites knew, put aside while a new crawl has the frontier, until a refresh takes both."""

from __future__ import annotations

import sqlite3

from rrspider.crawl.frontier.base import End
from rrspider.crawl.frontier.sqlite import QUEUED, TAKEN


class ArchivedUrls:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def clear(self) -> None:
        self._db.execute("DELETE FROM shelved")

    def take_frontier(self, since: int, *, owes_queued: bool) -> None:
        """The frontier is that of the crawl which was run `since`. A URL that is owed ends with a failed try."""
        self._db.execute(
            "REPLACE INTO shelved SELECT key, url, site, flags, hops, depth, IIF(queued, :skipped, status),"
            " tries + (queued AND :owes), key IN (SELECT key FROM pages WHERE run >= :since)"
            f" FROM (SELECT *, status IN ({QUEUED}, {TAKEN}) AS queued FROM urls) WHERE key NOT LIKE '#%'",
            {"skipped": End.SKIPPED, "owes": owes_queued, "since": since},
        )

    def restore(self, crawl: int) -> None:
        """The URLs return to the frontier, and their pages count as stored by this crawl."""
        self._db.execute(
            "INSERT OR IGNORE INTO urls (key, url, site, flags, hops, depth, status, tries, rank, place)"
            " SELECT key, url, site, flags, hops, depth, status, tries, 0, 0 FROM shelved"
        )
        self._db.execute(
            "UPDATE pages SET run = MAX(run, ?) WHERE key IN (SELECT key FROM shelved WHERE current)", (crawl,)
        )
        self.clear()
