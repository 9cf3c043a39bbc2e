"""Each output gets its items, or the run says that it did not and loses nothing."""

import gzip
import json

import pytest
from scrapy.settings import Settings

from rrspider.errors import ArgumentError
from rrspider.spiders.feeds.feed import Feed
from tests.harness.pages import product, shop
from tests.harness.site import Reply

HERE = "tests.harness.outputs"


def setting(name, value):
    return ["-s", f"{name}={json.dumps(value)}"]


DEAF = setting("EXTENSIONS", {"scrapy.extensions.feedexport.FeedExporter": None, f"{HERE}.DeafFeeds": 0})
OFF = setting("EXTENSIONS", {"scrapy.extensions.feedexport.FeedExporter": None})
PICKY = setting("FEED_EXPORTERS", {"json": f"{HERE}.PickyExporter"})


def items_in(path):
    text = path.read_text("utf-8")
    return json.loads(text) if path.suffix == ".json" else list(map(json.loads, text.splitlines()))


@pytest.mark.parametrize(("out", "fault"), [("a.jsonl", DEAF), ("a.json", DEAF), ("a.jsonl", OFF), ("a.json", PICKY)])
def test_an_output_that_misses_items_fails_the_run_and_the_same_command_completes_it(serve, shell, out, fault):
    site = serve(shop(4))
    crawl, refresh = ["crawl", "site", "-a", f"seeds={site.url()}", "-O", out], ["crawl", "refresh", "-O", out]
    said = shell.run(*crawl, *fault, "--nolog", status=1).stderr
    assert said.startswith(f"error: the output {out} ") and "Done" not in said
    shell.run(*crawl)
    assert {item["url"] for item in items_in(shell.folder / out)} == set(map(site.url, site.routes))

    site.routes["/p/2"] = product(2).replace("£12.50", "£9.00")
    shell.run(*refresh, *fault, "--nolog", status=1)
    shell.run(*refresh)
    assert {str(item["diff"]) for item in items_in(shell.folder / out)} == {str({"price": ["£12.50", "£9.00"]})}


def test_a_remote_a_packed_and_a_filtered_output_are_whole_after_an_early_close(serve, shell):
    site = serve(shop(12))
    feeds = {
        "shelf://remote.json": {"format": "json"},
        "packed.gz": {"format": "jsonlines", "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]},
        "some.json": {"format": "json", "item_filter": f"{HERE}.Products"},
    }
    options = [*setting("FEEDS", feeds), *setting("FEED_STORAGES", {"shelf": f"{HERE}.Shelf"})]
    words = ["crawl", "site", "-a", f"seeds={site.url()}", *options]
    shell.run(*words, "-s", "CLOSESPIDER_PAGECOUNT=6", "-s", "CONCURRENT_REQUESTS=1")
    assert 0 < len(items_in(shell.folder / "remote.json")) < 13
    shell.run(*words)
    assert len(gzip.decompress((shell.folder / "packed.gz").read_bytes()).splitlines()) == 13
    assert [len(items_in(shell.folder / name)) for name in ("remote.json", "some.json")] == [13, 12]

    shell.run("crawl", "site", "-a", f"seeds={serve().url()}", *options, status=1)
    assert [len(items_in(shell.folder / name)) for name in ("remote.json", "some.json")] == [13, 12]


def test_half_a_character_in_a_sites_json_stops_no_output(serve, shell):
    site = serve({"/a.json": Reply('[{"id": 1, "name": "a\\ud83d"}, {"id": 2, "name": "b"}]', type="application/json")})
    shell.run("crawl", "site", "-a", f"seeds={site.url('/a.json')}", "-o", "a.jsonl", "-o", "a.xml", "-o", "a.csv")
    assert len(shell.items("a.jsonl")[0]["data"]["items"]) == 2


@pytest.mark.parametrize(
    ("uri", "options", "message"),
    [
        ("a.docx", {}, "unknown output format 'docx'"),
        ("nowhere://a.csv", {}, "no storage for nowhere"),
        ("a.csv", {"mode": "merge"}, "unknown mode 'merge'"),
        ("a.csv", {"batch_item_count": 5}, "its name needs"),
    ],
)
def test_an_output_that_cannot_work_is_refused(uri, options, message):
    with pytest.raises(ArgumentError, match=message):
        Feed(uri, options, Settings())
