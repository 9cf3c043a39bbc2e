import csv
import io
import re
import shutil
import signal
import zipfile
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from selectolax.lexbor import LexborHTMLParser

from rrspider.demo import Shop
from rrspider.review.app import create_app
from tests.harness.stored import shop_pages, store

PRODUCT = "shop.test/product"


class Client:
    def __init__(self, session):
        self.app = create_app(session, 8000, "secret")

    def send(self, path, form=None, headers=(), **query):
        return self.app.test_client().open(
            path,
            base_url="http://127.0.0.1:8000",
            method="GET" if form is None else "POST",
            query_string={"token": "secret"} | query,
            data=form,
            headers={"Accept": "application/json", **dict(headers)},
        )

    def page(self, path, **query):
        return LexborHTMLParser(self.send(path, **query).text)


@pytest.fixture
def client(crawl, open_session):
    return Client(open_session(crawl))


def test_each_route_needs_the_token_our_host_and_our_origin(client):
    for rule in client.app.url_map.iter_rules():
        path, form = re.sub("<.*>", "csv", rule.rule), {} if "POST" in rule.methods else None
        strangers = [{"Host": "other.test:8000"}, {"Origin": "http://127.0.0.1:8001"}, {"Origin": "null"}]
        answers = [client.send(path, form, token=token) for token in ("", "secre", "é")]
        answers += [client.send(path, form, headers) for headers in strangers]
        assert {(answer.status_code, "secret" in answer.text) for answer in answers} == {(403, False)}, path
    assert (
        client.send("/schema", headers={"Host": "localhost:8000", "Origin": "http://localhost:8000"}).status_code == 200
    )


def test_a_mistake_gets_a_message_and_loses_no_step(client, tmp_path):
    page = client.page("/site", name="shop.test").css_first("tr[data-page]").attributes["data-page"]
    client.send("/edit", {"template": PRODUCT, "field": "sku", "action": "drop"})
    mistakes = {
        "Cannot teach cost: 'Nowhere' is not on": ("/teach", {"field": "cost", "page": page, "value": "Nowhere"}),
        "no longer in the table": ("/teach", {"field": "cost", "page": 10**6, "value": "x"}),
        "already has a field title": ("/edit", {"field": "price", "action": "rename", "name": "title"}),
        "Give the column a name": ("/edit", {"field": "price", "action": "rename", "name": " "}),
    }
    for message, (path, form) in mistakes.items():
        assert message in client.send(path, {"template": PRODUCT} | form).json["error"]
    (tmp_path / "rrspider.toml").write_text("[oops")
    status = client.page("/site", name="shop.test").css_first("#status").text()
    assert "not valid TOML" in status and "1 unsaved change" in status
    assert "no site nowhere" in client.send("/site", headers={"Accept": "text/html"}, name="nowhere").text


def test_a_download_has_the_site_s_tables_as_they_are_shown(client):
    client.send("/edit", {"template": PRODUCT, "field": "sku", "action": "rename", "name": "item no"})
    files = zipfile.ZipFile(io.BytesIO(client.send("/download/csv", site="shop.test").data))
    assert not [name for name in files.namelist() if "terse" in name]
    rows = [row for name in files.namelist() for row in csv.DictReader(files.read(name).decode().splitlines())]
    assert {row["item_no"] for row in rows if "item_no" in row} == {one.sku for one in Shop(products=12).products}


def test_the_report_is_served_with_the_unsaved_changes(client):
    client.send("/edit", {"template": PRODUCT, "field": "sku", "action": "rename", "name": "item_no"})
    report = client.page("/report")
    assert "item_no" in report.css_first("main").text() and not report.css("script")


def test_a_crawl_goes_on_beside_it_and_its_pages_can_be_loaded(crawl, open_session, tmp_path):
    client = Client(open_session(shutil.copytree(crawl, tmp_path / "state")))
    assert len(client.page("/site", name="shop.test").css("tr[data-page]")) == 12
    store(tmp_path / "state", shop_pages(Shop(products=14)))
    assert "A crawl has stored more" in client.page("/site", name="shop.test").css_first("#stale:not([hidden])").text()
    assert client.send("/pulse").json["stale"]
    client.send("/load", {})
    assert len(client.page("/site", name="shop.test").css("tr[data-page]")) == 14


def test_the_command_prints_its_address_and_refuses_a_port_in_use(crawl, shell):
    shell.env["RRSPIDER_STATE"] = str(crawl)
    process = shell.start("review", "--no-open")
    try:
        url = process.stdout.readline().split()[-1]
        assert urlsplit(url).hostname == "127.0.0.1"
        assert b"terse.test" in build_opener(ProxyHandler({})).open(url).read()
        error = shell.run("review", "--no-open", "--port", urlsplit(url).port, status=2).stderr
        assert "in use" in error and error.count("\n") == 1
    finally:
        process.send_signal(signal.SIGTERM)
        assert shell.finish(process).stderr == ""


def files_of(client, **query):
    return zipfile.ZipFile(io.BytesIO(client.send("/download/csv", **query).data)).namelist()


@pytest.mark.parametrize("order", [("terse.test", None, "shop.test"), (None, "shop.test", "terse.test", None)])
def test_each_download_has_its_own_sites_whatever_came_before(crawl, open_session, tmp_path, order):
    client = Client(open_session(shutil.copytree(crawl, tmp_path / "state")))
    for site in order:
        names = " ".join(files_of(client, **{"site": site} if site else {}))
        assert ("terse" in names, "shop" in names) == (site != "shop.test", site != "terse.test")


def test_undo_keeps_what_was_written_meanwhile_and_a_save_stops_before_it_replaces_a_rule(client, tmp_path):
    file = tmp_path / "rrspider.toml"
    client.send("/edit", {"template": PRODUCT, "field": "sku", "action": "rename", "name": "code"})
    client.send("/save", {})
    file.write_text(file.read_text() + '# Ours.\nmaterial = {rename = "stuff"}\n')
    client.send("/undo", {})
    while "error" in client.send("/save", {}).json:
        pass
    assert "# Ours." in file.read_text() and "stuff" in file.read_text() and "code" not in file.read_text()

    client.send("/edit", {"template": PRODUCT, "field": "price", "action": "drop"})
    file.write_text(file.read_text() + 'price = {css = "h1"}\n')
    client.page("/site", name="shop.test")
    assert "will replace its new entry for price" in client.send("/save", {}).json["error"]
    assert 'css = "h1"' in file.read_text()


def test_a_name_in_use_is_refused(client):
    page = client.page("/site", name="shop.test").css_first("tr[data-page]").attributes["data-page"]
    new = {"template": PRODUCT, "field": "price", "page": page, "value": Shop().products[0].sku, "new": "true"}
    assert "There is a column price already" in client.send("/teach", new).json["error"]
    rename = {"template": PRODUCT, "action": "rename", "name": "code"}
    assert "error" not in client.send("/edit", rename | {"field": "sku"}).json
    assert "already has a field code" in client.send("/edit", rename | {"field": "price"}).json["error"]
