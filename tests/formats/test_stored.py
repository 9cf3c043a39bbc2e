"""What each format version wrote still opens whole. A released version's folder is never edited."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rrspider import Wrapper
from rrspider.state.schema import FORMAT
from tests.harness.pages import name_of, product, shop

VERSIONS = [folder for number in range(1, FORMAT + 1) if (folder := Path(__file__).parent / str(number)).exists()]
STAND_IN = ["-s", "TWISTED_DNS_RESOLVER=tests.harness.resolver.StandInResolver", "-s", "DOWNLOAD_DELAY=0"]


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_state_folder_and_its_fixes_give_the_same_items_and_can_be_refreshed(version, serve, shell):
    (shell.folder / ".rrspider").mkdir()
    with closing(sqlite3.connect(shell.folder / ".rrspider/state.sqlite")) as db:
        db.executescript((version / "state.sql").read_text("utf-8"))
    shutil.copy(version / "rrspider.toml", shell.folder)
    shell.run("extract", "-O", "items.jsonl")
    now = {item["id"]: item for item in shell.items()}
    for item in map(json.loads, (version / "items.jsonl").read_text("utf-8").splitlines()):
        assert now[item["id"]]["template"] == item["template"]
        assert item["data"].items() <= now[item["id"]]["data"].items()

    pages = {f"http://shop.test{path}": html for path, html in shop(5).items()}
    pages["http://shop.test/p/2"] = product(2).replace("£12.50", "£9.00")
    shell.env["http_proxy"] = serve(pages).origin
    shell.run("crawl", "refresh", "-o", "changes.jsonl", *STAND_IN)
    assert [item["diff"] for item in shell.items("changes.jsonl")] == [{"price": ["£12.50", "£9.00"]}]


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_stored_wrapper_reads_a_new_page(version):
    data = Wrapper.loads((version / "wrapper.json").read_text("utf-8")).extract(product(9))
    assert {"title": name_of(9), "price": "£19.50", "item_number": "MG-1009"}.items() <= data.items()
