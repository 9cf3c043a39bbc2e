"""Holds the changes that the user is owed, until they are in a complete output."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from typing import Any

from rrspider.state.compression import pack_json, unpack_json

Item = dict[str, Any]


class Outbox:
    def __init__(self, db: sqlite3.Connection, output: str) -> None:
        """`output` names the run and its feeds. A resumed run continues those, so what they were sent is left out."""
        self._db = db
        self._output = output

    def add(self, change: Item) -> None:
        self._db.execute("INSERT INTO outbox (zstd) VALUES (?)", (pack_json(change),))

    def unsent(self) -> Iterator[tuple[int, Item]]:
        """Yield the number and the item of each change that this output lacks, the oldest first."""
        query, last = "SELECT id, zstd FROM outbox WHERE id > ? AND sent_to IS NOT ? ORDER BY id LIMIT 1", 0
        while row := self._db.execute(query, (last, self._output)).fetchone():
            last = row[0]
            yield last, unpack_json(row[1])

    def mark_sent(self, number: int) -> None:
        self._db.execute("UPDATE outbox SET sent_to = ? WHERE id = ?", (self._output, number))

    def drop_sent(self) -> None:
        """Forget what was sent. Call it only once the feeds are closed."""
        self._db.execute("DELETE FROM outbox WHERE sent_to = ?", (self._output,))

    def __iter__(self) -> Iterator[Item]:
        return (unpack_json(packed) for (packed,) in self._db.execute("SELECT zstd FROM outbox ORDER BY id"))

    def __len__(self) -> int:
        return int(self._db.execute("SELECT COUNT(*) FROM outbox").fetchone()[0])
