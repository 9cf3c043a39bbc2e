"""Keeps the evidence about each URL of a topical crawl, and predicts from it how good the page will be."""

from __future__ import annotations

import heapq
import json
import math
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import mul
from typing import Any, Protocol

MAX_IN_MEMORY = 20_000  # about 1 KB each

MAX_WORDS = 40_000  # then the rarer half is forgotten

# Each sign's weight while the crawl seeks its topic, and once it has found it. benchmarks/fit_topical.py fits them.
# Where the fit gave a sign of relevance a weight just below zero, it is zero: that was a quirk of one site.
WEIGHTS = {
    "named at all": (2.0, 1.5),
    "share of the name": (2.7, 0.0),
    "topic nearby": (2.9, 0.0),
    "mean rating of sources": (1.7, 6.5),
    "sum of their ratings": (3.2, -1.3),
    "number of sources": (-0.9, 0.1),
    "crowded sources": (-0.1, -0.3),
    "fetched neighbours": (-0.3, 0.6),
    "good neighbours": (0.0, 1.8),
    "name like good names": (0.0, 2.6),
    "name in good pages": (0.3, 0.8),
    "form like good forms": (0.0, 3.8),
    "around like good links": (0.2, 3.6),
    "beside like good links": (0.0, 3.0),
}
JUNK_WEIGHT = -3.0  # when all the links to a URL are on junk pages, that outweighs an anchor that names the topic
HALF_FOUND = 2.0  # this many pages that are surely on the topic, and the two sets of weights count alike
FIRST_GUESS = 0.15  # the mean rating before any page is rated; it counts as two pages
LEARNT_TERMS = 600  # of each page; the later ones stray from its subject
RARE, COMMON = 1.0, 3.0  # a tally's doubt about a name's terms, and about those that go with many links by chance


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
        """Store link evidence. Each row is a key, the score if the URL is still to be fetched, and JSON."""

    def best(self, count: int) -> list[str]: ...


class EvidenceCache:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._recent: dict[str, LinkEvidence] = {}
        self._older: dict[str, LinkEvidence] = {}
        self._changed: dict[str, LinkEvidence] = {}

    def get(self, keys: Iterable[str]) -> dict[str, LinkEvidence]:
        """Return the link evidence of each key. A URL that was never heard of gets an empty link evidence."""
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
        """Return the keys with the highest scores.

        Reads the whole table: an index would cost every write, and this is asked once in a run.
        """
        query = "SELECT key FROM evidence WHERE score IS NOT NULL ORDER BY score DESC LIMIT ?"
        return [key for (key,) in self._db.execute(query, (count,))]

    def clear(self) -> None:
        self._db.execute("DELETE FROM evidence")


class Tally:
    """For each word, the number of fetched pages that it went with and the sum of their ratings."""

    def __init__(self, words: dict[str, list[float]] | None = None) -> None:
        self.words = words or {}

    def add(self, words: Iterable[str], rating: float) -> None:
        for word in words:
            if counts := self.words.get(word):
                counts[0] += 1
                counts[1] += rating
            else:
                self.words[word] = [1, rating]
        if len(self.words) > MAX_WORDS:
            self.words = dict(heapq.nlargest(MAX_WORDS // 2, self.words.items(), key=lambda entry: entry[1][0]))

    def lift(self, words: Iterable[str], mean: float, doubt: float) -> float:
        """Sum how far each word's pages were rated above the mean, had it also seen `doubt` average pages."""
        known = filter(None, map(self.words.get, words))
        return sum([(ratings - mean * pages) / (pages + doubt) for pages, ratings in known])

    def log_odds(self, words: Iterable[str], mean: float) -> float:
        """Return the words' evidence that a page is on the topic, by naive Bayes."""
        known = filter(None, map(self.words.get, words))
        prior = mean / (1 - mean)
        return sum([math.log((ratings + mean) / (pages - ratings + 1 - mean) / prior) for pages, ratings in known])


class Forecast:
    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self.pages: int = saved.get("pages", 0)
        self._ratings: float = saved.get("ratings", 0.0)
        self._sure: float = saved.get("sure", 0.0)
        self._names, self._contexts, self._texts = (Tally(words) for words in saved.get("tallies", [None] * 3))
        self._settle()

    def to_json(self) -> dict[str, Any]:
        tallies = [tally.words for tally in (self._names, self._contexts, self._texts)]
        return {"pages": self.pages, "ratings": self._ratings, "sure": self._sure, "tallies": tallies}

    def learn(self, link_evidence: LinkEvidence, content: list[str], rating: float) -> None:
        """Learn from a page with this link evidence, these terms and this rating."""
        self.pages += 1
        self._ratings += rating
        self._sure += rating * rating
        self._names.add([*link_evidence.name, link_evidence.form], rating)
        self._contexts.add(link_evidence.around + link_evidence.beside, rating)
        self._texts.add(dict.fromkeys(content[:LEARNT_TERMS]), rating)
        self._settle()

    def score(self, link_evidence: LinkEvidence) -> float:
        junk = link_evidence.junk_links / (link_evidence.junk_links + link_evidence.links or 1)
        return float(sum(map(mul, self._weights, self.signs(link_evidence)))) + JUNK_WEIGHT * junk

    def signs(self, link_evidence: LinkEvidence) -> tuple[float, ...]:
        """Return a link's features, in the order of `WEIGHTS`."""
        mean, links, name_length = self._mean, link_evidence.links or 1, len(link_evidence.name) or 1
        return (
            link_evidence.named > 0,
            link_evidence.named,
            link_evidence.nearness / (links + 1),
            link_evidence.ratings / (links + 1),
            math.log1p(link_evidence.ratings),
            math.log(links),
            link_evidence.crowding / links,
            math.log1p(link_evidence.neighbours),
            (link_evidence.neighbour_ratings - mean * link_evidence.neighbours) / (link_evidence.neighbours + 1),
            self._names.lift(link_evidence.name, mean, RARE) / math.sqrt(name_length),
            self._texts.log_odds(link_evidence.name, mean) / name_length,
            self._names.lift([link_evidence.form], mean, COMMON),
            self._contexts.lift(link_evidence.around, mean, COMMON) / math.sqrt(len(link_evidence.around) + 1),
            self._contexts.lift(link_evidence.beside, mean, COMMON) / (len(link_evidence.beside) or 1),
        )

    def _settle(self) -> None:
        self._mean = (self._ratings + 2 * FIRST_GUESS) / (self.pages + 2)
        self.found = self._sure / (self._sure + HALF_FOUND)
        self._weights = [seeking + (found - seeking) * self.found for seeking, found in WEIGHTS.values()]
