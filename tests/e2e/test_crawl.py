"""What a crawl fetches, and what it says."""

import gzip
import os
import pty

import pytest

from rrspider import __version__
from tests.harness.commands import crawl_words
from tests.harness.pages import listing, name_of, page, product, shop
from tests.harness.site import Reply, redirect


def test_from_a_bare_host_to_named_items_and_a_summary(serve, shell):
    site = serve(shop(8, ["/missing", "/logo.png"]))
    summary = shell.crawl(site.host, settings={"RRSPIDER_CONTACT": "ann@a.example"}).stderr
    assert shell.urls() == sorted(map(site.url, site.routes))
    item = next(item for item in shell.items() if item["url"].endswith("/p/3"))
    assert set(item) == {"url", "template", "id", "fetched_at", "data"}
    assert {"title": name_of(3), "price": "£13.50", "item_number": "MG-1003"}.items() <= item["data"].items()
    assert f"{site.host}: 9 pages, 9 items" in summary and "skipped 1: not found (HTTP 404)" in summary
    assert "/logo.png" not in site.paths() and "DEBUG" not in summary
    assert {hit.headers["User-Agent"] for hit in site.log} == {f"rrspider/{__version__} (+ann@a.example)"}


def test_a_second_crawl_takes_the_last_seeds_and_keeps_ids_and_names(serve, shell):
    site = serve(shop(6))
    shell.crawl(site.url(), out="first.jsonl")
    assert shell.crawl(None, out="second.jsonl", settings={"LOG_LEVEL": "ERROR"}).stderr == ""
    first, second = (
        {item["id"]: (item["template"], item["data"]) for item in shell.items(name)}
        for name in ("first.jsonl", "second.jsonl")
    )
    assert first == second and len(first) == 7


def test_records_and_the_limits_on_what_is_followed(serve, shell):
    site = serve({"/": listing(range(1, 6), ["/more", "/other"]), "/more": listing(range(6, 11))})
    shell.crawl(site.url(), items="records", allow="more|other", deny="other")
    assert site.paths() == ["/", "/more"]
    assert sorted(item["data"]["price"] for item in shell.items()) == [f"£{10 + n}.50" for n in range(1, 11)]


def test_a_seeds_redirect_widens_the_scope_and_no_other_does(serve, shell):
    stranger = serve(shop(1))
    shell.env["https_proxy"] = stranger.origin  # nor does a cookie make it fetch the public suffix list
    new = serve({**shop(2, ["/away", "/gate"]), "/away": redirect(stranger.url())})
    new.routes["/gate"] = lambda hit: (
        product(9) if hit.headers["Cookie"] else redirect("/gate", **{"Set-Cookie": "a=1"})
    )
    old = serve({"/": page("Moved", "", f'<meta http-equiv="refresh" content="0; url={new.url()}">')})
    summary = shell.crawl(old.url()).stderr
    assert shell.urls() == sorted(map(new.url, ["/", "/p/1", "/p/2", "/gate"]))
    assert not stranger.log and "redirect out of scope" in summary


def test_sitemaps_and_every_kind_of_nofollow(serve, shell):
    site = serve(shop(1, ["/header", "/theirs", "/meta"]))
    site.routes |= {
        "/sitemap.xml": Reply(gzip.compress(f"<urlset><url><loc>{site.url('/p/7')}</loc></url></urlset>".encode())),
        "/header": Reply(product(2, ["/p/8"]), headers={"X-Robots-Tag": "rrspider: noindex, nofollow"}),
        "/theirs": Reply(product(3, ["/p/9"]), headers={"X-Robots-Tag": "otherbot: nofollow"}),
        "/meta": product(4, ["/p/10"], '<meta name="robots" content="none">'),
    }
    shell.crawl(site.url())
    assert sorted(site.paths()) == ["/", "/header", "/meta", "/p/1", "/p/7", "/p/9", "/theirs"]


def test_a_seed_that_forbids_following_its_links_is_named_in_the_summary(serve, shell):
    site = serve({"/": product(1, ["/p/2"], '<meta name="robots" content="nofollow">'), "/p/2": product(2)})
    assert "nofollow" in shell.run("crawl", "site", "-a", f"seeds={site.url()}").stderr
    assert site.paths() == ["/"]


def test_canonical_drops_a_copy_but_not_different_pages_that_claim_one_url(serve, shell):
    claim = '<link rel="canonical" href="{}">'.format
    different = {f"/q/{number}": product(number, head=claim("/")) for number in range(20, 26)}
    site = serve({**shop(3, ["/print", *different]), **different, "/print": product(2, ["/"], claim("/p/2"))})
    shell.crawl(site.url(), settings={"CONCURRENT_REQUESTS": 1})
    assert shell.urls() == sorted(site.url(path) for path in site.routes if path != "/print")


def test_each_limit_is_a_refusal_that_names_its_setting(serve, shell):
    bad = {
        "/big": "<p>" + "x" * 300_000,
        "/bomb": Reply(gzip.compress(b" " * 300_000), headers={"Content-Encoding": "gzip"}),
        "/long": "<p>" + "x" * 60_000,
        "/deep": "<div>" * 200,
        "/photo": Reply(b"\x89PNG\r\n\x1a\n" + bytes(50_000)),
    }
    site = serve({**shop(2, [*bad, "/" + "x" * 9000]), **bad})
    limits = {"DOWNLOAD_MAXSIZE": 200_000, "RRSPIDER_MAX_HTML_SIZE": 50_000, "RRSPIDER_MAX_NESTING": 100}
    summary = shell.crawl(site.url(), settings=limits).stderr
    assert len(shell.items()) == 3
    for reason in ("skipped 2: larger than DOWNLOAD_MAXSIZE", "MAX_HTML_SIZE", "MAX_NESTING", "URLLENGTH", "an image"):
        assert reason in summary


def test_the_summary_says_why_each_site_gave_nothing(serve, shell):
    login = page("Sign in", '<h1>Sign in</h1><form><input name="user"><input type="password"></form>')
    sites = {
        "blocked (HTTP 403)": serve({"/": Reply(status=403)}),
        "forbidden by robots.txt": serve({**shop(1), "/robots.txt": "User-agent: rrspider\nDisallow: /"}),
        "needs a login": serve({"/": redirect("/login"), "/login": login}),
        "an empty shell that needs JavaScript": serve({"/": '<div id="app"></div><script src="/app.js"></script>'}),
    }
    summary = shell.crawl(",".join(site.url() for site in (serve(shop(2)), *sites.values()))).stderr
    for why, site in sites.items():
        assert any(line.startswith(f"{site.host}:") and f"! {why}" in line for line in summary.splitlines()), summary


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["-a", "stratgy=dfs"], 2, "did you mean 'strategy'"),
        (["-a", "seeds=missing.txt"], 2, "missing.txt"),
        (["-s", "RRSPIDER_STAT=x"], 2, "did you mean 'RRSPIDER_STATE'"),
        (["-s", "DOWNLOAD_DELAY=slow"], 2, "DOWNLOAD_DELAY must be a number"),
        (["-o", "items.txt"], 2, "'txt': use .jsonl"),
        (["--max-pages=5"], 2, "unknown option --max-pages"),
        (["-a"], 2, "expected one argument"),
        (["-o", "taken/items.jsonl"], 1, "cannot write the output"),
        ([], 1, "no seed could be fetched"),
    ],
)
def test_bad_input_is_one_line(serve, shell, words, status, cause):
    site = serve({"/": Reply(status=403)})
    (shell.folder / "taken").touch()
    (line,) = shell.run(*crawl_words(site.url()), *words, status=status).stderr.splitlines()
    assert cause in line
    assert bool(site.log) == (not words)


@pytest.mark.parametrize("words", [["export", "out", "--format", "xml"], ["show", "-s", "X"], ["report", "--open"]])
def test_a_wrong_option_of_another_command_is_one_line(shell, words):
    (line,) = shell.run(*words, status=2).stderr.splitlines()
    assert line.startswith("error: ")


def test_a_terminal_shows_progress(serve, shell):
    ours, theirs = pty.openpty()
    process = shell.start(*crawl_words(serve(shop(2)).url()), stderr=theirs)
    assert process.wait(120) == 0
    shown = os.read(ours, 65536).decode()
    assert "queued" in shown and shown.rpartition("\x1b[K")[2].startswith("127.0.0.1")


def test_large_pages_wait_their_turn_and_all_give_items(serve, shell):
    large = {f"/large/{number}": product(number, head=f"<!--{'x' * 2**20}-->") for number in range(10, 14)}
    site = serve({**shop(2, large), **large})
    shell.crawl(site.url())
    assert shell.urls() == sorted(map(site.url, site.routes))
