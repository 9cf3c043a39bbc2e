"""The frontier in Redis. Its rules are in script/queues.lua and script/leads.lua."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rrspider.crawl.cluster.session import WorkerSession
from rrspider.crawl.frontier.base import DOUBTFUL, End, Entry, Lead
from rrspider.parsing.urls import site_of

MAX_REMEMBERED = 20_000  # keys kept in memory: most links of a page are those of every other page
PART = 1000  # URLs in one call, so that a sitemap doesn't hold up the other workers


class RedisFrontier:
    """See `Frontier`. It gives out the sites of the shards that its worker has claimed.

    A change is sent with the next question, so a page costs at most two round trips, whatever its links.
    """

    def __init__(self, session: WorkerSession) -> None:
        self.done_elsewhere: list[str] = []  # keys that were given a priority after they had been fetched
        self._session = session
        self._policy = session.policy
        self._sent: dict[str, int] = {}  # key -> depth
        self._charged: Counter[str] = Counter()
        self._starved: dict[str, None] = {}  # sites that wait for a reserved page of the budget to come back

    def add(self, leads: Sequence[Lead], parent: Entry | None = None, priorities: Mapping[str, float] = {}) -> None:
        source = parent is not None and (parent.lead.site, parent.lead.key, parent.depth)
        for start, part in self._parts(self._news(leads, parent)):
            self._session.send("add", source, start, [_row(lead, priorities.get(lead.key, 0.0)) for lead in part])
        self.rerank(priorities)

    def rerank(self, priorities: Mapping[str, float]) -> None:
        if self._policy.strategy == "best":
            for _, part in self._parts([(site_of(key), key, priority) for key, priority in priorities.items()]):
                self._session.send("rerank", part, then=self.done_elsewhere.extend)

    def woken(self) -> Iterable[str]:
        self._session.flush()
        woken = list(self._session.woken)
        self._session.woken.clear()
        if self._starved and not self.all_reserved():
            woken += self._starved
            self._starved.clear()
        return dict.fromkeys(woken)

    def take(self, site: str) -> Entry | None:
        row = self._session.ask("take", site)
        if row == "starved":
            self._starved[site] = None
        if not isinstance(row, list):
            return None
        url, key, flags, hops, lastmod, depth, tries = row
        return Entry(Lead(url, key, site, flags, hops, lastmod or None), depth, tries)

    def put_back(self, entry: Entry) -> None:
        self._session.send("put_back", entry.lead.site, entry.lead.key, entry.tries)

    def acknowledge(self, entry: Entry, end: End) -> None:
        self._session.send("acknowledge", entry.lead.site, entry.lead.key, end)

    def reclaim(self) -> None:
        """Queue again what this worker had taken.

        That of a worker whose lease has run out comes back with its eviction.
        """
        self._session.ask("reclaim")

    def has_room(self, site: str) -> bool:
        """Return whether the budget covers one more page of the site.

        Each worker counts only its own charges, and only against further ones.
        """
        overall, each, charged = self._policy.max_pages, self._policy.max_pages_per_site, self._charged
        has_room = overall is None or self._session.totals.reserved + charged.total() < overall
        return has_room and (each is None or charged[site] + 1 < each)

    def charge(self, site: str) -> None:
        self._charged[site] += 1

    def spent(self) -> bool:
        self._session.flush()
        return self._policy.max_pages is not None and self._session.totals.fetched >= self._policy.max_pages

    def all_reserved(self) -> bool:
        """Return whether the pages that are fetched and those that are under way use up `max_pages`."""
        return self._policy.max_pages is not None and self._session.totals.reserved >= self._policy.max_pages

    def expecting(self) -> bool:
        return self._session.totals.ready > 0 and not self.all_reserved()

    def queued(self) -> int:
        self._session.flush()
        return self._session.totals.queued

    def _news(self, leads: Sequence[Lead], parent: Entry | None) -> Sequence[Lead]:
        """Return the leads without those that were sent before and would change nothing."""
        if parent is None or self._policy.strategy == "dfs" or self._policy.max_depth is not None:
            return leads
        if len(self._sent) > MAX_REMEMBERED:
            self._sent.clear()
        sent, depth = self._sent, parent.depth + 1
        news = [lead for lead in leads if sent.get(lead.key, depth + 1) > depth or lead.hops or lead.lastmod]
        sent.update((lead.key, depth) for lead in news if not lead.flags & DOUBTFUL)
        return news

    def _parts(self, rows: Sequence[Any]) -> Iterator[tuple[int, Sequence[Any]]]:
        for start in range(0, len(rows), PART):
            if start:
                self._session.flush()
            yield start, rows[start : start + PART]


def _row(lead: Lead, priority: float) -> tuple[object, ...]:
    """Return a lead as the script takes it. False stands for "none": Lua takes JSON's null for a value."""
    return (
        lead.site,
        lead.key,
        lead.url != lead.key and lead.url,
        lead.flags,
        lead.hops,
        lead.lastmod or False,
        priority,
    )
