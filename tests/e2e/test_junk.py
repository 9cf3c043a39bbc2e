"""The junk filter as a user meets it: in our crawl, in another project's, and through `rrspider junk`."""

import json
import subprocess
import sys
from random import Random

import pytest

from rrspider.state import State, Verdict
from tests.harness import junk
from tests.harness.pages import links, page, product, shop

ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": 1}
SPIDER = """
import scrapy

class Plain(scrapy.Spider):
    name = "plain"
    custom_settings = {"SPIDER_MIDDLEWARES": {"rrspider.middlewares.SpamMiddleware": 543}, "CONCURRENT_REQUESTS": 1}

    async def start(self):
        yield scrapy.Request(self.seed)

    def parse(self, response):
        yield {"url": response.url}
        yield from response.follow_all(css="a")
"""


def stored(shell, verdict):
    with State(shell.folder / ".rrspider", write=False) as state:
        return {row.url: state.pages.items(row.id) for row in state.pages.rows(verdict)}


def test_junk_gives_no_item_but_is_stored_explained_and_can_come_back(serve, shell):
    bad = {"/gone": junk.SOFT_404, "/ad": junk.parked(), "/pills": junk.PILLS, "/soon": junk.PLACEHOLDER}
    site = serve(shop(25, bad) | bad)
    shell.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imports = shell.crawl(site.url()).stderr
    del shell.env["PYTHONPROFILEIMPORTTIME"]
    assert "rrspider.junk" in imports and "sklearn" not in imports and "numpy" not in imports
    assert shell.urls() == sorted(map(site.url, shop(25)))
    assert set(shell.run("junk", "explain").stdout.split()[1::2]) == set(map(site.url, bad))
    assert set(stored(shell, Verdict.JUNK)) == set(map(site.url, bad))

    table = shell.run("junk", "explain", site.url("/pills")).stdout
    assert "dropped with a score" in table and "junk (spam)" in table and "log ratio" in table
    _, in_junk, in_good, ratio, _, _ = next(line for line in table.splitlines() if line.endswith("  viagra")).split()
    assert int(in_junk) > int(in_good) and float(ratio) > 1

    fetched = len(site.log)
    shell.run("junk", "mark", site.url("/soon"), "ok")
    assert len(site.log) == fetched
    assert "Under construction" in json.dumps(stored(shell, Verdict.KEPT)[site.url("/soon")])
    shell.crawl(site.url(), out="again.jsonl")
    assert shell.urls("again.jsonl") == sorted(map(site.url, [*shop(25), "/soon"]))


def test_pages_like_a_marked_one_follow_it_there_and_back(serve, shell):
    old = {f"/old/{thing}": junk.retired(thing) for thing in ("bench", "tray", "ladle", "jug", "stool")}
    site = serve(shop(8, old) | old)
    shell.crawl(site.url())
    assert len(shell.urls()) == 14
    shell.run("junk", "mark", site.url("/old/jug"), "junk")
    assert set(stored(shell, Verdict.JUNK)) == set(map(site.url, old))
    shell.crawl(site.url(), out="again.jsonl")
    assert shell.urls("again.jsonl") == sorted(map(site.url, shop(8)))
    shell.run("junk", "mark", site.url("/old/jug"), "ok")
    assert not stored(shell, Verdict.JUNK)


def test_a_pharmacy_keeps_its_pages_whichever_come_first(serve, shell):
    routes = {"/m/first": junk.spammy_medicine(0)}
    routes |= {f"/m/{number}": junk.medicine(number) for number in range(1, 26)}
    routes |= {"/m/last": junk.spammy_medicine(30, "Cialis")}
    home = page("Chemist", f"<h1>Our medicines</h1>{links([*routes, '/m/gone'])}")
    site = serve({"/": home, **routes, "/m/gone": junk.SOFT_404})
    summary = shell.crawl(site.url(), settings=ONE_AT_A_TIME).stderr
    assert shell.urls() == sorted(map(site.url, ["/", *routes]))
    assert "junk: error" in summary and "junk: spam" not in summary


def junk_chain():
    return {
        "/": junk.parked(["/ad", "/p/1"]),
        "/ad": junk.parked(["/ad/2", "/p/3"], "ad.example"),
        "/ad/2": junk.parked(["/never"], "ad2.example"),
        "/p/1": product(1, ["/p/2"]),
        "/p/2": product(2),
        "/p/3": product(3),
    }


def test_a_junk_seed_is_followed_and_links_of_other_junk_go_last(serve, shell):
    site = serve(junk_chain())
    assert "its links were followed" in shell.crawl(site.url(), settings=ONE_AT_A_TIME).stderr
    assert shell.urls() == [site.url(f"/p/{number}") for number in (1, 2, 3)]
    assert site.paths().index("/p/2") < site.paths().index("/p/3") and "/never" not in site.paths()


def test_a_host_that_turns_into_challenges_is_reported_as_blocked(serve, shell):
    site = serve(shop(4) | {f"/p/{number}": junk.challenge(number) for number in (2, 3, 4)})
    assert "blocked" in shell.crawl(site.url(), settings=ONE_AT_A_TIME).stderr
    assert shell.urls() == [site.url(), site.url("/p/1")]


def test_the_middleware_works_alone_in_another_project(serve, shell):
    site = serve(junk_chain())
    (shell.folder / "plain.py").write_text(SPIDER)
    command = [sys.executable, "-m", "scrapy", "runspider", "plain.py", "-a", f"seed={site.url()}", "-O", "items.jsonl"]

    def crawl():
        return subprocess.run(command, cwd=shell.folder, env=shell.env, capture_output=True, text=True, check=True)

    log = crawl().stderr
    assert "'rrspider/junk/parked': 3" in log and "Traceback" not in log and "Warning" not in log
    assert shell.urls() == [site.url(f"/p/{number}") for number in (1, 2, 3)] and "/never" not in site.paths()
    shell.run("junk", "mark", site.url("/ad"), "ok")
    crawl()
    assert site.url("/ad") in shell.urls()


def test_the_filter_can_be_turned_off_or_made_lenient(serve, shell):
    site = serve({"/": junk.parked()})
    for name, value in {"ENABLED": 0, "THRESHOLD": 99}.items():
        shell.crawl(site.url(), out=f"{name}.jsonl", settings={f"RRSPIDER_SPAM_{name}": value})
        assert shell.urls(f"{name}.jsonl") == [site.url()]


def test_a_model_of_ones_own_is_trained_and_used(serve, shell):
    labelled = [{"label": "junk", "html": junk.retired(f"no. {number}")} for number in range(8)]
    labelled += [{"label": "ok", "html": product(number)} for number in range(8)]
    (shell.folder / "pages.jsonl").write_text("\n".join(map(json.dumps, labelled)))
    assert "16 pages" in shell.run("junk", "train", "pages.jsonl", "-o", "own.tsv").stdout
    site = serve(shop(2, ["/old"]) | {"/old": junk.retired("jug")})
    shell.crawl(site.url(), settings={"RRSPIDER_SPAM_MODEL": "own.tsv"})
    assert shell.urls() == sorted(map(site.url, shop(2)))


def test_a_file_is_explained_and_mistakes_get_one_line(serve, shell):
    (shell.folder / "page.html").write_text(junk.parked())
    assert shell.run("junk", "explain", "page.html").stdout.startswith("junk (parked)")
    assert not (shell.folder / ".rrspider").exists()
    refusals = {
        "usage": shell.run("junk", "mark", "http://a.example/", "maybe", status=2),
        "line 1": shell.run("junk", "train", "page.html", status=2),
        "not a junk model": shell.crawl(serve().url(), settings={"RRSPIDER_SPAM_MODEL": "page.html"}, status=2),
        "a number": shell.run("junk", "explain", "page.html", "-s", "RRSPIDER_SPAM_THRESHOLD=high", status=2),
        "crawl it first": shell.run("junk", "explain", "http://a.example/", status=2),
    }
    for cause, done in refusals.items():
        assert cause in done.stderr and len(done.stderr.splitlines()) == 1


def town_page(town, extra=""):
    rng = Random(1)
    text = "".join(f"<p>{junk.foreign_prose(rng, 30)} {town} {junk.foreign_prose(rng, 20)}" for _ in range(5))
    return page(f"ხელოსანი {town}", f"<h1>ხელოსანი {town}</h1>{extra}{text}")


TOWNS = ["Avonby", "Brigg", "Colne", "Dent", "Elland", "Filey", "Goole", "Hedon"]


def test_pages_that_differ_only_by_a_keyword_are_dropped_until_one_is_marked(serve, shell):
    pages = {f"/{town}": town_page(town) for town in TOWNS}
    site = serve({"/": page("Home", links(pages))} | pages)
    shell.crawl(site.url(), settings=ONE_AT_A_TIME)
    assert set(stored(shell, Verdict.JUNK)) == {site.url(f"/{town}") for town in TOWNS[2:]}
    said = shell.run("junk", "explain", site.url("/Goole")).stdout
    assert "junk (spam)" in said and f"it repeats {site.url('/Avonby')} with another keyword" in said
    shell.run("junk", "mark", site.url("/Goole"), "ok")
    assert not stored(shell, Verdict.JUNK)


@pytest.mark.parametrize("own", ["<b>120 zł</b>", '<img src="/{n}.jpg">', "<p>Tel. 555 01{n}"])
def test_similar_pages_with_a_price_or_anything_of_their_own_are_kept(serve, shell, own):
    pages = {f"/{town}": town_page(town, own.format(n=n)) for n, town in enumerate(TOWNS)}
    shell.crawl(serve({"/": page("Home", links(pages))} | pages).url(), settings=ONE_AT_A_TIME)
    assert not stored(shell, Verdict.JUNK)


@pytest.mark.parametrize(("products", "is_dropped"), [(0, True), (9, False)])
def test_a_doubtful_page_is_dropped_only_on_a_host_that_is_mostly_spam(serve, shell, products, is_dropped):
    pages = {f"/p/{n}": product(n) for n in range(products)}
    pages |= {f"/s/{n}": junk.PILLS.replace("</body>", f"<p>{n}</body>") for n in range(6)}
    pages["/doubt"] = junk.bare("შეთავაზება", f"<p>{junk.foreign_prose(Random(2), 25)}")
    site = serve({"/": page("Home", links(pages))} | pages)
    shell.crawl(site.url(), settings=ONE_AT_A_TIME)
    assert (site.url("/doubt") in stored(shell, Verdict.JUNK)) == is_dropped
    assert ("most pages of its site are spam" in shell.run("junk", "explain", site.url("/doubt")).stdout) == is_dropped
