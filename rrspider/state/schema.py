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
    CREATE TABLE moves (key TEXT PRIMARY KEY, target TEXT NOT NULL) WITHOUT ROWID;
    CREATE INDEX moves_by_target ON moves (target);

    CREATE TABLE urls (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        url TEXT,  -- null where it is the key
        site TEXT NOT NULL,
        flags INTEGER NOT NULL,
        hops INTEGER NOT NULL,
        lastmod REAL,
        depth INTEGER NOT NULL,
        status INTEGER NOT NULL,
        rank REAL NOT NULL,
        place INTEGER NOT NULL,
        tries INTEGER NOT NULL DEFAULT 0,
        returns INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX urls_queued ON urls (site, rank, place) WHERE status = 0;
    -- Only with a depth limit: the ids that a URL links to, and negated the one that it redirects to.
    CREATE TABLE links (url INTEGER PRIMARY KEY, targets BLOB NOT NULL);
    -- The URLs of the crawls that the last one has joined. A `current` one has a page that such a crawl stored.
    CREATE TABLE shelved (
        key TEXT PRIMARY KEY,
        url TEXT,
        site TEXT NOT NULL,
        flags INTEGER NOT NULL,
        hops INTEGER NOT NULL,
        depth INTEGER NOT NULL,
        status INTEGER NOT NULL,
        tries INTEGER NOT NULL,
        current INTEGER NOT NULL
    ) WITHOUT ROWID;

    CREATE TABLE ledger (site TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE journal (id INTEGER PRIMARY KEY, zstd BLOB NOT NULL);


    CREATE TABLE evidence (key TEXT NOT NULL UNIQUE, score REAL, json TEXT NOT NULL);
    CREATE TABLE prospects (key TEXT NOT NULL UNIQUE, shape TEXT NOT NULL, links INTEGER);  -- no links: not queued
    CREATE INDEX prospects_by_shape ON prospects (shape, links) WHERE links IS NOT NULL;
    CREATE TABLE visits (
        page INTEGER NOT NULL,
        at REAL NOT NULL,
        days REAL NOT NULL,  -- since the visit before
        changed INTEGER NOT NULL,
        PRIMARY KEY (page, at)
    ) WITHOUT ROWID;
    CREATE TABLE earlier (page INTEGER PRIMARY KEY, url TEXT NOT NULL, zstd BLOB NOT NULL, type TEXT, fetched_at REAL);
    CREATE TABLE sightings (id TEXT, page INTEGER, listed INTEGER NOT NULL, PRIMARY KEY (id, page)) WITHOUT ROWID;
    CREATE INDEX sightings_by_page ON sightings (page);
    CREATE TABLE departures (id TEXT PRIMARY KEY, site TEXT NOT NULL, since REAL, zstd BLOB NOT NULL);
    CREATE TABLE absences (
        page INTEGER PRIMARY KEY,
        instead INTEGER NOT NULL,
        target TEXT,
        first_run INTEGER NOT NULL,
        open INTEGER NOT NULL
    );
    CREATE TABLE told (id TEXT PRIMARY KEY, page INTEGER NOT NULL, run INTEGER NOT NULL, digest BLOB NOT NULL);
    """,
    """
    CREATE TABLE baselines (
        id TEXT PRIMARY KEY,
        site TEXT NOT NULL,
        zstd BLOB,  -- the item as the user has it; null if it is new
        layout INTEGER,
        page TEXT,
        since REAL,
        open INTEGER NOT NULL
    );
    CREATE INDEX baselines_by_site ON baselines (site, id);
    INSERT INTO baselines SELECT id, site, zstd, NULL, NULL, since, 1 FROM departures;
    DROP TABLE departures;
    DROP TABLE told;
    CREATE TABLE outbox (id INTEGER PRIMARY KEY, zstd BLOB NOT NULL, sent_to TEXT);
    CREATE TABLE new_urls (key TEXT PRIMARY KEY, site TEXT NOT NULL, tries INTEGER NOT NULL, open INTEGER NOT NULL);
    """,
    # crawl/refresh/catch_up.py explains these. A crawl without the note "follows_pagers" has read no further loads,
    # so its pages are downloaded again, and it has read JSON as text, so such pages are also read again.
    """
    CREATE TABLE outdated (page INTEGER PRIMARY KEY, kind INTEGER NOT NULL);
    CREATE TABLE bearers (
        identity TEXT, template TEXT, number INTEGER, page TEXT NOT NULL, run INTEGER NOT NULL, json TEXT NOT NULL,
        PRIMARY KEY (identity, template, number)
    ) WITHOUT ROWID;
    CREATE TABLE totals (
        page INTEGER PRIMARY KEY, list TEXT NOT NULL, records INTEGER NOT NULL, loads INTEGER NOT NULL,
        stated_rows INTEGER NOT NULL, stated_pages INTEGER NOT NULL
    );
    CREATE TABLE likeness (key TEXT PRIMARY KEY, site TEXT NOT NULL, kind INTEGER NOT NULL);
    CREATE INDEX likeness_by_site ON likeness (site);
    CREATE TABLE searches (site TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE backlog (key TEXT PRIMARY KEY, site TEXT NOT NULL);
    INSERT INTO outdated SELECT id, 1 FROM pages;
    UPDATE outdated SET kind = 2
        WHERE 'crawl' IN (SELECT name FROM notes) AND 'follows_pagers' NOT IN (SELECT name FROM notes);
    UPDATE pages SET headers = json_remove(headers, '$.etag', '$."last-modified"')
        WHERE id IN (SELECT page FROM outdated WHERE kind = 2);
    UPDATE pages SET digest = x'' WHERE template LIKE '%/document' AND headers LIKE '%json%';
    DELETE FROM notes WHERE name = 'follows_pagers';
    REPLACE INTO notes SELECT 'links_unchecked', 'true' FROM notes WHERE name = 'crawl';
    """,
)
FORMAT = len(STEPS)


def upgrade(db: sqlite3.Connection, version: int) -> None:
    for number, step in enumerate(STEPS[version:], version + 1):
        db.executescript(f"BEGIN; {step} PRAGMA user_version = {number}; COMMIT;")
