"""Which worker should have which shard. Each works it out for itself, and from one map they all get one answer."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Mapping
from functools import lru_cache

from rrspider.cluster.session import name_of

SHARDS = 1024  # as in script/keys.lua


@lru_cache(4096)
def shard_of(site: str) -> int:
    """
    >>> shard_of("shop.example")
    482
    """
    return int(hashlib.sha1(site.encode(), usedforsecurity=False).hexdigest()[:4], 16) % SHARDS


def spread(workers: Collection[str], owners: Mapping[int, str], busy: Collection[int]) -> dict[int, str]:
    """A worker for each shard that has work. A shard stays where it is unless the shares are lopsided."""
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
    """A move costs a site a pause and what its worker knew of its traps and copies, so a small gain is not worth it.

    >>> is_lopsided([8, 0]), is_lopsided([8, 4]), is_lopsided([8, 5]), is_lopsided([1, 0])
    (True, True, False, False)
    """
    return max(shares) >= max(2 * min(shares), min(shares) + 2)


def _move(shards: list[int], giver: str, shares: dict[str, list[int]], taker: str) -> None:
    """Chosen by a hash, so that from one crawl to the next a site tends to end up in the same state folder."""
    wanted, kept = _likings(name_of(taker)), _likings(name_of(giver))
    shard = max(shards, key=lambda one: wanted[one] - kept[one])
    shards.remove(shard)
    shares[taker].append(shard)


@lru_cache(SHARDS)
def _likings(name: str) -> bytes:
    return hashlib.shake_128(name.encode()).digest(SHARDS) if name else bytes(SHARDS)
