from decimal import Decimal

from rrspider.export.assembly import Assembly
from rrspider.export.table_builder import Target
from rrspider.extraction.things.pages import PageSource

WHEN = "2025-01-06T10:00:00Z"


def page(name, template="a.test/product", language=""):
    return PageSource(name, f"http://a.test/{name}", WHEN, template, language)


def assemble(*pages, raw=False):
    stored = {source.url: Target(source.id, source.template) for source, _ in pages}
    assembly = Assembly(stored.get)
    for source, data in pages:
        assembly.add(source, data)
    return {table.name: table for table in assembly.tables(raw=raw)}


def rows(table, *names):
    at = [[column.name for column in table.columns].index(name) for name in names]
    return [tuple(row[n] for n in at) for row in table.rows()]


def test_nested_lists_become_child_tables_with_keys():
    books = [{"title": "Emma", "editions": [{"year": "1815"}, {"year": "2003"}]}, {"title": "Dune", "editions": []}]
    tables = assemble((page("p"), {"books": books, "tags": ["old", "new"]}), (page("q"), {"books": None, "tags": []}))
    assert [column.name for column in tables["a_test_product"].columns] == ["id", "url", "fetched_at"]
    assert rows(tables["a_test_product__tags"], "parent_id", "position", "tags") == [("p", 1, "old"), ("p", 2, "new")]
    assert rows(tables["a_test_product__books"], "id", "title") == [("p-1", "Emma"), ("p-2", "Dune")]
    editions = tables["a_test_product__books__editions"]
    assert rows(editions, "parent_id", "year") == [("p-1", 1815), ("p-1", 2003)]
    assert editions.columns[1].refers_to == "a_test_product__books"


def test_a_lists_row_points_to_its_own_page_and_not_to_its_brands():
    cards = [{"brand": "http://a.test/acme", "link": f"http://a.test/{name}"} for name in ("p", "q", "unfetched")]
    tables = assemble(
        (page("list", "a.test/list"), {"cards": cards}),
        (page("acme", "a.test/brand"), {}),
        (page("p"), {}),
        (page("q"), {}),
    )
    cards = tables["a_test_list__cards"]
    assert rows(cards, "detail_id", "detail_table") == [("p", "a_test_product"), ("q", "a_test_product"), (None, None)]
    assert [column.refers_to for column in cards.columns if column.name == "detail_id"] == ["a_test_product"]


def test_raw_keeps_all_text():
    (table,) = assemble((page("p"), {"price": "£1,000.50"}), raw=True).values()
    assert [row[3:] for row in table.rows()] == [["£1,000.50"]]


def test_names_never_collide_or_leave_the_folder():
    data = {"id": "a", "price": "£1", "price_currency": "b", "Price": "c", "../x'; --": "d"}
    tables = assemble((page("p", "a.test/../../x"), data), (page("q", "a-test/X"), {}))
    assert sorted(name.lower() for name in tables) == ["a_test_x", "a_test_x_2"]
    names = [column.name for column in tables["a_test_x_2"].columns[3:]]
    assert names == ["data_id", "price", "price_currency_2", "price_currency", "Price_2", "x"]


def test_deep_lists_in_a_wide_script_still_give_file_names():
    data = "x"
    for _ in range(8):
        data = [{"名前" * 30: data}]
    tables = assemble((page("p"), data[0]))
    assert len(tables) == 8
    assert max(len(name.encode()) for name in tables) < 240


def test_the_table_across_sites_types_each_in_its_own_way():
    assembly = Assembly(lambda url: None)
    assembly.share(page("p", "uk/product", "en"), {"price": "£1,200", "tags": ["a", "b"]})
    assembly.share(page("q", "de/produkt", "de"), {"price": "1.200 €", "tags": "c"})
    assembly.share(page("r", "us/item", "en"), {"price": "12.50", "tags": "d"})
    (table,) = assembly.tables()
    assert rows(table, "price", "price_currency", "tags") == [
        (1200, "GBP", "a | b"),
        (1200, "EUR", "c"),
        (Decimal("12.5"), None, "d"),
    ]


def test_across_sites_a_thing_is_there_once_and_a_mere_title_not_at_all():
    assembly, listing = Assembly(lambda url: None), page("list", "a.test/list")
    for row_id, title, target in [("list-1", "Copper ke…", "p"), ("list-2", "Jug", "brand"), ("list-3", "Tray", "p")]:
        assembly.share(listing, {"title": title, "price": "£5"}, row_id, {"url": Target(target, "")})
    assembly.share(page("p"), {"title": "Copper kettle", "price": "£5"})
    assembly.share(page("q"), {"title": "Sold out", "price": None})
    assembly.share(page("brand", "a.test/brand"), {"title": "Acme", "price": None})
    assembly.share(PageSource("b", "http://b.test/", WHEN, "b.test/item"), {"title": "Priceless", "price": None})
    (table,) = assembly.tables()
    assert rows(table, "id") == [("list-2",), ("list-3",), ("p",), ("q",), ("b",)]
