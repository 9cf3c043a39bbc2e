"""Known pages whose URLs answer with something else. A refresh asks about them at its end."""

from __future__ import annotations

import sqlite3
from enum import IntEnum
from typing import NamedTuple

from rrspider.state.pages import PageRow, Pages, Verdict

SMALL_TEMPLATE = 3  # with fewer pages, any of the site's may stand witness


class Instead(IntEnum):
    JUNK = 1  # or an empty shell
    REDIRECT = 2
    MOVE = 3  # a redirect for good
    PAGE = 4  # which has little of what this one had


class Absence(NamedTuple):
    row: PageRow
    instead: Instead
    target: str | None  # of a redirect
    lasting: bool  # an earlier refresh found it absent too


class Absences:
    def __init__(self, db: sqlite3.Connection, since: int, run: int) -> None:
        """Only the pages of run `since` and later are known."""
        self._db = db
        self._since = since
        self._run = run

    def note(self, page: int, instead: Instead, target: str | None = None) -> None:
        self._db.execute(
            "INSERT INTO absences VALUES (:page, :instead, :target, :run, 1)"
            " ON CONFLICT DO UPDATE SET instead = :instead, target = :target, open = 1",
            {"page": page, "instead": instead, "target": target, "run": self._run},
        )

    def forget(self, page: int) -> None:
        self._db.execute("DELETE FROM absences WHERE page = ?", (page,))

    def clear(self) -> None:
        self._db.execute("DELETE FROM absences")

    def close(self, page: int) -> bool:
        """It has been asked about. Returns whether it is still absent."""
        return self._db.execute("UPDATE absences SET open = 0 WHERE page = ?", (page,)).rowcount > 0

    def open_sites(self) -> list[str]:
        query = "SELECT DISTINCT site FROM absences JOIN pages ON id = page WHERE open"
        return [site for (site,) in self._db.execute(query)]

    def open_on(self, site: str) -> dict[str, list[Absence]]:
        """By template."""
        query = "SELECT key, instead, target, first_run FROM absences JOIN pages ON id = page WHERE open AND site = ?"
        found: dict[str, list[Absence]] = {}
        for key, instead, target, first_run in self._db.execute(query, (site,)).fetchall():
            row = Pages(self._db).get(key)
            assert row is not None
            found.setdefault(str(row.template), []).append(
                Absence(row, Instead(instead), target, first_run < self._run)
            )
        return found

    def size_of(self, template: str) -> int:
        query = "SELECT COUNT(*) FROM pages WHERE template = ? AND verdict = ? AND run >= ?"
        return int(self._db.execute(query, (template, Verdict.KEPT, self._since)).fetchone()[0])

    def witness(self, site: str, template: str) -> PageRow | None:
        """Of the template's pages that are not absent, the one that was seen last."""
        row = self._db.execute(
            "SELECT key FROM pages WHERE site = ? AND (template = ? OR ?) AND verdict = ? AND run >= ?"
            " AND id NOT IN (SELECT page FROM absences)"
            " ORDER BY MAX(fetched_at, IFNULL((SELECT MAX(at) FROM visits WHERE page = id), 0)) DESC LIMIT 1",
            (site, template, self.size_of(template) < SMALL_TEMPLATE, Verdict.KEPT, self._since),
        ).fetchone()
        return Pages(self._db).get(row[0]) if row else None
