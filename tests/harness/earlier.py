"""A state folder as an earlier release would have left it."""

import sqlite3
from contextlib import closing

from rrspider.state.schema import STEPS


def as_stored_before(shell, *, unreached=(), paged=True):
    """Make the state folder one of format 2, which never met these URLs."""
    with closing(sqlite3.connect(shell.folder / ".rrspider/state.sqlite")) as db, db:
        for url in unreached:
            db.execute("DELETE FROM urls WHERE key = ?", (url,))
        if paged:
            db.execute("INSERT INTO notes VALUES ('follows_pagers', 'true')")
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            if f"CREATE TABLE {table} " in "".join(STEPS[2:]):
                db.execute(f"DROP TABLE {table}")
        db.execute("PRAGMA user_version = 2")
