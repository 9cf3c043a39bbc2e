"""The tables of a state folder. A released step is never edited: a change is a new step, with a test."""

from __future__ import annotations

import sqlite3

STEPS = (
    """
    CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);

    CREATE TABLE templates (site TEXT NOT NULL, name TEXT NOT NULL, json BLOB NOT NULL, PRIMARY KEY (site, name));

    CREATE TABLE pages (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        url TEXT NOT NULL,
        site TEXT NOT NULL,
        fetched_at REAL NOT NULL,
        headers TEXT NOT NULL,
        digest BLOB NOT NULL,
        verdict TEXT NOT NULL,
        junk_score REAL,
        template TEXT,
        layout INTEGER,
        run INTEGER NOT NULL
    );
    CREATE INDEX pages_by_digest ON pages (digest);
    CREATE INDEX pages_by_template ON pages (template);
    CREATE TABLE bodies (page INTEGER PRIMARY KEY, zstd BLOB NOT NULL);
    CREATE TABLE items (page INTEGER PRIMARY KEY, zstd BLOB NOT NULL);
    CREATE TABLE readings (page INTEGER PRIMARY KEY, zstd BLOB NOT NULL);
    """,
)
FORMAT = len(STEPS)


def upgrade(db: sqlite3.Connection, version: int) -> None:
    for number, step in enumerate(STEPS[version:], version + 1):
        db.executescript(f"BEGIN; {step} PRAGMA user_version = {number}; COMMIT;")
