"""Assigns shards to workers, and passes their leases from one worker to another."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Collection, Mapping
from functools import lru_cache, partial

from rrspider.crawl.cluster.session import WorkerSession, name_of

SHARDS = 1024  # as in script/keys.lua


@lru_cache(4096)
def shard_of(site: str) -> int:
    """Return the site's shard.

    >>> shard_of("shop.example")
    482
    """
    return int(hashlib.sha1(site.encode(), usedforsecurity=False).hexdigest()[:4], 16) % SHARDS


def spread(workers: Collection[str], owners: Mapping[int, str], busy: Collection[int]) -> dict[int, str]:
    """Return a worker for each shard that has work. A shard stays where it is unless the shares are lopsided."""
    shares: dict[str, list[int]] = {worker: [] for worker in sorted(workers)}
    free: list[int] = []
    for shard in sorted(busy):
        shares.get(owners.get(shard, ""), free).append(shard)
    while free:
        _move(free, "", shares, min(shares, key=lambda worker: len(shares[worker])))
    if is_lopsided([len(share) for share in shares.values()]):
        while True:
            poorest, *_, richest = sorted(shares, key=lambda worker: len(shares[worker]))
            if len(shares[richest]) - len(shares[poorest]) <= 1:
                break
            _move(shares[richest], richest, shares, poorest)
    return {shard: worker for worker, share in shares.items() for shard in share}


def is_lopsided(shares: Collection[int]) -> bool:
    """Return whether the shares differ enough to move a shard.

    A move costs a site a pause and what its worker knew of its traps and copies, so a small gain is not worth it.

    >>> is_lopsided([8, 0]), is_lopsided([8, 4]), is_lopsided([8, 5]), is_lopsided([1, 0])
    (True, True, False, False)
    """
    return max(shares) >= max(2 * min(shares), min(shares) + 2)


def _move(shards: list[int], giver: str, shares: dict[str, list[int]], taker: str) -> None:
    """Move one shard to the taker.

    Chosen by a hash, so that from one crawl to the next a site tends to end up in the same state folder.
    """
    wanted, kept = _likings(name_of(taker)), _likings(name_of(giver))
    shard = max(shards, key=lambda one: wanted[one] - kept[one])
    shards.remove(shard)
    shares[taker].append(shard)


@lru_cache(SHARDS)
def _likings(name: str) -> bytes:
    return hashlib.shake_128(name.encode()).digest(SHARDS) if name else bytes(SHARDS)


class ShardLeases:
    def __init__(self, session: WorkerSession) -> None:
        self.owned: set[int] = set()
        self.leaving: set[int] = set()  # nothing more is taken from them, and they go once nothing of theirs is open
        self._session = session
        self._map = -1

    def owns(self, site: str) -> bool:
        return shard_of(site) in self.owned

    def is_leaving(self, site: str) -> bool:
        return shard_of(site) in self.leaving

    def review(self) -> None:
        """Look at the workers and their shards, claim what falls to this one, and mark what should go."""
        session = self._session
        # After an outage the others have had no chance to renew their leases.
        found = session.ask("survey", self._map, time.monotonic() - session.link.recovered_at > session.lease)
        if not found:
            return
        self._map, workers, pairs, busy = found
        pairs = list(pairs)
        owners = dict(zip(map(int, pairs[::2]), pairs[1::2], strict=True))
        for shard, worker in spread(workers, owners, list(map(int, busy))).items():
            if worker == session.worker and shard not in owners:
                session.send("claim", shard, then=partial(self._claimed, shard))
            elif worker != session.worker and shard in self.owned:
                self.leaving.add(shard)
        session.flush()

    def release(self, open_sites: Collection[str]) -> set[int]:
        """Give up, and return, the leaving shards that have none of these sites."""
        gone = self.leaving - set(map(shard_of, open_sites))
        for shard in gone:
            self._session.send("release", shard)
        self.leaving -= gone
        self.owned -= gone
        return gone

    def _claimed(self, shard: int, granted: bool) -> None:
        if granted:
            self.owned.add(shard)
