"""Each thing is one row, however many pages show it."""

from random import Random

import pytest

from rrspider.export.assembly import Assembly
from rrspider.export.table_builder import Target
from rrspider.extraction.things.pages import PageSource
from tests.export.test_assembly import WHEN, rows

SITE = "http://a.test"
ROLES = {"list": "list", "home": "list", "login": "utility"}


def source(path, template):
    return PageSource(path, SITE + path, WHEN, f"a.test/{template}", "en", ROLES.get(template, "thing"))


def assembly_of(pages):
    stored = {SITE + path: Target(path, f"a.test/{template}", SITE + path) for path, template, _ in pages}
    return Assembly(stored.get)


def assemble(pages):
    assembly = assembly_of(pages)
    for path, template, data in pages:
        assembly.add(source(path, template), data)
    return {table.name.removeprefix("a_test_"): table for table in assembly.tables()}


def kettle(number):
    return {"title": f"Kettle number {number}", "price": f"£{number}.50", "sku": f"K-{number}"}


def review(product, number, names=("author", "text")):
    return dict(zip(names, (f"Reader {number}", f"Opinion {number} of kettle {product}."), strict=True))


def shop(*, shown=2, listed=True, single=True):
    """Six products with four reviews each: some on the product's page, on a page of all, and each on its own."""
    pages = [("/login", "login", {"title": "Log in", "hint": "Forgotten?"})]
    for n in range(6):
        pages.append((f"/p/{n}", "product", kettle(n) | {"reviews": [review(n, k) for k in range(shown)]}))
        about = {"product": kettle(n)["title"], "cost": kettle(n)["price"]}
        if listed:
            records = [review(n, k, ("by", "says")) for k in range(4)]
            pages.append((f"/p/{n}/reviews/", "reviews", about | {"reviews": records}))
        if single:
            pages += [(f"/p/{n}/reviews/{k}", "review", about | review(n, k, ("who", "body"))) for k in range(4)]
    return pages


@pytest.mark.parametrize("options", [{}, {"listed": False}, {"single": False}, {"shown": 0}])
def test_reviews_are_one_child_table_wherever_they_stand_and_in_any_order(options):
    for seed in range(3):
        pages = shop(**options)
        Random(seed).shuffle(pages)
        tables = assemble(pages)
        assert list(tables) == ["product", "product__reviews", "login"]
        names = ("by", "says") if "shown" in options else ("author", "text")
        assert [column.name for column in tables["product__reviews"].columns[4:]] == list(names)
        expected = [(f"/p/{n}", *review(n, k).values()) for n in range(6) for k in range(4)]
        assert sorted(rows(tables["product__reviews"], "parent_id", *names)) == expected
        assert len(set(rows(tables["product__reviews"], "id"))) == 24


def test_records_that_stand_only_on_pages_of_their_own_get_their_parents_key():
    tables = assemble(shop(shown=0, listed=False))
    assert list(tables) == ["product", "review", "login"]
    assert rows(tables["review"], "parent_id", "who")[:2] == [("/p/0", "Reader 0"), ("/p/0", "Reader 1")]
    assert tables["review"].columns[3].refers_to == "a_test_product"


def test_a_thing_on_many_lists_is_one_row_that_names_them():
    def cards(numbers, title="title", link="url"):
        return [{title: kettle(n)["title"], link: f"{SITE}/p/{n}"} for n in numbers]

    pages = [(f"/p/{n}", "product", kettle(n)) for n in range(4)]
    pages += [("/tea", "list", {"cards": cards([0, 1])}), ("/tea?page=2", "list", {"cards": cards([2])})]
    pages += [("/sale", "list", {"cards": cards([1, 9])}), ("/", "home", {"new": cards([3, 1], "name", "link")})]
    tables = assemble(pages)
    assert next(iter(tables)) == "product"
    assert (len(tables), tables["list"].count) == (3, 4)
    assert sorted(rows(tables["list__cards"], "title", "detail_id", "listed_on")) == [
        ("Kettle number 0", "/p/0", f"{SITE}/tea"),
        ("Kettle number 1", "/p/1", f"{SITE}/tea | {SITE}/sale | {SITE}/"),
        ("Kettle number 2", "/p/2", f"{SITE}/tea"),
        ("Kettle number 3", "/p/3", f"{SITE}/"),
        ("Kettle number 9", None, f"{SITE}/sale"),
    ]


def test_one_thing_under_several_addresses_is_one_row_and_links_lead_to_it():
    paths = ["/sale/now/kettle", "/tea/kettle?ref=home", "/tea/kettle", "/tea/kettle/bewerten", "/tea/twin"]
    pages = [(path, "product", kettle(1)) for path in paths]
    tables = assemble([*pages, ("/", "home", {"cards": [{"url": SITE + paths[0]}]})])
    assert rows(tables["product"], "id") == [("/tea/kettle",), ("/tea/twin",)]
    assert rows(tables["home__cards"], "detail_id") == [("/tea/kettle",)]


def test_a_threads_pages_are_one_row_but_an_articles_second_page_keeps_its_text():
    thanks = {"author": "Ann", "text": "Thanks"}
    pages = [
        ("/t/1?page=2", "topic", {"title": "Descaling - page 2", "posts": [review(1, 2)]}),
        ("/t/1", "topic", {"title": "Descaling", "posts": [review(1, 1), thanks, thanks]}),
        ("/t/2", "topic", {"title": "Essay", "text": "One. " * 30, "posts": [thanks]}),
        ("/t/2?page=2", "topic", {"title": "Essay", "text": "Two. " * 30, "posts": [thanks]}),
    ]
    tables = assemble(pages)
    assert rows(tables["topic"], "id") == [("/t/1",), ("/t/2",), ("/t/2?page=2",)]
    assert [row[1:] for row in rows(tables["topic__posts"], "parent_id", "position", "author") if row[0] == "/t/1"] == [
        (1, "Reader 1"),
        (2, "Ann"),
        (3, "Ann"),
        (4, "Reader 2"),
    ]


def test_the_records_come_first_where_there_are_only_lists():
    cards = [kettle(n) | {"url": f"{SITE}/p/{n}"} for n in range(9)]
    pages = [("/about", "about", {"title": "Us", "text": "Hello"}), ("/tea", "list", {"title": "Tea", "cards": cards})]
    assert list(assemble(pages)) == ["list__cards", "list", "about"]


def test_a_whole_list_comes_before_the_pages_that_were_reached_of_it():
    cards = [kettle(n) | {"url": f"{SITE}/p/{n}"} for n in range(20)]
    pages = [(f"/p/{n}", "product", kettle(n) | {"colour": f"Shade {n}"}) for n in range(17)]
    pages += [(path, "list", {"title": path, "cards": cards}) for path in ("/tea", "/sale")]
    assert next(iter(assemble(pages))) == "list__cards"


def test_a_page_that_lists_a_record_is_not_its_detail_page():
    assembly = assembly_of([("/sale", "list", {})])
    assert assembly.links({"title": "Kettle", "listed_on": f"{SITE}/sale"}, source("/tea", "list")) == {}


def test_across_sites_there_are_only_things_and_a_card_fills_its_things_gaps():
    pages = [(f"/p/{n}", "product", kettle(n) | {"price": None}) for n in range(6)]
    pages += [(f"/p/{n}/reviews", "reviews", {"title": f"Reviews of {n}", "sku": f"K-{n}"}) for n in range(6)]
    pages += [("/p/0?ref=x", *pages[0][1:]), ("/login", "login", kettle(7)), ("/tea", "list", kettle(8))]
    assembly = assembly_of(pages)
    for path, template, data in pages:
        assembly.add(source(path, template), data)
        assembly.share(source(path, template), data)
    for path in ("/tea", "/sale"):
        for n in (0, 9):
            page = source(path, "list")
            assembly.share(page, kettle(n), f"{path}-{n}", assembly.links({"url": f"{SITE}/p/{n}"}, page))
    expected = [("K-0", 0.5), *((f"K-{n}", None) for n in range(1, 6)), ("K-9", 9.5)]
    assert rows(assembly.tables()[0], "sku", "price") == expected


def test_a_long_table_name_has_a_short_one_for_a_sheet():
    assembly = Assembly(lambda url: None)
    for site in ("shop.the-copper-kettle.example", "127.0.0.1:8000"):
        page = PageSource(site, f"http://{site}/p", WHEN, f"{site}/product", role="thing")
        assembly.add(page, kettle(1) | {"reviews": [review(1, 1)]})
    assert [table.short_name for table in assembly.tables()][2:] == ["copper_product", "copper_product__reviews"]
