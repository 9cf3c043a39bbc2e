"""The add-on. Each script runs several crawls at once."""

import io
import re
import signal
import threading

import pytest
from PIL import Image

from tests.harness.commands import SECONDS
from tests.harness.foreign.project import ADDON, job, pipelines
from tests.harness.pages import listing, name_of, product, shop
from tests.harness.site import Reply

RECORDS = {"RRSPIDER_ITEMS": "records"}
RUNTIMES = {
    "asyncio": {},
    "twisted": {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"},
}


def pictured(serve, products):
    picture = io.BytesIO()
    Image.new("RGB", (2, 2)).save(picture, "PNG")
    routes = shop(products)
    return serve(routes | {f"{path}?picture": Reply(picture.getvalue(), type="image/png") for path in routes})


def with_images():
    settings = pipelines(Counting=100, Pictures=400)
    settings["ITEM_PIPELINES"]["scrapy.pipelines.images.ImagesPipeline"] = 500
    return settings | {"IMAGES_STORE": "images", "IMAGES_EXPIRES": 0}


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_pipelines_signals_and_stats_see_each_page_and_item_once(project, serve, runtime):
    site = pictured(serve, 8)
    site.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /forbidden", type="text/plain")
    project.configure(**ADDON)
    slow = {"CONCURRENT_REQUESTS": 1}
    project.script(
        {
            "cut": job("pages", site.url(), pipelines(Earlier=100, Later=300)),
            "records": job("pages", site.url(), RECORDS),
            "classes": job("classes", site.url(), RECORDS),
            "unusual": job("unusual", site.url(), RECORDS, pipelines(Counting=900), html=listing(range(1, 9))),
            "early": job("pages", site.url(), with_images(), slow, {"CLOSESPIDER_PAGECOUNT": 5}),
            "images": job("pages", site.url(), with_images()),
            "endless": job("endless", site.url(), pipelines(Counting=100), {"CLOSESPIDER_ITEMCOUNT": 1}),
            "drought": job("pages", site.url(), slow, {"CLOSESPIDER_PAGECOUNT_NO_ITEM": 6}),
            "off": job("plain", site.url(), pipelines(Ours=None)),
        },
        **RUNTIMES[runtime],
    )
    check_cut(project.outcome("cut"), site)
    cards = [item for item in project.outcome("records").items if item["url"] == site.url()]
    assert [item["data"]["price"] for item in cards] == [f"£{10 + number}.50" for number in range(1, 9)]
    assert {item["note"] for item in cards} == {"mine"} and len({item["id"] for item in cards}) == 8
    copies = [item for item in project.outcome("classes").items if item["url"] == site.url()]
    assert len({(item["note"], item["data"]["price"]) for item in copies}) == len(copies) == 5 * 8

    unusual = project.outcome("unusual")
    assert sorted(item["note"] for item in unusual.items) == ["errback"] * 8 + ["start"] * 3 + ["went on"]
    assert unusual.stats["Counting"] == unusual.stats["item_scraped_count"] == 12

    for name in ("early", "images", "endless"):
        outcome = project.outcome(name)
        assert len(outcome.items) == outcome.stats["Counting"] > 1, name
        assert name == "endless" or all(item["images"] for item in outcome.items), name
    assert project.outcome("early").reason == "closespider_pagecount"
    assert project.outcome("drought").reason == "finished"
    assert all(list(item) == ["url", "html", "note"] for item in project.outcome("off").items)


def check_cut(cut, site):
    items = {item["url"].removeprefix(site.origin): item for item in cut.items}
    assert sorted(items) == ["/", "/p/2", "/p/3", "/p/4", "/p/6", "/p/7", "/p/8"]
    assert all(list(item) == ["url", "template", "id", "fetched_at", "data", "note"] for item in cut.items)
    assert [items[path]["data"]["price"] for path in ("/p/2", "/p/3", "/p/4")] == ["$12.50", "£13.50", "£14.50"]
    counts = [cut.stats[name] for name in ("Earlier", "Later", "item_scraped_count", "item_dropped_count")]
    assert counts == [9, 8, 7, 2]
    assert sorted(cut.dropped) == [[site.url(path)] * 2 for path in ("/p/1", "/p/5")]
    assert all(url == response for _, url, response in cut.scraped)


@pytest.mark.slow
def test_two_spiders_run_at_once_and_the_commands_read_their_state(project, serve):
    one, other = serve(shop(6)), serve(shop(6))
    urls = "".join(f"<url><loc>{other.url(f'/p/{number}')}</loc></url>" for number in range(1, 7))
    other.routes["/sitemap.xml"] = Reply(f"<urlset>{urls}</urlset>", type="application/xml")
    both_started = threading.Barrier(2, timeout=SECONDS)
    for site in (one, other):
        site.routes["/robots.txt"] = lambda hit: both_started.wait() * ""
    project.configure(**ADDON, HTTPCACHE_ENABLED=True, RRSPIDER_STATE="wrappers")
    spiders = {"ruled": one, "mapped": other}
    for process in [project.scrapy("crawl", name, "-a", f"url={site.url()}") for name, site in spiders.items()]:
        assert project.finish(process).stderr == ""
    first = {name: project.outcome(name).items for name in spiders}
    assert [len(items) for items in first.values()] == [6, 6]

    template = first["ruled"][0]["template"]
    shown = project.run("show").stdout
    assert template in shown and first["mapped"][0]["template"] in shown
    project.run("fix", template, "price", "--rename", "cost")
    project.run("export", "tables")
    tables = "".join(path.read_text("utf-8") for path in (project.folder / "tables").glob("*.csv"))
    assert tables.count(name_of(3)) >= 2 and "cost" in tables
    project.run("report", "report.html")
    assert all(site.host in (project.folder / "report.html").read_text("utf-8") for site in spiders.values())

    asked = len(one.log)
    project.finish(project.scrapy("crawl", "ruled", "-a", f"url={one.url()}"))
    again = project.outcome("ruled").items
    assert len(one.log) == asked  # from the HTTP cache
    assert {(item["id"], item["template"], item["data"]["cost"]) for item in again} == {
        (item["id"], template, item["data"]["price"]) for item in first["ruled"]
    }

    other.routes["/robots.txt"] = ""
    other.routes |= {f"/p/{n}": re.sub('<p class="price">.*?</p>', "", product(n)) for n in range(1, 7)}
    log = project.finish(project.scrapy("crawl", "mapped", "-a", f"url={other.url()}", "-s", "HTTPCACHE_ENABLED=0"))
    assert "can no longer be found" in log.stderr and project.outcome("mapped").stats["rrspider/lost_fields"] == 1


@pytest.mark.slow
def test_ctrl_c_sends_the_held_pages_and_jobdir_goes_on_from_there(project, serve):
    site = pictured(serve, 12)

    def interrupt(hit):
        process.send_signal(signal.SIGINT)
        return product(9)

    site.routes["/p/9"] = interrupt
    project.configure(**ADDON, **with_images(), JOBDIR="job", CONCURRENT_REQUESTS=1, DOWNLOAD_DELAY=0.05)
    process = project.scrapy("crawl", "ruled", "-a", f"url={site.url()}")
    project.finish(process)
    before = project.outcome("ruled")
    assert before.reason == "shutdown" and 1 < len(before.items) < 12
    project.finish(project.scrapy("crawl", "ruled", "-a", f"url={site.url()}"))
    items = before.items + project.outcome("ruled").items
    assert sorted(item["url"] for item in items) == sorted(site.url(f"/p/{number}") for number in range(1, 13))
    assert len({item["template"] for item in items}) == 1 and all(item["images"] for item in items)


def test_a_clash_ends_the_crawl_before_its_first_request(project, serve):
    site = serve(shop(1))
    project.configure(**ADDON, ITEM_PROCESSOR="tests.harness.foreign.components.OwnProcessor")
    (line,) = project.finish(project.scrapy("crawl", "pages", "-a", f"url={site.url()}"), status=1).stderr.splitlines()
    assert "rrspider.Addon needs the setting ITEM_PROCESSOR" in line and "OwnProcessor" in line
    assert not site.log


@pytest.mark.slow
def test_pages_that_were_held_at_a_crash_reach_the_tables_with_the_next_run(project, serve):
    site = serve(shop(8))
    site.routes["/p/8"] = lambda hit: process.kill() or ""
    in_order = {"CONCURRENT_REQUESTS": 1, "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue"}
    project.configure(**ADDON, **in_order, DOWNLOAD_DELAY=0.3)
    process = project.scrapy("crawl", "pages", "-a", f"url={site.url()}")
    project.finish(process, status=-9)
    assert project.items("pages.jsonl") == []
    log = project.finish(project.scrapy("crawl", "pages", "-a", f"url={site.url('/p/7')}")).stderr
    assert "An earlier run ended before" in log
    project.run("extract", "-O", "stored.jsonl")
    prices = {item["url"]: item["data"].get("price") for item in project.items("stored.jsonl")}
    assert prices[site.url("/p/1")] == "£11.50"
