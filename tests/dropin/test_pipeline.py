"""The pipeline alone and the middleware alone. Each script runs several crawls at once."""

from collections import Counter

import scrapy

from rrspider.demo import JUNK, Shop
from tests.harness.foreign.project import ALONE, job, pipelines
from tests.harness.foreign.spiders import CLASSES
from tests.harness.pages import listing, name_of, product, shop

ACTIVE_SIZE = "RESPONSE_MAX_ACTIVE_SIZE" if scrapy.version_info >= (2, 20) else "SCRAPER_SLOT_MAX_ACTIVE_SIZE"


def test_items_of_every_class_gain_template_and_data(project, serve):
    site = serve(shop(6))
    names = {"URL": "link", "HTML": "source", "TEMPLATE": "kind", "DATA": "found"}
    renamed = {f"RRSPIDER_{role}_FIELD": name for role, name in names.items()}
    log = project.script(
        {
            "plain": job("plain", site.url(), ALONE),
            "classes": job("classes", site.url(), ALONE),
            "pages": job("pages", site.url(), ALONE),
            "renamed": job(
                "renamed", site.url(), ALONE, renamed, {"RRSPIDER_KEEP_HTML": 1, "RRSPIDER_FIELDS": "price"}
            ),
            "odd": job("odd", site.url("/p/1"), ALONE),
        }
    )
    plain = {item["url"]: item for item in project.outcome("plain").items}
    assert len(project.outcome("plain").items) == len(plain) == 7
    kettle = plain[site.url("/p/2")]
    assert list(kettle) == ["url", "note", "template", "data"] and kettle["template"].startswith(site.host)
    assert (kettle["data"]["title"], kettle["data"]["price"]) == (name_of(2), "£12.50")

    classes = project.outcome("classes")
    assert Counter(kind for kind, *_ in classes.scraped) == {kind.__name__: 7 for kind in CLASSES}
    assert all(item["template"] and item["data"]["title"] and not item.get("html") for item in classes.items)
    assert all(url == response for _, url, response in classes.scraped)

    assert {tuple(item) for item in project.outcome("pages").items} == {
        ("url", "template", "id", "fetched_at", "data", "note")
    }
    (item,) = [item for item in project.outcome("renamed").items if item["link"] == kettle["url"]]
    assert item == {
        "link": kettle["url"],
        "source": product(2),
        "data": "mine",
        "kind": kettle["template"],
        "found": {"price": "£12.50"},
    }
    check_odd_items({item.pop("note"): item for item in project.outcome("odd").items}, site.url("/p/1"), log)


def check_odd_items(odd, url, log):
    assert odd["no page"] == {"url": url}
    assert odd["own data"] == {"url": url, "html": product(1), "data": "mine"}
    assert odd["cramped"] == odd["cramped again"] == {"url": url, "html": product(1)}
    assert odd["own template"]["template"] == "mine"
    assert odd["empty"] == {"url": url, "template": None, "data": {}}
    for note, number in {"own template": 1, "bytes": 1, "loader": 1, "file": 7, "same url": 8}.items():
        assert odd[note]["data"]["title"] == name_of(number)
    assert odd["same url"]["url"] == url and odd["file"]["url"] == "file:///saved/7.html"
    assert log.count("Cramped has no field 'data'") == 1
    assert "a value of its own in 'data'" in log and "RRSPIDER_TEMPLATE_FIELD" in log


def test_no_limit_and_no_ending_makes_it_hang_or_lose_an_item(project, serve):
    site = serve(shop(24))
    chain = serve({f"/p/{number}": product(number, [f"/p/{number + 1}"] * (number < 5)) for number in range(1, 6)})
    tight = {"CONCURRENT_REQUESTS": 1, "CONCURRENT_ITEMS": 1, ACTIVE_SIZE: 1}
    counted = pipelines(Counting=100, Ours=300)
    jobs = {
        "tight": job("plain", site.url(), counted, tight),
        "chain": job("plain", chain.url("/p/1"), counted, tight),
        "pagecount": job("plain", site.url(), counted, {"CLOSESPIDER_PAGECOUNT": 5}),
        "itemcount": job("plain", site.url(), counted, {"CLOSESPIDER_ITEMCOUNT": 1}),
        "start": job("endless", site.url(), counted, {"CLOSESPIDER_ITEMCOUNT": 1}),
        "full": job("plain", site.url(), pipelines(Counting=100, FullDisk=200, Ours=300)),
    }
    log = project.script(jobs)
    outcomes = {name: project.outcome(name) for name in jobs}
    for name, outcome in outcomes.items():
        assert len({item["url"] for item in outcome.items}) == len(outcome.items) == outcome.stats["Counting"], name
        assert all(item.get("data") or (name == "full" and item["html"]) for item in outcome.items), name
    assert [len(outcomes[name].items) for name in ("tight", "chain")] == [25, 5]
    assert outcomes["pagecount"].reason == "closespider_pagecount" and outcomes["full"].reason == "rrspider_failed"
    assert "disk is full" in log


def test_the_middleware_alone_drops_junk_and_nothing_else(project, serve):
    junk = {path: html for path, html in Shop().pages().items() if path in JUNK}
    site = serve({**shop(3), **junk, "/": listing(range(1, 4), junk)})
    project.configure(SPIDER_MIDDLEWARES={"rrspider.middlewares.SpamMiddleware": 543})
    project.script({"on": job("plain", site.url()), "off": job("plain", site.url(), {"RRSPIDER_SPAM_ENABLED": 0})})
    on, off = project.outcome("on"), project.outcome("off")
    dropped = {item["url"] for item in off.items} - {item["url"] for item in on.items}
    assert dropped and dropped <= set(map(site.url, junk))
    assert on.stats["rrspider/junk/dropped"] == len(dropped) and not on.dropped
    assert all(item in off.items for item in on.items)
    assert "junk" in project.run("junk", "explain", min(dropped)).stdout
