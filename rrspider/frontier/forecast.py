"""The model that tells from a dossier how good its page will be, and that learns from the pages as they arrive."""

from __future__ import annotations

import math
from operator import mul
from typing import Any

from rrspider.frontier.evidence import Dossier
from rrspider.frontier.tally import Tally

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

    def learn(self, dossier: Dossier, content: list[str], rating: float) -> None:
        """The dossier's page has these terms and this rating."""
        self.pages += 1
        self._ratings += rating
        self._sure += rating * rating
        self._names.add([*dossier.name, dossier.form], rating)
        self._contexts.add(dossier.around + dossier.beside, rating)
        self._texts.add(dict.fromkeys(content[:LEARNT_TERMS]), rating)
        self._settle()

    def score(self, dossier: Dossier) -> float:
        junk = dossier.junk_links / (dossier.junk_links + dossier.links or 1)
        return float(sum(map(mul, self._weights, self.signs(dossier)))) + JUNK_WEIGHT * junk

    def signs(self, dossier: Dossier) -> tuple[float, ...]:
        """In the order of `WEIGHTS`."""
        mean, links, name_length = self._mean, dossier.links or 1, len(dossier.name) or 1
        return (
            dossier.named > 0,
            dossier.named,
            dossier.nearness / (links + 1),
            dossier.ratings / (links + 1),
            math.log1p(dossier.ratings),
            math.log(links),
            dossier.crowding / links,
            math.log1p(dossier.neighbours),
            (dossier.neighbour_ratings - mean * dossier.neighbours) / (dossier.neighbours + 1),
            self._names.lift(dossier.name, mean, RARE) / math.sqrt(name_length),
            self._texts.log_odds(dossier.name, mean) / name_length,
            self._names.lift([dossier.form], mean, COMMON),
            self._contexts.lift(dossier.around, mean, COMMON) / math.sqrt(len(dossier.around) + 1),
            self._contexts.lift(dossier.beside, mean, COMMON) / (len(dossier.beside) or 1),
        )

    def _settle(self) -> None:
        self._mean = (self._ratings + 2 * FIRST_GUESS) / (self.pages + 2)
        self.found = self._sure / (self._sure + HALF_FOUND)
        self._weights = [seeking + (found - seeking) * self.found for seeking, found in WEIGHTS.values()]
