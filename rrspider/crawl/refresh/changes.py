"""From the items of a page that was downloaded again to what is new, changed or gone.

The old copy is read again by today's wrapper, so that a wrapper that has learnt more is no change. Each step can be
repeated, since a page whose items an interruption kept from the feeds comes through here again.
"""

from __future__ import annotations

import json
import math
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from rrspider.crawl.refresh.diff import Comparison, Diff, have_vanished
from rrspider.crawl.refresh.visits import Visits
from rrspider.extraction import Extracted, Extractor, items_of
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.items import id_of
from rrspider.parsing.documents import Document, Reader, Unreadable
from rrspider.parsing.urls import key_of
from rrspider.state import State
from rrspider.state.compression import pack_json, unpack, unpack_json
from rrspider.state.pages import PageRow, Verdict, digest_of

BATCH = 500

Item = dict[str, Any]

GOOD_FIT = 0.7  # of an old copy to the template that its page has moved to; below it, its own template reads it
CACHED_PAGES = 16  # the records that move to a page come from a few others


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


class Past(NamedTuple):
    """An item as it was."""

    item: Item
    fetched_at: float
    redesigned: bool = False


@dataclass
class Changes:
    state: State
    visits: Visits
    reader: Reader
    extractor: Callable[[], Extractor]
    volatile_fields: Mapping[str, Sequence[str]]
    records: bool
    run: int
    started_at: float

    def __post_init__(self) -> None:
        self.earlier = EarlierCopies(self.state.db)
        self.whereabouts = Whereabouts(self.state.db)

    def index(self, since: int) -> None:
        """Once after a crawl: note where each record is."""
        self.whereabouts.clear()
        for row in self.state.pages.rows(Verdict.KEPT) if self.records else ():
            if row.run >= since:
                self._sight(row, self.state.pages.items(row.id))

    def of_page(self, extracted: Extracted, items: list[Item]) -> list[Item]:
        row = self.state.pages.get(key_of(extracted.url))
        assert row is not None
        copy = self.earlier.get(row.id)
        stored = self.state.pages.items(row.id) if copy else []
        if copy and _contents(stored) == _contents(items):
            self.visits.add(row.id, copy.fetched_at, row.fetched_at, changed=False)
            return []
        pasts = self._read_again(row, copy, extracted) if copy else {}
        elsewhere = lru_cache(CACHED_PAGES)(lambda key: self._pasts_on(key, extracted))
        changes = [change for item in items if (change := self._change(row, item, pasts, elsewhere))]
        ids = {item["id"] for item in items}
        left = [pasts[item["id"]].item for item in stored if item["id"] not in ids and item["id"] in pasts]
        self._depart(row, left)
        self._sight(row, items)
        if copy:
            self.visits.add(row.id, copy.fetched_at, row.fetched_at, changed=bool(changes or left))
        return changes

    def is_displaced(self, row: PageRow, document: Document) -> bool:
        """Whether the document has little of the page's values, and is no full page of its template either."""
        values = list(texts_of([item["data"] for item in self.state.pages.items(row.id)]))
        values = [value for value in values if not value.startswith("http")]
        if document.kind not in ("html", "text") or not have_vanished(values, text := document.body.text()):
            return False
        try:
            shown = self.reader.read(
                self.state.pages.body(row.id), row.url, row.headers.get("content-type")
            ).body.text()
            now = self.extractor().read(document, str(row.template), row.layout)
        except (Unreadable, KeyError):
            return False
        values = [value for value in values if not have_vanished([value], shown)]  # the others were embedded data
        shrunk = 2 * sum(map(len, texts_of([now.data, *now.records]))) < sum(map(len, values))
        return have_vanished(values, text) and (now.fit < GOOD_FIT or shrunk)

    def page_gone(self, row: PageRow) -> None:
        self.visits.add(row.id, row.fetched_at, time.time(), changed=True)
        self._depart(row, self.state.pages.items(row.id))
        self._sight(row, [])
        self.state.pages.judge(row.id, Verdict.GONE)

    def gone(self, owes: Callable[[str], bool]) -> Iterator[Item]:
        """Each is forgotten when the next is asked for. A record that may be on a page not yet seen is kept back."""
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        for site in self.whereabouts.missing():
            seen = 0.0 if self.records and owes(site) else self.visits.oldest_list(site)
            while items := self.whereabouts.gone(site, math.inf if seen is None else seen):
                for item in items:
                    yield item | {"fetched_at": now, "change": "gone"}
                    self.whereabouts.forget_departure(item["id"])

    def _change(
        self, row: PageRow, item: Item, pasts: dict[str, Past], elsewhere: Callable[[str], dict[str, Past]]
    ) -> Item | None:
        past = pasts.get(item["id"]) or self._moved_from(row, item, elsewhere)
        if past and item["id"] not in pasts and past.item["template"] != item["template"]:
            return None  # two kinds of list show different things of one record
        diff = self._diff(past, item, row) if past else None
        if diff == {} or (self.records and not self.whereabouts.is_news(item["id"], item["data"], row.id, self.run)):
            return None
        return item | ({"change": "changed", "diff": diff} if diff else {"change": "new"})

    def _moved_from(self, row: PageRow, item: Item, elsewhere: Callable[[str], dict[str, Past]]) -> Past | None:
        if departed := self.whereabouts.departed(item["id"]):
            if not self.records:
                self.whereabouts.forget_departure(item["id"])
            return Past(departed, row.fetched_at, redesigned=departed["data"].keys() != item["data"].keys())
        keys = self.whereabouts.pages_with(item["id"], but=row.id) if self.records else []
        return next((past for key in keys if (past := elsewhere(key).get(item["id"]))), None)

    def _diff(self, past: Past, item: Item, row: PageRow) -> Diff:
        volatile_fields = self.volatile_fields.get(item["template"], ())
        comparison = Comparison(past.fetched_at, row.fetched_at, volatile_fields, past.redesigned)
        return comparison.diff(past.item["data"], item["data"])

    def _pasts_on(self, key: str, now: Extracted) -> dict[str, Past]:
        row = self.state.pages.get(key)
        assert row is not None
        copy = self.earlier.get(row.id)
        if row.verdict != Verdict.PENDING:
            copy = Copy(row.url, self.state.pages.body(row.id), row.headers.get("content-type"), row.fetched_at)
        return self._read_again(row, copy, now if now.template == row.template else None) if copy else {}

    def _read_again(self, row: PageRow, copy: Copy, now: Extracted | None) -> dict[str, Past]:
        """`row` still names the template and layout of the old copy."""
        assert row.template is not None
        try:
            document = self.reader.read(copy.body, copy.url, copy.content_type)
            old = self.extractor().read(document, row.template, row.layout)
            if now and now.template != row.template:
                alike = self.extractor().read(document, now.template, now.layout)
                old = alike if alike.fit >= GOOD_FIT else old
        except (Unreadable, KeyError):  # under limits that were lowered since, or a template that is no more
            return {item["id"]: Past(item, copy.fetched_at, True) for item in self.state.pages.items(row.id)}
        redesigned = now is not None and (old.template, old.layout) != (now.template, now.layout)
        items = items_of(old, copy.fetched_at, records=self.records)
        return {item["id"]: Past(item, copy.fetched_at, redesigned) for item in items}

    def _depart(self, row: PageRow, items: list[Item]) -> None:
        for item in items:
            self.whereabouts.depart(item, row.site, None if item["id"] == id_of(row.key) else self.started_at)

    def _sight(self, row: PageRow, items: list[Item]) -> None:
        if self.records:
            ids = [item["id"] for item in items]
            self.whereabouts.sight(row.id, ids, listed=ids != [id_of(row.key)])


def _contents(items: list[Item]) -> dict[str, object]:
    return {item["id"]: item["data"] for item in items}
