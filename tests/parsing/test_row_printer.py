"""Further records are drawn as the page draws the first ones, or not at all."""

from random import Random

import pytest

from rrspider.parsing.controls.row_printer import RowPrinter, Unprintable, rows_showing
from rrspider.parsing.documents import parse
from rrspider.parsing.documents.writer import element_html

STATES = {"open": "<b class=green>Offen</b>", "done": "<i>Erledigt</i><img src=/tick.png>"}


def parcels(seed, count):
    draw = Random(seed)
    return [
        {
            "id": str(100 + n),
            "first": draw.choice(["Ann", "Bo", "Carla"]) + "abcdefghij"[n % 10],
            "last": f"Lee{n}",
            "cents": str(draw.randrange(100, 900_000)),
            "sent": f"2031-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
            "state": list(STATES)[n % 2],
            "secret": f"s3cret{n}",
        }
        for n in range(count)
    ]


def drawn(one, place=0, more=""):
    amount = f"{int(one['cents']) / 100:,.2f}".translate(str.maketrans(",.", ".,"))
    day = ".".join(reversed(one["sent"].split("-")))
    cells = f"<a href='/parcel/{one['id']}'>{one['first']} {one['last']}</a>", f"{amount} €", day, STATES[one["state"]]
    return f"<tr data-place={place}>{''.join(f'<td>{cell}</td>' for cell in cells)}{more}</tr>"


def shown(records, more=lambda one: ""):
    rows = "".join(drawn(one, place, more(one)) for place, one in enumerate(records))
    return parse(f"<div><table><tr><th>To<th>Value<th>Sent<th>State</tr>{rows}</table></div>")


def looks(row):
    return [row.text(), *(one.attrs.get(name) for one in row.elements() for name in ("href", "src", "class"))]


@pytest.mark.parametrize("seed", range(20))
def test_a_further_record_is_drawn_just_as_the_page_would(seed):
    records = parcels(seed, 30)
    printer = RowPrinter(rows_showing(shown(records[:12]), records), records)
    rows = list(map(printer.row_for, records))
    assert list(map(looks, rows)) == list(map(looks, rows_showing(shown(records), records)))
    assert not any("s3cret" in element_html(row) for row in rows)


@pytest.mark.parametrize("odd", [{"state": "lost"}, {"cents": None}, {"cents": "-500"}, {"note": "Fragile"}])
def test_a_record_of_a_sort_that_was_not_shown_is_not_guessed(odd):
    records = parcels(1, 13)
    printer = RowPrinter(rows_showing(shown(records[:12]), records), records)
    with pytest.raises(Unprintable):
        printer.row_for(records[12] | odd)


def test_a_column_that_the_data_does_not_explain_is_not_copied():
    records = parcels(2, 12)
    page = shown(records, lambda one: f"<td>{int(one['cents']) * 7 % 1000} points</td>")
    with pytest.raises(Unprintable):
        RowPrinter(rows_showing(page, records), records)


def test_a_list_in_another_order_is_not_that_of_the_records():
    records = parcels(3, 12)
    assert rows_showing(shown(records[::-1]), records) == []
