import re
import sqlite3
import zlib
from contextlib import closing
from itertools import count

import pytest

from tests.harness import pages
from tests.harness.site import Reply, redirect

RUNS = count()
NO_RETRIES = ("-s", "RETRY_TIMES=0")


def refresh(shell, site, *words, out=None):
    """Returns the changes by path, and the summary. The site's log holds this refresh alone."""
    site.log.clear()
    out = out or f"changes-{next(RUNS)}.jsonl"
    summary = shell.run("crawl", "refresh", "-o", out, *words).stderr
    return [item | {"url": item["url"].removeprefix(site.origin)} for item in shell.items(out)], summary


def told(items):
    return sorted((item["change"], item["url"]) for item in items)


def serve_with_tags(serve, routes, *, honour=True, tag_of=lambda html: f'"{zlib.crc32(html.encode())}"'):
    def answer(hit):
        reply = routes.get(hit.path, Reply("Not found", 404))
        if not isinstance(reply, str):
            return reply
        current = honour and hit.headers.get("If-None-Match") == tag_of(reply)
        return Reply("" if current else reply, 304 if current else 200, {"ETag": tag_of(reply)})

    site = serve()
    site.fallback = answer
    return site


def reprice(routes, path, old, new="£1.00"):
    assert old in routes[path]
    routes[path] = routes[path].replace(old, new)


def test_new_changed_and_gone_pages_are_told_once(serve, shell):
    routes = pages.shop(12, ["/private"])
    site = serve_with_tags(serve, routes)
    shell.crawl(site.url(), deny="private")
    ids = {item["url"].removeprefix(site.origin): item["id"] for item in shell.items()}
    reprice(routes, "/p/1", "£11.50")
    routes |= pages.shop(13, ["/private", "/private-too", "/late"]) | {
        "/p/1": routes["/p/1"],
        "/late": Reply(status=503),
    }
    routes |= {"/p/2": Reply(status=410), "/p/3": Reply(status=503), "/p/4": Reply(status=403)}
    routes |= {"/p/5": redirect("/p/7", 302), "/p/6": redirect("/", 301)}
    routes["/p/7"] = pages.page("Sign in", '<form><input name="user"><input type="password"></form>')
    items, summary = refresh(shell, site, *NO_RETRIES)
    assert told(items) == [("changed", "/"), ("changed", "/p/1"), ("gone", "/p/2"), ("gone", "/p/6"), ("new", "/p/13")]
    assert all(item["id"] == ids[item["url"]] for item in items if item["change"] != "new")
    assert next(item["diff"] for item in items if item["url"] == "/p/1") == {"price": ["£11.50", "£1.00"]}
    assert not any("private" in path for path in site.paths())
    assert re.search(r"freshness \d+% -> \d+%, mean age [\d.]+ -> [\d.]+ days", summary)

    routes |= {f"/p/{number}": pages.product(number) for number in (2, 3, 4, 5, 7)} | {"/late": pages.product(50)}
    assert told(refresh(shell, site)[0]) == [("new", "/late"), ("new", "/p/2")]
    items, summary = refresh(shell, site)
    assert items == []
    assert "no changes" in summary


def test_only_a_page_whose_bytes_have_changed_is_judged_again(serve, shell):
    routes = pages.shop(6)
    routes["/p/1"] = routes["/p/2"] = pages.page("404 Not Found", "<h1>Not Found</h1><p>This page does not exist.</p>")
    routes["/p/2"] += " "
    site = serve(routes)
    shell.run("crawl", "site", "-a", f"seeds={site.url()}", "-s", "RRSPIDER_SPAM_ENABLED=0")
    routes["/p/2"] += " "
    _, log = refresh(shell, site, "-s", "RRSPIDER_SPAM_ENABLED=1", "-L", "DEBUG")
    assert re.findall(r"Dropped as junk.*(/p/\d)", log)[:1] == ["/p/2"]
    assert not re.search(r"Dropped as junk.*/p/1", log)


def test_adverts_timestamps_and_tokens_are_no_change(serve, shell):
    routes, loads = pages.shop(12), count()

    def answer(hit):
        load = next(loads)
        stamp = f"2031-05-03 10:{load // 59:02}:{load % 59 + 1:02}"
        noise = f'</table><p class="tip">Try our {pages.name_of(1000 + load)} today</p><p class="stamp">{stamp}</p>'
        noise += f'<input type="hidden" name="csrf" value="{load:032x}">'
        return routes[hit.path].replace("</table>", noise) if hit.path in routes else Reply(status=404)

    site = serve()
    site.fallback = answer
    shell.crawl(site.url())
    assert "Try our" in str(shell.items())
    reprice(routes, "/p/3", "£13.50")
    items, _ = refresh(shell, site)
    assert [(item["url"], item["diff"]) for item in items] == [("/p/3", {"price": ["£13.50", "£1.00"]})]
    assert refresh(shell, site, "-a", "max_pages=13")[0] == []
    assert len(site.paths()) == 13


def test_a_constant_that_varies_is_a_change_on_that_page_alone(serve, shell):
    routes = {
        path: html.replace("<table>", '<p class="stock">In stock</p><table>') for path, html in pages.shop(25).items()
    }
    site = serve(routes)
    shell.crawl(site.url())
    routes |= {path: f"{html}<!-- 2 -->" for path, html in routes.items()}
    reprice(routes, "/p/2", "In stock", "Sold out")
    items, _ = refresh(shell, site)
    assert [(item["url"], *item["diff"].values()) for item in items] == [("/p/2", ["In stock", "Sold out"])]


def test_a_redesign_is_no_change(serve, shell):
    routes = pages.shop(25)
    site = serve(routes)
    shell.crawl(site.url())
    reprice(routes, "/p/3", "£13.50")
    tags = {"div": "section", "p": "div", "table": "dl", "th": "dt", "td": "dd", "tr": "div"}
    for path in routes.keys() - {"/"}:
        html = re.sub(r"(</?)(\w+)", lambda tag: tag[1] + tags.get(tag[2], tag[2]), routes[path])
        routes[path] = html.replace('class="', 'class="v2-')
    items, _ = refresh(shell, site)
    assert [(item["url"], item["diff"]) for item in items] == [("/p/3", {"price": ["£13.50", "£1.00"]})]


def shelves(numbers):
    paths = [f"/list/{page}" for page in range(4)]
    return {path: pages.listing(numbers[page * 8 :][:8], paths) for page, path in enumerate(paths)}


def records(items):
    return sorted((item["change"], int(re.search(r"no\. (\d+)", str(item["data"]))[1])) for item in items)


def test_records_are_followed_from_list_to_list(serve, shell):
    site = serve(shelves(range(1, 32)) | {"/admin": Reply(status=403)})  # which keeps no record from being gone
    site.routes["/list/0"] += '<a href="/admin">Staff</a>'
    shell.crawl(site.url("/list/0"), items="records", deny="/p/")
    numbers = [40, 41, *(number for number in range(1, 32) if number != 20)]
    site.routes |= shelves(numbers)
    reprice(site.routes, "/list/1", "£18.50")  # it was on the first page
    reprice(site.routes, "/list/0", "£11.50")
    items, _ = refresh(shell, site)
    assert records(items) == [("changed", 1), ("changed", 8), ("gone", 20), ("new", 40), ("new", 41)]
    assert sorted(item["diff"]["price"][0] for item in items if "diff" in item) == ["£11.50", "£18.50"]

    numbers = [*numbers[2:], 40]  # 41 is gone, and 40 has moved to a list that is down
    site.routes |= shelves(numbers) | {"/list/3": Reply(status=503)}
    items, summary = refresh(shell, site, *NO_RETRIES)
    assert records(items) == [("changed", 1), ("changed", 8)]
    assert "not reached: 2" in summary
    site.routes |= shelves(numbers)
    assert records(refresh(shell, site)[0]) == [("gone", 41)]


@pytest.mark.parametrize("truthful", [True, False])
def test_head_is_used_where_conditions_are_ignored_and_validators_are_true(serve, shell, truthful):
    routes = pages.shop(20)
    site = serve_with_tags(serve, routes, honour=False, **({} if truthful else {"tag_of": lambda html: '"1"'}))
    shell.crawl(site.url())
    for number in (1, 2):
        reprice(routes, f"/p/{number}", f"£1{number}.50")
        assert told(refresh(shell, site)[0]) == [("changed", f"/p/{number}")]
    heads = sum(hit.method == "HEAD" for hit in site.log)
    assert heads >= 18 if truthful else heads == 0
    if truthful:
        usual, site.fallback = site.fallback, lambda hit: Reply(status=404) if hit.method == "HEAD" else usual(hit)
        assert refresh(shell, site)[0] == []


def test_a_budget_goes_to_the_pages_that_change_on_whichever_site(serve, shell):
    busy, quiet = serve(pages.shop(10)), serve(pages.shop(10))
    shell.crawl(f"{busy.url()},{quiet.url()}")
    with closing(sqlite3.connect(shell.folder / ".rrspider/state.sqlite")) as db, db:
        db.execute("UPDATE pages SET fetched_at = fetched_at - 7 * 86400")
        for page, key in db.execute("SELECT id, key FROM pages").fetchall():
            changed = key in [busy.url(f"/p/{number}") for number in (2, 4, 6, 8)]
            db.executemany("INSERT INTO visits VALUES (?, ?, 7, ?)", [(page, week, changed) for week in range(8)])
    quiet.log.clear()
    items, summary = refresh(shell, busy, "-a", "max_pages=4")
    assert (items, sorted(busy.paths()), quiet.paths()) == ([], ["/p/2", "/p/4", "/p/6", "/p/8"], [])
    before, after = map(int, re.search(r"freshness (\d+)% -> (\d+)%", summary).groups())
    assert after > before + 20


def test_lastmod_is_a_hint_and_no_more(serve, shell):
    def sitemap(dates):
        entries = (f"<url><loc>{site.url(path)}</loc><lastmod>{date}</lastmod></url>" for path, date in dates.items())
        site.routes["/sitemap.xml"] = Reply(f"<urlset>{''.join(entries)}</urlset>", type="text/xml")

    site = serve(pages.shop(10))
    dates = dict.fromkeys(site.routes, "2001-01-01")
    sitemap(dates)
    shell.crawl(site.url())
    reprice(site.routes, "/p/5", "£15.50")
    reprice(site.routes, "/p/9", "£19.50")
    site.routes["/p/30"] = pages.product(30)
    sitemap(dates | {"/p/9": "2999-01-01", "/p/30": "2001-01-01"})
    assert told(refresh(shell, site, "-a", "max_pages=2")[0]) == [("changed", "/p/9"), ("new", "/p/30")]
    assert told(refresh(shell, site)[0]) == [("changed", "/p/5")]


@pytest.mark.parametrize("items", ["pages", "records"])
def test_a_killed_refresh_resumes_and_loses_no_change(serve, shell, items):
    routes = pages.shop(40)
    site = serve(routes)
    shell.crawl(site.url(), items=items)
    for number in range(2, 41):
        reprice(routes, f"/p/{number}", f"£{10 + number}.50")
    del routes["/p/1"]
    site.log.clear()
    slowly = ("-s", "DOWNLOAD_DELAY=0.1", "-s", "CONCURRENT_REQUESTS=1")
    last, routes["/p/25"] = routes["/p/25"], lambda hit: process.kill() or ""
    process = shell.start("crawl", "refresh", "-o", "changes.jsonl", *slowly)
    shell.finish(process, status=-9)
    routes["/p/25"] = last
    changes, _ = refresh(shell, site, out="changes.jsonl")
    assert set(told(changes)) == {("gone", "/p/1"), *(("changed", f"/p/{number}") for number in range(2, 41))}
    assert len(site.paths()) < 35


def test_a_refresh_goes_on_where_the_page_limit_stopped_the_crawl(serve, shell):
    site = serve(pages.shop(12))
    summary = shell.crawl(site.url(), max_pages=4).stderr
    assert "9 URLs left at the page limit" in summary and "Stopped at the page limit" in summary
    crawled = set(site.paths())

    items, summary = refresh(shell, site)
    assert [change for change, _ in told(items)] == ["new"] * 4 and crawled <= set(site.paths())
    assert "5 URLs left (9 before this refresh)" in summary

    assert len(refresh(shell, site, "-a", "max_pages=6")[0]) == 3  # the known pages have the other half
    items, summary = refresh(shell, site)
    assert len(items) == 2 and "left" not in summary and "Done." in summary


def test_a_limit_for_each_site_holds_until_a_refresh_raises_it(serve, shell):
    site = serve(pages.shop(9))
    shell.crawl(site.url(), max_pages_per_host=4)
    crawled = set(site.paths())
    items, summary = refresh(shell, site)
    assert not items and set(site.paths()) == crawled and "6 URLs left at max_pages_per_host" in summary
    assert len(refresh(shell, site, "-a", "max_pages_per_host=7")[0]) == 3


def test_a_second_crawl_asks_for_what_is_no_longer_linked_and_retires_what_is_gone(serve, shell):
    routes = pages.shop(6, ["/old", "/sold"]) | {"/old": pages.product(30), "/sold": pages.product(31)}
    site = serve(routes)
    shell.crawl(site.url())
    routes |= {
        "/": pages.shop(6)["/"],
        "/q/2": routes["/p/2"],
        "/p/2": redirect("/q/2", 301),
        "/p/3": Reply(status=404),
        "/sold": Reply(status=404),
    }
    assert "Left from earlier crawls" not in shell.crawl(site.url()).stderr
    shell.run("extract", "-O", "stored.jsonl")
    paths = [url.removeprefix(site.origin) for url in shell.urls("stored.jsonl")]
    assert paths == ["/", "/old", "/p/1", "/p/4", "/p/5", "/p/6", "/q/2"]


@pytest.mark.slow
def test_a_refresh_fetches_what_an_outage_or_a_block_kept_from_the_crawl(serve, shell):
    whole = pages.shop(15, ["/missing"])
    routes = whole | {f"/p/{number}": Reply(status=503) for number in range(3, 16)} | {"/p/2": Reply(status=403)}
    site = serve(routes)
    summary = shell.crawl(site.url(), settings={"RETRY_TIMES": 0, "CONCURRENT_REQUESTS": 1}).stderr
    assert "given up" in summary
    routes |= whole
    assert told(refresh(shell, site)[0]) == sorted(("new", f"/p/{number}") for number in range(2, 16))
    refresh(shell, site)  # a new link that gave a 404 gets a second try
    refresh(shell, site)
    assert "/missing" not in site.paths()


def test_a_crawl_that_gets_no_page_leaves_the_last_one_to_refresh(serve, shell):
    routes = pages.shop(4)
    site = serve(routes)
    shell.crawl(site.url().replace("://", "://ann:secret@"))
    shell.crawl(site.url("/typo"), status=1)
    reprice(routes, "/p/1", "£11.50")
    assert told(refresh(shell, site)[0]) == [("changed", "/p/1")]
    assert all("Authorization" in hit.headers for hit in site.log)


def test_a_crawl_of_another_site_joins_the_last_one_and_any_other_replaces_it(serve, shell):
    first, second = serve(pages.shop(6)), serve(pages.shop(3))
    shell.crawl(first.url().replace("://", "://ann:secret@"), max_pages=4)
    crawled = first.paths()
    assert f"also revisits the sites of earlier crawls: {first.host}" in shell.crawl(second.url()).stderr
    for site in (first, second):
        reprice(site.routes, "/p/1", "£11.50")
    first.routes["/"] += '<a href="/p/30">New</a>'
    first.routes["/p/30"] = pages.product(30)
    items, summary = refresh(shell, first)
    assert {("changed", "/p/1"), ("new", "/p/30"), ("changed", second.url("/p/1"))} <= set(told(items))
    assert set(first.paths()) >= {*crawled, "/p/30"}
    assert all("Authorization" in hit.headers for hit in first.log)
    assert "earlier crawls" not in summary

    shell.crawl(second.url())
    assert f"not refreshed: {first.host}" in refresh(shell, first)[1]
    assert first.log == []
