"""What buttons, forms' fields, fallbacks and unusual tables show is read."""

import pytest

from rrspider.parsing.documents import parse
from rrspider.parsing.visible import visible_page
from rrspider.wrapper.tokens import Token, paragraphs
from tests.parsing.visible.test_visible import body, rows
from tests.wrapper.pages import Words, leaves, read_all, records


def text(html):
    return paragraphs([Token("body", body(html))])


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ("<input value=Bath>", "Bath"),
        ("<input type=email value=a@b.example>", "a@b.example"),
        ("<textarea>Two lines</textarea>", "Two lines"),
        ("<input type=password value=hunter22>", ""),
        ("<input type=hidden value=token>", ""),
        ("<input type=search value=kettles>", ""),
        ("<input type=number value=1>", ""),
        ("<p><noscript>Please turn on scripts.</noscript></p>", ""),
        (f"<p></p><noscript>{'word ' * 100}end</noscript>", f"{'word ' * 100}end"),
        ("<p>Run it. <button>Copy</button></p>", "Run it."),
    ],
)
def test_a_control_gives_its_value_and_no_secret(html, shown):
    assert text(html) == shown


def test_a_stored_wrapper_sees_the_page_that_it_was_learnt_on():
    page = parse("<p><input value=Bath><button>Save</button></p>")
    tags = [[node.tag for node in visible_page(page, edition).body.elements()][2:] for edition in (1, 2)]
    assert tags == [["input", "button"], ["span", "push"]]


def test_a_stock_state_that_only_a_button_shows_is_a_field():
    words, states = Words(1), ["Add to bag", "Sold out", "Add to bag", "Add to bag", "Sold out", "Add to bag"]
    pages = [f"<h1>{words.name()}</h1><p class=price>{words.price()}</p><button>{one}</button>" for one in states]
    assert ["Sold out" in leaves(data) for data in read_all(pages)] == [one == "Sold out" for one in states]


def test_the_sizes_that_can_be_had_are_a_field():
    words, sizes = Words(2), ["XS", "S", "M", "L", "XL"]

    def page(n):
        options = "".join(f"<option{' disabled' * (one == sizes[n % 5])}>{one}" for one in sizes)
        choice = f"<select name=size><option value=''>Choose{options}</select>"
        return f"<h1>{words.name()}</h1><p class=price>{words.price()}</p>{choice}"

    assert read_all([page(n) for n in range(8)])[1]["size"] == "XS, M, L, XL"


def test_a_forms_values_have_their_labels():
    words = Words(3)
    towns = [words.name() for _ in range(6)]
    pages = [f"<h1>{words.name()}</h1><form><p><label>Town:</label><input value='{one}'></p></form>" for one in towns]
    assert [data["town"] for data in read_all(pages)] == towns


def test_an_aria_grid_is_a_table():
    def row(role, *cells):
        return "<div role=row><div>" + "".join(f"<div role={role}>{cell}</div>" for cell in cells) + "</div></div>"

    grid = f"<div role=grid>{row('columnheader', 'Ship', 'Port')}<div>{row('gridcell', 'Ada', 'Hull')}</div></div>"
    assert rows(grid) == [["Ship", "Port"], ["Ada", "Hull"]]


def test_a_folded_table_is_unfolded():
    html = "<table><tr><th>Ship<th>Port<th>Ship<th>Port<tr><td>Ada<td>Hull<td>Cy<td>Leith<tr><td>Bo<td>Cork</table>"
    assert rows(html) == [["Ship", "Port"], ["Ada", "Hull"], ["Bo", "Cork"], ["Cy", "Leith"]]


def test_a_rowspan_of_zero_reaches_to_the_end_of_its_group():
    words = Words(5)
    groups = [
        f"<tbody><tr><td rowspan=0>{port}" + "<tr>".join(f"<td>{words.name()}<td>{words.price()}" for _ in range(3))
        for port in ("Hull", "Cork")
    ]
    table = f"<table><thead><tr><th>Port<th>Ship<th>Fare</thead>{''.join(groups)}</table>"
    assert [record["port"] for record in records([table])] == ["Hull"] * 3 + ["Cork"] * 3


def test_a_cell_keeps_its_second_line():
    words = Words(4)
    names = [words.name() for _ in range(8)]
    cells = [name.replace(" ", "<br>") if n == 2 else name for n, name in enumerate(names)]
    table = "<table><tr><th>Ship<th>Fare" + "".join(f"<tr><td>{cell}<td>{words.price()}" for cell in cells)
    table += "</table>"
    assert [" ".join(record["ship"].split()) for record in records([table])] == names


def test_a_choice_that_cannot_be_had_is_left_out_but_a_state_stays():
    sizes = "<button>S</button> <button disabled>M</button> <button>L</button>"
    assert body(f"<p>{sizes}</p>").text().split() == ["S", "L"]
    assert "Sold out" in body("<p><button disabled>Sold out</button> <button>Remember</button></p>").text()


def test_a_footnotes_mark_is_no_part_of_a_number():
    assert text('<p>4,270<sup><a href="#note-2">2</a></sup></p>') == "4,270"
