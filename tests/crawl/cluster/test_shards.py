from collections import Counter
from random import Random

import pytest

pytest.importorskip("redis")

from rrspider.crawl.cluster.shard_leases import SHARDS, is_lopsided, spread


@pytest.mark.parametrize("seed", range(20))
def test_every_busy_shard_gets_a_live_worker_and_the_result_is_stable(seed):
    rng = Random(seed)
    workers = [f"w{number}.id" for number in range(rng.randint(1, 6))]
    busy = rng.sample(range(SHARDS), rng.randint(0, 60))
    owners = {shard: rng.choice([*workers[:2], "dead.id"]) for shard in busy if rng.random() < 0.8}
    plan = spread(workers, owners, busy)
    shares = Counter(plan.values())
    assert set(plan) == set(busy) and set(shares) <= set(workers)
    assert not is_lopsided([shares[worker] for worker in workers])
    assert spread(workers[::-1], owners, busy[::-1]) == spread(workers, plan, busy) == plan


def test_a_newcomer_gets_its_share_and_nothing_else_moves():
    before = spread(["a.1", "b.1"], {}, range(30))
    after = spread(["a.1", "b.1", "c.1"], before, range(30))
    assert [worker for shard, worker in after.items() if worker != before[shard]] == ["c.1"] * 10


def test_sites_end_up_in_the_same_folders_whichever_worker_starts_first():
    one, other = (spread(["a.1", "b.1"], dict.fromkeys(range(40), first), range(40)) for first in ("a.1", "b.1"))
    assert sum(one[shard] == other[shard] for shard in one) >= 38
