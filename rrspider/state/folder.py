"""Opening, locking and committing a state folder."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Self

from rrspider.errors import UserError
from rrspider.state.pages import Pages
from rrspider.state.privacy import create_private, make_private
from rrspider.state.schema import FORMAT, upgrade
from rrspider.state.site_stats import SiteStats
from rrspider.state.stores import Journal, Likenesses, Notes, TemplateStore

DATABASE = "state.sqlite"
CACHE_KIB = 16_384  # the indexes of a frontier of a million URLs are written all over
SPIDERS = "spiders"  # another project's spiders each get a folder in here, so that they can run at once


class State:
    """An open state folder. All that is written between two calls of `commit` lasts together or not at all."""

    def __init__(self, folder: Path, *, write: bool) -> None:
        """Open the folder, or raise `UserError`. The one writer makes it if need be. Readers may look on."""
        self.folder = folder
        self._lock: sqlite3.Connection | None = None
        if not write and not (folder / DATABASE).is_file():
            raise no_crawl_in(folder)
        try:
            if write:
                folder.mkdir(0o700, parents=True, exist_ok=True)
                self._lock = _lock(folder)
                create_private(folder / DATABASE)
            make_private(folder)
            self.db = _connect(folder, write)
        except (OSError, sqlite3.Error) as problem:
            self._unlock()
            cause = problem.strerror if isinstance(problem, OSError) else problem
            raise UserError(f"cannot open the state folder {folder}: {cause}") from None
        except UserError:
            self._unlock()
            raise
        self.pages = Pages(self.db)
        self.likeness = Likenesses(self.db)
        self.templates = TemplateStore(self.db)
        self.notes = Notes(self.db)
        self.site_stats = SiteStats(self.db)
        self.journal = Journal(self.db)

    def commit(self) -> None:
        self.site_stats.save()
        self.db.commit()

    def close(self) -> None:
        """Close the folder, dropping what was not committed."""
        self.db.close()
        self._unlock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        with closing(self):
            if kind is None:
                self.commit()

    def _unlock(self) -> None:
        if self._lock is not None:
            self._lock.close()


def open_states(folders: Iterable[Path], *, write: bool = False) -> list[State]:
    """Return the state in each folder, and that of each spider of another project in it."""
    found: list[Path] = []
    for folder in folders:
        databases = [*folder.glob(DATABASE), *sorted(folder.glob(f"{SPIDERS}/*/{DATABASE}"))]
        if not databases:
            raise no_crawl_in(folder)
        found += [database.parent for database in databases]
    return [State(folder, write=write) for folder in {folder.resolve(): folder for folder in found}.values()]


def no_crawl_in(folder: str | Path) -> UserError:
    return UserError(f"no crawl is stored in {folder}: crawl first, or name the folder in RRSPIDER_STATE")


def _lock(folder: Path) -> sqlite3.Connection:
    """Lock the folder. SQLite's own lock works on every system, and ends with the process however that dies."""
    lock = sqlite3.connect(folder / "lock", timeout=0, isolation_level=None, check_same_thread=False)
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as problem:
        lock.close()
        if problem.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise UserError(f"the state folder {folder} is in use: wait, or name another in RRSPIDER_STATE") from None
    return lock


def _connect(folder: Path, write: bool) -> sqlite3.Connection:
    db = sqlite3.connect(folder / DATABASE, check_same_thread=False)
    try:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise UserError(f"the state folder {folder} has format {version}, from a newer rrspider: upgrade rrspider")
        if write or version < FORMAT:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
            upgrade(db, version)
    except Exception:
        db.close()
        raise
    return db
