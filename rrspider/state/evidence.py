"""The evidence that a topical crawl has gathered about each URL."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable
from typing import Any


class EvidenceTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, keys: list[str]) -> list[tuple[str, Any]]:
        if not keys:
            return []
        query = "SELECT key, json FROM evidence WHERE key IN (SELECT value FROM json_each(?))"
        return [(key, json.loads(text)) for key, text in self._db.execute(query, (json.dumps(keys),))]

    def put(self, rows: Iterable[tuple[str, float | None, Any]]) -> None:
        self._db.executemany(
            "INSERT INTO evidence VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET score = excluded.score, json = excluded.json",
            ((key, score, json.dumps(dossier)) for key, score, dossier in rows),
        )

    def best(self, count: int) -> list[str]:
        """Reads the whole table: an index would cost every write, and this is asked once in a run."""
        query = "SELECT key FROM evidence WHERE score IS NOT NULL ORDER BY score DESC LIMIT ?"
        return [key for (key,) in self._db.execute(query, (count,))]

    def clear(self) -> None:
        self._db.execute("DELETE FROM evidence")
