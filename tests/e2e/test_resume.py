"""However a crawl stops, the same command finishes it."""

import csv
import json
import resource
import signal
import threading

import pytest

from tests.harness.commands import crawl_words
from tests.harness.pages import shop

PRODUCTS = 60


def interrupt(shell, site, words, number):
    """Send the signal while the fortieth product is being fetched."""
    reached, sent = threading.Event(), threading.Event()
    html = site.routes["/p/40"]
    site.routes["/p/40"] = lambda hit: (reached.set(), sent.wait(60), html)[2]
    process = shell.start(*words, "-s", "CONCURRENT_REQUESTS=1")
    while not reached.wait(0.1):
        assert process.poll() is None, process.stderr.read()
    return process, lambda: (process.send_signal(number), sent.set())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_loses_nothing_and_repeats_nothing_in_any_format(serve, shell, number):
    site = serve(shop(PRODUCTS))
    words = [*crawl_words(site.url()), "-o", "items.csv", "-o", "items.json"]
    process, send = interrupt(shell, site, words, number)
    send()
    assert "The same command resumes" in shell.finish(process).stderr
    assert 40 <= len(json.loads((shell.folder / "items.json").read_text())) == len(shell.items()) < PRODUCTS
    shell.run(*words)
    wanted = sorted(map(site.url, site.routes))
    assert shell.urls() == sorted(map(site.url, site.paths())) == wanted
    assert sorted(item["url"] for item in json.loads((shell.folder / "items.json").read_text())) == wanted
    with (shell.folder / "items.csv").open(encoding="utf-8-sig", newline="") as file:
        assert sorted(row["url"] for row in csv.DictReader(file)) == wanted


def test_after_kill_9_every_page_comes_on_a_whole_line(serve, shell):
    site = serve(shop(PRODUCTS))
    words = crawl_words(site.url())
    process, send = interrupt(shell, site, words, signal.SIGKILL)
    assert "is in use" in shell.run(*words, status=1).stderr
    send()
    shell.finish(process, -signal.SIGKILL)
    with (shell.folder / "items.jsonl").open("a") as feed:
        feed.write('{"url": "http://half')
    shell.run(*words)
    assert set(shell.urls()) == set(map(site.url, site.routes))


def test_an_overwritten_feed_is_whole_after_an_early_close(serve, shell):
    site = serve(shop(PRODUCTS))
    words = ["crawl", "site", "-a", f"seeds={site.url()}", "-O", "items.jsonl"]
    shell.run(*words, "-s", "CLOSESPIDER_PAGECOUNT=15")
    assert 0 < len(shell.items()) < PRODUCTS
    shell.run(*words)
    assert shell.urls() == sorted(map(site.url, site.routes))


def test_batches_are_whole_after_an_early_close_and_complete_ones_are_not_written_again(serve, shell):
    site = serve(shop(24))
    words = ["crawl", "site", "-a", f"seeds={site.url()}", "-s", "FEED_EXPORT_BATCH_ITEM_COUNT=5"]
    words += ["-o", "a-%(batch_id)d.json", "-o", "b-%(batch_time)s.json", "-o", "c-%(batch_id)d.jsonl"]
    shell.run(*words, "-s", "CLOSESPIDER_PAGECOUNT=13", "-s", "CONCURRENT_REQUESTS=1")
    (shell.folder / "a-1.json").rename(shell.folder / "a-taken.json")
    shell.run(*words)
    for feed in "abc":
        paths = list(shell.folder.glob(f"{feed}-*"))
        batches = [shell.items(path.name) if feed == "c" else json.loads(path.read_text()) for path in paths]
        assert list(map(len, batches)) == [5] * 5
        assert sorted(item["url"] for batch in batches for item in batch) == sorted(map(site.url, site.routes))


def test_a_file_that_cannot_be_appended_to_is_set_aside(serve, shell):
    (shell.folder / "items.json").write_text('["last week"]')
    shell.crawl(serve(shop(2)).url(), out="items.json")
    assert len(json.loads((shell.folder / "items.json").read_text())) == 3
    assert (shell.folder / "items.json.1").read_text() == '["last week"]'


def test_a_crawl_that_reaches_nothing_overwrites_nothing(serve, shell):
    (shell.folder / "items.json").write_text('["last week"]')
    shell.run("crawl", "site", "-a", f"seeds={serve().url()}", "-O", "items.json", status=1)
    assert (shell.folder / "items.json").read_text() == '["last week"]'


def test_a_full_disk_is_one_line_and_a_state_that_resumes(serve, shell):
    site = serve(shop(400))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    (line,) = shell.run(*crawl_words(site.url()), status=1, preexec_fn=little_room).stderr.splitlines()
    assert "cannot write" in line and "the same command resumes" in line
    shell.crawl(site.url())
    assert set(shell.urls()) == set(map(site.url, site.routes))


def test_an_output_that_fills_up_loses_no_item(serve, shell):
    site = serve(shop(30))
    (line,) = shell.crawl(site.url(), out="/dev/full:jsonl", status=1).stderr.splitlines()
    assert "No space left" in line
    shell.crawl(site.url())
    assert shell.urls() == sorted(map(site.url, site.routes))
