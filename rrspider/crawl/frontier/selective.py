"""Best-first without a topic: the shapes of URL that yield rich items, and the lists that lead to them.

When a shape's value changes, all its queued URLs ought to move. Only its front runners do: the few best-linked ones,
which are replaced as they are taken. The others wait at priority 0, however many they are.
"""

from __future__ import annotations

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import astuple
from typing import Any, Protocol

from rrspider.crawl.frontier.yields import Yield, values_of
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.shapes import shape_of

FRONT_RUNNERS = 4  # of each shape
LINK_WEIGHT = 0.2  # in fields, for each doubling of a URL's in-links
MAX_LINKS = 32  # more are a menu's, and say no more
MAX_SHAPES = 150  # of a site; later ones are told apart by depth alone
MAX_SITES = 2_000
EARLY, EVERY = 100, 10  # a site's values are worked out after each of its first pages, and later after every few
NOTICEABLE = 0.05  # in fields: a smaller change of priority is not worth a write

MAX_COUNTED = 32  # in-links; a menu's links then cost no more writes


class CandidateUrls(Protocol):
    """All the URLs that the ranker has heard of."""

    def link(self, keys: list[str]) -> list[str]:
        """Count a link to each. Returns those that are not known yet."""

    def add(self, shapes: dict[str, str]) -> None: ...

    def shape(self, key: str) -> str | None: ...

    def remove(self, key: str, shape: str) -> None:
        """It is not queued any more."""

    def best(self, shape: str, count: int) -> list[tuple[str, int]]:
        """Queued keys with their in-links: the most linked first, then those found last."""


class SelectiveRanker:
    """`rank` and `taken` return the priorities that have changed."""

    def __init__(self, candidate_urls: CandidateUrls, saved: dict[str, Any] | None = None) -> None:
        self._candidate_urls = candidate_urls
        self._sites = {
            site: {shape: Yield(*values) for shape, values in shapes.items()} for site, shapes in (saved or {}).items()
        }
        self._values: dict[str, dict[str, float]] = {}  # by site and shape
        self._front: dict[str, dict[str, dict[str, float]]] = {}  # by site and shape: the front runners' priorities

    def to_json(self) -> dict[str, Any]:
        return {site: {shape: astuple(one) for shape, one in shapes.items()} for site, shapes in self._sites.items()}

    def rank(
        self, key: str | None, links: Iterable[str], guess: float = 0, places: Mapping[str, str] = {}
    ) -> dict[str, float]:
        """Learn from a visit that is guessed to give so many fields. A sitemap's links come without a key.

        `places` name the markup around each link. It stands in for the folder where a site keeps all pages at its root.
        """
        new = {link: self._enter(link, _first_shape(link, places)) for link in self._candidate_urls.link(list(links))}
        self._candidate_urls.add(new)
        due = {shape: site_of(link) for link, shape in new.items()}
        if key is not None:
            site, shape = site_of(key), self._shape(key)
            self._sites[site][shape].visit(guess, Counter(new.values()))
            visits = sum(one.visits for one in self._sites[site].values())
            if visits <= EARLY or visits % EVERY == 0:
                self._values.pop(site, None)
                due |= dict.fromkeys(self._sites[site], site)
        return {link: priority for shape, site in due.items() for link, priority in self._field(site, shape).items()}

    def taken(self, key: str) -> dict[str, float]:
        site, shape = site_of(key), self._shape(key)
        self._candidate_urls.remove(key, shape)
        self._front.get(site, {}).get(shape, {}).pop(key, None)
        return self._field(site, shape)

    def harvested(self, key: str, fields: float) -> None:
        shape = self._shape(key)
        one = self._sites[site_of(key)][shape]
        one.items += 1
        one.fields += fields

    def _shape(self, key: str) -> str:
        return self._enter(key, self._candidate_urls.shape(key) or shape_of(key))

    def _enter(self, key: str, shape: str) -> str:
        site = site_of(key)
        shapes = self._sites[site] = self._sites.pop(site, {})
        if len(self._sites) > MAX_SITES:
            for table in (self._values, self._front, self._sites):
                table.pop(next(iter(self._sites)), None)
        if shape not in shapes and len(shapes) >= MAX_SHAPES:
            shape = site + "/*" * shape.count("/")
        if shape not in shapes:
            shapes[shape] = Yield()
            self._values.pop(site, None)
        return shape

    def _field(self, site: str, shape: str) -> dict[str, float]:
        """Choose the shape's front runners again."""
        if site not in self._sites:
            return {}
        if site not in self._values:
            self._values[site] = values_of(self._sites[site])
        value, front = self._values[site].get(shape, 0), self._front.setdefault(site, {})
        old = front.get(shape, {})
        new = {
            key: value + LINK_WEIGHT * math.log2(min(links, MAX_LINKS))
            for key, links in self._candidate_urls.best(shape, FRONT_RUNNERS)
        }
        moved = {key: priority for key, priority in new.items() if abs(priority - old.get(key, 0)) > NOTICEABLE}
        front[shape] = {key: moved.get(key) or old.get(key, 0) for key in new}
        return dict.fromkeys(old.keys() - new.keys(), 0.0) | moved


def _first_shape(key: str, places: Mapping[str, str]) -> str:
    shape = shape_of(key)
    is_flat = shape.count("/") == 1 and "?" not in shape
    return f"{shape} {places[key]}" if is_flat and key in places else shape


class CandidateUrlTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def link(self, keys: list[str]) -> list[str]:
        listed = (json.dumps(keys),)
        self._db.execute(
            "UPDATE prospects SET links = links + 1"
            f" WHERE key IN (SELECT value FROM json_each(?)) AND +links < {MAX_COUNTED}",
            listed,
        )
        query = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM prospects WHERE prospects.key = value)"
        return [key for (key,) in self._db.execute(query, listed)]

    def add(self, shapes: dict[str, str]) -> None:
        """In reverse, so that of the links that one page gave, the first is the latest."""
        self._db.executemany("INSERT OR IGNORE INTO prospects VALUES (?, ?, 1)", reversed(shapes.items()))

    def shape(self, key: str) -> str | None:
        row = self._db.execute("SELECT shape FROM prospects WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def remove(self, key: str, shape: str) -> None:
        self._db.execute(
            "INSERT INTO prospects VALUES (?, ?, NULL) ON CONFLICT DO UPDATE SET links = NULL", (key, shape)
        )

    def best(self, shape: str, count: int) -> list[tuple[str, int]]:
        query = "SELECT key, links FROM prospects WHERE shape = ? AND links IS NOT NULL"
        return self._db.execute(f"{query} ORDER BY links DESC, rowid DESC LIMIT ?", (shape, count)).fetchall()

    def clear(self) -> None:
        self._db.execute("DELETE FROM prospects")
