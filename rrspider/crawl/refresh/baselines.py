"""Keeps each item as the user last had it, from when its page changes until the two have been compared."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from rrspider.state.compression import pack_json, unpack, unpack_json
from rrspider.state.pages import PageRow, Verdict

BATCH = 500
MAX_LISTS = 20  # that are searched for a record

Item = dict[str, Any]


@dataclass
class Baseline:
    id: str
    site: str
    item: Item | None  # None: the user does not have it
    layout: int | None = None  # that read the item
    page: str | None = None  # the key of the page on which it last changed or arrived
    since: float | None = None  # of a record that left its page: it may be on any list that was not seen since then
    is_open: bool = True  # it is yet to be compared


class Baselines:
    """Most items have no baseline: the user has them as they are stored with their page.

    A closed baseline stays where that is not so, because a field could not be compared or a record is on two lists.
    """

    _SELECT = "SELECT id, site, zstd, layout, page, since, open FROM baselines"

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, item: str) -> Baseline | None:
        row = self._db.execute(f"{self._SELECT} WHERE id = ?", (item,)).fetchone()
        return _baseline(row) if row else None

    def put(self, one: Baseline) -> None:
        values = (one.id, one.site, one.item and pack_json(one.item), one.layout, one.page, one.since, one.is_open)
        self._db.execute("REPLACE INTO baselines VALUES (?, ?, ?, ?, ?, ?, ?)", values)

    def drop(self, item: str) -> None:
        self._db.execute("DELETE FROM baselines WHERE id = ?", (item,))

    def drop_closed(self, site: str) -> None:
        self._db.execute("DELETE FROM baselines WHERE site = ? AND NOT open", (site,))

    def drop_open(self) -> None:
        self._db.execute("DELETE FROM baselines WHERE open")

    def open_sites(self) -> list[str]:
        return [site for (site,) in self._db.execute("SELECT DISTINCT site FROM baselines WHERE open")]

    def open_on(self, site: str) -> Iterator[Baseline]:
        """Yield the site's open baselines, a batch at a time: they may be changed meanwhile."""
        query, last = f"{self._SELECT} WHERE site = ? AND open AND id > ? ORDER BY id LIMIT {BATCH}", ""
        while batch := self._db.execute(query, (site, last)).fetchall():
            yield from map(_baseline, batch)
            last = batch[-1][0]


class RecordIndex:
    """Says which pages have each record."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def clear(self) -> None:
        self._db.execute("DELETE FROM sightings")

    def put(self, page: int, ids: Iterable[str], *, listed: bool) -> None:
        """Note that the page has these records, and no others. If they are not `listed`, it is the page's own item."""
        self._db.execute("DELETE FROM sightings WHERE page = ?", (page,))
        self._db.executemany("REPLACE INTO sightings VALUES (?, ?, ?)", ((one, page, listed) for one in ids))

    def pages_with(self, record: str) -> list[str]:
        """Return the pages' keys, the latest download first."""
        query = "SELECT key FROM sightings JOIN pages ON pages.id = page WHERE sightings.id = ?"
        return [key for (key,) in self._db.execute(f"{query} ORDER BY fetched_at DESC LIMIT {MAX_LISTS}", (record,))]


class Copy(NamedTuple):
    url: str
    body: bytes
    content_type: str | None
    fetched_at: float


class EarlierCopies:
    """Keeps a page's earlier copy from the download of a new one until that has been read."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def keep(self, row: PageRow) -> None:
        self._db.execute(
            "REPLACE INTO earlier SELECT page, ?, zstd, ?, ? FROM bodies WHERE page = ?",
            (row.url, row.headers.get("content-type"), row.fetched_at, row.id),
        )

    def drop_outdated(self) -> None:
        """Forget the copies of pages that a crawl has read since."""
        query = "DELETE FROM earlier WHERE (SELECT verdict FROM pages WHERE id = page) != ?"
        self._db.execute(query, (Verdict.PENDING,))

    def pop(self, page: int) -> Copy | None:
        query = "DELETE FROM earlier WHERE page = ? RETURNING url, zstd, type, fetched_at"
        row = self._db.execute(query, (page,)).fetchone()
        return Copy(row[0], unpack(row[1]), row[2], row[3]) if row else None


def _baseline(row: tuple[Any, ...]) -> Baseline:
    item, site, packed, layout, page, since, is_open = row
    return Baseline(item, site, packed and unpack_json(packed), layout, page, since, bool(is_open))
