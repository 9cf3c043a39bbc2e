"""What a refresh tells. Each test refreshes several sites at once, one for each form that an edit can take."""

import json
from itertools import count
from random import Random

import pytest

from tests.harness import pages
from tests.harness.site import Reply, redirect

PRODUCTS = 14


def crawl(serve, shell, routes_by_name, **arguments):
    sites = {name: serve(routes) for name, routes in routes_by_name.items()}
    shell.crawl(",".join(site.url() for site in sites.values()), **arguments)
    return sites


def refresh(shell, sites, *words, status=0):
    """Return each site's changes by path, and the summary."""
    summary = shell.run("crawl", "refresh", "-O", "changes.jsonl", *words, status=status).stderr
    items = shell.items("changes.jsonl")
    told = {
        name: {item["url"].removeprefix(site.origin): item for item in items if item["url"].startswith(site.url())}
        for name, site in sites.items()
    }
    return told, summary


def with_part(part, products=PRODUCTS):
    """Return a shop whose product pages have `part(number)` above their table."""
    routes = pages.shop(products)
    return routes | {f"/p/{n}": product_with(n, part(n)) for n in range(1, products + 1)}


def product_with(number, html):
    return pages.product(number).replace("<table>", f"{html}<table>")


def with_price(number, html):
    return pages.product(number).replace(f'<p class="price">£{10 + number}.50</p>', html.format(f"£{10 + number}.50"))


def test_a_sale_is_told_with_its_new_price_in_any_markup(serve, shell):
    markups = {
        "in place": '<p class="price"><del>{}</del> <ins>£3.25</ins></p>',
        "another element": '<div class="offer"><del>{}</del> <ins>£3.25</ins></div>',
        "struck": '<p class="price"><s>{}</s> £3.25</p>',
        "new first": '<p class="price reduced"><b>£3.25</b> <span class="was">{}</span></p>',
        "labelled": '<div class="deal"><p>Was: {}</p><p>Now: £3.25</p></div>',
        "beside": '<p class="price">{}</p><p class="sale-price">£3.25</p>',
    }
    names = [(name, on_sale) for name in markups for on_sale in (1, 3)]
    sites = crawl(serve, shell, {name: pages.shop(PRODUCTS) for name in names})
    for (name, on_sale), site in sites.items():
        site.routes |= {f"/p/{n}": with_price(n, markups[name]) for n in range(1, on_sale + 1)}
    told, _ = refresh(shell, sites)
    found = {name: [path for path in sorted(told[name]) if "3.25" in str(told[name][path]["diff"])] for name in names}
    assert found == {name: [f"/p/{n}" for n in range(1, name[1] + 1)] for name in names}

    for site in sites.values():
        site.routes |= pages.shop(PRODUCTS)
    told, _ = refresh(shell, sites)
    assert {name: sorted(changes) for name, changes in told.items()} == found


def test_a_label_that_sounds_like_an_advert_is_data(serve, shell):
    forms = {
        "Sponsor": "<dl><dt>Sponsor</dt><dd>{}</dd></dl>",
        "Sponsored by": '<p class="line">Sponsored by: {}</p>',
        "Ad": '<p class="ad"><b>Advert:</b> {}</p>',
    }
    shops = {name: with_part(lambda n, form=form: form.format(pages.name_of(n + 50))) for name, form in forms.items()}
    sites = crawl(serve, shell, shops)
    for name, site in sites.items():
        site.routes["/p/2"] = product_with(2, forms[name].format("Northgate Trust"))
    told, _ = refresh(shell, sites)
    assert {name: list(changes) for name, changes in told.items()} == {name: ["/p/2"] for name in forms}


def test_a_list_that_rotates_in_part_is_still_compared(serve, shell):
    loads, numbers = count(100), list(range(1, 11))
    orders = {
        "first card": lambda: [next(loads), *numbers],
        "two in the middle": lambda: [*numbers[:4], next(loads), next(loads), *numbers[4:]],
        "shuffled": lambda: Random(next(loads)).sample(numbers, len(numbers)),
        "shuffled and a card": lambda: Random(next(loads)).sample([*numbers, next(loads)], len(numbers) + 1),
    }
    price = ["£13.50"]
    shops = {
        name: {"/": lambda hit, order=order: pages.listing(order()).replace("£13.50", price[0])}
        for name, order in orders.items()
    }
    sites = crawl(serve, shell, shops, deny="/p/")
    assert refresh(shell, sites)[0] == {name: {} for name in orders}
    price[0] = "£2.00"
    told, _ = refresh(shell, sites)
    for changes in told.values():
        (rows,) = changes["/"]["rows"].values()
        assert [record["price"] for record in rows["changed"]] == ["£2.00"]


def test_a_changed_list_names_its_records_and_its_order_is_no_change(serve, shell):
    sites = crawl(serve, shell, {name: {"/": pages.listing(range(1, 9))} for name in ("edited", "turned")}, deny="/p/")
    sites["edited"].routes["/"] = pages.listing([9, 8, 7, 6, 5, 4, 3, 1]).replace("£14.50", "£2.00")
    sites["turned"].routes["/"] = pages.listing(range(8, 0, -1))
    told, _ = refresh(shell, sites)
    assert told["turned"] == {}
    line = told["edited"]["/"]
    ((name, rows),) = line["rows"].items()
    assert {way: [record["price"] for record in records] for way, records in rows.items()} == {
        "added": ["£19.50"],
        "removed": ["£12.50"],
        "changed": ["£2.00"],
    }
    assert [len(records) for records in line["diff"][name]] == [8, 8]


@pytest.mark.parametrize("swapped", [1, 4, PRODUCTS])
def test_unlabelled_values_that_swap_places_are_no_change(serve, shell, swapped):
    towns, makers = ["Leeds", "York", "Bath", "Derby", "Truro"], ["Ann Hill", "Bo Marsh", "Cy Webb", "Di Frost"]

    def parts(number, form, step=1):
        return form.format(*[towns[number % 5], makers[number % 4]][::step])

    forms = {"spans": "<div><span>{}</span> | <span>{}</span></div>", "lines": "<div><p>{}</p><p>{}</p></div>"}
    sites = crawl(serve, shell, {name: with_part(lambda n, form=form: parts(n, form)) for name, form in forms.items()})
    assert all("Truro" in str(item["data"]) for item in shell.items() if item["url"].endswith("/p/4"))
    for name, site in sites.items():
        site.routes |= {f"/p/{n}": product_with(n, parts(n, forms[name], -1)) for n in range(1, swapped + 1)}
        site.routes["/p/1"] = site.routes["/p/1"].replace("£11.50", "£2.00")
    told, _ = refresh(shell, sites)
    for changes in told.values():
        assert {path: line["diff"] for path, line in changes.items()} == {"/p/1": {"price": ["£11.50", "£2.00"]}}


def test_things_gives_one_line_for_each_edit(serve, shell):
    def shop(numbers):
        lists = {"/": numbers[:8], "/page/2": numbers[8:], "/odd": numbers[::2], "/cheap": numbers[:5]}
        routes = {path: pages.listing(some, lists, f"Shelf {path}") for path, some in lists.items()}
        return routes | {f"/p/{n}": pages.product(n) for n in numbers}

    numbers = list(range(1, PRODUCTS + 1))
    sites = crawl(serve, shell, {name: shop(numbers) for name in ("price", "new", "gone", "moved", "list only")})
    for path, html in shop(numbers).items():
        sites["price"].routes[path] = html.replace("£13.50", "£2.00")
        sites["moved"].routes[path] = html.replace('"/p/3"', '"/p/3-b"')
    sites["moved"].routes |= {"/p/3": redirect("/p/3-b", 301), "/p/3-b": pages.product(3)}
    sites["new"].routes |= shop([40, *numbers])
    sites["gone"].routes |= shop([n for n in numbers if n != 3]) | {"/p/3": Reply(status=404)}
    sites["list only"].routes["/cheap"] = sites["list only"].routes["/cheap"].replace("£13.50", "£2.00")
    told, _ = refresh(shell, sites, "-a", "changes=things")
    assert {name: {path: line["change"] for path, line in changes.items()} for name, changes in told.items()} == {
        "price": {"/p/3": "changed"},
        "new": {"/p/40": "new"},
        "gone": {"/p/3": "gone"},
        "moved": {"/p/3-b": "changed"},
        "list only": {"/cheap": "changed"},
    }
    assert told["moved"]["/p/3-b"]["diff"] == {"url": [sites["moved"].url("/p/3"), sites["moved"].url("/p/3-b")]}
    assert not any(refresh(shell, sites)[0].values())


def test_things_leaves_out_the_group_of_an_index_that_a_thing_has_left(serve, shell):
    def shop(numbers):
        def group(start):
            links = (f'<li><a href="/p/{n}">{pages.name_of(n)}</a></li>' for n in numbers if start <= n < start + 3)
            return f'<div class="group"><h3>Shelf {start}</h3><ul>{"".join(links)}</ul></div>'

        index = f"<h1>Index</h1><main>{''.join(map(group, range(1, 13, 3)))}</main>"
        return {"/": index} | {f"/p/{n}": pages.product(n) for n in numbers}

    sites = crawl(serve, shell, {"shop": shop(range(1, 13))})
    sites["shop"].routes |= shop([n for n in range(1, 13) if n != 5]) | {"/p/5": Reply(status=404)}
    assert list(refresh(shell, sites, "-a", "changes=things")[0]["shop"]) == ["/p/5"]


def test_the_teasers_beside_a_form_are_no_change(serve, shell):
    def forms(first):
        def form(n):
            card = '<li class="card"><h3>{}</h3><p class="price">£{}.50</p></li>'
            cards = "".join(card.format(pages.name_of(k), 10 + k) for k in range(first + 3 * n, first + 3 * n + 4))
            fields = "".join(f'<input name="{name}">' for name in ("who", "mail", "topic"))
            entry = f'<form method="post">{fields}<textarea name="text"></textarea></form>'
            return f"<main><h1>Ask about {pages.name_of(n)}</h1>{entry}<ul>{cards}</ul></main>"

        return {f"/p/{n}/questions/add": form(n) for n in (1, 2)}

    site = serve(pages.shop(12) | forms(0))
    shell.crawl(",".join(map(site.url, ["/", *forms(0)])))
    site.routes |= forms(2)
    told, summary = refresh(shell, {"shop": site})
    assert told == {"shop": {}} and "beside a form" in summary
    site.routes |= forms(30)  # no other page has these
    assert sorted(refresh(shell, {"shop": site})[0]["shop"]) == sorted(forms(0))


def test_status_3_is_for_a_field_of_the_thing_and_not_of_a_minor_list(serve, shell):
    def tags(number, counted=True):
        words = [pages.name_of(20 + 7 * number + n) for n in range(3 + number % 3)]
        items = (f"<li><b>{word}</b> {f'<i>{len(word) * number}</i>' * counted}</li>" for word in words)
        return f"<ul>{''.join(items)}</ul>"

    sites = crawl(serve, shell, {"shop": with_part(tags)})
    sites["shop"].routes |= with_part(lambda number: tags(number, counted=False))
    refresh(shell, sites)
    sites["shop"].routes |= {f"/p/{n}": with_price(n, "") for n in range(1, PRODUCTS + 1)}
    assert "has lost: price" in refresh(shell, sites, status=3)[1]


def test_changes_stay_owed_until_an_output_has_them(serve, shell):
    sites = crawl(serve, shell, {"shop": pages.shop(6)})
    for price in ("£2.00", "£3.00"):
        sites["shop"].routes["/p/1"] = pages.product(1).replace("£11.50", price)
        summary = shell.run("crawl", "refresh", "-s", "HTTPCACHE_ENABLED=1").stderr
        assert "the changes are kept" in summary
    shell.crawl(serve(pages.shop(2)).url())
    shell.run("crawl", "refresh", "-o", "changes.json")
    lines = json.loads((shell.folder / "changes.json").read_text("utf-8"))
    assert [line["diff"]["price"] for line in lines] == [["£11.50", "£2.00"], ["£2.00", "£3.00"]]
    assert refresh(shell, sites)[0] == {"shop": {}}


def test_things_tells_a_new_row_once_and_not_the_rows_that_it_pushes_along(serve, shell):
    def register(numbers):
        def sheet(some):
            rows = "".join(f"<tr><td>{pages.name_of(n)}<td>{1950 + n}<td>{3 * n} kg" for n in some)
            pager = "".join(f"<a href='/register?page={page}'>{page}</a> " for page in (2, 3, 4))
            table = f"<table><tr><th>Name<th>Built<th>Weight{rows}</table>"
            return f"<h1>Register</h1><p class=count>{len(numbers)} entries</p>{table}<nav>{pager}</nav>"

        paths = ["/", *(f"/register?page={page}" for page in (2, 3, 4))]
        return {path: sheet(numbers[10 * n : 10 * n + 10]) for n, path in enumerate(paths)}

    numbers = list(range(1, 38))
    sites = crawl(serve, shell, {"register": register(numbers)})
    sites["register"].routes |= register([*numbers[:13], 50, *numbers[13:]])
    told, _ = refresh(shell, sites, "-a", "changes=things")
    assert list(told["register"]) == ["/register?page=2"]


def test_things_gives_one_line_for_a_price_with_asked_fields(serve, shell):
    sites = crawl(serve, shell, {"shop": pages.shop(PRODUCTS)}, fields="title,price")
    sites["shop"].routes |= {path: html.replace("£13.50", "£2.00") for path, html in pages.shop(PRODUCTS).items()}
    assert list(refresh(shell, sites, "-a", "changes=things")[0]["shop"]) == ["/p/3"]
