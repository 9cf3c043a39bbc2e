"""Keeps each item as the user last had it until it has been compared, and each change until the user has it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from rrspider.crawl.refresh.known_pages import Item
from rrspider.state.compression import pack_json, unpack_json

BATCH = 500
MAX_LISTS = 20  # that are searched for a record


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


def _baseline(row: tuple[Any, ...]) -> Baseline:
    item, site, packed, layout, page, since, is_open = row
    return Baseline(item, site, packed and unpack_json(packed), layout, page, since, bool(is_open))


class Outbox:
    def __init__(self, db: sqlite3.Connection, output: str) -> None:
        """Open the baselines of a run.

        `output` names the run and its feeds. A resumed run continues those, so what they were sent is left out.
        """
        self._db = db
        self._output = output

    def add(self, change: Item) -> None:
        self._db.execute("INSERT INTO outbox (zstd) VALUES (?)", (pack_json(change),))

    def unsent(self) -> Iterator[tuple[int, Item]]:
        """Yield the number and the item of each change that this output lacks, the oldest first."""
        query, last = "SELECT id, zstd FROM outbox WHERE id > ? AND sent_to IS NOT ? ORDER BY id LIMIT 1", 0
        while row := self._db.execute(query, (last, self._output)).fetchone():
            last = row[0]
            yield last, unpack_json(row[1])

    def mark_sent(self, number: int) -> None:
        self._db.execute("UPDATE outbox SET sent_to = ? WHERE id = ?", (self._output, number))

    def drop_sent(self) -> None:
        """Forget what was sent. Call it only once the feeds are closed."""
        self._db.execute("DELETE FROM outbox WHERE sent_to = ?", (self._output,))

    def __iter__(self) -> Iterator[Item]:
        return (unpack_json(packed) for (packed,) in self._db.execute("SELECT zstd FROM outbox ORDER BY id"))

    def __len__(self) -> int:
        return int(self._db.execute("SELECT COUNT(*) FROM outbox").fetchone()[0])
