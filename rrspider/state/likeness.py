"""Remembers which pages are like the user's examples. On a site that has examples, no other page gives items."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable
from enum import IntEnum
from typing import Any

from rrspider.parsing.urls import site_of


class Likeness(IntEnum):
    UNLIKE = 0
    EXAMPLE = 1  # of a thing, or not yet fetched
    THING = 2
    LIST = 3  # a page of a list that is an example
    PART = 4  # a further page of a thing, such as one of its reviews


class Likenesses:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def of(self, key: str) -> Likeness | None:
        """Return what the page is, or None if its site has no example."""
        query = "SELECT IFNULL((SELECT kind FROM likeness WHERE key = ?), 0) FROM likeness WHERE site = ? LIMIT 1"
        row = self._db.execute(query, (key, site_of(key))).fetchone()
        return Likeness(row[0]) if row else None

    def note(self, key: str, likeness: Likeness) -> None:
        self._db.execute("REPLACE INTO likeness VALUES (?, ?, ?)", (key, site_of(key), likeness))

    def found_on(self, site: str) -> set[Likeness]:
        """Return the kinds that the site's stored pages have."""
        query = "SELECT DISTINCT kind FROM likeness JOIN pages USING (key) WHERE likeness.site = ?"
        return {Likeness(kind) for (kind,) in self._db.execute(query, (site,))}

    def has_examples(self) -> bool:
        return self._db.execute("SELECT 1 FROM searches").fetchone() is not None

    def search_on(self, site: str) -> dict[str, Any] | None:
        """Return what the search for more such pages has learnt of a site, or None if it has no example."""
        row = self._db.execute("SELECT json FROM searches WHERE site = ?", (site,)).fetchone()
        return json.loads(row[0]) if row else None

    def save_search(self, site: str, search: dict[str, Any]) -> None:
        self._db.execute("REPLACE INTO searches VALUES (?, ?)", (site, json.dumps(search)))

    def clear(self, sites: Iterable[str]) -> None:
        for site in sites:
            self._db.execute("DELETE FROM likeness WHERE site = ?", (site,))
            self._db.execute("DELETE FROM searches WHERE site = ?", (site,))
