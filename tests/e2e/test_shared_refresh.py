"""A refresh by several workers on one Redis, each with the folder that it had in the crawl."""

import signal

import pytest

from tests.e2e.test_cluster import ONE_AT_A_TIME, SHORT_LEASE, Crawl, Gate, until
from tests.e2e.test_like import workshop
from tests.harness.pages import listing, product, shop
from tests.harness.site import Reply

PRODUCTS = 8


@pytest.fixture
def crawled(serve, shell, redis):
    """Two workers, each with a part of the pages of four shops."""
    shared = Crawl(shell, redis, [serve(shop(PRODUCTS)) for _ in range(4)], SHORT_LEASE | ONE_AT_A_TIME, {})
    for name, requests in (("a", 2 * PRODUCTS), ("b", 0)):
        shared.start(name, CLOSESPIDER_PAGECOUNT=requests)
        shared.finish(name)
    assert shared.fed("a") and shared.fed("b")
    yield shared
    for process in shared.workers.values():
        process.kill()


def start(shared, name, **more):
    settings = shared.settings | {"RRSPIDER_STATE": name, "USER_AGENT": name} | more
    words = [word for pair in settings.items() for word in ("-s", "{}={}".format(*pair))]
    shared.workers[name] = shared.shell.start("crawl", "refresh", "-a", "changes=things", "-O", f"{name}.jsonl", *words)


def refresh(shared, names="ab"):
    for name in names:
        start(shared, name)
    for name in names:
        shared.finish(name)
    return told(shared, names)


def told(shared, names):
    return sorted((item["url"], item["change"]) for name in names for item in shared.shell.items(f"{name}.jsonl"))


def edit(sites):
    """Change, remove and add a product on each site, and return the changes that are due."""
    for site in sites:
        site.routes["/p/2"] = product(2).replace("£12.50", "£3.00")
        site.routes |= {"/p/3": Reply(status=404), "/p/40": product(40)}
        site.routes["/"] = listing([1, 2, *range(4, PRODUCTS + 1), 40]).replace("£12.50", "£3.00")
    changes = {"/p/2": "changed", "/p/3": "gone", "/p/40": "new"}
    return sorted((site.url(path), change) for site in sites for path, change in changes.items())


def test_every_change_is_told_once_whichever_worker_comes_next(crawled):
    due = edit(crawled.sites)
    assert refresh(crawled) == due
    assert refresh(crawled, "a") == []
    crawled.sites[0].routes["/p/40"] = product(40).replace("£50.50", "£1.00")
    assert refresh(crawled, "b") == [(crawled.sites[0].url("/p/40"), "changed")]


@pytest.mark.slow
def test_the_changes_of_a_killed_worker_are_told_by_the_other(crawled):
    due, gate = edit(crawled.sites), Gate(crawled.sites, "/p/2")
    seen = [len(site.log) for site in crawled.sites]

    def at_the_gate():
        hits = (hit for site, before in zip(crawled.sites, seen, strict=True) for hit in site.log[before:])
        return [hit.headers["User-Agent"] for hit in hits if hit.path == "/p/2"]

    for name in "ab":
        start(crawled, name)
    until(at_the_gate)
    victim = at_the_gate()[0]
    crawled.workers[victim].send_signal(signal.SIGKILL)
    gate.opened.set()
    survivor = "ab".replace(victim, "")
    crawled.finish(survivor)
    assert told(crawled, survivor) == due
    assert refresh(crawled, victim) == refresh(crawled) == []


def test_a_site_whose_pages_are_with_an_absent_worker_is_named(crawled):
    due = edit(crawled.sites)
    start(crawled, "a", RRSPIDER_REDIS_PATIENCE=1)
    assert "Not refreshed, as a worker of the crawl has not brought its pages" in crawled.finish("a")
    first = told(crawled, "a")
    assert sorted(first + refresh(crawled, "b")) == due


def test_an_example_holds_for_the_worker_that_takes_over_and_in_the_refresh(serve, shell, redis):
    site = serve(workshop())
    shared = Crawl(shell, redis, [site], SHORT_LEASE | ONE_AT_A_TIME, {"like": site.url("/p/3")})
    for name, requests in (("a", 14), ("b", 0)):
        shared.start(name, CLOSESPIDER_PAGECOUNT=requests)
        shared.finish(name)
    fed = [{item["url"] for item in shell.items(f"{name}.jsonl")} for name in "ab"]
    assert all(fed) and fed[0] | fed[1] == {site.url(f"/p/{n}") for n in range(1, 21)}
    site.routes |= {"/goods?page=3": listing(range(17, 22)), "/p/21": product(21)}
    assert refresh(shared) == [(site.url("/p/21"), "new")]
