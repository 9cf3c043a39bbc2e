"""Lists whose pages are behind a form or in a JSON endpoint, through crawl, export and refresh."""

import csv
import json
from urllib.parse import parse_qsl

from tests.harness.pages import listing, name_of
from tests.harness.site import Reply


def test_a_form_pager_and_two_endpoints_give_each_record_once_and_its_changes(serve, shell):
    shell, stock, broken = shell, list(range(1, 14)), set()

    def grid(hit):
        number = int(dict(parse_qsl(hit.body.decode())).get("page", 1))
        button = f'<form method="post"><button name="page" value="{number + 1}">Next</button></form>'
        html = listing(stock[number * 5 - 5 : number * 5]).replace("</main>", button * (number < 3) + "</main>")
        return Reply(html.replace("<a href=", "<a rel=nofollow href="), 500 if number in broken else 200, {"ETag": "1"})

    def api(hit):
        offset = int(hit.path.partition("offset=")[2] or -1)
        records = [
            {"id": n, "name": name_of(n), "weight": n + 0.125, hit.path[4:9]: 1} for n in stock[offset : offset + 5]
        ]
        return Reply(json.dumps({"results": records}), type="application/json") if offset >= 0 else Reply(status=404)

    forms, endpoints = serve({"/": grid}), serve()
    endpoints.fallback = api
    seeds = ",".join([forms.url(), endpoints.url("/v1/goods?offset=0"), endpoints.url("/v1/parts?offset=0")])
    shell.crawl(seeds, items="records")
    items = shell.items()
    assert len({item["id"] for item in items}) == len(items) == 3 * 13
    assert all(sum(name_of(number) in item["data"].values() for item in items) == 3 for number in stock)
    assert {item["template"] for item in items} > {f"{endpoints.host}/goods.json", f"{endpoints.host}/parts.json"}

    shell.run("export", "tables")
    tables = [list(csv.DictReader(path.open(encoding="utf-8-sig"))) for path in shell.folder.glob("tables/*goods*.csv")]
    assert [row["weight"] for row in max(tables, key=len)] == [f"{number}.125" for number in stock]

    stock[:] = [*stock[1:], 14, 15, 16]  # every record moves up, and the endpoints fill their last page
    shell.run("crawl", "refresh", "-O", "changes.jsonl")
    assert sorted(change["change"] for change in shell.items("changes.jsonl")) == ["gone"] * 3 + ["new"] * 9

    shell.run("export", "tables")
    assert max(len(path.read_text().splitlines()) for path in shell.folder.glob("tables/*goods*.csv")) == 1 + 15

    broken.add(3)
    summary = shell.run("crawl", "refresh", "-O", "changes.jsonl", "-s", "RETRY_TIMES=0").stderr
    assert not shell.items("changes.jsonl") and "(server error (HTTP 500)), so its last copy stays" in summary

    summary = shell.crawl(forms.url(), items="records", max_pages=2, out="part.jsonl").stderr
    assert len(shell.items("part.jsonl")) == 10 and "the rest of a list (max_pages)" in summary
