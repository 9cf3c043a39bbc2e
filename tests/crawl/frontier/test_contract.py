"""What every frontier must do."""

from collections import deque
from random import Random

import pytest

from rrspider.crawl.frontier.base import DOUBTFUL, MAX_RETURNS, SITEMAP, End, Lead, Policy
from rrspider.crawl.frontier.sqlite import GlobalBestFirstFrontier, SqliteFrontier
from rrspider.state import State

SITE = "a.example"
SITES = (SITE, "b.example", "c.example")


@pytest.fixture(params=["sqlite", "redis"])
def make(request):
    """make(**policy) opens the frontier; called again, it opens the same one as a new process would."""
    return request.getfixturevalue(f"in_{request.param}")


@pytest.fixture
def in_sqlite(tmp_path):
    with State(tmp_path, write=True) as state:

        def opened(**policy):
            frontier = (GlobalBestFirstFrontier if policy.get("strategy") == "best" else SqliteFrontier)(
                state.db, Policy(**policy)
            )
            frontier.reclaim()
            return frontier

        yield opened


@pytest.fixture
def in_redis(redis):
    from rrspider.crawl.cluster.connection import RedisLink
    from rrspider.crawl.cluster.redis_frontier import RedisFrontier
    from rrspider.crawl.cluster.session import WorkerSession
    from rrspider.crawl.cluster.shard_leases import shard_of

    sessions = []

    def opened(**policy):
        session = WorkerSession(RedisLink(redis.url), "contract", Policy(**policy), lease=600)
        for earlier in sessions:
            earlier.flush()
        session.join("worker", former=sessions[-1].worker if sessions else "")
        sessions.append(session)
        for site in SITES:
            session.send("claim", shard_of(site))
        frontier = RedisFrontier(session)
        frontier.reclaim()
        return frontier

    return opened


def lead(name, site=SITE, **rest):
    return Lead(f"http://{site}/{name}", f"http://{site}/{name}", site, **rest)


def name_of(entry):
    return entry.lead.key.rpartition("/")[2]


def crawl(frontier, graph):
    frontier.add([lead("0")])
    order = []
    while entry := frontier.take(SITE):
        order.append(name_of(entry))
        frontier.add([lead(name) for name in graph[order[-1]]], entry)
        frontier.acknowledge(entry, End.FETCHED)
    return order


def drain(frontier, site=SITE):
    return [name_of(entry) for entry in iter(lambda: frontier.take(site), None)]


def random_graph(seed, size=40):
    rng, names = Random(seed), list(map(str, range(size)))
    return {name: rng.sample(names, rng.randint(2, 4)) for name in names}


def textbook(graph, strategy):
    """The lecture's pseudocode, and each page's depth when it is breadth-first."""
    depths, line = {}, deque([("0", 0)])
    while line:
        name, depth = line.popleft()
        if name not in depths:
            depths[name] = depth
            children = [(child, depth + 1) for child in graph[name]]
            line.extend(children) if strategy == "bfs" else line.extendleft(reversed(children))
    return depths


@pytest.mark.parametrize("strategy", ["bfs", "dfs"])
@pytest.mark.parametrize("seed", range(4))
def test_the_order_is_the_textbooks_on_a_graph_with_cross_links(make, strategy, seed):
    graph = random_graph(seed)
    assert crawl(make(strategy=strategy), graph) == list(textbook(graph, strategy))


@pytest.mark.parametrize("seed", range(6))
def test_depth_is_the_shortest_path_in_whatever_order_pages_come(make, seed):
    graph = random_graph(seed)
    near = {name for name, depth in textbook(graph, "bfs").items() if depth <= 3}
    assert sorted(crawl(make(strategy="dfs", max_depth=3), graph)) == sorted(near)


def test_best_first_follows_changing_priorities_and_is_fifo_among_equals(make):
    frontier = make(strategy="best")
    frontier.add([lead(name) for name in "abcde"], priorities={lead("d").key: 1})
    frontier.rerank({lead("c").key: 2, lead("a").key: -1, lead("unknown").key: 9})
    frontier.add([lead("e")], priorities={lead("e").key: 1})
    assert drain(frontier) == list("cdeba")


@pytest.mark.parametrize("strategy", ["bfs", "dfs", "best"])
def test_doubtful_leads_go_last_until_a_good_page_links_to_them(make, strategy):
    frontier = make(strategy=strategy)
    frontier.add([lead("junk", flags=DOUBTFUL), lead("saved", flags=DOUBTFUL), lead("good")])
    frontier.add([lead("saved")])
    assert drain(frontier) == ["saved", "good", "junk"]


def test_the_budget_counts_pages_and_takes_back_errors(make):
    frontier = make(max_pages=2)
    frontier.add([lead(name) for name in "abcd"])
    first, second = frontier.take(SITE), frontier.take(SITE)
    list(frontier.woken())
    assert frontier.take(SITE) is None
    frontier.acknowledge(first, End.SKIPPED)
    frontier.acknowledge(second, End.FETCHED)
    assert list(frontier.woken()) == [SITE] and not frontier.spent()
    frontier.acknowledge(frontier.take(SITE), End.FETCHED)
    assert frontier.spent() and make(max_pages=2).take(SITE) is None


def test_each_site_has_a_queue_and_a_budget_of_its_own(make):
    frontier = make(max_pages_per_site=1)
    frontier.add([lead("a"), lead("b"), lead("c", "b.example")])
    assert sorted(frontier.woken()) == [SITE, "b.example"]
    assert (drain(frontier), drain(frontier, "b.example")) == (["a"], ["c"])


def test_what_was_not_acknowledged_is_reclaimed_in_its_place(make):
    frontier = make()
    frontier.add([lead(name) for name in "abc"])
    frontier.take(SITE)
    frontier.acknowledge(frontier.take(SITE), End.FETCHED)
    frontier = make()
    frontier.add([lead("b"), lead("d")])
    assert frontier.queued() == 3
    assert drain(frontier) == list("acd")


def test_an_entry_that_is_put_back_keeps_its_place_and_its_tries(make):
    frontier = make()
    frontier.add([lead("a"), lead("b")])
    entry = frontier.take(SITE)
    entry.tries = 1
    frontier.put_back(entry)
    assert frontier.take(SITE) == entry


def test_a_redirect_takes_its_sources_place_and_depth(make):
    frontier = make(max_depth=0)
    frontier.add([lead("old"), lead("other")])
    entry = frontier.take(SITE)
    frontier.add([lead("new", hops=1)], entry)
    frontier.acknowledge(entry, End.MOVED)
    assert drain(frontier) == ["new", "other"]


def test_a_redirect_may_return_to_its_own_url_but_not_for_ever(make):
    frontier, visits = make(), 0
    frontier.add([lead("gate")])
    while entry := frontier.take(SITE):
        visits += 1
        frontier.add([lead("gate", hops=visits)], entry)
        frontier.acknowledge(entry, End.MOVED)
    assert visits == 1 + MAX_RETURNS


def test_a_sitemaps_pages_are_one_link_deep_and_keep_their_lastmod(make):
    frontier = make(max_depth=1)
    frontier.add([lead("map", flags=SITEMAP)])
    frontier.add([lead("listed", lastmod=5.0)], frontier.take(SITE))
    entry = frontier.take(SITE)
    assert (entry.depth, entry.lead.lastmod) == (1, 5.0)


@pytest.mark.parametrize("strategy", ["bfs", "dfs", "best"])
def test_a_very_long_list_of_links_keeps_its_order_and_follows_its_page_up(make, strategy):
    frontier, names = make(strategy=strategy, max_depth=1), [f"n{number}" for number in range(1100)]
    frontier.add([lead("home")])
    frontier.add([lead("index")], frontier.take(SITE))
    frontier.add([lead(name) for name in names], frontier.take(SITE))
    assert frontier.take(SITE) is None
    frontier.add([lead("index")])
    assert drain(frontier) == names


def test_best_first_spends_its_budget_on_the_better_site(make):
    frontier = make(strategy="best", max_pages=4)
    leads = [lead(name, site) for site in SITES[:2] for name in "abcdef"]
    frontier.add(leads, priorities={one.key: 5 if one.site == SITE else 1 for one in leads})
    assert len(list(frontier.woken())) == 2
    assert (drain(frontier, SITES[1]), drain(frontier)) == ([], list("abcd"))


@pytest.mark.parametrize("seed", range(9))
def test_both_frontiers_give_the_same_entries_whatever_happens(in_sqlite, in_redis, seed):
    policy = {"strategy": ("bfs", "dfs", "best")[seed % 3], "max_depth": (None, 3)[seed % 2]}
    policy["max_pages_per_site"] = 25 if seed > 5 else None
    history = random_history(in_sqlite(**policy), Random(seed))
    assert len(history) > 20
    assert random_history(in_redis(**policy), Random(seed)) == history


def random_history(frontier, rng):
    """Several requests at a time, which end in any order as pages, redirects, retries or errors."""

    def some_lead(**rest):
        return lead(rng.randrange(60), rng.choice(SITES), **rest)

    frontier.add([lead("seed", site) for site in SITES])
    history, under_way = [], []
    for _ in range(400):
        if len(under_way) < 4 and (entry := frontier.take(rng.choice(SITES))):
            history.append((entry.lead, entry.depth, entry.tries, frontier.queued()))
            under_way.append(entry)
        if not under_way or rng.random() < 0.3:
            continue
        entry, luck = under_way.pop(rng.randrange(len(under_way))), rng.random()
        if luck < 0.1:
            entry.tries += 1
            frontier.put_back(entry)
        elif luck < 0.2:
            frontier.add([some_lead(hops=entry.lead.hops + 1, flags=entry.lead.flags)], entry)
            frontier.acknowledge(entry, End.MOVED)
        else:
            flags = DOUBTFUL if luck > 0.9 else 0
            leads = list(dict.fromkeys(some_lead(flags=flags) for _ in range(6)))
            frontier.add(leads, entry, {one.key: rng.randrange(9) / 4 for one in leads[:3]})
            frontier.acknowledge(entry, End.SKIPPED if luck < 0.3 else End.FETCHED)
    return history
