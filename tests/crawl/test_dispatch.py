"""Politeness on a simulated clock. Nothing is sent anywhere."""

import time
from itertools import pairwise

import pytest

from rrspider.crawl.dispatcher import MAX_FAILURES, Dispatcher, Patience
from rrspider.crawl.failures import DownloadFailure, of_status
from rrspider.crawl.frontier.base import End, Lead, Policy
from rrspider.crawl.frontier.sqlite import SqliteFrontier
from rrspider.crawl.politeness import LIFETIME, PolitenessSettings, Rules, retry_after
from rrspider.state import State


class Bystander:
    """A follower that vetoes nothing and adds nothing."""

    def __getattr__(self, name):
        return lambda *arguments: None


class World:
    def __init__(self, state, sites, politeness):
        self.now, self.log, self.site_stats = 0.0, [], state.site_stats
        self.robots = lambda: (404, b"")
        self.latency = lambda site: 0.1
        self.trouble = lambda fetch: None
        frontier = SqliteFrontier(state.db, Policy())
        for site, pages in sites.items():
            frontier.add([Lead(f"http://{site}/{n}", f"http://{site}/{n}", site) for n in range(pages)])
        self.dispatcher = Dispatcher(frontier, Bystander(), state.site_stats, politeness, Patience(), lambda: self.now)

    def run(self):
        under_way = []
        while self.dispatcher.pending():
            while fetch := self.dispatcher.next():
                self.log.append((self.now, fetch))
                under_way.append((self.now + self.latency(fetch.entry.lead.site), len(self.log), fetch))
            under_way.sort(reverse=True)
            wait = self.dispatcher.wait()
            if under_way and (wait is None or under_way[-1][0] <= self.now + wait):
                self.now, _, fetch = under_way.pop()
                self._answer(fetch)
            elif wait is not None:
                self.now += wait + 1e-9
        return self

    def times(self, site):
        return [at for at, fetch in self.log if fetch.entry.lead.site == site and not fetch.robots]

    def gaps(self, site):
        return [round(later - earlier, 3) for earlier, later in pairwise(self.times(site))]

    def _answer(self, fetch):
        if trouble := self.trouble(fetch):
            self.dispatcher.failed(fetch, trouble)
        elif fetch.robots:
            self.dispatcher.robots_read(fetch, *self.robots())
        else:
            self.dispatcher.done(fetch, End.FETCHED, self.latency(fetch.entry.lead.site))


@pytest.fixture
def world(tmp_path):
    with State(tmp_path, write=True) as state:
        yield lambda sites, **politeness: World(state, sites, PolitenessSettings(**politeness))


def test_a_public_site_gets_a_request_a_second_and_loopback_no_delay(world):
    crawl = world({"a.example": 5, "127.0.0.1:81": 5}).run()
    assert crawl.gaps("a.example") == [1.0] * 4
    assert crawl.gaps("127.0.0.1:81") == [0.0] * 4


def test_a_site_that_slows_is_asked_less_often(world):
    crawl = world({"a.example": 3})
    crawl.latency = lambda site: 4.0
    assert crawl.run().gaps("a.example") == [6.0, 6.0]


def test_the_users_delay_wins_also_for_one_host(world):
    crawl = world({"a.example": 3, "b.example": 3}, delay=0.2, by_host={"www.b.example": {"delay": 5}}).run()
    assert (crawl.gaps("a.example"), crawl.gaps("b.example")) == ([0.2, 0.2], [5.0, 5.0])


@pytest.mark.parametrize("settings", [{"delay": 2}, {"concurrency": 1}, {"by_host": {"a.example": {"delay": 2}}}])
def test_asking_for_politeness_never_gives_less(world, settings):
    crawl = world({"a.example": 3}, **settings)
    crawl.latency = lambda site: 10.0
    assert crawl.run().gaps("a.example") == [15.0, 15.0]


def test_a_retry_after_date_without_a_zone_is_in_utc(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        seconds = retry_after("Fri Jan  2 00:01:00 1970", 86_400)
    time.tzset()
    assert seconds == 60


def test_a_group_for_a_part_of_our_name_is_not_ours():
    rules = Rules.read(200, b"User-agent: spider\nDisallow: /", "rrspider/1.0", 0)
    assert rules.refusal("http://a.example/") is None


def test_errors_slow_a_site_and_successes_let_it_recover(world):
    crawl = world({"a.example": 8})
    crawl.trouble = lambda fetch: of_status(503, [503], None) if len(crawl.log) in (3, 4) else None
    gaps = crawl.run().gaps("a.example")
    assert gaps[0] == gaps[-1] == 1.0 and 2 < gaps[1] < gaps[2]
    assert not crawl.site_stats["a.example"].skipped


def test_retry_after_pauses_that_site_alone(world):
    crawl = world({"a.example": 2, "b.example": 10})
    crawl.trouble = lambda fetch: (
        of_status(429, [429], 120) if fetch.url == "http://a.example/0" and not fetch.entry.tries else None
    )
    crawl.run()
    assert crawl.gaps("a.example")[0] >= 120 and crawl.times("b.example")[-1] < 11


def test_a_pause_of_a_day_gives_the_site_up_at_once(world):
    crawl = world({"a.example": 50})
    crawl.trouble = lambda fetch: None if fetch.robots else of_status(429, [429], 86_400)
    assert len(crawl.run().times("a.example")) == 1
    assert "RRSPIDER_MAX_PAUSE" in crawl.site_stats["a.example"].stopped


def test_a_dead_site_is_given_up_but_broken_pages_are_not_a_dead_site(world):
    crawl = world({"dead.example": 50, "broken.example": 15})
    troubles = {"dead.example": of_status(502, [], None), "broken.example": of_status(500, [], None)}
    crawl.trouble = lambda fetch: None if fetch.robots else troubles[fetch.entry.lead.site]
    crawl.run()
    assert (len(crawl.times("dead.example")), len(crawl.times("broken.example"))) == (MAX_FAILURES, 15)
    assert crawl.site_stats["dead.example"].skipped.total() == 50


def test_among_thirty_sites_a_huge_one_and_a_slow_one_cost_the_others_nothing(world):
    small = [f"s{number}.example" for number in range(28)]
    crawl = world({"huge.example": 500, "slow.example": 20, **dict.fromkeys(small, 20)})
    crawl.latency = lambda site: 30.0 if site == "slow.example" else 0.3
    crawl.run()
    assert max(crawl.times(site)[-1] for site in small) < 22


def test_robots_txt_is_read_again_after_a_day(world):
    crawl = world({"a.example": 4}, delay=LIFETIME / 3.5)
    crawl.robots = lambda: (200, b"User-agent: *\nDisallow: /" if crawl.now > LIFETIME else b"")
    assert len(crawl.run().times("a.example")) == 3
    assert crawl.site_stats["a.example"].skipped == {"forbidden by robots.txt": 1}


def test_the_old_rules_serve_while_robots_txt_is_unreachable(world):
    crawl = world({"a.example": 4}, delay=LIFETIME / 3.5)
    crawl.trouble = lambda fetch: DownloadFailure("timed out") if fetch.robots and crawl.now > LIFETIME else None
    assert len(crawl.run().times("a.example")) == 4


def test_our_own_group_in_robots_txt_wins_with_its_delay(world):
    crawl = world({"a.example": 4})
    crawl.robots = lambda: (200, b"User-agent: *\nDisallow: /\n\nUser-agent: RRSpider\nDisallow: /3\nCrawl-delay: 7")
    assert crawl.run().gaps("a.example") == [7.0, 7.0]
