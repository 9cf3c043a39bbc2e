import random
from dataclasses import replace

import pytest

from rrspider.extraction.record_keys import Key, choose_key, identities
from tests.harness.store import SITE, details, listings, products


def ids_by_name(bench, goods, **options):
    found = bench.crawl(listings(goods, **options), records=True)
    items = [item for extracted in found.values() for item in bench.items(extracted)]
    return {next(one.name for one in goods if one.name in item["data"].values()): item["id"] for item in items}


@pytest.mark.parametrize("links", [True, False])
def test_a_record_keeps_its_id_through_a_new_price_and_a_move(bench, links):
    goods = products(24)
    before = ids_by_name(bench, goods, links=links)
    moved = [replace(one, price=f"£{n + 1}.00") for n, one in enumerate(random.Random(1).sample(goods, 24))]
    assert ids_by_name(bench, moved, links=links) == before
    assert len(set(before.values())) == 24


def test_a_page_without_a_main_list_is_one_item_with_the_pages_id(bench):
    pages = details(products(3))
    as_pages = {url: bench.items(one) for url, one in bench.crawl(pages).items()}
    assert {url: bench.items(one) for url, one in bench.crawl(pages, records=True).items()} == as_pages
    assert list(next(iter(as_pages.values()))[0]) == ["url", "template", "id", "fetched_at", "data"]


def test_ids_do_not_depend_on_the_asked_fields(bench):
    pages = listings(products(16))
    plain, asked = bench.crawl(pages, records=True), bench.crawl(pages, records=True, fields=("price",))
    for url in pages:
        assert [item["id"] for item in bench.items(asked[url])] == [item["id"] for item in bench.items(plain[url])]
        assert {tuple(item["data"]) for item in bench.items(asked[url])} == {("price",)}


def test_a_link_that_records_share_is_not_their_key():
    quotes = [{"about": f"{SITE}/author/{n % 2}", "text": f"Saying {word}"} for n, word in enumerate("abcdef")]
    assert choose_key([quotes]) == Key(("text",), local=False)


def test_counts_and_ages_are_not_keys():
    posts = [{"age": f"{n} hours ago", "rank": f"{n}.", "title": f"On {word}"} for n, word in enumerate("abcdef")]
    assert choose_key([posts]).names == ("title",)


def test_records_that_recur_with_other_values_belong_to_their_page():
    pages = [[{"size": size, "price": f"£{price}"} for size in ("Small", "Large")] for price in (1, 2, 3)]
    key = choose_key(pages)
    assert identities(pages[0], key, "s", f"{SITE}/a") != identities(pages[1], key, "s", f"{SITE}/b")
    assert identities(pages[0], key, "s", f"{SITE}/a") == identities(pages[1], key, "s", f"{SITE}/a")


def test_records_that_nothing_tells_apart_still_differ():
    rows = [{"value": "1"}, {"value": "1"}, {"value": None}]
    assert len(set(identities(rows, choose_key([rows]), "s", SITE))) == 3
