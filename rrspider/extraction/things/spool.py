"""Keeps rows on disk, so that memory does not grow with the crawl."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from rrspider.errors import UserError


class Spool:
    """Queues of rows and a dictionary in one temporary database, which SQLite removes however the process ends."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)  # one thread at a time
        self._db.execute("PRAGMA journal_mode = OFF")
        self._db.execute("CREATE TABLE rows (queue INTEGER NOT NULL, json TEXT NOT NULL)")
        self._db.execute("CREATE INDEX rows_by_queue ON rows (queue)")
        self._db.execute("CREATE TABLE notes (key TEXT PRIMARY KEY, json TEXT NOT NULL)")
        self._queues = 0

    def new_queue(self) -> int:
        self._queues += 1
        return self._queues

    def put(self, queue: int, row: object) -> None:
        self._write("INSERT INTO rows VALUES (?, ?)", queue, row)

    def rows(self, queue: int) -> Iterator[Any]:
        query = "SELECT json FROM rows WHERE queue = ? ORDER BY rowid"
        return (json.loads(text) for (text,) in self._db.execute(query, (queue,)))

    def remember(self, key: str, value: object) -> None:
        self._write("REPLACE INTO notes VALUES (?, ?)", key, value)

    def recall(self, key: str) -> Any:
        """Return what was remembered under the key, or None."""
        found = self._db.execute("SELECT json FROM notes WHERE key = ?", (key,)).fetchone()
        return found and json.loads(found[0])

    def close(self) -> None:
        self._db.close()

    def _write(self, statement: str, key: int | str, value: object) -> None:
        try:
            self._db.execute(statement, (key, json.dumps(value)))
        except sqlite3.Error as problem:
            raise UserError(f"cannot write temporary files ({problem}): name another folder in TMPDIR") from None
