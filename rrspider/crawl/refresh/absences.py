"""Records the known pages that a refresh did not get. Each keeps its old copy until the removal check decides."""

from __future__ import annotations

import sqlite3
from collections import Counter
from enum import IntEnum
from typing import NamedTuple

from rrspider.state.pages import PageRow, Pages, Verdict


class Instead(IntEnum):
    """What came in place of the page."""

    JUNK = 1  # or an empty shell
    REDIRECT = 2
    MOVE = 3  # a redirect for good
    PAGE = 4  # another page, which has little of what this one had
    MISSING = 5  # status 404 or 410
    EMPTIED = 6  # the page under its old title, but with little of what it had


class Absence(NamedTuple):
    row: PageRow
    instead: Instead
    target: str | None  # of a redirect; of another page, a digest of its words
    lasting: bool  # an earlier refresh found the same


def without_query(url: str) -> str:
    """Return a redirect's target without its query, in which a wall names the page that was asked for."""
    return url.partition("?")[0]


class Absences:
    def __init__(self, db: sqlite3.Connection, since: int, run: int) -> None:
        """Only the pages of run `since` and later are known."""
        self._db = db
        self._since = since
        self._run = run

    def note(self, row: PageRow, instead: Instead, target: str | None = None) -> None:
        self._db.execute(
            "INSERT INTO absences VALUES (:page, :instead, :target, :run, 1) ON CONFLICT DO UPDATE SET open = 1,"
            " first_run = IIF(instead = :instead AND first_run > :stored, first_run, :run),"
            " instead = :instead, target = :target",
            {"page": row.id, "instead": instead, "target": target, "run": self._run, "stored": row.run},
        )

    def forget(self, page: int) -> None:
        self._db.execute("DELETE FROM absences WHERE page = ?", (page,))

    def has(self, page: int) -> bool:
        return self._db.execute("SELECT 1 FROM absences WHERE page = ?", (page,)).fetchone() is not None

    def close(self, page: int) -> bool:
        """Note that the page has been checked. Return whether it is still absent."""
        return self._db.execute("UPDATE absences SET open = 0 WHERE page = ?", (page,)).rowcount > 0

    def close_all(self) -> None:
        self._db.execute("UPDATE absences SET open = 0 WHERE open")

    def open_sites(self) -> list[str]:
        query = "SELECT DISTINCT site FROM absences JOIN pages ON id = page WHERE open"
        return [site for (site,) in self._db.execute(query)]

    def open_on(self, site: str) -> dict[str, list[Absence]]:
        """Return the absences that are yet to be checked, by template."""
        query = "SELECT key, instead, target, first_run FROM absences JOIN pages ON id = page WHERE open AND site = ?"
        found: dict[str, list[Absence]] = {}
        for key, instead, target, first_run in self._db.execute(query, (site,)).fetchall():
            row = Pages(self._db).get(key)
            assert row is not None
            absence = Absence(row, Instead(instead), target, first_run < self._run)
            found.setdefault(str(row.template), []).append(absence)
        return found

    def is_in_trouble(self, site: str) -> bool:
        """Return whether the site has pages that went absent in this run, or most of its pages are absent."""
        absent, latest = self._db.execute(
            "SELECT COUNT(*), MAX(first_run) FROM absences JOIN pages ON id = page WHERE site = ? AND verdict = ?",
            (site, Verdict.KEPT),
        ).fetchone()
        return bool(absent and (latest == self._run or 2 * absent > self.pages_of(site)))

    def stand_ins_on(self, site: str) -> Counter[str]:
        """Count what the site's absent pages gave: a redirect's URL without its query, or another page's digest."""
        query = "SELECT target FROM absences JOIN pages ON id = page WHERE site = ? AND instead IN (?, ?)"
        found = self._db.execute(query, (site, Instead.REDIRECT, Instead.PAGE))
        return Counter(without_query(target) for (target,) in found if target)

    def pages_of(self, site: str, template: str | None = None) -> int:
        query = "SELECT COUNT(*) FROM pages WHERE site = ? AND template = IFNULL(?, template) AND verdict = ?"
        return int(self._db.execute(f"{query} AND run >= ?", (site, template, Verdict.KEPT, self._since)).fetchone()[0])

    def control(self, site: str, template: str) -> PageRow | None:
        """Return the page that was seen last of those that are not absent: the template's, or else the site's."""
        row = self._db.execute(
            "SELECT key FROM pages WHERE site = ? AND verdict = ? AND run >= ?"
            " AND id NOT IN (SELECT page FROM absences) ORDER BY template = ? DESC,"
            " MAX(fetched_at, IFNULL((SELECT MAX(at) FROM visits WHERE page = id), 0)) DESC LIMIT 1",
            (site, Verdict.KEPT, self._since, template),
        ).fetchone()
        return Pages(self._db).get(row[0]) if row else None
