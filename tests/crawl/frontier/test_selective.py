import json

import pytest

from rrspider.crawl.frontier.base import End, Lead, Policy
from rrspider.crawl.frontier.selective import (
    FRONT_RUNNERS,
    CandidateUrlTable,
    SelectiveRanker,
    Yield,
    likely_richness,
    values_of,
)
from rrspider.crawl.frontier.sqlite import GlobalBestFirstFrontier
from rrspider.parsing.documents import parse
from rrspider.state import State
from tests.harness import pages

SITE = "http://a.example"


@pytest.fixture
def state(tmp_path):
    with State(tmp_path, write=True) as opened:
        yield opened


def urls(folder, count, site=SITE):
    return [f"{site}/{folder}/{number}" for number in range(count)]


def visit(ranker, key, fields, links=()):
    moved = ranker.taken(key) | ranker.rank(key, links, fields)
    ranker.harvested(key, fields)
    return moved


def test_a_product_looks_richer_than_a_list_of_links():
    assert likely_richness(parse(pages.product(1))) > likely_richness(parse(pages.listing(range(30))))


def test_a_tree_of_poor_pages_is_followed_further_down_than_a_chain_of_them():
    def visited(times, fields, finds):
        return Yield(times, items=times, fields=times * fields, finds=finds)

    values = values_of(
        {
            "article": visited(300, 5, {}),
            "branch": visited(12, 2, {"branch": 3.0}),
            "archive": visited(12, 2, {"archive": 1.0}),
        }
    )
    assert values["branch"] > values["article"] + 2 > values["archive"]


def test_the_lists_that_lead_to_rich_pages_come_before_middling_pages():
    finds = {"menu": {"list": 3}, "list": {"product": 20, "list": 1}, "product": {}, "post": {"post": 2}}
    fields = {"menu": 1, "list": 2, "product": 12, "post": 6}
    values = values_of({shape: Yield(50, 50 * fields[shape], finds=finds[shape]) for shape in finds})
    assert sorted(values, key=values.get) == ["post", "menu", "list", "product"]


def test_a_change_of_mind_moves_few_urls_however_many_are_queued(state):
    ranker = SelectiveRanker(CandidateUrlTable(state.db))
    priorities = ranker.rank(None, urls("post", 5000) + urls("product", 5000))
    for number in range(20):
        for folder, fields in (("post", 3), ("product", 12)):
            moved = visit(ranker, f"{SITE}/{folder}/{number}", fields)
            assert len(moved) <= 3 * FRONT_RUNNERS
            priorities |= moved
            del priorities[f"{SITE}/{folder}/{number}"]
    assert "/product/" in max(priorities, key=priorities.get)


def test_well_linked_pages_and_new_hosts_come_first_also_after_a_restart(state):
    ranker = SelectiveRanker(CandidateUrlTable(state.db))
    ranker.rank(None, urls("product", 100))
    for key in urls("product", 10):
        visit(ranker, key, 10, [f"{SITE}/product/77"])
    ranker = SelectiveRanker(CandidateUrlTable(state.db), json.loads(json.dumps(ranker.to_json())))
    priorities = visit(ranker, f"{SITE}/product/10", 10, ["http://b.example/"])
    assert sorted(priorities, key=priorities.get)[-2:] == [f"{SITE}/product/77", "http://b.example/"]


def drain(frontier):
    """Sites take turns, as in a crawl."""
    taken, awake = [], []
    while awake := list(dict.fromkeys([*awake, *frontier.woken()])):
        if entry := frontier.take(site := awake.pop(0)):
            taken.append(entry.lead.site)
            frontier.acknowledge(entry, End.FETCHED)
            awake.append(site)
    return taken


@pytest.mark.parametrize(
    ("good", "each", "expected"), [(50, None, (20, 0)), (5, None, (5, 15)), (50, 12, (12, 8)), (50, 7, (7, 7))]
)
def test_a_budget_goes_to_the_best_urls_of_all_sites_and_is_used_up(state, good, each, expected):
    frontier = GlobalBestFirstFrontier(state.db, Policy("best", max_pages=20, max_pages_per_site=each), window=6)
    for site, count, priority in (("poor", 50, 1), ("good", good, 2)):
        keys = urls("p", count, f"http://{site}")
        frontier.add([Lead(key, key, site) for key in keys], priorities=dict.fromkeys(keys, priority))
    taken = drain(frontier)
    assert (taken.count("good"), taken.count("poor")) == expected
