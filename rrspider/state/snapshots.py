"""Copies all that a state folder knows of one site to bytes, and back into another folder."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from typing import Any

from rrspider.errors import UserError
from rrspider.state.compression import pack, unpack
from rrspider.state.pages import PAGE_TABLES, Verdict
from rrspider.state.schema import FORMAT, upgrade

_OF_A_SITE = ("backlog", "baselines", "likeness", "new_urls", "searches", "templates", "urls")  # have a column `site`
_OF_A_PAGE = ("absences", "bodies", "items", "outdated", "readings", "visits")  # the other `PAGE_TABLES` are made anew


def snapshot_of(db: sqlite3.Connection, site: str, since: int) -> bytes:
    """Return a packed database with the site's settled pages of run `since` and later, and all that goes with them."""
    pages = f"site = :site AND run >= :since AND verdict != '{Verdict.PENDING}'"
    conditions = {
        "pages": pages,
        "moves": "key IN (SELECT key FROM urls WHERE site = :site)",
        **dict.fromkeys(_OF_A_SITE, "site = :site"),
        **dict.fromkeys(_OF_A_PAGE, f"page IN (SELECT id FROM pages WHERE {pages})"),
    }
    with closing(sqlite3.connect(":memory:")) as copy:
        upgrade(copy, 0)
        for table, condition in conditions.items():
            for row in _rows(db, f"SELECT * FROM {table} WHERE {condition}", {"site": site, "since": since}):
                _insert(copy, table, row)
        copy.commit()
        return pack(copy.serialize())


def restore(db: sqlite3.Connection, site: str, snapshots: Iterable[bytes], since: int, last_run: int) -> None:
    """Replace what the folder has of a site. Where snapshots differ, the one with the latest download counts.

    The pages count as stored by run `since`, and their absences as found by `last_run`. Raises `UserError`.
    """
    _forget(db, site)
    with ExitStack() as stack:
        copies = [stack.enter_context(closing(_opened(snapshot))) for snapshot in snapshots]
        for copy in sorted(copies, key=_last_seen, reverse=True):
            for page in _rows(copy, "SELECT * FROM pages ORDER BY id"):
                if number := _insert(db, "pages", page | {"id": None, "run": since}):
                    for table in _OF_A_PAGE:
                        changed = {"page": number} | ({"first_run": last_run} if table == "absences" else {})
                        for row in _rows(copy, f"SELECT * FROM {table} WHERE page = :id", page):
                            _insert(db, table, row | changed)
            for table in (*_OF_A_SITE, "moves"):
                for row in _rows(copy, f"SELECT * FROM {table}"):
                    _insert(db, table, row | ({"id": None} if table == "urls" else {}))


def _forget(db: sqlite3.Connection, site: str) -> None:
    for table in PAGE_TABLES:
        db.execute(f"DELETE FROM {table} WHERE page IN (SELECT id FROM pages WHERE site = ?)", (site,))
    db.execute("DELETE FROM moves WHERE key IN (SELECT key FROM urls WHERE site = ?)", (site,))
    db.execute("DELETE FROM links WHERE url IN (SELECT id FROM urls WHERE site = ?)", (site,))
    for table in ("pages", *_OF_A_SITE):
        db.execute(f"DELETE FROM {table} WHERE site = ?", (site,))


def _opened(snapshot: bytes) -> sqlite3.Connection:
    copy = sqlite3.connect(":memory:")
    copy.deserialize(unpack(snapshot))
    (version,) = copy.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        copy.close()
        raise UserError("a newer rrspider has stored the pages in Redis: upgrade rrspider")
    upgrade(copy, version)
    return copy


def _last_seen(copy: sqlite3.Connection) -> float:
    query = "SELECT MAX(IFNULL(MAX(fetched_at), 0), IFNULL((SELECT MAX(at) FROM visits), 0)) FROM pages"
    return float(copy.execute(query).fetchone()[0])


def _rows(db: sqlite3.Connection, query: str, values: Mapping[str, Any] = {}) -> Iterable[dict[str, Any]]:
    cursor = db.execute(query, dict(values))
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def _insert(db: sqlite3.Connection, table: str, row: Mapping[str, Any]) -> int | None:
    """Return the new row's id, or None if the table has such a row already."""
    query = f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    cursor = db.execute(query, tuple(row.values()))
    return cursor.lastrowid if cursor.rowcount else None
