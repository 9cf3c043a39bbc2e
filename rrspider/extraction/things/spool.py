"""Keeps rows on disk, so that memory does not grow with the crawl."""

from __future__ import annotations

import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from rrspider.errors import UserError

MAX_WAITING = 1000  # rows that are written together
MAX_UNSAVED = 16 * 2**20  # bytes of notes that stay in memory
NOTE_BYTES = 200  # what a note takes beside its value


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
        self._notes: dict[str, bytes] = {}  # that are newer than the database's
        self._unsaved = 0
        self._has_saved = False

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
        pickled = self._notes[key] = pickle.dumps(value)
        self._unsaved += len(pickled) + NOTE_BYTES
        if self._unsaved > MAX_UNSAVED:
            self._write("REPLACE INTO notes VALUES (?, ?)", self._notes.items())
            self._notes, self._unsaved, self._has_saved = {}, 0, True

    def recall(self, key: str) -> Any:
        """Return what was remembered under the key, or None."""
        pickled = self._notes.get(key)
        if pickled is None and self._has_saved:
            (pickled,) = self._db.execute("SELECT pickled FROM notes WHERE key = ?", (key,)).fetchone() or [None]
        return pickled and pickle.loads(pickled)

    def close(self) -> None:
        self._db.close()

    def _flush(self) -> None:
        waiting, self._waiting = self._waiting, defaultdict(list)
        self._write("INSERT INTO rows VALUES (?, ?)", ((queue, pickle.dumps(rows)) for queue, rows in waiting.items()))

    def _write(self, statement: str, entries: Iterable[tuple[int | str, bytes]]) -> None:
        try:
            self._db.executemany(statement, entries)
        except sqlite3.Error as problem:
            raise UserError(f"cannot write temporary files ({problem}): name another folder in TMPDIR") from None
