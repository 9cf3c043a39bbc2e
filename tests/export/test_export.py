import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from warcio.archiveiterator import ArchiveIterator

from rrspider.demo import Shop
from rrspider.export.exporter import Export, StoredPages, stored_bodies
from rrspider.export.formats import sqlite, warc
from rrspider.extraction import Options
from rrspider.state import State, Verdict
from tests.harness.stored import SITE, shop_pages, store

PRODUCTS = 24


@pytest.fixture
def export(tmp_path):
    """export(folders, fields) gives a function that queries the exported database."""

    def run(folders, fields=()):
        states = [State(folder, write=False) for folder in folders]
        Export(StoredPages(states), Options(fields=fields)).run(
            lambda tables: sqlite.write(tables, tmp_path / "out.db")
        )
        for state in states:
            state.close()

        def query(sql):
            with closing(sqlite3.connect(tmp_path / "out.db")) as db:
                return db.execute(sql).fetchall()

        return query

    return run


def test_the_shop_becomes_typed_and_linked_tables(tmp_path, export):
    shop = Shop(products=PRODUCTS)
    items = store(tmp_path / "a", shop_pages(shop))
    query = export([tmp_path / "a"])
    assert sorted(query("SELECT sku, price, price_currency, weight FROM shop_test_product")) == sorted(
        (each.sku, each.pence / 100, "GBP", each.grams) for each in shop.products
    )
    reviews = "SELECT sku, date FROM shop_test_product__reviews JOIN shop_test_product AS p ON p.id = parent_id"
    assert sorted(query(reviews)) == sorted((p.sku, str(r.day)) for p in shop.products for r in p.reviews)
    ((cards,),) = query("SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%detail_id%'")
    pairs = query(f"SELECT c.price = p.price FROM {cards} AS c JOIN shop_test_product AS p ON p.id = c.detail_id")
    assert pairs == [(1,)] * PRODUCTS
    assert query("PRAGMA foreign_key_check") == []
    assert set(query("SELECT url, id FROM shop_test_product")) <= {(item["url"], item["id"]) for item in items}


def test_a_page_in_two_folders_is_its_later_copy_once(tmp_path, export):
    shop = Shop(products=PRODUCTS)
    store(tmp_path / "old", shop_pages(shop), at=1000)
    cheaper, gone, only_old = shop.products[:3]
    cheaper.pence = 100
    shop.products.remove(only_old)
    store(tmp_path / "new", shop_pages(shop), at=2000)
    with State(tmp_path / "new", write=True) as state:
        state.pages.judge(state.pages.get(SITE + gone.path).id, Verdict.GONE)

    for order in (["old", "new"], ["new", "old"]):
        prices = export([tmp_path / name for name in order])("SELECT sku, price FROM shop_test_product")
        assert len(prices) == PRODUCTS - 1
        assert (dict(prices)[cheaper.sku], dict(prices)[only_old.sku]) == (1, only_old.pence / 100)


def test_fields_give_one_table_with_each_product_once(tmp_path, export):
    whole, lists_only = Shop(1, PRODUCTS), Shop(2, PRODUCTS)
    lists = {url: html for url, html in shop_pages(lists_only, "https://b.test").items() if "/category/" in url}
    store(tmp_path / "a", shop_pages(whole) | lists)
    rows = export([tmp_path / "a"], ("title", "price"))("SELECT site, title, price FROM all_sites")
    expected = [("shop.test", p.title, p.pence / 100) for p in whole.products]
    assert sorted(rows) == sorted(expected + [("b.test", p.title, p.pence / 100) for p in lists_only.products])


@pytest.mark.parametrize("fields", [(), ("title", "price")])
def test_a_lost_field_is_null_and_its_last_values_stand_beside_it(tmp_path, export, fields):
    shop = Shop(products=PRODUCTS)
    store(tmp_path / "a", shop_pages(shop))
    store(
        tmp_path / "a",
        {url: re.sub('<span class="price">.*?</p>', "</p>", html) for url, html in shop_pages(shop).items()},
    )
    rows = export([tmp_path / "a"], fields)("SELECT title, price, price_last_seen FROM shop_test_product")
    assert sorted(rows) == sorted((each.title, None, each.pence / 100) for each in shop.products)


def test_warcio_accepts_the_archive_and_the_bytes_are_the_same(tmp_path):
    bodies = {
        f"{SITE}/a": "<p>caf\xe9".encode("latin-1"),
        f"{SITE}/empty": b"",
        f"{SITE}/b?x=%C3%A9": b"%PDF\0\r\n\r\n",
    }
    headers = {"content-type": "text/html; x=\xe9\r\nInjected: 1", "content-encoding": "gzip"}
    with State(tmp_path, write=True) as state:
        for url, body in bodies.items():
            state.pages.put(url, url, body, fetched_at=86400, headers=headers)
    with State(tmp_path, write=False) as state:
        assert warc.write(stored_bodies(StoredPages([state])), tmp_path / "pages.warc.gz") == len(bodies)

    check = [sys.executable, "-m", "warcio.cli", "check", "-v", tmp_path / "pages.warc.gz"]
    checked = subprocess.run(check, capture_output=True, text=True, check=True)
    assert checked.stdout.count("digest pass") == len(bodies) + 1
    with (tmp_path / "pages.warc.gz").open("rb") as file:
        read = {}
        for record in (record for record in ArchiveIterator(file) if record.rec_type == "response"):
            read[record.rec_headers["WARC-Target-URI"]] = record.content_stream().read()
            assert (record.rec_headers["WARC-Date"], record.http_headers["Injected"]) == ("1970-01-02T00:00:00Z", None)
    assert read == bodies


def test_the_command_finds_another_projects_spiders(tmp_path, shell):
    store(tmp_path / ".rrspider/spiders/one", shop_pages(Shop(1, 6)))
    store(tmp_path / "more", shop_pages(Shop(2, 6), "https://b.test"))
    assert "b_test_product" in shell.run("export", "out", "--also", "more", "--raw").stdout
    assert "£" in (tmp_path / "out/shop_test_product.csv").read_text("utf-8")
    assert "shop_test_product.csv" in json.loads((tmp_path / "out/.rrspider-export.json").read_text())["files"]


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ([], 2, "name one output"),
        (["out.csv"], 2, "name a folder"),
        (["out.xlsx", "--format", "parquet"], 2, "does not go with"),
        (["out", "--fields", ","], 2, "--fields needs names"),
        (["out", "--also", "nowhere"], 1, "no crawl is stored in nowhere"),
        ([".rrspider/state.sqlite"], 2, "a file of the state folder"),
        (["out"], 1, "nothing to export"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, shell, words, status, cause):
    State(tmp_path / ".rrspider", write=True).close()
    (line,) = shell.run("export", *words, status=status).stderr.splitlines()
    assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == [".rrspider"]
