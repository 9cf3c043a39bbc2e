"""Runs the very commands of docs/walkthrough.md, with loopback shops in place of its hosts."""

import csv
import re
import shlex
import sqlite3
from contextlib import closing

import openpyxl

from rrspider.demo import Shop
from tests.harness import shops
from tests.harness.commands import ROOT
from tests.harness.site import Reply

PRODUCTS = 21


class Walk:
    def __init__(self, shell, sites):
        self.shell = shell
        self.text = (ROOT / "docs/walkthrough.md").read_text("utf-8")
        for name, site in sites.items():
            self.text = self.text.replace(f"https://{name}.example", site.origin).replace(f"{name}.example", site.host)
        self.left = [part for part in self.text.split("\n## ") if "\n$ " in part]

    def through(self, heading):
        """Run the next section's commands, and give all that they print."""
        section, said = self.left.pop(0), ""
        assert section.startswith(heading)
        for line in re.findall(r"^\$ rrspider (.*)", section, re.MULTILINE):
            status = int(line.partition("# exit status ")[2] or 0)
            done = self.shell.run(*shlex.split(line, comments=True), status=status)
            said += f"$ rrspider {line}\n{done.stdout}{done.stderr}"
        print(said)
        return said

    def all_sites(self):
        with (self.shell.folder / "tables/all_sites.csv").open(encoding="utf-8", newline="") as file:
            return {row["url"]: row for row in csv.DictReader(file)}


def test_from_a_list_of_sites_to_a_redesign(shell, serve):
    tinker, kessel, oddments = (Shop(seed, PRODUCTS) for seed in (1, 2, 3))
    sites = {
        "tinker": serve(tinker.pages()),
        "kessel": serve(shops.german(kessel.products)),
        "oddments": serve(shops.terse(oddments.products)),
        "closed": serve({"/": Reply("Forbidden", 403)}),
    }
    walk, folder = Walk(shell, sites), shell.folder
    (folder / "sites.txt").write_text(re.search(r"```text\n(.*?)```", walk.text, re.DOTALL)[1])

    assert "blocked" in walk.through("Crawl")
    walk.through("Look")
    report = (folder / "report.html").read_text("utf-8")
    assert (
        report.index(sites["closed"].host) < report.index(sites["oddments"].host) < report.index(sites["tinker"].host)
    )

    requests = sum(len(site.log) for site in sites.values())
    walk.through("Fix")
    walk.through("Export")
    assert sum(len(site.log) for site in sites.values()) == requests
    heading, *rows = openpyxl.load_workbook(folder / "shops.xlsx")["all_sites"].values
    found = [dict(zip(heading, row, strict=True)) for row in rows]
    assert sorted((row["title"], row["price"], row["price_currency"], row["sku"]) for row in found) == sorted(
        (product.title, product.pence / 100, currency, product.sku)
        for shop, currency in ((tinker, "GBP"), (kessel, "EUR"), (oddments, "$"))
        for product in shop.products
    )
    with closing(sqlite3.connect(folder / "shops.sqlite")) as db:
        reviews = db.execute(f"SELECT COUNT(*) FROM site_127_0_0_1_{sites['tinker'].port}_product__reviews").fetchone()
    assert reviews == (sum(len(product.reviews) for product in tinker.products),)

    cheaper, gone, new = tinker.products[0], kessel.products.pop(), Shop(3, PRODUCTS + 1).products[-1]
    cheaper.pence -= 500
    oddments.products.append(new)
    sites["tinker"].routes = tinker.pages()
    sites["kessel"].routes = shops.german(kessel.products)
    sites["oddments"].routes = shops.terse(oddments.products)
    walk.through("Next week")
    cheaper_url, new_url = sites["tinker"].url(cheaper.path), sites["oddments"].url(f"/item/{new.number}")
    gone_url = sites["kessel"].url(f"/artikel/{gone.number}")
    changes = {item["url"]: item["change"] for item in shell.items("changes.jsonl") if re.search(r"\d$", item["url"])}
    assert changes == {cheaper_url: "changed", gone_url: "gone", new_url: "new"}
    table = walk.all_sites()
    assert (table[cheaper_url]["price"], table[new_url]["sku"]) == (cheaper.price[1:], new.sku)
    assert gone_url not in table

    sites["tinker"].routes = shops.with_other_classes(tinker.pages())
    sites["kessel"].routes = shops.german(kessel.products, redesigned=True)
    walk.through("A redesign")
    assert not [item for item in shell.items("changes.jsonl") if item["url"].startswith(sites["tinker"].origin)]
    assert "no longer gives" in (folder / "report.html").read_text("utf-8")
    before, after = table, walk.all_sites()
    assert after.keys() == before.keys()
    for url, row in after.items():
        sku = ("", before[url]["sku"]) if "/artikel/" in url else (before[url]["sku"], "")
        assert (row["title"], row["price"]) == (before[url]["title"], before[url]["price"])
        assert (row["sku"], row["sku_last_seen"]) == sku

    walk.through("Settle the loss")
    assert not walk.left
