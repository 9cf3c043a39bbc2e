"""Lets a refresh take in silently what an earlier release did not reach, since the site has not changed for that.

A migration lists the stored pages as `outdated`. When one is next visited, its stored copy is followed again: the URLs
that this adds, and all that only they lead to, are the `backlog`, whose pages are not told as new.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

from rrspider.crawl.refresh.known_pages import Item
from rrspider.extraction.data_paths import texts_of
from rrspider.parsing.urls import key_of


class Outdated(IntEnum):
    """How a page's stored copy may fall short of what this release would have stored. The values are stored."""

    LINKS = 1  # it is whole, but not all its links may have been followed
    LOADS = 2  # it may also lack the rest of a list, or frames
    EXTENDED = 3  # it does: the copy that has just arrived has them


class CatchUp:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def outdated(self, page: int) -> Outdated | None:
        row = self._db.execute("SELECT kind FROM outdated WHERE page = ?", (page,)).fetchone()
        return Outdated(row[0]) if row else None

    def note_extended(self, page: int) -> None:
        self._db.execute("UPDATE outdated SET kind = ? WHERE page = ?", (Outdated.EXTENDED, page))

    def is_backlog(self, key: str) -> bool:
        return self._db.execute("SELECT 1 FROM backlog WHERE key = ?", (key,)).fetchone() is not None

    @contextmanager
    def adding_to_backlog(self) -> Iterator[None]:
        """Put the URLs into the backlog that enter the frontier during the block."""
        (last,) = self._db.execute("SELECT IFNULL(MAX(id), 0) FROM urls").fetchone()
        yield
        self._db.execute("INSERT OR IGNORE INTO backlog SELECT key, site FROM urls WHERE id > ?", (last,))

    def announce(self, urls: Iterable[str]) -> None:
        """Take URLs out of the backlog, since a link to them is really new."""
        self._db.executemany("DELETE FROM backlog WHERE key = ?", ((key_of(url),) for url in urls))

    def close(self, site: str) -> None:
        """Empty the site's backlog, but for the URLs that are still to be fetched."""
        owed = "SELECT key FROM urls WHERE site = ?1 AND (status IN (0, -1) OR tries)"
        done = f"key IN (SELECT key FROM pages WHERE site = ?1) OR key NOT IN ({owed})"
        self._db.execute(f"DELETE FROM backlog WHERE site = ?1 AND ({done})", (site,))

    def completed(self, old: dict[str, Item], new: dict[str, Item], page_id: str) -> dict[str, Item]:
        """Return the items of a page's old copy, by id, with what only the further loads of its new copy show."""
        if page_id in new:
            before = old[page_id]["data"] if page_id in old else {}
            data = {name: self._completed(before.get(name), value) for name, value in new[page_id]["data"].items()}
            return old | {page_id: new[page_id] | {"data": before | data}} if page_id in old else old
        records = {key: item for key, item in old.items() if key != page_id}
        ids = list(new)
        known = [place for place, key in enumerate(ids, 1) if key in records]
        end = max(known, default=len(records))
        self._announce_links([new[key]["data"] for key in ids[:end] if key not in records])
        return records | {key: new[key] for key in ids[end:]}

    def _completed(self, old: Any, new: Any) -> Any:
        """Return an old value with the rows that follow its last one. An empty value was in a frame or a load."""
        if not old:
            return new
        if not isinstance(old, list) or not isinstance(new, list):
            return old
        texts = [set(texts_of(row)) for row in old]
        known = [place for place, row in enumerate(new, 1) if _is_among(row, texts)]
        end = max(known, default=len(old))
        self._announce_links([row for place, row in enumerate(new[:end], 1) if place not in known])
        return old + new[end:]

    def _announce_links(self, rows: list[Any]) -> None:
        self.announce(text for text in texts_of(rows) if text.startswith(("http://", "https://")))


def _is_among(row: Any, others: Sequence[set[str]]) -> bool:
    """Return whether a row has most of the values that tell one of the others from the rest."""
    own = set(texts_of(row))
    shared = [own & other for other in others]
    best = max(shared, key=len)
    rare = {text for text in best if sum(text in other for other in shared) == 1}
    return bool(rare) and 2 * len(best) >= len(own)
