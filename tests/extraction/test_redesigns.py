from dataclasses import replace
from random import Random

import pytest

from rrspider.parsing.urls import key_of
from tests.harness import store
from tests.harness.store import details, listings, products, redesigned

PRODUCT = "shop.example/product"


def truth(product):
    names = {"title": "name", "price": "price", "description": "text"} | {n: n for n in ("code", "brand", "colour")}
    return {field: getattr(product, attribute) for field, attribute in names.items()}


def assert_right(found, goods, but=()):
    for product in goods:
        expected = truth(product) | dict.fromkeys(but)
        assert found[product.url].template == PRODUCT
        assert {name: found[product.url].data[name] for name in expected} == expected


@pytest.mark.parametrize("count", [3, 12, 45])
def test_all_at_once_and_not_one_value_silently_wrong(bench, count):
    """Renamed classes, changed tags, an inserted row, a removed field and a real change of price."""
    goods = products(count + 2)
    old, new = goods[:count], goods[count:]
    elsewhere = details(products(5, seed=9, site="https://other.example"))
    bench.crawl(details(old) | elsewhere)
    old[1] = replace(old[1], price="£1.99")

    found = bench.crawl(details([new[0], *old, new[1]], redesigned) | elsewhere)

    assert_right(found, old + new, but=["weight"])
    assert bench.lost == {PRODUCT: ["weight"]}
    assert all(found[url].data["weight"] for url in elsewhere)
    stored_crawl = bench.stored_crawl()
    assert stored_crawl.lost(PRODUCT) == ["weight"]
    for product in old:
        assert stored_crawl.last_good(bench.state.pages.get(key_of(product.url))) == {"weight": product.weight}


def test_a_redesign_that_changes_no_value_changes_no_data(bench):
    goods = products(8)
    before = bench.crawl(details(goods))
    after = bench.crawl(details(goods, redesigned, without=["Dispatch"]))
    assert {url: one.data for url, one in after.items()} == {url: one.data for url, one in before.items()}
    assert bench.lost == {}


def test_pages_not_fetched_again_are_read_by_their_old_layout(bench):
    goods = products(12)
    bench.crawl(details(goods))
    bench.crawl(details(goods[:7], redesigned))
    found = {row.url: extracted for row, extracted in bench.stored_crawl().pages(PRODUCT)}
    assert_right(found, goods)
    assert [found[one.url].data["weight"] for one in goods] == [None] * 7 + [one.weight for one in goods[7:]]
    assert len({tuple(one.data) for one in found.values()}) == 1


def test_a_gradual_rollout_reads_both_designs(bench):
    goods = products(30)
    bench.crawl(details(goods))
    pages = {one.url: redesigned(one, without=()) if n % 4 == 0 else store.detail(one) for n, one in enumerate(goods)}
    assert_right(bench.crawl(pages), goods)
    assert bench.lost == {}


def plain(product, inserted=""):
    lines = "".join(f"<p>{value}</p>" for value in (product.code, product.brand, product.colour))
    return store.page(product.name, f"<h1>{product.name}</h1><div>{inserted}{lines}</div>")


def test_an_inserted_row_without_a_label_shifts_nothing(bench):
    goods = products(10)
    before = bench.crawl(details(goods[1:], plain))
    after = bench.crawl({one.url: plain(one, f"<p>Lot {one.weight[:3]}</p>") for one in goods})
    for url, old in before.items():
        assert {name: after[url].data[name] for name in old.data} == old.data
    name = next(name for name, value in before[goods[1].url].data.items() if value == goods[1].code)
    assert after[goods[0].url].data[name] == goods[0].code


def test_a_relabelled_value_keeps_its_name(bench):
    goods = products(8)
    bench.crawl(details(goods))
    assert_right(bench.crawl({url: html.replace(">Brand<", ">Maker<") for url, html in details(goods).items()}), goods)
    assert bench.lost == {}


def test_a_removed_price_is_null_and_not_a_neighbours(bench):
    goods = products(10)
    others = [f'<ul class="more"><li><b>{p.name}</b><p class="price">{p.price}</p></li></ul>' for p in products(10, 1)]
    bench.crawl({one.url: store.detail(one, extra=extra) for one, extra in zip(goods, others, strict=True)})
    found = bench.crawl(
        {one.url: store.detail(one, without=["Price"], extra=extra) for one, extra in zip(goods, others, strict=True)}
    )
    assert_right(found, goods, but=["price"])
    assert bench.lost == {PRODUCT: ["price"]}


def test_a_field_absent_on_a_few_pages_is_not_lost(bench):
    goods = products(30)
    bench.crawl(details(goods))
    bench.crawl(details(goods) | details(goods[:4], without=["Price"]))
    assert bench.lost == {}
    bench.crawl(details(goods[4:7], without=["Price"]))  # a refresh sees only the pages that changed
    assert bench.lost == {}


def test_a_lone_page_may_lose_a_banner_but_not_its_price(bench):
    (product,) = products(1)
    offers = "".join(
        f"<li>Spring fair in the {room}, all of this weekend</li>" for room in ("hall", "yard", "barn", "mill")
    )
    before = bench.crawl(details([product], extra=f'<ul class="features">{offers}</ul>'))
    assert "Spring fair" in str(before[product.url].data)
    bench.crawl(details([product]))
    assert bench.lost == {}
    bench.crawl(details([product], without=["Price"]))
    assert bench.lost == {PRODUCT: ["price"]}


def test_a_sale_is_no_redesign(bench):
    goods = products(10)
    bench.crawl(details(goods))
    sale = replace(goods[0], price="£5.00")
    found = bench.crawl({sale.url: store.detail(sale, extra=f'<s class="was">{goods[0].price}</s>')})
    assert_right(found, [sale])
    assert found[sale.url].layout == 0


def test_a_loss_is_reported_until_the_field_is_back(bench):
    goods = products(6)
    bench.crawl(details(goods))
    for _ in range(2):
        bench.crawl(details(goods, redesigned))
        assert bench.lost == {PRODUCT: ["weight"]}
    assert bench.stored_crawl().last_good(bench.state.pages.get(goods[0].url)) == {"weight": goods[0].weight}
    found = bench.crawl(details(goods, redesigned, without=()))
    assert [found[one.url].data["weight"] for one in goods] == [one.weight for one in goods]
    assert bench.lost == {}


def test_going_back_to_the_old_design_needs_no_new_layout(bench):
    goods = products(6)
    for design in (store.detail, redesigned, store.detail):
        found = bench.crawl(details(goods, design))
    assert_right(found, goods)
    assert {one.layout for one in found.values()} == {0}
    assert bench.lost == {PRODUCT: ["dispatch"]}


def test_a_wall_in_front_of_every_page_loses_every_field(bench):
    goods = products(12)
    bench.crawl(details(goods))
    wall = '<title>Sign in</title><form class="login"><h2>Please sign in</h2><p>Reference {}</p></form>'
    bench.crawl({one.url: wall.format(n * 7919) for n, one in enumerate(goods)})
    assert set(bench.lost[PRODUCT]) >= {"price", "code", "brand"}


def test_one_withdrawn_product_leaves_the_template_as_it_was(bench):
    goods = products(12)
    before = bench.crawl(details(goods))
    found = bench.crawl(details(goods) | {goods[0].url: store.oddity(1)})
    assert found[goods[0].url].template != PRODUCT
    assert found[goods[1].url].data == before[goods[1].url].data
    assert bench.lost == {}


def test_a_redesign_of_pages_that_are_all_new_is_not_silent(bench):
    bench.crawl(details(products(12)))
    goods = products(12, seed=1)
    found = bench.crawl({one.url: redesigned(one).replace("Maker", "Brand") for one in goods})
    assert [found[one.url].data["brand"] for one in goods] == [one.brand for one in goods]
    assert {one.template for one in found.values()} == {PRODUCT}
    assert "weight" in bench.lost[PRODUCT]
    for product in goods:
        assert all(found[product.url].data[name] in (value, None) for name, value in truth(product).items())


def test_records_keep_their_names_and_ids_through_a_redesign(bench):
    pages = listings(products(24))
    before = bench.crawl(pages, records=True)
    swaps = {'<ul class="grid"': '<ol class="tiles"', "</ul></main>": "</ol></main>", "card": "tile", "h3": "h2"}
    swaps |= {'<span class="price"': '<span class="cost"', 'class="brand"': 'class="maker"'}
    for old, new in swaps.items():
        pages = {url: html.replace(old, new) for url, html in pages.items()}
    after = bench.crawl(pages, records=True)
    assert [bench.items(after[url]) for url in pages] == [bench.items(before[url]) for url in pages]
    assert bench.lost == {}


def test_names_are_carried_over_under_asked_fields_and_fixes(bench):
    goods = products(8)
    bench.fixes.write_text(f'["{PRODUCT}"]\ncode = {{ rename = "sku" }}\n')
    bench.crawl(details(goods), fields=("sku", "price"))
    found = bench.crawl(details(goods, redesigned), fields=("sku", "price"))
    assert [found[one.url].data for one in goods] == [{"sku": one.code, "price": one.price} for one in goods]
    assert bench.lost == {}, "the weight was not asked for"
    found = bench.crawl(details(goods, redesigned, without=["Price"]), fields=("sku", "price"))
    assert [found[one.url].data for one in goods] == [{"sku": one.code, "price": None} for one in goods]
    assert bench.lost == {PRODUCT: ["price"]}


def test_a_dropped_field_is_not_lost_and_a_dead_selector_is(bench):
    goods = products(8)
    bench.fixes.write_text(f'["{PRODUCT}"]\nweight = {{ drop = true }}\ncost = {{ css = "p.price" }}\n')
    assert bench.crawl(details(goods))[goods[0].url].data["cost"] == goods[0].price
    bench.crawl(details(goods, redesigned))
    assert bench.lost == {PRODUCT: ["cost"]}
    bench.fixes.write_text(f'["{PRODUCT}"]\nweight = {{ drop = true }}\ncost = {{ css = ".x-amount" }}\n')
    assert bench.stored_crawl().lost(PRODUCT) == []


def test_a_late_page_that_still_shows_a_lost_value_joins_the_new_layout(bench):
    goods = products(22)
    bench.crawl(details(goods))
    pages = details(goods, redesigned)
    pages[goods[-1].url] = redesigned(goods[-1], without=())
    assert_right(bench.crawl(pages), goods[:-1], but=["weight"])
    last = bench.out[-1]
    assert (last.url, last.layout, last.data["price"]) == (goods[-1].url, 1, goods[-1].price)
    assert "price_2" not in last.data


@pytest.mark.parametrize("repriced", [0, 5, 23])
def test_two_values_without_labels_that_trade_places_keep_their_names(bench, repriced):
    goods = products(24)
    before = bench.crawl({one.url: bare(one, "price", "fee") for one in goods})
    goods[repriced] = replace(goods[repriced], price="£1.99")
    after = bench.crawl({one.url: bare(one, "fee", "price") for one in goods})
    assert all(after[one.url].data == before[one.url].data | {"price": one.price} for one in goods)
    assert bench.lost == {}


def test_a_redesign_whose_pages_come_one_at_a_time_is_one_layout(bench):
    """As under a long Crawl-delay. The first page lacks a field, so the new layout begins without it."""
    goods = products(12)
    bench.crawl(details(goods) | details(goods[:1], without=["Colour"]))
    bench.start()
    for one in goods:
        bench.add(one.url, redesigned(one, without=["Shade"] if one is goods[0] else []))
        bench.settle(bench.extractor.flush())
    found = bench.finish()
    assert_right(found, goods[1:])
    assert {one.layout for one in found.values()} == {1}
    assert bench.lost == {}


def bare(product, *order):
    """Amounts that only their place tells apart."""
    amounts = {"price": product.price, "fee": f"£{product.code[-1]}.{product.code[-3:-1]}"}
    cells = "".join(f"<div>{amounts[name]}</div>" for name in order)
    return store.page(product.name, f"<h1>{product.name}</h1>{cells}<p>{product.text}</p><p>{product.code}</p>")


@pytest.mark.parametrize("count", [6, 24])
def test_a_price_that_goes_and_comes_back_elsewhere_is_never_its_neighbour(bench, count):
    goods = products(count)
    first = bench.crawl({one.url: bare(one, "fee", "price") for one in goods})
    name = next(name for name, value in first[goods[0].url].data.items() if value == goods[0].price)
    without = bench.crawl({one.url: bare(one, "fee") for one in goods})
    assert all(without[url].data == one.data | {name: None} for url, one in first.items())
    assert bench.lost == {PRODUCT: [name]}
    back = bench.crawl({one.url: bare(one, "price", "fee") for one in goods})
    assert all(back[url].data == one.data for url, one in first.items())
    assert bench.lost == {}


def test_one_page_in_a_new_design_with_familiar_surroundings_gets_a_layout(bench):
    def surrounded(html, one):
        boxes = "".join(f'<div class="box{word}"><p>{one.code}{word}</p></div>' for word in "abcdefghijklmnop")
        return html.replace("</main>", f"{boxes}</main>")

    goods = [replace(one, url=f"{store.SITE}/products/{number}") for number, one in enumerate(products(12))]
    pages = {one.url: surrounded(store.detail(one), one) for one in goods}
    bench.crawl(pages)
    found = bench.crawl(pages | {goods[-1].url: surrounded(redesigned(goods[-1], without=()), goods[-1])})
    assert_right(found, goods)
    assert found[goods[-1].url].layout == 1


@pytest.mark.parametrize("change", [{"price": "£1.99"}, {"text": store.prose(Random(3))}])
def test_a_lone_page_with_a_new_design_and_a_new_value_keeps_its_names_and_gains_no_menu(bench, change):
    goods = products(12)
    before = bench.crawl(details(goods))
    goods[3] = replace(goods[3], **change)
    found = bench.crawl(details(goods) | {goods[3].url: redesigned(goods[3], without=["Dispatch"])})
    assert_right(found, goods)
    assert found[goods[3].url].data.keys() == before[goods[3].url].data.keys()


def test_a_price_keeps_its_name_if_some_pages_of_the_new_design_keep_their_price(bench):
    goods = products(9)
    bench.crawl(details(goods))
    goods[3:] = [replace(one, price=f"£{700 + n}.00") for n, one in enumerate(goods[3:])]
    assert_right(bench.crawl(details(goods, redesigned)), goods)


def test_a_page_that_went_back_to_the_old_design_is_no_sample_of_the_new_one(bench):
    goods = products(12)
    bench.crawl(details(goods))
    bench.crawl(details(goods[:3], redesigned, without=["Dispatch"]))
    bench.crawl(details(goods[:2]))
    goods[5] = replace(goods[5], text=store.prose(Random(1)))
    found = bench.crawl(details(goods[5:6], redesigned, without=["Dispatch"]))
    assert_right(found, goods[5:6])
    assert len(found[goods[5].url].data) == 7
