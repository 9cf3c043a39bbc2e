"""The small tables of a state folder: its notes, its templates, the journal of items, and likeness to the examples."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from typing import Any

from rrspider.parsing.urls import site_of
from rrspider.state.compression import pack, pack_json, unpack_json


class Notes:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, name: str, default: Any = None) -> Any:
        row = self._db.execute("SELECT json FROM notes WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))


class Journal:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def append(self, item: Mapping[str, Any]) -> None:
        self._db.execute("INSERT INTO journal (zstd) VALUES (?)", (pack(json.dumps(item, default=str).encode()),))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (unpack_json(packed) for (packed,) in self._db.execute("SELECT zstd FROM journal ORDER BY id"))

    def clear(self) -> None:
        self._db.execute("DELETE FROM journal")


class TemplateStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def sites(self) -> list[str]:
        return [site for (site,) in self._db.execute("SELECT DISTINCT site FROM templates ORDER BY site")]

    def load(self, site: str) -> dict[str, Any]:
        """Return the site's templates by name, the oldest first."""
        rows = self._db.execute("SELECT name, json FROM templates WHERE site = ? ORDER BY rowid", (site,))
        return {name: unpack_json(packed) for name, packed in rows}

    def save(self, site: str, name: str, template: object) -> None:
        self._db.execute(
            "INSERT INTO templates VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET json = excluded.json",
            (site, name, pack_json(template)),
        )

    def delete(self, site: str, name: str) -> None:
        self._db.execute("DELETE FROM templates WHERE site = ? AND name = ?", (site, name))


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
