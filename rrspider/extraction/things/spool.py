"""Keeps rows on disk, so that memory does not grow with the crawl."""

from __future__ import annotations

import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rrspider.errors import UserError

MAX_WAITING = 1000  # rows that are written together


class Spool:
    """Queues of rows and a dictionary in one temporary database, which SQLite removes however the process ends."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)  # one thread at a time
        self._db.execute("PRAGMA journal_mode = OFF")
        self._db.execute("CREATE TABLE rows (queue INTEGER NOT NULL, pickled BLOB NOT NULL)")
        self._db.execute("CREATE INDEX rows_by_queue ON rows (queue)")
        self._db.execute("CREATE TABLE notes (key TEXT PRIMARY KEY, pickled BLOB NOT NULL)")
        self._queues = 0
        self._waiting: dict[int, list[object]] = defaultdict(list)
        self._count = 0

    def new_queue(self) -> int:
        self._queues += 1
        return self._queues

    def put(self, queue: int, row: object) -> None:
        """Add a row, which must not be changed afterwards."""
        self._waiting[queue].append(row)
        self._count += 1
        if self._count % MAX_WAITING == 0:
            self._flush()

    def rows(self, queue: int) -> Iterator[Any]:
        self._flush()
        query = "SELECT pickled FROM rows WHERE queue = ? ORDER BY rowid"
        return (row for (pickled,) in self._db.execute(query, (queue,)) for row in pickle.loads(pickled))

    def remember(self, key: str, value: object) -> None:
        self._write("REPLACE INTO notes VALUES (?, ?)", key, value)

    def recall(self, key: str) -> Any:
        """Return what was remembered under the key, or None."""
        found = self._db.execute("SELECT pickled FROM notes WHERE key = ?", (key,)).fetchone()
        return found and pickle.loads(found[0])

    def close(self) -> None:
        self._db.close()

    def _flush(self) -> None:
        while self._waiting:
            self._write("INSERT INTO rows VALUES (?, ?)", *self._waiting.popitem())

    def _write(self, statement: str, key: int | str, value: object) -> None:
        try:
            self._db.execute(statement, (key, pickle.dumps(value)))
        except sqlite3.Error as problem:
            raise UserError(f"cannot write temporary files ({problem}): name another folder in TMPDIR") from None
