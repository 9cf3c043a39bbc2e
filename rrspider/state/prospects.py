"""The URLs of a selective crawl, by shape and in-links."""

from __future__ import annotations

import json
import sqlite3

MAX_COUNTED = 32  # in-links; a menu's links then cost no more writes


class ProspectTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def link(self, keys: list[str]) -> list[str]:
        listed = (json.dumps(keys),)
        self._db.execute(
            "UPDATE prospects SET links = links + 1"
            f" WHERE key IN (SELECT value FROM json_each(?)) AND +links < {MAX_COUNTED}",
            listed,
        )
        query = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM prospects WHERE prospects.key = value)"
        return [key for (key,) in self._db.execute(query, listed)]

    def add(self, shapes: dict[str, str]) -> None:
        """In reverse, so that of the links that one page gave, the first is the latest."""
        self._db.executemany("INSERT OR IGNORE INTO prospects VALUES (?, ?, 1)", reversed(shapes.items()))

    def shape(self, key: str) -> str | None:
        row = self._db.execute("SELECT shape FROM prospects WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def remove(self, key: str, shape: str) -> None:
        self._db.execute(
            "INSERT INTO prospects VALUES (?, ?, NULL) ON CONFLICT DO UPDATE SET links = NULL", (key, shape)
        )

    def best(self, shape: str, count: int) -> list[tuple[str, int]]:
        query = "SELECT key, links FROM prospects WHERE shape = ? AND links IS NOT NULL"
        return self._db.execute(f"{query} ORDER BY links DESC, rowid DESC LIMIT ?", (shape, count)).fetchall()

    def clear(self) -> None:
        self._db.execute("DELETE FROM prospects")
