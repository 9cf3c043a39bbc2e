"""The evidence about each URL of a topical crawl: all of it in an archive, and the part in use in memory."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

MAX_IN_MEMORY = 20_000  # about 1 KB each


@dataclass(slots=True)
class LinkEvidence:
    """What the links to a URL say about it, added up."""

    name: list[str] = field(default_factory=list)  # the terms of its anchors and its URL
    form: str = ""  # of its first anchor
    around: list[str] = field(default_factory=list)  # terms near its links
    beside: list[str] = field(default_factory=list)  # the terms just before and just after them
    sources: list[list[int]] = field(default_factory=list)  # its latest links: the page's number and the link's
    named: float = 0  # the greatest share of an anchor's and URL's terms that are the topic's
    links: int = 0
    junk_links: int = 0
    ratings: float = 0  # of the pages that link to it
    nearness: float = 0  # of the topic's terms to its links
    crowding: float = 0  # the logarithms of the numbers of links on those pages
    neighbours: float = 0  # the fetched links close to its own, by their closeness
    neighbour_ratings: float = 0
    score: float = 0
    rating: float | None = None  # its own, once it is fetched

    def to_json(self) -> list[Any]:
        return [getattr(self, name) for name in self.__slots__]


class Archive(Protocol):
    """Where dossiers last."""

    def get(self, keys: list[str]) -> Iterable[tuple[str, Any]]: ...

    def put(self, rows: Iterable[tuple[str, float | None, Any]]) -> None:
        """Each row is a key, the score if the URL is still to be fetched, and JSON."""

    def best(self, count: int) -> list[str]: ...


class EvidenceCache:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._recent: dict[str, LinkEvidence] = {}
        self._older: dict[str, LinkEvidence] = {}
        self._changed: dict[str, LinkEvidence] = {}

    def get(self, keys: Iterable[str]) -> dict[str, LinkEvidence]:
        """A URL that was never heard of gets an empty link evidence."""
        known = {key: self._recent.get(key) or self._older.get(key) for key in keys}
        stored = dict(self._archive.get([key for key, link_evidence in known.items() if link_evidence is None]))
        found = {key: link_evidence or LinkEvidence(*stored.get(key, ())) for key, link_evidence in known.items()}
        self._recent.update(found)
        return found

    def trim(self) -> None:
        """Write out and let go of those not used lately. Call it while holding none."""
        if len(self._recent) > MAX_IN_MEMORY // 2:
            self.save()
            self._older, self._recent = self._recent, {}

    def changed(self, evidence_cache: dict[str, LinkEvidence]) -> None:
        self._changed.update(evidence_cache)

    def save(self) -> None:
        self._archive.put(
            (key, link_evidence.score if link_evidence.rating is None else None, link_evidence.to_json())
            for key, link_evidence in self._changed.items()
        )
        self._changed.clear()


class EvidenceTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, keys: list[str]) -> list[tuple[str, Any]]:
        if not keys:
            return []
        query = "SELECT key, json FROM evidence WHERE key IN (SELECT value FROM json_each(?))"
        return [(key, json.loads(text)) for key, text in self._db.execute(query, (json.dumps(keys),))]

    def put(self, rows: Iterable[tuple[str, float | None, Any]]) -> None:
        self._db.executemany(
            "INSERT INTO evidence VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET score = excluded.score, json = excluded.json",
            ((key, score, json.dumps(link_evidence)) for key, score, link_evidence in rows),
        )

    def best(self, count: int) -> list[str]:
        """Reads the whole table: an index would cost every write, and this is asked once in a run."""
        query = "SELECT key FROM evidence WHERE score IS NOT NULL ORDER BY score DESC LIMIT ?"
        return [key for (key,) in self._db.execute(query, (count,))]

    def clear(self) -> None:
        self._db.execute("DELETE FROM evidence")
