"""Naive Bayes on each part of a page, and the weighted sum of the parts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from math import fsum, log, sqrt
from typing import NamedTuple

from rrspider.junk.features import Features
from rrspider.junk.model import KINDS, Counts, JunkFamily, JunkKind, Row, families_for

ALPHA = 0.4  # smoothing: what a word that was never seen counts for
DOUBT = 1.0  # taken off a log ratio that speaks for junk, so that many faint signs convict no page
PADDING = 5  # words that each part is taken to have at least, so that one word alone is not a whole title
MIN_EVIDENCE = 0.7  # points from words for junk: an empty page, or one in an unknown language, has fewer
PROOF = {"shape": 0.0, "style": 0.25}  # what a part's points count towards that: one oddity of style is not enough


class WordEvidence(NamedTuple):
    part: str
    word: str
    junk: int  # pages of the family that had it
    good: int
    log_ratio: float
    points: float  # what it adds to the score


class Bayes:
    def __init__(self, counts: Counts, families: Sequence[JunkFamily] = ()) -> None:
        self._counts = counts
        self.families = families or families_for(counts)
        self._parts = list(self.families[0].weights)
        self._balance = {
            (one.kinds, part): _balance(counts.total(part), one) for one in self.families for part in one.weights
        }
        self._taught: dict[str, dict[str, Counter[JunkKind]]] = {}
        self._points: dict[str, dict[str, tuple[float, ...]]] = {}  # part -> word -> unscaled points for each family
        self._by_row: dict[tuple[str, Row], tuple[float, ...]] = {}  # most words have the same counts as others

    def teach(self, features: Features, kind: JunkKind, pages: int) -> None:
        """Count these words as if so many more pages had them. The totals stay, so no other word changes."""
        for part, words in features.items():
            for word in words:
                self._taught.setdefault(part, {}).setdefault(word, Counter())[kind] += pages
        self._points.clear()

    def score(self, features: Features) -> tuple[float, JunkFamily]:
        """Return the score for the family that fits best. Above 0 it is more like junk than like a good page."""
        scores = [family.prior for family in self.families]
        for part in self._parts:
            words = features[part]
            known, points = self._known(part, words), self._points.setdefault(part, {})
            for word in known.difference(points):
                points[word] = self._points_for(part, word)
            for place, column in enumerate(zip(*map(points.__getitem__, known), strict=True)):
                scores[place] += fsum(column) / _scale(words)
        return max(zip(scores, self.families, strict=True), key=lambda pair: pair[0])

    def evidence(self, features: Features, family: JunkFamily) -> Iterator[WordEvidence]:
        """Yield the terms of the family's score, but for its prior."""
        for part in self._parts:
            words = features[part]
            for word in sorted(self._known(part, words)):
                found = self._weigh(family, part, word)
                yield found._replace(points=found.points / _scale(words))

    def has_evidence(self, features: Features, family: JunkFamily) -> bool:
        """Return whether enough speaks for junk. A page is never dropped only because nothing speaks for it."""
        signs = self.evidence(features, family)
        return sum(max(one.points, 0) * PROOF.get(one.part, 1.0) for one in signs) >= MIN_EVIDENCE

    def kind(self, features: Features, family: JunkFamily) -> JunkKind:
        """Return which of the family's kinds the page's words speak for most."""
        support = dict.fromkeys(family.kinds, 0.0)
        for part in ("title", "heading", "lead"):
            total, words = self._counts.total(part), features[part]
            for word in self._known(part, words):
                row = self._row(part, word)
                points = max(self._weigh(family, part, word).points, 0) / _scale(words)
                rates = {kind: row[KINDS.index(kind)] / (total[KINDS.index(kind)] or 1) for kind in family.kinds}
                for kind, rate in rates.items():
                    support[kind] += points * rate / (sum(rates.values()) or 1)
        return max(support, key=support.__getitem__)

    def _points_for(self, part: str, word: str) -> tuple[float, ...]:
        key = part, self._row(part, word)
        if (points := self._by_row.get(key)) is None:
            points = self._by_row[key] = tuple(self._weigh(family, part, word).points for family in self.families)
        return points

    def _known(self, part: str, words: set[str]) -> set[str]:
        known = self._counts.known(part, words)
        return known | (self._taught[part].keys() & words) if part in self._taught else known

    def _row(self, part: str, word: str) -> Row:
        row = self._counts.row(part, word)
        if part in self._taught and (taught := self._taught[part].get(word)):
            return tuple(count + taught[kind] for count, kind in zip(row, KINDS, strict=True))
        return row

    def _weigh(self, family: JunkFamily, part: str, word: str) -> WordEvidence:
        """Return a word's evidence. Good pages are weighted to the junk's number of words, so denominators cancel."""
        junk, good = _sides(self._row(part, word), family)
        ratio = log((junk + ALPHA) / (good * self._balance[family.kinds, part] + ALPHA))
        towards, against = family.weights[part]
        return WordEvidence(part, word, junk, good, ratio, towards * max(ratio - DOUBT, 0) + against * min(ratio, 0))


def _sides(row: Row, family: JunkFamily) -> tuple[int, int]:
    return sum(compress(row, _columns(family.kinds))), row[0]


@cache
def _columns(kinds: tuple[JunkKind, ...]) -> list[bool]:
    return [kind in kinds for kind in KINDS]


def _balance(total: Row, family: JunkFamily) -> float:
    junk, good = _sides(total, family)
    return (junk or 1) / (good or 1)


def _scale(words: set[str]) -> float:
    """Return the divisor of a part's points. Words are not independent: four times as many are twice the evidence."""
    return sqrt(len(words) + PADDING)
