import csv
import gzip
import io
import json
import os

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from rrspider.extraction import Options
from rrspider.extraction.offline.jobs import Job, SavedPageIntake, reread
from rrspider.extraction.offline.sources import files_in, pages_in
from rrspider.parsing.documents import Limits, Reader
from rrspider.state import State
from tests.harness import store
from tests.harness.pages import product
from tests.harness.store import SITE, details, listings, products


def save(folder, pages):
    for url, html in pages.items():
        path = folder / f"{url.removeprefix('https://')}.html"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, "utf-8")


def archive(responses):
    file = io.BytesIO()
    writer = WARCWriter(file)
    for url, status, headers, body in responses:
        head = StatusAndHeaders(status, headers, protocol="HTTP/1.1")
        writer.write_record(writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=head))
    return file.getvalue()


def test_a_mirror_gives_items_and_then_show_and_the_stored_pages_work(shell):
    goods = products(16)
    save(shell.folder / "mirror", details(goods) | listings(goods))
    (shell.folder / "mirror/shop.example/site.css").write_text("p { color: red }")
    (shell.folder / "mirror/empty.html").write_text("")

    run = shell.run("extract", "mirror", "-o", "items.jsonl")
    assert "skipped 1: an empty body" in run.stderr
    items = [item for item in shell.items() if item["template"] == "shop.example/product"]
    assert sorted(item["data"]["code"] for item in items) == sorted(one.code for one in goods)
    assert len(shell.items()) == 18

    listed = shell.run("show").stdout.splitlines()
    assert listed[1].split()[:2] == ["shop.example/product", "16"]
    shown = shell.run("show", "product").stdout
    assert "<h1>#PCDATA</h1>" in shown
    assert next(line for line in shown.splitlines() if line.startswith("brand")).split()[1:4] == [
        "text",
        "100%",
        "label",
    ]
    assert "did you mean 'product'" in shell.run("show", "prodct", status=2).stderr

    again = [json.loads(line) for line in shell.run("extract").stdout.splitlines()]
    assert sorted(again, key=lambda item: item["id"]) == sorted(shell.items(), key=lambda item: item["id"])

    (shell.folder / "out.csv").write_text("mine")
    shell.run("extract", "-a", "items=records", "-a", "fields=title,price", "-o", "out.csv")
    rows = list(csv.DictReader((shell.folder / "out.csv").read_text("utf-8-sig").splitlines()))
    assert sorted((row["title"], row["price"]) for row in rows) == sorted([(one.name, one.price) for one in goods] * 2)
    assert (shell.folder / "out.csv.1").read_text() == "mine"


def test_a_warc_file_is_read_as_far_as_it_goes(shell):
    goods = products(5)
    headers = [("Content-Type", "text/html; charset=utf-8"), ("Content-Encoding", "gzip")]
    pages = [(one.url, "200 OK", headers, gzip.compress(store.detail(one).encode())) for one in goods]
    rest = [
        (f"{SITE}/gone", "404 Not Found", [], b"<h1>Not found</h1>"),
        (f"{SITE}/app.js", "200 OK", [("Content-Type", "text/javascript")], b"let a"),
    ]
    (shell.folder / "shop.warc.gz").write_bytes(archive(rest + pages)[:-200])
    run = shell.run("extract", "shop.warc.gz", "-O", "items.json")
    items = json.loads((shell.folder / "items.json").read_text("utf-8"))
    assert {item["url"]: item["data"]["price"] for item in items} == {one.url: one.price for one in goods[:4]}
    assert "HTTP 404" in run.stderr
    assert "WARC file" in run.stderr


def test_bad_input_gets_one_line_and_leaves_the_output_alone(shell):
    (shell.folder / "bad.warc").write_text("not an archive at all")
    (shell.folder / "items.csv").write_text("mine")
    for words, status, cause in [
        (["nowhere"], 2, "no such file"),
        (["bad.warc", "-a", "field=a"], 2, "did you mean 'fields'"),
        (["bad.warc", "-O", "items.csv"], 1, "not a WARC file"),
    ]:
        (line,) = shell.run("extract", *words, status=status).stderr.splitlines()
        assert cause in line
    assert (shell.folder / "items.csv").read_text() == "mine"


def test_a_redesign_between_two_saves_is_loud(shell):
    goods = products(6)
    save(shell.folder / "mirror", details(goods))
    shell.run("extract", "mirror", "-O", "items.jsonl")
    save(shell.folder / "mirror", details(goods, store.redesigned))
    assert "shop.example/product: weight" in shell.run("extract", "mirror", "-O", "items.jsonl", status=3).stderr
    assert sorted(item["data"]["code"] for item in shell.items()) == sorted(one.code for one in goods)


def test_several_processes_give_what_one_does(tmp_path):
    goods = products(150)
    save(tmp_path / "mirror", details(goods) | listings(goods))
    results = []
    for workers in (1, 2):
        with State(tmp_path / f"state{workers}", write=True) as state:
            taken, again = [], []
            job = Job(Options(records=True), Limits(), workers, taken.append)
            SavedPageIntake(state, job).run(pages_in(files_in([tmp_path / "mirror"]), job.outcome.skip, int))
            state.commit()
            reread(state, Job(Options(records=True), Limits(), workers, again.append), int)
        results += [sorted(items, key=lambda item: item["id"]) for items in (taken, again)]
    assert len(results[0]) == 300
    assert all(result == results[0] for result in results)


def test_a_crawls_copy_is_not_replaced(tmp_path):
    (product,) = products(1)
    (tmp_path / "old.warc.gz").write_bytes(archive([(product.url, "200 OK", [], store.detail(product).encode())]))
    with State(tmp_path / "state", write=True) as state:
        page, items = state.pages.put(product.url, product.url, b"<p>today", fetched_at=1, run=1), []
        job = Job(Options(), Limits(), 1, items.append)
        SavedPageIntake(state, job).run(pages_in(files_in([tmp_path / "old.warc.gz"]), job.outcome.skip, int))
        assert state.pages.body(page) == b"<p>today"
    assert [item["url"] for item in items] == [product.url]


def test_a_folder_is_walked_for_pages_alone(tmp_path):
    for name in ("a.html", "a_files/frame.html", ".hidden.html", "item.php?id=3", "notes.md5", "logo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("<html>" if "html" in name or "php" in name else "abc")
    os.mkfifo(tmp_path / "pipe.html")
    assert [file.path.name for file in files_in([tmp_path, tmp_path / "a.html"])] == ["a.html", "item.php?id=3"]


def test_a_saved_files_links_lead_to_where_it_came_from(tmp_path):
    (tmp_path / "a.html").write_text(f'<link rel="canonical" href="{SITE}/products/a"><h1>A</h1>')
    (saved,) = pages_in(files_in([tmp_path]), print, int)
    assert saved.page.document(Reader()).base == f"{SITE}/products/a"


def test_saved_pages_come_back_from_their_warc_file(shell):
    (shell.folder / "mill").mkdir()
    for number in range(4):
        (shell.folder / "mill" / f"{number}.html").write_text(product(number), "utf-8")
    shell.run("extract", "mill", "-o", "items.jsonl")
    shell.run("export", "pages.warc")
    shell.run("extract", "pages.warc", "-o", "again.jsonl", "-s", "RRSPIDER_STATE=again")
    assert shell.items("again.jsonl") == shell.items()
