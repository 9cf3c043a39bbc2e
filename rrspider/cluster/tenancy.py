"""The shards that this worker has, and their passing to and from the others."""

from __future__ import annotations

import time
from collections.abc import Collection
from functools import partial

from rrspider.cluster.session import Session
from rrspider.cluster.shards import shard_of, spread


class Tenancy:
    def __init__(self, session: Session) -> None:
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
