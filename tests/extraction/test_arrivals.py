import random
import threading

from rrspider.extraction import Options
from rrspider.extraction.batches import HeldPage
from rrspider.extraction.hold import Hold
from rrspider.parsing.documents import parse
from rrspider.wrapper import Model
from tests.extraction.bench import Bench
from tests.harness import store
from tests.harness.store import details, listings, products


def test_items_do_not_depend_on_the_order_of_arrival_or_the_speed_of_learning(tmp_path, monkeypatch):
    goods = products(16)
    pages = details(goods[:6]) | listings(goods, 4) | details(goods[6:])
    pages[goods[7].url] = store.detail(goods[7], extra="<p><b>Warranty:</b> <span>5 years</span></p>")
    calm, busy = Bench(tmp_path / "calm"), Bench(tmp_path / "busy")
    calm.crawl(pages, samples=5)

    allowed, learn = threading.Event(), Model.learn.__func__
    monkeypatch.setattr(Model, "learn", classmethod(lambda cls, d, **o: allowed.wait(60) and learn(cls, d, **o)))
    extractor = busy.start(background=True, samples=5)
    for url in pages:
        extractor.expect("shop.example", url, lambda: True)
    for url in random.Random(1).sample(sorted(pages), len(pages)):
        busy.add(url, pages[url])
    allowed.set()
    busy.finish()
    assert [busy.items(one) for one in busy.out] == [calm.items(one) for one in calm.out]
    calm.close()
    busy.close()


def test_pages_wait_for_an_earlier_request_only_while_it_may_still_come(bench, monkeypatch):
    monkeypatch.setattr("rrspider.extraction.hold.MAX_OVERTAKERS", 3)
    pages = list(details(products(9)).items())
    extractor = bench.start(samples=5)
    for page in pages[:5]:
        bench.add(*page)
    coming = [True]
    extractor.expect("shop.example", "https://shop.example/fails", lambda: coming[0])
    assert (bench.add(*pages[5]), extractor.held) == ([], 1)
    coming[0] = False
    assert len(extractor.poll()) == 1
    extractor.expect("shop.example", "https://shop.example/hangs", lambda: True)
    assert [len(bench.add(*page)) for page in pages[6:]] == [0, 0, 3]


def test_a_rare_kind_of_page_waits_for_a_bounded_number_of_others(bench, monkeypatch):
    monkeypatch.setattr("rrspider.extraction.hold.MAX_WAIT", 8)
    goods = products(10)
    bench.start(samples=5)
    url, html = next(iter(listings(goods).items()))
    bench.add(url, html)
    came = [url in [one.url for one in bench.add(*page)] for page in details(goods).items()]
    assert came.index(True) == 7


def test_a_site_is_idle_after_seconds_in_which_the_crawl_was_running():
    now = [0.0]
    hold = Hold(Options(hold_seconds=3), lambda: now[0])

    def add(site):
        hold.add(HeldPage(parse("<p>Hello", f"http://{site}/"), None, site, site, None, None))

    def after(seconds):
        now[0] += seconds
        hold.tick()
        return sorted(hold.idle)

    add("a")
    add("b")
    assert after(1) == after(100) == []
    add("a")
    assert [after(1), after(1), after(1)] == [["b"], ["b"], ["a", "b"]]
