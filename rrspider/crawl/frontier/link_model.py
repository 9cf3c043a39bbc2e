"""Predicts how good a page will be from the links to it, and learns from the pages as they arrive."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable
from operator import mul
from typing import Any

from rrspider.crawl.frontier.link_evidence import LinkEvidence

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
        """The sum of how far each word's pages were rated above the mean, had it also seen `doubt` average pages."""
        known = filter(None, map(self.words.get, words))
        return sum([(ratings - mean * pages) / (pages + doubt) for pages, ratings in known])

    def log_odds(self, words: Iterable[str], mean: float) -> float:
        """Naive Bayes: the words' evidence that a page is on the topic."""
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
        """The link evidence's page has these terms and this rating."""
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
        """In the order of `WEIGHTS`."""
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
