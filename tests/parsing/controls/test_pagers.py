"""Pagers in forms, and the joining of their pages."""

from random import Random
from urllib.parse import parse_qsl

import pytest

from rrspider.parsing.controls.joined_page import JoinedPage
from rrspider.parsing.controls.pagers import FormPager
from rrspider.parsing.controls.paging_labels import may_have_pager
from rrspider.parsing.documents import parse
from tests.harness.pages import listing, name_of, page

STATE = '<input type="hidden" name="__VIEWSTATE" value="v">'


def sent(form, number=1):
    html = listing(range(5)).replace("</main>", f'<form method="post">{form}</form></main>')
    found = FormPager(parse(html, "https://shop.example/list"), number).next_page()
    assert found is None or number > 1 or may_have_pager(html.encode())
    return found and dict(parse_qsl(found.body.decode()))


@pytest.mark.parametrize(
    ("form", "fields"),
    [
        (
            f"{STATE}<a href=\"javascript:__doPostBack('g','Sort$2')\">Town</a>"
            '<a href="javascript:__doPostBack(&#39;g&#39;,&#39;Page$2&#39;)">...</a>',
            {"__VIEWSTATE": "v", "__EVENTTARGET": "g", "__EVENTARGUMENT": "Page$2"},
        ),
        (
            f"{STATE}<p>Page 1 of 9 <a href=\"javascript:__doPostBack('lnk','')\">Weiter</a></p>",
            {"__VIEWSTATE": "v", "__EVENTTARGET": "lnk"},
        ),
        ('<button name="page" value="1">1</button><button name="page" value="2">2</button>', {"page": "2"}),
        ('<input type="hidden" name="offset" value="20"><input type="submit" value="Next »">', {"offset": "20"}),
        ('<input type="hidden" name="pageNo" value="1"><a href="javascript:go(2)">Next</a>', {"pageNo": "2"}),
        ('<input type="hidden" name="step" value="2"><p>Step 1 of 3</p><button>Next</button>', None),
        ('<input type="hidden" name="page" value="2"><textarea name="a"></textarea><button>Next</button>', None),
        ('<div class="pager"><button name="page" value="2" disabled>Next</button></div>', None),
        ('<div class="pager"><button formaction="/checkout">Next</button></div>', None),
        ('<button name="stars" value="2">2</button>', None),
        (f"{STATE}<input type=password name=p><a href=\"javascript:__doPostBack('g','Page$2')\">2</a>", None),
        ('<input type="checkbox" name="wipe" checked><p>Page 1 of 3 <button>Next</button></p>', None),
        ('<input name="reason"><p>Page 1 of 3 <button>Next</button></p>', None),
        ('<input name="q"><input name="town" value="Leeds"><p>Page 1 of 3 <button>Next</button>', {"town": "Leeds"}),
    ],
)
def test_only_a_pager_is_submitted(form, fields):
    assert sent(form) == fields


def test_a_form_that_belongs_to_no_list_is_no_pager():
    menu = "".join(f'<li><a href="/{word}">All our {word}</a></li>' for word in ("kettles", "stools", "lanterns"))
    form = '<h1>Leave us</h1><form method="post"><p>Page 1 of 3 <button>Next</button></p></form>'
    html = f"<div><nav><ul>{menu}</ul></nav><div>{form}</div></div>"
    assert FormPager(parse(html, "https://shop.example/"), 1).next_page() is None


def grid(numbers, note=""):
    rows = "".join(f"<tr><td>{name_of(n)}</td><td>Leeds</td><td>£{n}.50</td></tr>" for n in numbers)
    pager = f"<tr><td colspan=3>{note}<a href=\"javascript:__doPostBack('g','Page$9')\">9</a></td></tr>"
    table = f"<table><tr><th>Name</th><th>Town</th><th>Price</th></tr>{rows}{pager}</table>"
    return page("Stock", f"<div><h1>Stock</h1></div><div><p>Showing {note}</p></div><div>{table}</div>")


def cards(numbers, note=""):
    return listing(numbers).replace("</main>", f"<p>Showing {note}</p></main>")


@pytest.mark.parametrize("design", [grid, cards])
@pytest.mark.parametrize("seed", range(12))
def test_every_row_comes_once_however_the_list_moves(design, seed):
    rng = Random(seed)
    size, total, way = rng.randint(3, 8), rng.randint(9, 30), ("pages", "grows", "recycles")[seed % 3]
    step = rng.randint(1, size) if way == "recycles" else size
    windows = [range(0 if way == "grows" else at, min(at + size, total)) for at in range(0, total, step)]
    first, *rest = (parse(design(window, f"up to {window[-1]}")) for window in windows)
    joined = JoinedPage(first)
    for html in rest:
        joined.add(html, overlaps=way != "pages")
    assert not joined.add(rest[-1], overlaps=way != "pages") and not joined.add(first, overlaps=way != "pages")
    text = parse(joined.html).body.text()
    places = [text.find(f"{name_of(number)} ") for number in range(total)]
    assert -1 not in places and places == sorted(places) and text.count(" no. ") == total
    assert text.count("Town") == (design is grid)


def test_rows_that_are_alike_on_two_pages_are_both_kept():
    def terms(*numbers):
        return page("Stock", "<dl>" + "".join(f"<dt>{name_of(n)}</dt><dd>In stock</dd>" for n in numbers) + "</dl>")

    joined = JoinedPage(parse(terms(1, 2, 3)))
    assert joined.add(parse(terms(4, 5)), overlaps=False)
    assert parse(joined.html).body.find("dl").text() == parse(terms(1, 2, 3, 4, 5)).body.find("dl").text()


def test_a_button_on_each_card_is_no_pager():
    assert sent("".join(f'<div><button name="more" value="{n}">Show more</button></div>' for n in range(30))) is None
