"""What a refresh must remember to tell each change once, however it is interrupted."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rrspider.state.packing import pack_json, unpack, unpack_json
from rrspider.state.pages import PageRow, Verdict, digest_of

BATCH = 500

Item = dict[str, Any]


class Copy(NamedTuple):
    url: str
    body: bytes
    content_type: str | None
    fetched_at: float


class EarlierCopies:
    """The repository has only a page's latest copy. The one before waits here until the two have been compared."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def keep(self, row: PageRow) -> None:
        self._db.execute(
            "REPLACE INTO earlier SELECT page, ?, zstd, ?, ? FROM bodies WHERE page = ?",
            (row.url, row.headers.get("content-type"), row.fetched_at, row.id),
        )

    def get(self, page: int) -> Copy | None:
        row = self._db.execute("SELECT url, zstd, type, fetched_at FROM earlier WHERE page = ?", (page,)).fetchone()
        return Copy(row[0], unpack(row[1]), row[2], row[3]) if row else None

    def drop_compared(self) -> None:
        self._db.execute(
            "DELETE FROM earlier WHERE (SELECT verdict FROM pages WHERE id = page) != ?", (Verdict.PENDING,)
        )


class Whereabouts:
    """Which pages have each record, which items have left their page, and what was last told of a record."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def clear(self) -> None:
        for table in ("sightings", "departures", "told", "earlier"):
            self._db.execute(f"DELETE FROM {table}")

    def sight(self, page: int, ids: Iterable[str], *, listed: bool) -> None:
        """The page has these records now, and no others. If they are not `listed`, it is the page's own item."""
        self._db.execute("DELETE FROM sightings WHERE page = ?", (page,))
        self._db.executemany("REPLACE INTO sightings VALUES (?, ?, ?)", ((one, page, listed) for one in ids))

    def pages_with(self, record: str, but: int) -> list[str]:
        query = "SELECT key FROM sightings JOIN pages ON pages.id = page WHERE sightings.id = ? AND page != ? LIMIT 5"
        return [key for (key,) in self._db.execute(query, (record, but))]

    def depart(self, item: Item, site: str, since: float | None) -> None:
        """An item has left its page. A record may have moved to any list that has not been seen `since`."""
        self._db.execute("REPLACE INTO departures VALUES (?, ?, ?, ?)", (item["id"], site, since, pack_json(item)))

    def departed(self, record: str) -> Item | None:
        row = self._db.execute("SELECT zstd FROM departures WHERE id = ?", (record,)).fetchone()
        return unpack_json(row[0]) if row else None

    def missing(self) -> dict[str, int]:
        """By site, how many items have left their page and are on no other."""
        self._db.execute("DELETE FROM departures WHERE id IN (SELECT id FROM sightings)")
        return dict(self._db.execute("SELECT site, COUNT(*) FROM departures GROUP BY site"))

    def gone(self, site: str, lists_seen: float) -> list[Item]:
        """Some of the missing items that can be nowhere else, if all the site's lists were seen at or after then."""
        query = f"SELECT zstd FROM departures WHERE site = ? AND IFNULL(since <= ?, 1) LIMIT {BATCH}"
        return [unpack_json(packed) for (packed,) in self._db.execute(query, (site, lists_seen))]

    def forget_departure(self, record: str) -> None:
        self._db.execute("DELETE FROM departures WHERE id = ?", (record,))
        self._db.execute("DELETE FROM told WHERE id = ?", (record,))

    def is_news(self, record: str, data: Mapping[str, Any], page: int, run: int) -> bool:
        """False if another list has told of this change. The same page may tell it again, after an interruption."""
        digest = digest_of(json.dumps(data, sort_keys=True).encode())
        row = self._db.execute("SELECT page, run, digest FROM told WHERE id = ?", (record,)).fetchone()
        if row and row[0] != page and (row[1] == run or row[2] == digest):
            return False
        self._db.execute("REPLACE INTO told VALUES (?, ?, ?, ?)", (record, page, run, digest))
        return True
