"""Several workers in one process, a step at a time. Leases are ended by hand, so nothing depends on the clock."""

import json
import time
from unittest.mock import Mock

import pytest

pytest.importorskip("redis")

from rrspider.crawl.cluster.connection import RedisLink
from rrspider.crawl.cluster.handover import SharedTemplateStore
from rrspider.crawl.cluster.session import FORMAT, Heartbeat, MemberStatus, WorkerSession, crawl_id
from rrspider.crawl.cluster.worker_frontier import ENOUGH_SAMPLES, WorkerFrontier
from rrspider.crawl.frontier.base import End, Lead, Policy
from rrspider.errors import ArgumentError, UserError
from rrspider.state import State
from tests.harness.redis import RedisServer, free_port

SITE, OTHER = "a.example", "b.example"


class Worker:
    def __init__(self, redis, name, crawl="crawl", lease=600, **policy):
        self.redis = redis.client
        self.session = WorkerSession(RedisLink(redis.url), crawl, Policy(**policy), lease)
        self.session.join(name)
        self.crawler = Mock()
        self.share = WorkerFrontier(self.session, self.crawler)

    def key(self, name):
        return f"{self.session.prefix}{self.session.round}:{name}"

    def sow(self, sites=(SITE,), pages=3):
        self.share.add([lead(page, site) for site in sites for page in range(pages)])
        self.session.ask("sown")
        return self.look()

    def look(self):
        self.share.committed()
        self.share.review()
        return sorted(self.share.woken())

    def fetch(self, site=SITE, page=None):
        """With `page`, its items are still to come."""
        entry = self.share.take(site)
        self.share.acknowledge(entry, End.FETCHED)
        if page is not None:
            self.share.inflight.hold(entry, page)
        return entry

    def stall(self):
        self.redis.zadd(self.key("leases"), {self.session.worker: 0})


def lead(name, site=SITE):
    return Lead(f"http://{site}/{name}", f"http://{site}/{name}", site)


def test_a_page_comes_again_unless_its_items_were_committed(redis):
    a, b = Worker(redis, "a"), Worker(redis, "b")
    a.sow(pages=4)
    _, *unfinished = (a.fetch(page=number) for number in range(4))
    inflight = a.share.inflight
    assert inflight.send(0) and inflight.send(1) and inflight.send(2)
    inflight.sent(0)
    a.look()
    inflight.sent(1)
    a.stall()
    assert b.look() == [SITE]
    assert list(iter(lambda: b.share.take(SITE), None)) == unfinished


def test_an_evicted_worker_changes_nothing(redis, tmp_path):
    a, b = Worker(redis, "a"), Worker(redis, "b")
    a.sow()
    entry = a.fetch()
    a.stall()
    b.look()
    with State(tmp_path, write=True) as state:
        a.share.add([lead("late")], entry)
        a.share.committed()
        SharedTemplateStore(state, a.session, a.share.leases.owns, 1).save(SITE, f"{SITE}/late", {"run": 1})
        assert state.templates.sites() == [] == redis.client.keys("*templates*")
    assert not a.session.holds() and a.share.take(SITE) is None
    b.look()
    assert (b.session.totals.queued, b.session.totals.fetched) == (3, 0)
    a.session.rejoin()
    assert a.session.holds()


def test_a_site_is_handed_over_when_it_has_samples_and_nothing_open(redis):
    a = Worker(redis, "a")
    a.sow((SITE, OTHER), pages=20)
    a.fetch(SITE, page=100), a.fetch(OTHER, page=200)
    b = Worker(redis, "b")
    a.look()
    (site,) = filter(a.share.leases.is_leaving, (SITE, OTHER))
    assert a.look() == [site] and not a.crawler.hurry.called
    for _ in range(ENOUGH_SAMPLES - 1):
        a.fetch(site)
    assert a.share.take(site) is None
    a.look()
    a.crawler.hurry.assert_called_with(site)
    assert b.look() == []
    a.share.inflight.give_up_held()
    a.look()
    assert b.look() == [site] and b.share.take(site).lead == lead(ENOUGH_SAMPLES, site)


def test_a_dead_workers_part_of_the_budget_comes_back(redis):
    a, b = Worker(redis, "a", max_pages=2), Worker(redis, "b", max_pages=2)
    (ours,) = a.sow((SITE, OTHER))
    (theirs,) = b.look()
    a.fetch(ours, page=1), a.fetch(ours, page=2)
    assert b.share.take(theirs) is None and b.look() == []
    assert b.share.spent() and b.session.standing == MemberStatus.MEMBER
    a.stall()
    assert b.look() == [SITE, OTHER]
    b.fetch(theirs), b.fetch(ours)
    b.look()
    assert b.session.standing == MemberStatus.FINISHED


def test_a_call_whose_reply_was_lost_is_not_done_twice(redis):
    a = Worker(redis, "a")
    a.sow()
    run = a.session.link.run
    a.session.link.run = lambda *call: (run(*call), run(*call))[1]
    assert [a.share.take(SITE).lead for _ in range(3)] == [lead(page) for page in range(3)]


def test_when_redis_loses_its_last_moments_the_worker_starts_afresh(redis):
    a = Worker(redis, "a")
    a.sow(pages=1)
    entry = a.share.take(SITE)
    earlier = {key: redis.client.execute_command("DUMP", key, NEVER_DECODE=True) for key in redis.client.scan_iter()}
    a.share.add([lead("link")], entry)
    a.session.flush()
    redis.client.flushall()
    for key, value in earlier.items():
        redis.client.restore(key, 0, value)
    a.share.acknowledge(entry, End.FETCHED)
    a.look()
    assert a.session.standing == MemberStatus.EVICTED and a.session.totals.queued == 1


def test_a_late_joiner_joins_and_another_crawl_is_apart(redis):
    a = Worker(redis, "a")
    assert a.look() == [] and a.session.standing == MemberStatus.MEMBER  # no seeds yet is not the end
    a.sow()
    late, other = Worker(redis, "b"), Worker(redis, "c", crawl="another")
    assert (late.session.totals.sown, late.share.queued()) == (True, 3)
    assert (other.session.totals.sown, other.share.queued()) == (False, 0)
    assert crawl_id({"seeds": ["x"], "max_depth": 0}) != crawl_id({"seeds": ["x"]}) != crawl_id({"seeds": ["y"]})


def test_a_new_round_clears_the_last_and_its_sleepers_stay_out(redis):
    a, sleeper = Worker(redis, "a"), Worker(redis, "b")
    a.sow(pages=1)
    a.fetch()
    a.look()
    fresh = Worker(redis, "c")
    assert fresh.session.number == 2 and not redis.client.keys(a.key("*"))
    sleeper.session.rejoin()
    assert sleeper.session.standing == MemberStatus.FINISHED


def test_templates_keep_their_order_and_their_age_between_folders(redis, tmp_path):
    a, b = Worker(redis, "a"), Worker(redis, "b")
    with State(tmp_path / "a", write=True) as old, State(tmp_path / "b", write=True) as new:
        old.templates.save(SITE, "z", {"run": 4})
        template_store = SharedTemplateStore(old, a.session, a.share.leases.owns, run=5)
        template_store.offer()
        a.sow()
        template_store.save(SITE, "y", {"run": 5}), template_store.save(SITE, "z", {"run": 4, "more": "é"})
        a.session.leave()
        b.look()
        loaded = SharedTemplateStore(new, b.session, b.share.leases.owns, run=1).load(SITE)
        assert list(loaded.items()) == [("z", {"run": 0, "more": "é"}), ("y", {"run": 1})]
        assert new.templates.load(SITE) == loaded


def test_the_ranker_hears_of_urls_that_are_done(redis):
    a = Worker(redis, "a", strategy="best")
    a.sow()
    a.fetch()
    a.look()
    a.share.rerank({lead(0).key: 1, lead(1).key: 1})
    a.session.flush()
    assert a.share.done_elsewhere == [lead(0).key]


def test_a_busy_worker_renews_its_lease_and_a_blocked_one_stops(redis):
    a = Worker(redis, "a", lease=0.5)
    seconds, microseconds = redis.client.time()
    heartbeat = Heartbeat(a.session)

    def deadline():
        return redis.client.zscore(a.key("leases"), a.session.worker) / 1000 - seconds - microseconds / 1e6

    try:
        while deadline() < 2 and redis.client.time()[0] < seconds + 15:
            sum(range(500_000))
        assert deadline() >= 2
        time.sleep(0.5)
        last = deadline()
        time.sleep(0.5)
        assert deadline() == last
    finally:
        heartbeat.stop()


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda client: client.hset("rrspider:crawl:crawl", "format", FORMAT + 1), "from a newer rrspider"),
        (lambda client: client.flushall(), "has lost the crawl"),
        (lambda client: client.config_set("maxmemory", 1), "answers with an error: .*maxmemory"),
    ],
)
def test_a_redis_that_cannot_serve_is_an_error(redis, damage, words):
    a = Worker(redis, "a")
    damage(redis.client)
    try:
        with pytest.raises(UserError, match=words):
            a.sow()
    finally:
        redis.client.config_set("maxmemory", 0)


def test_a_redis_that_may_evict_our_keys_is_warned_of(redis, caplog):
    link = RedisLink(redis.url)
    try:
        for policy, size in [("allkeys-lru", 0), ("volatile-lru", "1gb"), ("allkeys-lfu", "1gb")]:
            redis.client.config_set("maxmemory-policy", policy, "maxmemory", size)
            link.warn_of_eviction()
    finally:
        redis.client.config_set("maxmemory-policy", "noeviction", "maxmemory", 0)
        link.close()
    (warning,) = caplog.messages
    assert "allkeys-lfu" in warning and "noeviction" in warning


def test_a_wrong_password_is_not_shown(tmp_path):
    server = RedisServer(tmp_path, password="right", keeps_data=False)
    try:
        with pytest.raises(UserError, match="password") as refusal:
            RedisLink(server.url.replace("right", "sesame")).run("key", json.dumps({}))
    finally:
        server.kill()
    assert "sesame" not in str(refusal.value)


@pytest.mark.parametrize("start", ["", "redis://:ses/ame@", "redis://:ses#ame@", "redis://:ses?ame@", "redis://:[ses@"])
def test_an_unclear_url_is_refused_and_not_shown(start):
    with pytest.raises(ArgumentError) as refusal:
        RedisLink(f"{start}127.0.0.1:{free_port()}")
    assert "ses" not in str(refusal.value)
