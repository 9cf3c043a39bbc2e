"""A cache beside the state's database, for results that can be worked out again. Readers of the state may write it."""

from __future__ import annotations

import hashlib
import logging
import marshal
import sqlite3
from contextlib import suppress
from functools import cache
from pathlib import Path

from rrspider.state.privacy import create_private

logger = logging.getLogger(__name__)

FILE = "cache.sqlite"
BATCH = 500  # entries in a transaction, so that another command is never locked out for long
LOCK_SECONDS = 1.0


class PageCache:
    """Keeps one value for each page, with a stamp of all that the value depends on.

    It never raises: a cache that is damaged, locked or on a read-only disk only misses.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE
        self._unsaved: list[tuple[int, bytes, bytes]] = []
        self._db: sqlite3.Connection | None = None
        try:
            create_private(self._path)
            self._db = sqlite3.connect(self._path, timeout=LOCK_SECONDS)
            self._db.execute("CREATE TABLE IF NOT EXISTS entries (page INTEGER PRIMARY KEY, stamp BLOB, value BLOB)")
        except (OSError, sqlite3.Error) as problem:
            self._give_up(problem)

    def get(self, page: int, stamp: bytes) -> bytes | None:
        """Return the page's value, if it was stored with this stamp."""
        if self._db is None:
            return None
        try:
            found = self._db.execute("SELECT value FROM entries WHERE page = ? AND stamp = ?", (page, stamp)).fetchone()
        except sqlite3.Error as problem:
            self._give_up(problem)
            return None
        return found[0] if found else None

    def put(self, page: int, stamp: bytes, value: bytes) -> None:
        self._unsaved.append((page, stamp, value))
        if len(self._unsaved) >= BATCH:
            self._save()

    def close(self) -> None:
        self._save()
        if self._db is not None:
            self._db.close()

    def _save(self) -> None:
        entries, self._unsaved = self._unsaved, []
        if self._db is not None and entries:
            try:
                with self._db:
                    self._db.executemany("REPLACE INTO entries VALUES (?, ?, ?)", entries)
            except sqlite3.Error as problem:
                self._give_up(problem)

    def _give_up(self, problem: OSError | sqlite3.Error) -> None:
        """Do without the cache from here on. A damaged file is removed, so that the next command starts a new one."""
        logger.debug("the cache %s is not used: %s", self._path, problem)
        if self._db is not None:
            self._db.close()
            self._db = None
        if getattr(problem, "sqlite_errorcode", None) in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            with suppress(OSError):
                self._path.unlink()


def stamp_of(*parts: object) -> bytes:
    """Return a short digest of values that show all of themselves in their `repr`."""
    return hashlib.sha256(repr(parts).encode()).digest()[:16]


@cache
def code_stamp() -> bytes:
    """Return a stamp of rrspider's installed files, which tells apart even two checkouts of one version."""
    files = sorted(path for path in Path(__file__).parents[1].rglob("*.*") if path.suffix != ".pyc")
    return stamp_of([(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, files)])


def content_stamp(db: sqlite3.Connection) -> bytes:
    """Return a stamp of all that a state's database holds. The pages' digests stand for their bodies."""
    digest = hashlib.sha256()
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'bodies'").fetchall():
        digest.update(table.encode())
        cursor = db.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))
        while rows := cursor.fetchmany(BATCH):
            digest.update(marshal.dumps(rows, 2))  # later versions also record which equal objects are the same
    return digest.digest()
