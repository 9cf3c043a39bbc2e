"""This worker's share of the crawl: the frontier as its dispatcher sees it, and the URLs that it has in hand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Protocol

from rrspider.crawl.cluster.redis_frontier import RedisFrontier
from rrspider.crawl.cluster.session import MemberStatus, Noted, WorkerSession
from rrspider.crawl.cluster.shard_leases import ShardLeases
from rrspider.crawl.frontier.base import End, Entry

ENOUGH_SAMPLES = 10  # pages of a site, before it is handed over with wrappers unlearnt: their names will last


class InflightUrls:
    """The URLs that a worker has taken and not yet acknowledged in Redis.

    A dead worker's state folder may never be opened again. So a page is acknowledged only when its items have been
    written to the feeds, and the feeds and the folder to the disk.
    """

    def __init__(self) -> None:
        self._open: dict[str, Entry] = {}  # all of them, by key
        self._held: dict[int, Entry] = {}  # by page: its items are not made yet
        self._sending: dict[int, Entry] = {}
        self._written: dict[str, Entry] = {}  # the next commit makes them durable

    def __bool__(self) -> bool:
        return bool(self._open)

    def __contains__(self, entry: Entry) -> bool:
        return self._open.get(entry.lead.key) is entry

    def sites(self) -> set[str]:
        return {entry.lead.site for entry in self._open.values()}

    def holding_sites(self) -> set[str]:
        return {entry.lead.site for entry in self._held.values()}

    def taken(self, entry: Entry) -> None:
        self._open[entry.lead.key] = entry

    def closed(self, entry: Entry) -> None:
        del self._open[entry.lead.key]

    def fetched(self, entry: Entry) -> None:
        """Note that an entry was fetched. Unless `hold` follows, it gives no items."""
        self._written[entry.lead.key] = entry

    def hold(self, entry: Entry, page: int) -> None:
        self._held[page] = self._written.pop(entry.lead.key)

    def send(self, page: int) -> bool:
        """Note that a page's items are on their way. False if the page is not, or no longer, this worker's."""
        if page in self._held:
            self._sending[page] = self._held.pop(page)
        return page in self._sending

    def sent(self, page: int) -> None:
        if entry := self._sending.pop(page, None) or self._held.pop(page, None):
            self.fetched(entry)

    def give_up_held(self) -> None:
        """Give up the held pages that a fault has swallowed, so that they don't keep the crawl from ending."""
        for page in list(self._held):
            self.sent(page)

    def committed(self) -> Iterator[Entry]:
        written, self._written = self._written, {}
        for entry in written.values():
            self.closed(entry)
            yield entry


class Crawler(Protocol):
    """The rest of the worker."""

    def receive(self, site: str, noted: Noted | None) -> None:
        """Take over a site that has become this worker's."""

    def hurry(self, site: str) -> None:
        """Stop waiting for samples of a site that is to go to another worker."""


class WorkerFrontier(RedisFrontier):
    """It acknowledges pages only once they are durable, and lets a site go only when nothing of it is open."""

    def __init__(self, session: WorkerSession, crawler: Crawler) -> None:
        super().__init__(session)
        self.leases = ShardLeases(session)
        self.inflight = InflightUrls()
        self._crawler = crawler
        self._pages: dict[str, int] = {}  # by site: fetched since it came to this worker

    def has(self, entry: Entry) -> bool:
        """Return whether the worker may still act on an entry that it took."""
        return entry in self.inflight and self._session.holds()

    def woken(self) -> Iterable[str]:
        self._session.flush()
        for site, noted in self._session.woken.items():
            if site not in self._pages and self.leases.owns(site):
                self._pages[site] = 0
                self._crawler.receive(site, noted)
        return super().woken()

    def take(self, site: str) -> Entry | None:
        if site not in self._pages or (self.leases.is_leaving(site) and not self._needs_samples(site)):
            return None
        if entry := super().take(site):
            self.inflight.taken(entry)
        return entry

    def put_back(self, entry: Entry) -> None:
        self.inflight.closed(entry)
        super().put_back(entry)

    def acknowledge(self, entry: Entry, end: End) -> None:
        if end == End.FETCHED:
            self._pages[entry.lead.site] += 1
            self.inflight.fetched(entry)
        else:
            self.inflight.closed(entry)
            super().acknowledge(entry, end)

    def spent(self) -> bool:
        """Return True once nothing can be taken: held pages must come out before the crawl can end."""
        return self._session.standing != MemberStatus.MEMBER or self.all_reserved()

    def queued(self) -> int:
        return self._session.totals.queued

    def committed(self) -> None:
        """Acknowledge the entries whose feeds and state are now on the disk."""
        for entry in self.inflight.committed():
            super().acknowledge(entry, End.FETCHED)

    def review(self) -> None:
        """Hand over what is ready to go, and claim what is free."""
        leases = self.leases
        if leases.leaving:
            for site in filter(leases.is_leaving, self.inflight.holding_sites()):
                if self._pages[site] >= ENOUGH_SAMPLES:
                    self._crawler.hurry(site)
                else:
                    self._session.woken.setdefault(site)
            if leases.release(self.inflight.sites()):
                self._pages = {site: pages for site, pages in self._pages.items() if leases.owns(site)}
        leases.review()

    def forfeit(self) -> None:
        """Forget all that the worker had: it was evicted."""
        self.leases, self.inflight, self._pages = ShardLeases(self._session), InflightUrls(), {}
        self._sent.clear()

    def _needs_samples(self, site: str) -> bool:
        return self._pages[site] < ENOUGH_SAMPLES and site in self.inflight.holding_sites()
