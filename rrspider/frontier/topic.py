"""How much a page, or the text around a link, has to do with the user's words."""

from __future__ import annotations

import math
from collections import Counter

from rrspider.frontier.terms import terms_of

# A logistic model of "this page is on the topic". benchmarks/fit_topical.py fits it.
RATING_WEIGHTS = (-3.1, 1.6, 7.3, 0.5)  # the constant, then the three measures of `Topic.measures`
OPENING = 60  # terms: the title and the first paragraph say what a page is about
SATURATION = 400  # as in BM25: in a page of this many terms, a word's second use gives half of its full weight
REACH = 20  # terms on each side of a link that may describe it
HALF_DISTANCE = 6  # terms from the link at which a word counts half


class Topic:
    def __init__(self, words: str) -> None:
        self.terms = frozenset(terms_of(words))

    def rate(self, content: list[str]) -> float:
        """The chance, from 0 to 1, that a page with these terms is on the topic."""
        measures = (1.0, *self.measures(content))
        return 1 / (1 + math.exp(-sum(map(float.__mul__, RATING_WEIGHTS, measures))))

    def measures(self, content: list[str]) -> tuple[float, float, float]:
        """The share of the topic's terms that the page opens with, uses often, and uses at all."""
        uses = Counter(filter(self.terms.__contains__, content))
        often = sum(count / (count + 1 + len(content) / SATURATION) for count in uses.values())
        opening, size = len(self.terms.intersection(content[:OPENING])), len(self.terms) or 1
        return opening / size, often / size, len(uses) / size

    def near(self, terms: list[str], start: int, end: int) -> float:
        """From 0 to 1: how closely the topic's terms surround `terms[start:end]`."""
        sides = terms[max(start - REACH, 0) : start][::-1], terms[end : end + REACH]
        weight = sum(
            1 / (1 + distance / HALF_DISTANCE)
            for side in sides
            if not self.terms.isdisjoint(side)
            for distance, term in enumerate(side)
            if term in self.terms
        )
        return weight / (weight + 1)
