"""An example asks for the pages that are like it, on the command line and from Python."""

import sqlite3
import tempfile
from contextlib import closing

import pytest

import rrspider
from rrspider.errors import UserError
from tests.e2e.test_refresh import refresh, told
from tests.harness import pages
from tests.harness.pages import name_of, page
from tests.harness.site import redirect

SHELVES = {"/goods": range(1, 9), "/goods?page=2": range(9, 17), "/goods?page=3": range(17, 21)}


def workshop():
    """20 products in a list of three pages behind a department, and 60 diary entries."""
    routes = {"/": page("Welcome", "<h1>Welcome</h1>" + pages.links(["/about", "/diary/", "/departments/home"]))}
    routes["/about"] = page("About", "<h1>About</h1><p>We have made things by hand since the mill closed.</p>")
    routes["/departments/home"] = page("Home", "<h1>For the home</h1>" + pages.links(["/goods"]))
    for number, (path, numbers) in enumerate(SHELVES.items(), 2):
        onward = f'<a href="/goods?page={number}">Next</a>' * (number < 4) + '<a href="/goods?sort=price">Cheapest</a>'
        routes[path] = pages.listing(numbers).replace("</main>", f"{onward}</main>")
    routes["/diary/"] = page("Diary", "<h1>Diary</h1>" + pages.links(f"/diary/{n}" for n in range(60)))
    for n in range(60):
        routes[f"/diary/{n}"] = page(f"Day {n}", f"<article><h2>Day {n}</h2><p>We oiled a {name_of(n)}.</p></article>")
    return routes | {f"/p/{n}": pages.product(n) for n in range(1, 21)}


def tables(shell):
    shell.run("export", "out.sqlite")
    with closing(sqlite3.connect(shell.folder / "out.sqlite")) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: db.execute(f"SELECT COUNT(*) FROM {name}").fetchone()[0] for name in names if name[0] != "_"}


def like(shell, url, *words, **options):
    return shell.run("crawl", "site", "-a", f"like={url}", "-O", "items.jsonl", *words, **options)


def test_a_thing_gives_its_kind_alone_and_a_refresh_keeps_to_that(serve, shell):
    site = serve(workshop())
    site.routes["/short"] = redirect("/p/3", 301)
    like(shell, site.url("/short"))
    assert shell.urls() == sorted(site.url(f"/p/{n}") for n in range(1, 21))
    assert sum(path.startswith("/diary/") for path in site.paths()) <= 6
    assert list(tables(shell).values()) == [20]

    site.routes["/goods?page=3"] = pages.listing(range(17, 22))
    site.routes |= {"/p/21": pages.product(21), "/p/4": pages.product(4).replace("£14.50", "£9.00")}
    site.routes["/about"] = site.routes["/about"].replace("mill", "forge")
    assert told(refresh(shell, site)[0]) == [("changed", "/p/4"), ("new", "/p/21")]

    shell.crawl(site.url(), out="all.jsonl")
    assert len(tables(shell)) > 2


def test_a_list_gives_the_records_of_all_its_pages_as_one_table(serve, shell):
    site = serve(workshop())
    like(shell, site.url("/goods"))
    assert sorted(item["data"]["title"] for item in shell.items()) == sorted(map(name_of, range(1, 21)))
    assert set(site.paths()) == {"/", *SHELVES}
    assert list(tables(shell).values()) == [20]


def test_a_seeds_file_may_have_an_example_for_some_sites(serve, shell):
    first, second = serve(workshop()), serve(pages.shop(4))
    (shell.folder / "sites.csv").write_text(f"URL;Like\n{first.url()};/p/7\n{second.url()};\n")
    shell.crawl("sites.csv", items="pages")
    assert [sum(url.startswith(one.origin) for url in shell.urls()) for one in (first, second)] == [20, 5]


def test_it_says_so_if_no_other_page_is_like_the_example(serve, shell):
    site = serve({"/": page("Welcome", "<h1>Welcome</h1>"), "/p/1": pages.product(1)})
    assert "no other page is like the example" in like(shell, site.url("/p/1")).stderr


def test_an_example_that_is_not_there_ends_its_site(serve, shell):
    site = serve(workshop())
    assert "not found" in like(shell, site.url("/p/99"), status=(0, 1)).stderr
    assert not shell.items() and set(site.paths()) == {"/p/99", "/"}


def test_nofollow_can_be_passed_over_on_ones_own_site(serve, shell):
    site = serve(pages.shop(3))
    site.routes["/"] = site.routes["/"].replace("<head>", '<head><meta name="robots" content="nofollow">')
    assert "RRSPIDER_OBEY_NOFOLLOW=0" in shell.crawl(site.url(), out="one.jsonl").stderr
    shell.crawl(site.url(), settings={"RRSPIDER_OBEY_NOFOLLOW": 0})
    assert len(shell.items()) == 4


def test_read_table_is_typed_warns_of_a_gap_and_leaves_nothing(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    site = serve(workshop())
    with pytest.warns(UserWarning, match="left at max_pages"):
        table = rrspider.read_table(site.url("/goods"), max_pages=3)
    assert table["price"].sum() == sum(10.5 + n for n in range(1, 17))
    assert list(table["url"]) == [site.url(f"/p/{n}") for n in range(1, 17)]
    assert not list(tmp_path.iterdir())


def test_read_table_gives_the_records_of_a_saved_list_under_the_asked_names(tmp_path):
    (tmp_path / "goods.html").write_text(pages.listing(range(9)), "utf-8")
    assert list(rrspider.read_table(tmp_path / "goods.html")["title"]) == [name_of(n) for n in range(9)]
    assert list(rrspider.read_table(tmp_path, fields=["name", "cost"])["cost"]) == [10.5 + n for n in range(9)]


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("", {}, "must be a URL"),
        (7, {}, "must be a URL"),
        ("missing/folder", {}, "no file or folder"),
        ("ftp://127.0.0.1/a", {}, "not an HTTP"),
        ("http://127.0.0.1/", {"max_pages": 0}, "at least 1"),
    ],
)
def test_read_table_names_what_is_wrong_with_its_input(source, options, cause):
    with pytest.raises(UserError, match=cause):
        rrspider.read_table(source, **options)


def test_read_table_says_why_its_example_gave_nothing(serve):
    with pytest.raises(UserError, match=r"/p/99 gave no table: not found"):
        rrspider.read_table(serve(pages.shop(3)).url("/p/99"))


def wiki():
    """14 mills with a box of facts, and a front page and two regions in the same frame without one."""
    labels = ("Built", "Closed", "Wheel", "River", "Owner", "Stones", "Grade")
    names = [name_of(n).replace(" ", "_") + "_Mill" for n in range(14)]

    def article(title, body):
        return page(f"{title} - Mills", f'<h1 class="first">{title}</h1><div class="content">{body}</div>')

    def box(n):
        rows = "".join(f"<tr><th>{label}<td class=v{label}>{name_of(n * 9 + k)}" for k, label in enumerate(labels))
        return f"<table class=infobox><caption>No. {n}</caption>{rows}</table><p>It ground {name_of(n + 200)}.</p>"

    routes = {f"/wiki/{name}": article(name.replace("_", " "), box(n)) for n, name in enumerate(names)}
    regions = {
        f"/wiki/{name}": article(name, f"<p>{name} has {len(name)} rivers.</p>") for name in ("Dales", "Fenland")
    }
    links = " ".join(f"<a href='{path}'>{path[6:]}</a>" for path in regions | routes)
    return routes | regions | {"/": redirect("/wiki/Front", 302), "/wiki/Front": article("Front", f"<p>{links}</p>")}


def test_pages_without_the_others_facts_are_not_of_their_kind(serve, shell):
    site = serve(wiki())
    mills = sorted(site.url(path) for path in site.routes if path.endswith("_Mill"))
    like(shell, mills[0], "-s", "RRSPIDER_STATE=liked")
    assert shell.urls() == mills
    shell.crawl(site.url(), out="all.jsonl")
    templates = {item["url"]: item["template"] for item in shell.items("all.jsonl")}
    assert sorted(url for url in templates if templates[url] == templates[mills[0]]) == mills


def test_a_page_that_is_renamed_behind_a_canonical_link_has_moved(serve, shell):
    site = serve(wiki())
    shell.crawl(site.url())
    old, new = next(path for path in site.routes if path.endswith("_Mill")), "/wiki/Rook_Mill"
    html = site.routes[old].replace(old[6:].replace("_", " "), "Rook Mill")
    site.routes |= {new: html, old: html.replace("</title>", f'</title><link rel="canonical" href="{new}">')}
    shell.run("crawl", "refresh", "-a", "changes=things", "-O", "changes.jsonl")
    [line] = shell.items("changes.jsonl")
    assert line["diff"]["url"] == [site.url(old), site.url(new)]
    assert told(refresh(shell, site)[0]) == []


def test_filters_wait_for_the_plain_list_and_its_other_formats_are_left(serve, shell):
    filters = [f"/goods?maker={name}" for name in "abcdefgh"]
    head = '<link rel="alternate" type="application/json" href="/goods.json"></head>'
    routes = {f"/p/{n}": pages.product(n) for n in range(1, 21)} | {"/goods.json": "[]"}
    for number, (path, numbers) in enumerate(SHELVES.items(), 2):
        onward = pages.links([*filters, "/goods.json"]) + f'<a href="/goods?page={number}">Next</a>' * (number < 4)
        routes[path] = pages.listing(numbers).replace("</main>", f"{onward}</main>").replace("</head>", head)
    site = serve(routes | {path: pages.listing(range(1 + n, 21, 8)) for n, path in enumerate(filters)})
    shell.crawl(site.url("/goods"), max_pages=23, deny="/$", settings={"CONCURRENT_REQUESTS": 1})
    assert shell.urls() == sorted(site.url(path) for path in routes if path != "/goods.json")


def test_a_row_that_opens_by_onclick_is_followed(serve, shell):
    rows = "".join(f"""<tr onclick="location.href='/p/{n}'"><td>{name_of(n)}""" for n in range(1, 5))
    rows += """<tr onclick="if (confirm('Sure?')) location.href='/p/9'"><td>Remove all"""
    site = serve(pages.shop(9) | {"/": page("Goods", f"<h1>Goods</h1><table>{rows}</table>")})
    shell.crawl(site.url())
    assert shell.urls() == [site.url(), *(site.url(f"/p/{n}") for n in range(1, 5))]


def test_two_tables_with_other_headers_in_one_frame_are_two_templates(serve, shell):
    def grid(*headers):
        rows = "".join("<tr>" + "".join(f"<td>{name_of(len(one) * n)}" for one in headers) for n in range(1, 13))
        return page("Depot", f"<table><thead><tr>{''.join(f'<th>{one}' for one in headers)}<tbody>{rows}</table>")

    site = serve({"/stock": grid("Article", "Maker", "Bay"), "/staff": grid("Name", "Shift", "Team", "Locker")})
    shell.crawl(f"{site.url('/stock')},{site.url('/staff')}", items="records", max_depth=0)
    assert len(shell.items()) == 24 and len({item["template"] for item in shell.items()}) == 2
