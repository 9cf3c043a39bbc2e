import random
import threading
import time

import pytest

from rrspider.errors import UserError
from rrspider.extraction import postprocessing, registry
from rrspider.parsing.documents import parse
from rrspider.wrapper import Model
from tests.harness import store
from tests.harness.store import SITE, details, listings, oddity, products

PRODUCT = "shop.example/product"


@pytest.fixture
def lessons(monkeypatch):
    """The number of samples in each call of `Model.learn`."""
    calls, learn = [], Model.learn.__func__

    def counted(cls, documents, **options):
        calls.append(len(documents))
        return learn(cls, documents, **options)

    monkeypatch.setattr(Model, "learn", classmethod(counted))
    return calls


def test_lists_and_products_get_a_template_each(bench):
    goods = products(24)
    found = bench.crawl(listings(goods) | details(goods))
    assert {found[url].template for url in listings(goods)} == {"shop.example/category"}
    assert {found[one.url].template for one in goods} == {PRODUCT}
    assert [found[one.url].data["price"] for one in goods] == [one.price for one in goods]


def test_the_first_pages_are_held_and_the_rest_come_out_at_once(bench, lessons):
    extractor = bench.start(samples=10)
    sizes = [len(bench.add(url, html)) for url, html in details(products(40)).items()]
    assert sizes == [0] * 9 + [10] + [1] * 30
    assert (extractor.held, lessons) == (0, [10])


def test_a_hold_ends_after_its_seconds(bench):
    extractor = bench.start(hold_seconds=0.01)
    (product,) = products(1)
    ready = bench.add(product.url, store.detail(product))
    time.sleep(0.02)
    assert [one.url for one in ready + extractor.poll()] == [product.url]


def test_a_hold_ends_at_its_bytes(bench):
    extractor = bench.start(hold_bytes=200_000)
    held = []
    for url, html in details(products(15)).items():
        bench.add(url, html)
        held.append(extractor.held)
    assert 1 < max(held) < 8


def test_adding_goes_on_while_a_wrapper_is_learnt(bench, monkeypatch):
    allowed, threads, learn = threading.Event(), set(), Model.learn.__func__

    def slow(cls, documents, **options):
        threads.add(threading.current_thread())
        allowed.wait(60)
        return learn(cls, documents, **options)

    monkeypatch.setattr(Model, "learn", classmethod(slow))
    extractor = bench.start(background=True, samples=5, hold_bytes=1_000_000)
    assert not any([bench.add(url, html) for url, html in details(products(12)).items()])  # noqa: C419
    assert (extractor.held, extractor.congested) == (12, True)
    allowed.set()
    assert len(bench.finish()) == 12
    assert (extractor.held, extractor.congested) == (0, False)
    assert threading.current_thread() not in threads


def test_a_slow_crawl_goes_on_generalising_and_no_name_changes(bench, lessons):
    goods = products(40)
    bench.start(hold_seconds=0)
    for product in goods:
        bench.add(product.url, store.detail(product))
    assert {one.template for one in bench.out} == {PRODUCT}
    for product, one in zip(goods, bench.out, strict=True):
        assert (one.data["code"], one.data["brand"], one.data["price"]) == (product.code, product.brand, product.price)
    assert all(set(early.data) <= set(late.data) for early, late in zip(bench.out, bench.out[1:], strict=False))
    assert 1 < len(lessons) <= 7


def test_a_value_that_first_appears_late_becomes_a_field(bench):
    goods = products(60)
    late = {
        one.url: store.detail(one, extra=f"<p><b>Warranty:</b> <span>{n} years</span></p>")
        for n, one in enumerate(goods[50:54], 5)
    }
    found = bench.crawl(details(goods) | late)
    assert found[goods[50].url].data["warranty"] == "5 years"
    assert list(found[goods[50].url].data)[:3] == list(found[goods[0].url].data)[:3]


def test_pages_that_always_surprise_are_seldom_relearnt(bench, lessons, monkeypatch):
    read = Model.read

    def surprised(self, document):
        reading = read(self, document)
        reading.surprised = True
        return reading

    monkeypatch.setattr(Model, "read", surprised)
    bench.crawl(details(products(200)), samples=8)
    assert len(lessons) <= 4


def test_names_last_across_runs_and_nothing_is_learnt_again(bench, lessons):
    goods = products(24)
    pages = listings(goods) | details(goods) | {f"{SITE}/odd/{word}": oddity(ord(word)) for word in "abc"}
    first = bench.crawl(pages)
    lessons.clear()
    second = bench.crawl(dict(reversed(pages.items())))
    assert {url: bench.items(one) for url, one in second.items()} == {url: bench.items(first[url]) for url in pages}
    assert (lessons, bench.lost) == ([], {})


def test_pages_with_a_template_each_share_one_table(bench):
    goods = products(5)
    odd = {f"{SITE}/{store.prose(random.Random(n), 3)[:-1].replace(' ', '-')}": oddity(n) for n in range(60)}
    found = bench.crawl(odd | details(goods))
    assert len({one.template for one in found.values()}) <= 11
    assert sum(one.template == "shop.example/other" for one in found.values()) > 40
    assert all(any(str(value).startswith("Odd ") for value in found[url].data.values()) for url in odd)
    assert {found[one.url].template for one in goods} == {PRODUCT}
    for row, extracted in bench.stored_crawl().pages("shop.example/other"):
        assert extracted.data == found[row.url].data


def test_documents_go_to_one_template_and_keep_their_text(bench):
    extractor = bench.start()
    for text in ("Keep the kettle dry.", "Oil the teak tray twice a year."):
        (extracted,) = extractor.add(parse(text.encode(), f"{SITE}/{len(text)}.txt", "text/plain"))
        assert extracted.template == "shop.example/document"
        assert text in str(extracted.data)


@pytest.mark.parametrize("method", ["learn", "read"])
@pytest.mark.parametrize("place", [2, 25])
def test_a_page_that_raises_stops_no_other_and_gives_an_item(bench, monkeypatch, method, place):
    goods = products(28)
    bad, learn, read = goods[place], Model.learn.__func__, Model.read

    def check(documents):
        if any(document.url == bad.url for document in documents):
            raise RecursionError

    if method == "learn":
        monkeypatch.setattr(Model, "learn", classmethod(lambda cls, d, **o: check(d) or learn(cls, d, **o)))
    else:
        monkeypatch.setattr(Model, "read", lambda self, document: check([document]) or read(self, document))
    found = bench.crawl(details(goods))
    assert all(found[one.url].data["price"] == one.price for one in goods if one is not bad)
    assert bad.name in str(found[bad.url].data)


def test_a_failure_to_choose_columns_gives_nulls(bench, monkeypatch):
    monkeypatch.setattr(postprocessing, "choose", lambda *args, **options: 1 / 0)
    found = bench.crawl(details(products(3)), fields=("price",))
    assert [one.data for one in found.values()] == [{"price": None}] * 3


def test_sites_leave_memory_and_come_back(bench, monkeypatch):
    monkeypatch.setattr(registry, "MAX_SITES", 2)
    shops = [products(7, seed, f"https://shop{seed}.example") for seed in range(5)]
    goods = [product for round_ in zip(*shops, strict=True) for product in round_]
    found = bench.crawl(details(goods), samples=5)
    assert {one.template for one in found.values()} == {f"shop{seed}.example/product" for seed in range(5)}
    assert all(found[one.url].data["code"] == one.code for one in goods)


def test_one_site_can_be_hurried_and_forgotten(bench):
    extractor = bench.start()
    for url, html in (details(products(3)) | details(products(3, site="https://b.example"))).items():
        bench.add(url, html)
    extractor.hurry("shop.example")
    assert {one.template for one in bench.settle(extractor.poll())} == {PRODUCT}
    assert extractor.held == 3
    extractor.forget("shop.example")
    assert not extractor.save()


def test_support_counts_the_pages_of_a_template_that_fits(bench):
    *goods, new = products(9)
    bench.crawl(details(goods))
    assert bench.extractor.support(parse(store.detail(new), new.url)) == 8
    assert bench.extractor.support(parse(oddity(1), f"{SITE}/odd")) == 0


def test_a_template_of_a_newer_format_is_refused(bench):
    bench.crawl(details(products(2)))
    stored = bench.state.templates.load("shop.example")[PRODUCT]
    bench.state.templates.save("shop.example", PRODUCT, stored | {"version": 99})
    with pytest.raises(UserError, match="newer rrspider"):
        bench.stored_crawl()


@pytest.mark.parametrize("seed", range(8))
def test_every_page_comes_out_exactly_once(bench, seed):
    rng = random.Random(seed)
    goods = products(12, seed)
    for _ in range(2):
        pages = listings(goods, 4) | {f"{SITE}/odd-{n}": oddity(n) for n in range(rng.randint(0, 10))}
        pages |= {one.url: rng.choice([store.detail, store.redesigned, lambda _: "<p>Gone"])(one) for one in goods}
        extractor = bench.start(
            background=rng.random() < 0.5,
            samples=rng.randint(1, 8),
            hold_seconds=rng.choice([0, 1e9]),
            hold_bytes=rng.choice([1, 300_000, 10**9]),
            records=rng.random() < 0.5,
        )
        for count, url in enumerate(rng.sample(sorted(pages), len(pages)), 1):
            bench.add(url, pages[url])
            if rng.random() < 0.05:
                bench.settle(extractor.flush())
            assert extractor.held + len(bench.out) == count
        assert sorted(bench.finish()) == sorted(pages)
        assert (extractor.held, len(bench.out)) == (0, len(pages))


def test_a_list_that_came_first_does_not_stay_in_the_template_of_its_pages(bench):
    goods = products(10)
    rows = "".join(
        f'<h3><a href="{one.url}">{one.name}</a></h3><p>{one.code}</p><b>{one.price}</b><hr>' for one in goods
    )
    pages = {"https://shop.example/": f"<h1>Goods</h1>{rows}"} | {
        one.url: f"<h1>{one.name}</h1><div><b>Price:</b> {one.price}<br><b>Code:</b> {one.code}</div><p>{one.text}</p>"
        for one in goods
    }
    found = bench.crawl(pages)
    assert len(found["https://shop.example/"].records) == len(goods)
    assert all(one.text in found[one.url].data.values() for one in goods)
