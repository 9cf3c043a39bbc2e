"""The first refresh after a migration tells the site's changes, and not what the earlier release had missed."""

import json
from urllib.parse import parse_qsl

import pytest

from rrspider.parsing.urls import key_of
from rrspider.state import State
from tests.harness.earlier import as_stored_before
from tests.harness.pages import listing, name_of, page, product, shop
from tests.harness.site import Reply, redirect


def refreshed(shell, *words):
    shell.run("crawl", "refresh", "-O", "changes.jsonl", *words)
    return shell.items("changes.jsonl")


@pytest.mark.parametrize("home_changes", [False, True])
def test_links_that_were_not_followed_give_no_new_pages(serve, shell, home_changes):
    site = serve(shop(6, ["/old"]))
    shell.crawl(site.url())
    as_stored_before(shell, unreached=[site.url("/old")])
    site.routes |= {"/old": redirect("/p/20"), "/p/20": product(20, ["/p/21", "/p/7"]), "/p/21": product(21)}
    site.routes["/p/2"] = product(2).replace("£12.50", "£9.00")
    if home_changes:
        site.routes |= shop(7, ["/old"]) | {"/p/2": site.routes["/p/2"]}
    wanted = {("changed", "/p/2")} | ({("changed", "/"), ("new", "/p/7")} if home_changes else set())
    assert {(one["change"], one["url"].removeprefix(site.origin)) for one in refreshed(shell)} == wanted

    site.routes["/p/21"] = product(21, ["/p/22"]).replace("£31.50", "£9.00")
    site.routes["/p/22"] = product(22)
    told = {(one["change"], one["url"].removeprefix(site.origin)) for one in refreshed(shell)}
    assert told == {("changed", "/p/21"), ("new", "/p/22")}


def test_a_page_stored_under_a_misresolved_url_is_not_new_under_the_right_one(serve, shell):
    def home(*links):
        html = page("Welcome", "".join(f'<p><a href="{link}">Tea</a></p>' for link in links))
        return Reply(html.encode("cp1251"), type="text/html; charset=windows-1251")

    site = serve({"/": home("s?q=ч", "a//b")})
    shell.crawl(site.url())
    right = ["/s?q=%F7", "/a//b"]
    as_stored_before(shell, unreached=[key_of(site.url(path)) for path in right])
    site.routes |= {path: product(number) for number, path in enumerate([*right, "/a//c"])}
    site.routes["/"] = home("s?q=ч", "a//b", "a//c")
    assert [item["url"] for item in refreshed(shell) if item["change"] == "new"] == [site.url("/a//c")]


@pytest.mark.parametrize("items", ["pages", "records"])
def test_the_rest_of_a_list_is_not_new_but_a_row_before_it_is(serve, shell, items):
    stock = list(range(1, 14))

    def grid(hit):
        number = int(dict(parse_qsl(hit.body.decode())).get("page", 1))
        button = f'<form method="post"><button name="page" value="{number + 1}">Next</button></form>'
        html = listing(stock[number * 5 - 5 : number * 5]).replace("</main>", button * (number < 3) + "</main>")
        return Reply(html, 304 if hit.headers["If-None-Match"] else 200, {"ETag": "1"})

    site = serve({f"/p/{number}": product(number) for number in range(1, 16)} | {"/": grid})
    shell.crawl(site.url(), items=items, settings={"RRSPIDER_MAX_LOADS": 0})
    as_stored_before(shell, paged=False)
    stock.insert(0, 14)
    changes = refreshed(shell)
    assert {one["url"] for one in changes} == {site.url(), site.url("/p/14")} and len(changes) == 2
    (listed,) = (one for one in changes if one["url"] == site.url())
    rows = [listed["data"]] if items == "records" else next(iter(listed["rows"].values()))["added"]
    assert [row["title"] for row in rows] == [name_of(14)]

    stock.append(15)
    assert len(refreshed(shell)) == 2


def test_json_that_was_read_as_a_document_moves_to_its_endpoint(serve, shell):
    records = [{"id": number, "name": name_of(number)} for number in range(4)]
    site = serve({"/goods": Reply(" ".join(map(name_of, range(9))), type="text/plain")})
    shell.crawl(site.url("/goods"))
    body = json.dumps(records).encode()
    site.routes["/goods"] = Reply(body, type="application/json")
    with State(shell.folder / ".rrspider", write=True) as state:
        row = state.pages.get(site.url("/goods"))
        headers = {"content-type": "application/json"}
        state.pages.put(row.key, row.url, body, fetched_at=row.fetched_at, headers=headers, run=row.run)
        state.pages.settle(row.id, row.template, 0, state.pages.items(row.id))
    as_stored_before(shell, paged=False)
    assert refreshed(shell) == []
    shell.run("extract", "-O", "items.jsonl")
    assert [item["template"] for item in shell.items()] == [f"{site.host}/goods.json"]
