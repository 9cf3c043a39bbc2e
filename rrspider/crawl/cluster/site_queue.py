"""The sites of a shared refresh. Each is one entry of the shared frontier, and has its pages in Redis."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from rrspider.crawl.cluster.redis_frontier import RedisFrontier
from rrspider.crawl.cluster.session import WorkerSession, name_of
from rrspider.crawl.cluster.shard_leases import ShardLeases
from rrspider.crawl.frontier.base import End, Entry, Lead

REFRESH = ":refresh"  # follows the crawl's id, in that of its refreshes
MAX_SITES = 64  # that a worker takes at a time
WHOLE = "whole"  # the name of a snapshot that a refresh has stored; a crawl's have the names of its workers


def note_holder(session: WorkerSession, site: str) -> None:
    """Note that this worker of a crawl has pages of a site, without which the site cannot be refreshed."""
    session.link.call("SADD", _holders_key(session), f"{name_of(session.worker)} {site}")


class SiteQueue:
    """A site that is taken stays with its worker until `finish`, or until that worker's lease ends."""

    def __init__(self, session: WorkerSession) -> None:
        self.taken: dict[str, Entry] = {}
        self._session = session
        self._frontier = RedisFrontier(session)
        self._leases = ShardLeases(session)
        self._ready: dict[str, None] = {}
        self._sown: set[str] = set()
        self._read: dict[str, list[str]] = {}  # by site, the names of the snapshots that it was restored from

    def offer(self, site: str, snapshot: bytes) -> bool:
        """Store the pages that this worker has from the crawl. Return whether Redis took them."""
        return self._store(site, snapshot, name_of(self._session.worker), [])

    def offered_all(self) -> None:
        key, mine = _holders_key(self._session), f"{name_of(self._session.worker)} "
        for holder in self._members(key):
            if holder.startswith(mine):
                self._session.link.call("SREM", key, holder)

    def sow(self, seeded: Iterable[str]) -> set[str]:
        """Queue the sites whose pages are all in Redis, and return those that wait for a worker's."""
        waiting = {holder.partition(" ")[2] for holder in self._members(_holders_key(self._session))}
        sites = {*seeded, *self._members(f"{self._session.prefix}sites")} - waiting - self._sown
        self._sown |= sites
        self._frontier.add([Lead(site, site, site) for site in sorted(sites)])
        return waiting

    def review(self) -> None:
        """Give up the shards that are to go and have no taken site, and claim those that are free."""
        self._leases.release(self.taken)
        self._leases.review()

    def take(self) -> list[str]:
        """Take some of this worker's sites."""
        self._ready |= dict.fromkeys(self._frontier.woken())
        for site in list(islice(self._ready, MAX_SITES)):
            del self._ready[site]
            if not self._leases.is_leaving(site) and (entry := self._frontier.take(site)):
                self.taken[site] = entry
        return list(self.taken)

    def snapshots(self, site: str) -> list[bytes]:
        stored = self._session.link.table(f"{self._session.prefix}pages:{site}")
        self._read[site] = [name.decode() for name in stored]
        return list(stored.values())

    def finish(self, site: str, snapshot: bytes) -> None:
        """Store the site as it is now, and acknowledge it in the same step. Its changes must be on the disk."""
        entry = self.taken.pop(site)
        self._store(site, snapshot, WHOLE, self._read.pop(site), entry)

    def _store(self, site: str, snapshot: bytes, name: str, replaced: list[str], entry: Entry | None = None) -> bool:
        session = self._session
        session.link.call("SET", f"{session.prefix}{session.round}:draft:{session.worker}", snapshot)
        session.send("store", site, name, replaced)
        if entry:
            self._frontier.acknowledge(entry, End.FETCHED)
        return bool(session.flush())

    def _members(self, key: str) -> list[str]:
        return [member.decode() for member in self._session.link.call("SMEMBERS", key)]


def _holders_key(session: WorkerSession) -> str:
    return f"rrspider:{session.crawl.removesuffix(REFRESH)}:holders"
