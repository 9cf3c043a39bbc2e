import re
from urllib.parse import urlencode

import pytest

from rrspider.crawl.frontier.traps import Traps
from tests.crawl.frontier.test_traps import SITE, a, card, crawl, products, prose, query

FORM = '<form method="post"><textarea name="text"></textarea></form>'


def product(path, extra=""):
    return f"<h1>Product</h1><p>{prose(path.split('/')[2].partition('?')[0])}</p>{extra}"


def tracker(hidden="state=closed", page_name="page", owners=6):
    """30 things in a list of three pages, and 25 more that only one filter shows."""
    name, value = hidden.split("=")

    def site(path):
        if path.startswith("/product/"):
            return product(path)
        if path == "/":
            return a("/issues")
        chosen = query(path)
        page = int(chosen.pop(page_name, 0))
        shown = list(range(30, 55) if chosen.get(name) == value else range(30))
        shown = [number for number in shown if chosen.get("owner", f"u{number % owners}") == f"u{number % owners}"]
        shown.sort(key=lambda number: prose((number, chosen.get("sort"))))
        options = [{"sort": by} for by in ("id", "age", "title")] + [{"owner": f"u{n}"} for n in range(owners)]
        links = [a(f"/issues?{urlencode(chosen | option)}") for option in [*options, {name: value}]]
        links += [a(f"/issues?{urlencode(chosen | {page_name: page + 1})}")] * (len(shown) > page * 10 + 10)
        return f"<aside>{''.join(links)}</aside><ul>{''.join(map(card, shown[page * 10 :][:10]))}</ul>"

    return site


@pytest.mark.parametrize("depth_first", [False, True])
@pytest.mark.parametrize(("hidden", "page_name"), [("state=closed", "page"), ("zustand=zu", "page"), ("s=x", "n")])
def test_orders_and_filters_end_but_the_only_way_to_some_things_is_kept(hidden, page_name, depth_first):
    kept, requests, cuts = crawl(tracker(hidden, page_name), depth_first=depth_first)
    assert products(kept) == list(range(55))
    assert requests < 115  # of 137 and more; 62 are needed
    assert "a trap: nothing new with ?sort=" in cuts


def test_a_filter_for_closed_things_is_tried_on_every_list():
    def site(path):
        if path.startswith("/product/"):
            return product(path)
        if path == "/":
            return "".join(a(f"/project/{number}") for number in range(9))
        start = 10 * int(path[9]) + 100 * (path == "/project/8?state=closed")
        return f"<ul>{''.join(map(card, range(start, start + 5)))}</ul>{a('?state=closed')}"

    assert 180 in products(crawl(site)[0])


@pytest.mark.parametrize("link", ["{}/reviews/add/", "{}?do=edit", "/login?next={}", "{}?replytocom=7"])
def test_the_form_of_each_thing_is_fetched_a_few_times(link):
    def site(path):
        if path == "/":
            return "".join(map(card, range(40)))
        if re.fullmatch(r"/product/\d+", path):
            return product(path, a(link.format(path)))
        return '<form><input type="password"></form>' if "login" in path else product(path, FORM)

    assert 41 < crawl(site)[1] <= 46
    assert crawl(site, Traps(exempt="add|edit|login|reply"))[1] == 81


@pytest.mark.parametrize("link", ["{}?tab=reviews", "{}/reviews"])
def test_a_tab_that_is_empty_on_most_things_is_kept(link):
    def site(path):
        if path == "/":
            return "".join(map(card, range(40)))
        if "reviews" not in path:
            return product(path, a(link.format(path)))
        return product(path, prose(path) if "/39" in path else "No reviews yet.")

    assert link.format("/product/39") in crawl(site)[0]


def test_an_id_among_other_parameters_is_kept_after_many_repeats():
    def address(shelf, number):
        return f"/index.php?route=product&lang=en&shelf={shelf}&id={number}"

    def site(path):
        if path == "/":
            shelves = [(1, range(30)), (2, range(30)), (3, range(30, 40))]
            return a("/index.php") + "".join(a(address(shelf, n)) for shelf, numbers in shelves for n in numbers)
        return prose(query(path).get("id"))

    assert {query(path).get("id") for path in crawl(site)[0]} == {None, *map(str, range(40))}


def test_a_later_process_remembers_what_was_dropped():
    crawl(tracker(), first := Traps())
    later = Traps(ended=first.families.ended)
    for path in ("/issues", "/issues?owner=new"):
        later.recall(SITE + path)
    assert later.cut(f"{SITE}/issues?owner=new&sort=age") == "a trap: nothing new with ?sort="
    assert later.cut(f"{SITE}/issues?owner=new") is None
    assert later.cut(f"{SITE}/issues?page=4") is None


def test_what_a_sitemap_lists_is_never_dropped():
    traps = Traps(ended=["shop.example /add"])
    traps.trust([f"{SITE}/a/add"])
    assert [bool(traps.cut(f"{SITE}/{name}/add")) for name in "ab"] == [False, True]
