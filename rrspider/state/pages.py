"""The page repository: the latest copy of each page, what became of it, and the items that it last gave."""

from __future__ import annotations

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from rrspider.parsing.documents import Document, Reader
from rrspider.parsing.urls import resolve, site_of
from rrspider.state.compression import pack, pack_json, unpack, unpack_json

LOADS = "rrspider-loads"  # a stored header of ours: how many loads of a form or a button the page is joined from
BATCH = 500
MAX_MOVES = 20
# The tables with a column `page`.
PAGE_TABLES = ("bodies", "items", "readings", "visits", "earlier", "sightings", "absences", "outdated", "totals")
_COLUMNS = "id, key, url, site, fetched_at, headers, digest, verdict, junk_score, template, layout, run"

_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->")


class Verdict(StrEnum):
    PENDING = "pending"  # stored, but its items are not yet in the feeds
    KEPT = "kept"
    JUNK = "junk"
    GONE = "gone"


@dataclass
class PageRow:
    id: int
    key: str
    url: str
    site: str
    fetched_at: float  # seconds since the epoch
    header_json: str
    digest: bytes  # of the body
    verdict: str
    junk_score: float | None
    template: str | None
    layout: int | None  # which of the template's designs reads it
    run: int  # the crawl or refresh that last stored it

    @cached_property
    def headers(self) -> dict[str, str]:
        """Those of the response's headers that we keep, by their names in lower case."""
        return json.loads(self.header_json)  # type: ignore[no-any-return]


def digest_of(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()[:16]


class Pages:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def put(
        self,
        key: str,
        url: str,
        body: bytes,
        *,
        fetched_at: float,
        headers: Mapping[str, str] = {},
        run: int = 0,
        site: str = "",
    ) -> int:
        """Store a page as pending, and return its id. Its earlier template and items stay until `settle`."""
        (page,) = self._db.execute(
            "INSERT INTO pages (key, url, site, fetched_at, headers, digest, verdict, run) VALUES (?,?,?,?,?,?,?,?)"
            " ON CONFLICT DO UPDATE SET url = excluded.url, fetched_at = excluded.fetched_at, run = excluded.run,"
            " headers = excluded.headers, digest = excluded.digest, verdict = excluded.verdict, junk_score = NULL"
            " RETURNING id",
            (
                key,
                url,
                site or site_of(url),
                fetched_at,
                json.dumps(dict(headers)),
                digest_of(body),
                Verdict.PENDING,
                run,
            ),
        ).fetchone()
        self._db.execute("REPLACE INTO bodies VALUES (?, ?)", (page, pack(body)))
        return int(page)

    def settle(self, page: int, template: str, layout: int, items: list[dict[str, Any]]) -> None:
        """Record the items that a page has given."""
        self._db.execute(
            "UPDATE pages SET verdict = ?, template = ?, layout = ? WHERE id = ?",
            (Verdict.KEPT, template, layout, page),
        )
        self._db.execute("REPLACE INTO items VALUES (?, ?)", (page, pack_json(items)))
        self.mark_current(page)

    def note_total(self, page: int, whole: str, records: int, loads: int, rows: int, pages: int) -> None:
        """Record how many records of the `whole` list a page has, and how many rows and pages it says that list has."""
        self._db.execute("REPLACE INTO totals VALUES (?, ?, ?, ?, ?, ?)", (page, whole, records, loads, rows, pages))

    def mark_current(self, page: int) -> None:
        """Record that this release has done with the page all that it would do."""
        self._db.execute("DELETE FROM outdated WHERE page = ?", (page,))

    def revalidate(self, page: int, headers: Mapping[str, str]) -> None:
        """Record that the same bytes came with these headers."""
        self._db.execute("UPDATE pages SET headers = ? WHERE id = ?", (json.dumps(dict(headers)), page))

    def judge(self, page: int, verdict: Verdict, junk_score: float | None = None) -> None:
        self._db.execute("UPDATE pages SET verdict = ?, junk_score = ? WHERE id = ?", (verdict, junk_score, page))

    def delete(self, page: int) -> None:
        self._db.execute("DELETE FROM pages WHERE id = ?", (page,))
        for table in PAGE_TABLES:
            self._db.execute(f"DELETE FROM {table} WHERE page = ?", (page,))

    def get(self, key: str) -> PageRow | None:
        row = self._db.execute(f"SELECT {_COLUMNS} FROM pages WHERE key = ?", (key,)).fetchone()
        return PageRow(*row) if row else None

    def numbered(self, page: int) -> PageRow | None:
        row = self._db.execute(f"SELECT {_COLUMNS} FROM pages WHERE id = ?", (min(abs(page), 2**62),)).fetchone()
        return PageRow(*row) if row else None

    def moved(self, key: str, target: str) -> None:
        self._db.execute("REPLACE INTO moves VALUES (?, ?)", (key, target))

    def find(self, key: str) -> PageRow | None:
        """Return the page with this key, or the one that it redirected to."""
        for _ in range(MAX_MOVES):
            if row := self.get(key):
                return row
            move = self._db.execute("SELECT target FROM moves WHERE key = ?", (key,)).fetchone()
            if move is None:
                break
            (key,) = move
        return None

    def sources_of(self, key: str) -> list[str]:
        """Return the keys that lead to this one, through any number of redirects."""
        step = "SELECT moves.key FROM moves JOIN chain ON target = chain.key"
        query = f"WITH RECURSIVE chain (key) AS (SELECT ?1 UNION {step}) SELECT key FROM chain WHERE key != ?1"
        return [source for (source,) in self._db.execute(query, (key,))]

    def same_as(self, body: bytes, site: str) -> list[PageRow]:
        """Return the site's pages that have these very bytes."""
        query = f"SELECT {_COLUMNS} FROM pages WHERE digest = ? AND site = ? LIMIT 10"
        return [PageRow(*row) for row in self._db.execute(query, (digest_of(body), site))]

    def last_seen(self, row: PageRow) -> float:
        """Return when the page was last downloaded, or found unchanged or gone."""
        (visited,) = self._db.execute("SELECT MAX(at) FROM visits WHERE page = ?", (row.id,)).fetchone()
        return float(max(row.fetched_at, visited or 0))

    def body(self, page: int) -> bytes:
        return unpack(self._db.execute("SELECT zstd FROM bodies WHERE page = ?", (page,)).fetchone()[0])

    def stored(self, row: PageRow) -> StoredPage:
        return StoredPage(row.url, self.body(row.id), row.headers.get("content-type"))

    def document(self, row: PageRow, reader: Reader) -> Document:
        """Return the parsed page. Raises `Unreadable`."""
        return self.stored(row).document(reader)

    def items(self, page: int) -> list[dict[str, Any]]:
        row = self._db.execute("SELECT zstd FROM items WHERE page = ?", (page,)).fetchone()
        return unpack_json(row[0]) if row else []

    def rows(
        self, verdict: Verdict | None = None, *, template: str | None = None, site: str | None = None
    ) -> Iterator[PageRow]:
        """Yield the pages in the order of their first arrival, a batch at a time: they may be changed meanwhile."""
        wanted = {"verdict": verdict, "template": template, "site": site}
        filters = {name: value for name, value in wanted.items() if value is not None}
        where = "".join(f" AND {name} = ?" for name in filters)
        query, last = f"SELECT {_COLUMNS} FROM pages WHERE id > ?{where} ORDER BY id LIMIT {BATCH}", 0
        while batch := self._db.execute(query, (last, *filters.values())).fetchall():
            yield from (PageRow(*row) for row in batch)
            last = batch[-1][0]

    def kept_before(self, run: int) -> dict[str, int]:
        """Count, by site, the kept pages of earlier runs that are not archived. Saved pages belong to no run."""
        query = (
            "SELECT site, COUNT(*) FROM pages WHERE verdict = ? AND run > 0 AND run < ?"
            " AND key NOT IN (SELECT key FROM shelved WHERE current) GROUP BY 1 ORDER BY 2 DESC"
        )
        return dict(self._db.execute(query, (Verdict.KEPT, run)))

    def counts(self) -> list[tuple[str, str | None, str, int]]:
        """Count the pages by site, template and verdict."""
        return self._db.execute("SELECT site, template, verdict, COUNT(*) FROM pages GROUP BY 1, 2, 3").fetchall()


class StoredPage(NamedTuple):
    """The bytes of a stored or saved page."""

    url: str
    body: bytes
    content_type: str | None = None

    def document(self, reader: Reader) -> Document:
        """Return the parsed page. Raises `Unreadable`."""
        document = reader.read(self.body, self.url, self.content_type)
        if self.url.startswith("file:") and document.base == self.url:
            document.base = _original_address(document) or self.url
        return document


def _original_address(document: Document) -> str | None:
    """Return a saved file's links are relative to where it came from, if it says so."""
    links = (node.attrs for node in document.head.elements() if node.tag == "link")
    canonical = [link.get("href", "") for link in links if link.get("rel", "").lower() == "canonical"]
    claims = [*_SAVED_FROM.findall(document.html[:2000]), *canonical, *document.meta("og:url")]
    return next((url for claim in claims if (url := resolve("", claim))), None)
