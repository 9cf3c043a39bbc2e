"""The items of an unfinished run, from which a feed that can't be appended to is written again."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any

from rrspider.state.compression import pack, unpack_json


class Journal:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def append(self, item: Mapping[str, Any]) -> None:
        self._db.execute("INSERT INTO journal (zstd) VALUES (?)", (pack(json.dumps(item, default=str).encode()),))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (unpack_json(packed) for (packed,) in self._db.execute("SELECT zstd FROM journal ORDER BY id"))

    def clear(self) -> None:
        self._db.execute("DELETE FROM journal")
