"""What a crawl has learnt about words."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable

MAX_WORDS = 40_000  # then the rarer half is forgotten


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
