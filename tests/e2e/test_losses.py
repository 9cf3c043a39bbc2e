"""Nothing is dropped, merged or hidden on a guess, and what is missing is said."""

import csv
import gzip
import json
from itertools import count
from urllib.parse import parse_qsl

import pytest

from tests.e2e.test_refresh import NO_RETRIES, refresh, told
from tests.harness import pages
from tests.harness.pages import name_of, page
from tests.harness.site import Reply


def exported(shell, *words):
    """Returns the rows of all tables, and what the export said."""
    result = shell.run("export", "tables", *words)
    tables = [csv.DictReader(path.read_text().splitlines()) for path in shell.folder.glob("tables/*.csv")]
    return [row for table in tables for row in table], result.stdout + result.stderr


def workshops(rows, more=""):
    cells = "".join(
        f'<tr><td><a rel=nofollow href="{href}">{name}</a><td>{day} June 2031<td>£{fee}.00'
        for href, name, day, fee in rows
    )
    return page("Workshops", f"<h1>Workshops</h1><table><tr><th>Course<th>Date<th>Fee{cells}</table>{more}")


def with_part(number, html):
    return pages.product(number).replace("</table>", f"</table>{html}")


def shop_with(part, products=9):
    return pages.shop(products) | {f"/p/{n}": with_part(n, part(n)) for n in range(1, products + 1)}


def test_records_whose_links_differ_only_in_ref_are_rows_of_their_own(serve, shell):
    site = serve({"/": workshops([(f"/course?ref=W{n}", name_of(n), n + 1, 20 + n) for n in range(12)])})
    shell.crawl(site.url(), items="records")
    assert len({item["id"] for item in shell.items()}) == 12
    assert sum(row.get("course", "") != "" for row in exported(shell)[0]) == 12


def test_two_dates_of_one_course_are_two_rows_with_two_ids_on_any_page(serve, shell):
    first = [(f"/course/{n}", name_of(n), n + 1, 20 + n) for n in range(10)]
    second = [(f"/course/{n}", name_of(n), n + 9, 40 + n) for n in (3, *range(10, 19))]
    site = serve({"/": workshops(first, '<a href="/?page=2">Next</a>'), "/?page=2": workshops(second)})
    shell.crawl(site.url(), items="records")
    assert len({item["id"] for item in shell.items()}) == 20
    rows, said = exported(shell)
    assert sorted(row["date"] for row in rows if row.get("course") == name_of(3)) == ["2031-06-04", "2031-06-12"]
    assert "May be doubled: 1 row" in said
    assert not refresh(shell, site)[0]


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (2, 1, 0)])
def test_a_page_with_a_price_of_its_own_is_no_copy_of_its_canonical_one_whichever_comes_first(serve, shell, order):
    plain, oiled, printed = paths = ["/p/9", "/p/9?finish=oiled", "/p/9?print=1"]
    copy = pages.product(9, head='<link rel="canonical" href="/p/9">')
    routes = pages.shop(6, [paths[number] for number in order])
    site = serve(routes | {plain: pages.product(9), oiled: copy.replace("£19.50", "£24.75"), printed: copy})
    shell.crawl(site.url(), settings={"CONCURRENT_REQUESTS": 1})
    assert site.url(oiled) in shell.urls()
    assert len({site.url(plain), site.url(printed)} & set(shell.urls())) == 1


def test_the_summary_and_the_export_set_a_list_beside_its_stated_total(serve, shell):
    site = serve({"/": workshops([(f"/course/{n}", name_of(n), n + 1, 20 + n) for n in range(10)], "1–10 of 34")})
    expected = f"incomplete: 10 of the 34 rows that {site.url()} states"
    assert expected in shell.crawl(site.url()).stderr
    assert expected in exported(shell)[1]


def form_list(answers):
    def answer(hit):
        number = int(dict(parse_qsl(hit.body.decode())).get("page", 1))
        button = f'<form method="post"><button name="page" value="{number + 1}">Next</button></form>' * (number < 4)
        rows = [(f"/course/{n}", name_of(n), n + 1, 20 + n) for n in range(6 * number - 6, 6 * number)]
        return answers.get(number) or workshops(rows, button)

    return answer


def test_a_notice_in_the_middle_of_a_list_loses_no_row(serve, shell):
    answers = {}
    site = serve({"/": form_list(answers)})
    shell.crawl(site.url(), items="records")
    answers[3] = page("One moment", "<p>The search has expired.</p>")
    changes, summary = refresh(shell, site)
    assert not changes and "broke off" in summary

    answers[2] = Reply("Down", 500)
    shell.crawl(site.url(), items="records", settings={"RETRY_TIMES": 0}, out="again.jsonl")
    assert sum("course" in row for row in exported(shell)[0]) == 24


def test_an_error_in_place_of_json_records_loses_none(serve, shell):
    def answer(records, **more):
        return Reply(json.dumps({"items": records, **more}), type="application/json")

    site = serve({"/api/goods": answer([{"id": n, "name": name_of(n)} for n in range(8)])})
    shell.crawl(site.url("/api/goods"), items="records")
    site.routes["/api/goods"] = answer([], error="Slow down")
    for _ in range(2):
        summary = shell.run("crawl", "refresh", "-O", "changes.jsonl", status=1).stderr
        assert not shell.items("changes.jsonl") and "answered with an error" in summary


def test_a_compressed_page_that_breaks_off_is_no_change(serve, shell):
    site = serve(pages.shop(6))
    shell.crawl(site.url())
    site.routes["/p/2"] = Reply(gzip.compress(pages.product(2).encode())[:-120], headers={"Content-Encoding": "gzip"})
    changes, summary = refresh(shell, site, *NO_RETRIES)
    assert not changes and "breaks off" in summary


def test_a_checksum_is_a_change_and_a_token_of_each_load_is_none(serve, shell):
    loads, sums = count(10**30), {n: f"{n:x}ab3" * 8 for n in range(1, 10)}

    def answer(hit):
        number = int(hit.path[3:])
        return with_part(number, f"<dl><dt>Digest<dd>{sums[number]}<dt>Request<dd>{next(loads) * 7919:x}</dl>")

    site = serve(pages.shop(9) | {f"/p/{n}": answer for n in range(1, 10)})
    shell.crawl(site.url())
    sums[4] = "c0ffee12" * 4
    changes, _ = refresh(shell, site)
    assert [(one["url"], list(one["diff"])) for one in changes] == [("/p/4", ["digest"])]


def test_a_length_that_can_be_had_again_and_a_new_manual_are_changes(serve, shell):
    def part(number, missing=None, edition=1):
        lengths = (
            f"<button class=cut {'disabled' * (n == missing)}>{n} cm</button>" for n in range(50, 90 + number, 10)
        )
        manual = f'<p><a href="https://files.test/{number}-{edition}.pdf">Read the manual</a></p>'
        return f'<div class="sizes">{"".join(lengths)}</div>{manual}'

    site = serve(shop_with(lambda n: part(n, 50 + n % 4 * 10)))
    shell.crawl(site.url())
    site.routes |= {"/p/1": with_part(1, part(1)), "/p/4": with_part(4, part(4, 50, edition=2))}
    changes, _ = refresh(shell, site)
    assert told(changes) == [("changed", "/p/1"), ("changed", "/p/4")]


def test_a_page_that_one_folder_saw_later_counts_even_if_it_was_unchanged(serve, shell):
    site = serve(pages.shop(6))
    shell.crawl(site.url())
    shell.crawl(site.url(), settings={"RRSPIDER_STATE": "other"}, out="other.jsonl")
    del site.routes["/p/3"]
    refresh(shell, site)
    urls = {row.get("url") for row in exported(shell, "--also", "other")[0] if "item_number" in row}
    assert urls == {site.url(f"/p/{n}") for n in (1, 2, 4, 5, 6)}


def test_side_pages_that_are_closed_to_robots_give_no_items_and_are_named(serve, shell):
    closed = '<meta name="robots" content="noindex,nofollow">'
    routes = {"/": page("All", pages.links(f"/goods/item-{n}" for n in range(20)))}
    for n in range(20):
        routes[f"/goods/item-{n}"] = pages.product(n, [f"/edits?of=item-{n}"])
        routes[f"/edits?of=item-{n}"] = page("Edits", f"<h1>Edits</h1><p>{name_of(n)} was renamed.</p>", closed)
    site = serve(routes)
    assert "closed to robots" in shell.crawl(site.url()).stderr
    assert len(shell.items()) == 21
