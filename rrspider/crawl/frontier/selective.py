"""Best-first without a topic: the shapes of URL that yield rich items, and the lists that lead to them.

When a shape's value changes, all its queued URLs ought to move. Only its front runners do: the few best-linked ones,
which are replaced as they are taken. The others wait at priority 0, however many they are.
"""

from __future__ import annotations

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, Protocol

from rrspider.parsing.boilerplate import FRAME_TAGS
from rrspider.parsing.documents import Document, Link, Node
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.shapes import shape_of

MAX_FIELDS = 30  # more is no sign of a better page
MAX_LABEL = 40

HOPE = 20.0  # the fields expected of a shape that was never tried: more than most pages have, so each is tried
CURIOSITY = 3.0  # in fields: a shape that has been left alone for long is tried again (an upper confidence bound)
MEMORY = 20  # visits: what a shape leads to changes as the site is used up, so older ones fade
MAX_HOPS = 6  # of lists that lead to lists
MAX_TARGETS = 12  # shapes that one shape is known to lead to
MAX_RUN = 1000.0  # pages that one visit is expected to open up

FRONT_RUNNERS = 4  # of each shape
LINK_WEIGHT = 0.2  # in fields, for each doubling of a URL's in-links
MAX_LINKS = 32  # more are a menu's, and say no more
MAX_SHAPES = 150  # of a site; later ones are told apart by depth alone
MAX_SITES = 2_000
EARLY, EVERY = 100, 10  # a site's values are worked out after each of its first pages, and later after every few
NOTICEABLE = 0.05  # in fields: a smaller change of priority is not worth a write

MAX_COUNTED = 32  # in-links; a menu's links then cost no more writes


def richness(items: Sequence[Mapping[str, object]]) -> float:
    """Return the filled fields in the data of a page's items. A list is one field.

    >>> richness([{"title": "Kettle", "brand": None, "reviews": [{"text": "Good"}, {"text": "Bad"}], "tags": []}])
    2
    """
    return min(sum(bool(value) for data in items for value in data.values()), MAX_FIELDS)


def likely_richness(document: Document) -> float:
    """Guess a page's fields before its template is learnt, by its labels and its kinds of element with text."""
    kinds: set[tuple[str, str]] = set()
    _gather(document.body, kinds)
    return min(len(kinds), MAX_FIELDS)


def place_of(link: Link) -> str:
    """Return the markup around a link: a product's card differs from a menu's entry."""
    classes = [*link.parent.attrs.get("class", "").split()[:1], *link.node.attrs.get("class", "").split()[:1]]
    return ".".join([link.parent.tag, *(name.rstrip("0123456789")[:MAX_LABEL] for name in classes)])


def _gather(parent: Node, kinds: set[tuple[str, str]]) -> None:
    for node in parent.children:
        if not isinstance(node, str):
            if node.tag not in FRAME_TAGS and node.tag not in ("a", "button", "label"):
                _gather(node, kinds)
        elif len(node) <= MAX_LABEL and (parent.tag in ("th", "dt", "b", "strong") or node.rstrip().endswith(":")):
            kinds.add(("label", node))
        elif not node.isspace():
            kinds.add((parent.tag, parent.attrs.get("class", "")))


@dataclass
class Yield:
    visits: int = 0
    guessed: float = 0  # fields, summed over the visits
    items: int = 0  # pages whose items have come
    fields: float = 0  # summed over those
    finds: dict[str, float] = field(default_factory=dict)  # new links a visit, by their shape

    def visit(self, guess: float, found: Mapping[str, int]) -> None:
        self.visits += 1
        self.guessed += guess
        step = 1 / min(self.visits, MEMORY)
        finds = {shape: mean * (1 - step) for shape, mean in self.finds.items()}
        for shape, count in found.items():
            finds[shape] = finds.get(shape, 0) + count * step
        self.finds = dict(sorted(finds.items(), key=lambda entry: -entry[1])[:MAX_TARGETS])

    def own(self, shape: str, site_visits: int) -> float:
        """Return the fields to hope for from one more page of this shape.

        Pages that each lead to several more of their shape are a tree, whose top says less of what its leaves hold.
        """
        mean = self.fields / self.items if self.items else self.guessed / (self.visits or 1)
        visits = self.visits / max(self.finds.get(shape, 0), 1)
        doubt = CURIOSITY * math.sqrt(math.log(site_visits + 1) / (visits + 1))
        return (mean * visits + HOPE) / (visits + 1) + doubt


def values_of(yields: Mapping[str, Yield]) -> dict[str, float]:
    """Return each shape's fields per download, over a page of it and the best run of pages that this one opens up.

    So a list of 20 products is worth almost as much as a product, and the menu of such lists almost as much again.
    """
    visits = sum(one.visits for one in yields.values())
    own = {shape: one.own(shape, visits) for shape, one in yields.items()}
    values, runs = dict(own), dict.fromkeys(own, 1.0)
    for _ in range(MAX_HOPS):
        before = dict(values)
        for shape, one in yields.items():
            for target, count in one.finds.items():
                if before.get(target, 0) > values[shape]:
                    run = min(count * runs[target], MAX_RUN)
                    if (value := (own[shape] + run * before[target]) / (1 + run)) > values[shape]:
                        values[shape], runs[shape] = value, 1 + run
        if values == before:
            break
    return values


class CandidateUrls(Protocol):
    """All the URLs that the ranker has heard of."""

    def link(self, keys: list[str]) -> list[str]:
        """Count a link to each. Returns those that are not known yet."""

    def add(self, shapes: dict[str, str]) -> None: ...

    def shape(self, key: str) -> str | None: ...

    def remove(self, key: str, shape: str) -> None:
        """Remove a key that is not queued any more."""

    def best(self, shape: str, count: int) -> list[tuple[str, int]]:
        """Return queued keys with their in-links: the most linked first, then those found last."""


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
        """Add the keys in reverse, so that of the links that one page gave, the first is the latest."""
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
