"""Best-first with a topic.

Each page changes the evidence about its own links and their neighbours, and the model that weighs all evidence. The
first are scored at once. The model's change reaches the contenders, the few thousand best queued URLs, a slice at a
time: so the work for a page does not depend on how many URLs are queued.
"""

from __future__ import annotations

import heapq
import math
from collections import deque
from collections.abc import Iterable
from copy import copy
from typing import Any

from rrspider.crawl.frontier.link_model import Archive, EvidenceCache, Forecast, LinkEvidence
from rrspider.crawl.frontier.topic import Mention, Passage, Topic, terms_in_url

MAX_CONTENDERS = 4_000  # then the worse half keep their last scores until another link to them is found
SLICE = 30  # for each page, the best contenders and as many of the others in turn are scored again
UPHEAVAL = 0.02  # a page that moves the weights this far towards "found" has all the contenders scored again
MAX_REMEMBERED_LINKS = 50_000  # of the latest pages, to find a link's neighbours
NEIGHBOURS = 4  # links on each side
HALF_DISTANCE = 8  # terms between two links at which one says half as much about the other
AROUND = 4  # terms on each side of a link
MAX_NAME, MAX_AROUND, MAX_BESIDE, MAX_SOURCES = 12, 24, 10, 8  # what a link evidence keeps; more changes no harvest


class TopicalRanker:
    def __init__(self, topic: str, archive: Archive, saved: dict[str, Any] | None = None) -> None:
        self.topic = Topic(topic)
        self.forecast = Forecast(saved)
        self.evidence_cache = EvidenceCache(archive)
        self.contenders = {
            key: link_evidence.score
            for key, link_evidence in self.evidence_cache.get(archive.best(MAX_CONTENDERS // 2)).items()
        }
        self._turns: deque[str] = deque()
        self._rows: dict[int, list[tuple[str, int]]] = {}  # by page number: each link's key and place
        self._remembered = 0

    def rank(self, key: str, passage: Passage) -> dict[str, float]:
        """Learn from a fetched page. Returns the scores of its links, and of the other URLs that it moves."""
        rating, found = self.topic.rate(passage.content), self.forecast.found
        moved = self._learn(key, passage.content, rating)
        moved += self._note_links(passage, rating)
        return self._score(moved + (list(self.contenders) if self.forecast.found - found > UPHEAVAL else self._slice()))

    def distrust(self, key: str, links: Iterable[str]) -> dict[str, float]:
        """Count a junk page against the URLs that it links to, whatever it says about them."""
        moved = self._learn(key, [], 0.0)
        evidence_cache = self.evidence_cache.get(links)
        for link_evidence in evidence_cache.values():
            link_evidence.junk_links += 1
        self.evidence_cache.changed(evidence_cache)
        return self._score([*moved, *evidence_cache])

    def rank_by_url(self, keys: list[str]) -> dict[str, float]:
        """Score URLs that come without a link, as a sitemap's do."""
        scores: dict[str, float] = {}
        for start in range(0, len(keys), MAX_CONTENDERS):
            evidence_cache = self.evidence_cache.get(keys[start : start + MAX_CONTENDERS])
            for key, link_evidence in evidence_cache.items():
                self._note_name(link_evidence, terms_in_url(key)[::-1])
            self.evidence_cache.changed(evidence_cache)
            scores |= self._score(evidence_cache)
        return scores

    def moved(self, key: str, target: str) -> None:
        """Pass a URL's evidence to the one that it redirects to."""
        evidence_cache = self.evidence_cache.get([key, target])
        if not evidence_cache[target].links and evidence_cache[target].rating is None:
            for name in LinkEvidence.__slots__:
                setattr(evidence_cache[target], name, copy(getattr(evidence_cache[key], name)))
            self.evidence_cache.changed(evidence_cache)

    def taken(self, key: str) -> None:
        self.contenders.pop(key, None)

    def _learn(self, key: str, content: list[str], rating: float) -> list[str]:
        evidence_cache = self.evidence_cache.get([key])
        link_evidence = evidence_cache[key]
        link_evidence.rating = rating
        self.taken(key)
        self.evidence_cache.changed(evidence_cache)
        self.forecast.learn(link_evidence, content, rating)
        return [near for page, index in link_evidence.sources for near in self._spread(page, index, rating)]

    def _note_links(self, passage: Passage, rating: float) -> list[str]:
        page, mentions = self.forecast.pages, passage.mentions
        self._remember(page, [(mention.key, mention.start) for mention in mentions])
        evidence_cache = self.evidence_cache.get(mention.key for mention in mentions)
        fetched: list[tuple[int, float]] = []
        for index, (mention, link_evidence) in enumerate(zip(mentions, evidence_cache.values(), strict=True)):
            if link_evidence.rating is not None:
                fetched.append((index, link_evidence.rating))
                continue
            link_evidence.links += 1
            link_evidence.ratings += rating
            link_evidence.crowding += math.log(len(mentions))
            link_evidence.sources = [*link_evidence.sources[1 - MAX_SOURCES :], [page, index]]
            self._note_words(link_evidence, mention, passage.terms)
        self.evidence_cache.changed(
            {key: link_evidence for key, link_evidence in evidence_cache.items() if link_evidence.rating is None}
        )
        for index, its_rating in fetched:
            self._spread(page, index, its_rating)
        return list(evidence_cache)

    def _note_words(self, link_evidence: LinkEvidence, mention: Mention, terms: list[str]) -> None:
        start, end = mention.start, mention.end
        self._note_name(link_evidence, terms[start:end] + mention.in_url[::-1])
        link_evidence.nearness += self.topic.near(terms, start, end)
        link_evidence.form = link_evidence.form or mention.form
        before, after = terms[max(start - AROUND, 0) : start], terms[end : end + AROUND]
        _extend(link_evidence.around, before + after, MAX_AROUND)
        _extend(
            link_evidence.beside, [f"{term}<" for term in before[-1:]] + [f">{term}" for term in after[:1]], MAX_BESIDE
        )

    def _note_name(self, link_evidence: LinkEvidence, terms: list[str]) -> None:
        link_evidence.named = max(
            link_evidence.named, len(self.topic.terms.intersection(terms)) / (len(set(terms)) or 1)
        )
        _extend(link_evidence.name, terms, MAX_NAME)

    def _spread(self, page: int, index: int, rating: float) -> list[str]:
        """Tell a link's neighbours what it led to: links in one list or sentence lead to pages of one kind."""
        row = self._rows.get(page, [])
        if index >= len(row):
            return []
        places = dict(row[max(index - NEIGHBOURS, 0) : index + NEIGHBOURS + 1])
        evidence_cache = {
            key: link_evidence
            for key, link_evidence in self.evidence_cache.get(places).items()
            if link_evidence.rating is None
        }
        for key, link_evidence in evidence_cache.items():
            closeness = 1 / (1 + abs(places[key] - row[index][1]) / HALF_DISTANCE)
            link_evidence.neighbours += closeness
            link_evidence.neighbour_ratings += closeness * rating
        self.evidence_cache.changed(evidence_cache)
        return list(evidence_cache)

    def _remember(self, page: int, row: list[tuple[str, int]]) -> None:
        while self._remembered > MAX_REMEMBERED_LINKS:
            self._remembered -= len(self._rows.pop(next(iter(self._rows)))) + 1
        self._rows[page] = row
        self._remembered += len(row) + 1

    def _slice(self) -> list[str]:
        if not self._turns:
            self._turns.extend(self.contenders)
        turns = [self._turns.popleft() for _ in range(min(SLICE, len(self._turns)))]
        return self._best(SLICE) + [key for key in turns if key in self.contenders]

    def _best(self, count: int) -> list[str]:
        return heapq.nlargest(count, self.contenders, key=self.contenders.__getitem__)

    def _score(self, keys: Iterable[str]) -> dict[str, float]:
        evidence_cache = {
            key: link_evidence
            for key, link_evidence in self.evidence_cache.get(keys).items()
            if link_evidence.rating is None
        }
        scores: dict[str, float] = {}
        for key, link_evidence in evidence_cache.items():
            scores[key] = link_evidence.score = self.forecast.score(link_evidence)
        self.contenders.update(scores)
        if len(self.contenders) > MAX_CONTENDERS:
            self.contenders = {key: self.contenders[key] for key in self._best(MAX_CONTENDERS // 2)}
        self.evidence_cache.trim()
        return scores


def _extend(kept: list[str], terms: Iterable[str], limit: int) -> None:
    for term in terms:
        if len(kept) >= limit:
            return
        if term not in kept:
            kept.append(term)
