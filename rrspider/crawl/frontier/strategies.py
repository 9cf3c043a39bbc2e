"""The rankers, as the follower sees them. Each method returns the priorities that have changed, by key."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping, Sequence

from rrspider.crawl.frontier.base import Entry, Lead
from rrspider.crawl.frontier.link_model import EvidenceTable
from rrspider.crawl.frontier.selective import (
    MAX_FIELDS,
    CandidateUrlTable,
    SelectiveRanker,
    likely_richness,
    place_of,
    richness,
)
from rrspider.crawl.frontier.topic import passage_of
from rrspider.crawl.frontier.topical import TopicalRanker
from rrspider.crawl.options import CrawlOptions
from rrspider.parsing.documents import Document, Link
from rrspider.state import State

NOTE = "ranker"
SAVE_SECONDS = 30  # a model is written whole, which takes up to 0.1 s; a crash loses only this much of its learning

Priorities = Mapping[str, float]


class Guide:
    """It ranks nothing, as breadth-first and depth-first need."""

    def page(self, entry: Entry, document: Document, links: Iterable[tuple[str, Link]]) -> Priorities:
        """Learn from a fetched page and return new priorities. `links` are those that are followed, with their keys."""
        return {}

    def junk(self, entry: Entry, keys: Sequence[str]) -> Priorities:
        return {}

    def failed(self, key: str) -> Priorities:
        return {}

    def listed(self, leads: Sequence[Lead]) -> Priorities:
        """Return the priorities of the leads that a sitemap lists."""
        return {}

    def moved(self, key: str, target: str) -> Priorities:
        return {}

    def taken(self, key: str) -> Priorities:
        return {}

    def harvested(self, key: str, items: Sequence[Mapping[str, object]]) -> None:
        """Note that a page gave items with this data."""

    def insists_on(self, key: str) -> bool:
        """Return whether to fetch a URL even if it looks like part of a trap."""
        return False

    def save(self, *, final: bool = False) -> None:
        """Store what was learnt. Called before each commit."""


def guide_for(options: CrawlOptions, state: State, *, resumed: bool) -> Guide:
    if not resumed:
        state.notes.set(NOTE, None)
        EvidenceTable(state.db).clear()
        CandidateUrlTable(state.db).clear()
    if options.strategy != "best":
        return Guide()
    return TopicalGuide(options.topic, state) if options.topic else SelectiveGuide(state, options.max_depth)


class TopicalGuide(Guide):
    def __init__(self, topic: str, state: State) -> None:
        self._ranker = TopicalRanker(topic, EvidenceTable(state.db), state.notes.get(NOTE))
        self._saver = _Saver(state, self._ranker.forecast.to_json)

    def page(self, entry: Entry, document: Document, links: Iterable[tuple[str, Link]]) -> Priorities:
        return self._ranker.rank(entry.lead.key, passage_of(document, links))

    def junk(self, entry: Entry, keys: Sequence[str]) -> Priorities:
        return self._ranker.distrust(entry.lead.key, keys)

    def listed(self, leads: Sequence[Lead]) -> Priorities:
        return self._ranker.rank_by_url([lead.key for lead in leads])

    def moved(self, key: str, target: str) -> Priorities:
        self._ranker.moved(key, target)
        return {}

    def taken(self, key: str) -> Priorities:
        self._ranker.taken(key)
        return {}

    def save(self, *, final: bool = False) -> None:
        self._ranker.evidence_cache.save()
        self._saver.save(final)


class SelectiveGuide(Guide):
    def __init__(self, state: State, max_depth: int | None) -> None:
        self._ranker = SelectiveRanker(CandidateUrlTable(state.db), state.notes.get(NOTE))
        self._saver = _Saver(state, self._ranker.to_json)
        self._max_depth = max_depth
        self._likeness = state.likeness

    def page(self, entry: Entry, document: Document, links: Iterable[tuple[str, Link]]) -> Priorities:
        places: dict[str, str] = {}
        for key, link in () if entry.depth == self._max_depth else links:
            if key not in places:
                places[key] = place_of(link)
        worth = self._worth(entry.lead.key, likely_richness(document))
        return self._ranker.rank(entry.lead.key, places, worth, places)

    def junk(self, entry: Entry, keys: Sequence[str]) -> Priorities:
        return self.failed(entry.lead.key)

    def failed(self, key: str) -> Priorities:
        self._ranker.harvested(key, 0)
        return self._ranker.rank(key, ())

    def listed(self, leads: Sequence[Lead]) -> Priorities:
        return self._ranker.rank(None, dict.fromkeys(lead.key for lead in leads))

    def moved(self, key: str, target: str) -> Priorities:
        return self._ranker.rank(key, [target])

    def taken(self, key: str) -> Priorities:
        return self._ranker.taken(key)

    def harvested(self, key: str, items: Sequence[Mapping[str, object]]) -> None:
        self._ranker.harvested(key, self._worth(key, richness(items)))

    def _worth(self, key: str, fields: float) -> float:
        """Return what a page is worth. On a site with examples, a page is worth all or nothing."""
        likeness = self._likeness.of(key)
        if likeness is None:
            return fields
        return MAX_FIELDS if likeness else 0

    def save(self, *, final: bool = False) -> None:
        self._saver.save(final)


class _Saver:
    def __init__(self, state: State, model: Callable[[], object]) -> None:
        self._state = state
        self._model = model
        self._due = 0.0

    def save(self, final: bool) -> None:
        if final or time.monotonic() >= self._due:
            self._state.notes.set(NOTE, self._model())
            self._due = time.monotonic() + SAVE_SECONDS
