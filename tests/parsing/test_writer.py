"""A tree that is written as HTML reads as the same tree."""

from random import Random

import pytest

from rrspider.parsing.documents import parse
from rrspider.parsing.documents.writer import page_html

PIECES = [
    "<div class='a \"b\"'>", "</div>", "<p>", "<b>x</b>", "<br>", "<img src=x?a=1&amp;b=2>", "1 &lt; 2 &amp;amp; ",
    "<table><tr><td>x<td>y</table>", "<table><thead><tr><th>h<tbody><tr><td>z</table>", "<ul><li>one<li>two</ul>",
    "<textarea>&lt;/b></textarea>", "<input checked>", "<script>if (a < b) {}</script>", "<style>p > b {}</style>",
]  # fmt: skip


def shape(node):
    return node if isinstance(node, str) else (node.tag, node.attrs, list(map(shape, node.children)))


@pytest.mark.parametrize("seed", range(40))
def test_a_written_page_reads_as_before(seed):
    draw = Random(seed)
    start = draw.choice(["", "<!DOCTYPE html>"]) + "<html lang=de><title>A &lt; B</title><body>"
    page = parse(start + "".join(draw.choices(PIECES, k=12)))
    again = parse(page_html(page, {}))
    assert (shape(again.head), shape(again.body)) == (shape(page.head), shape(page.body))
    assert (again.scripts, again.styles, again.lang) == (page.scripts, page.styles, "de")


def test_an_element_gets_other_children_and_an_implied_tbody_stays_implied():
    page = parse("<table><tr><td>1</td></tr></table>")
    rows = page.body.find("tbody")
    assert f"<table>{'<tr><td>1</td></tr>' * 2}</table>" in page_html(page, {rows: rows.children * 2})


def test_a_text_area_has_only_its_text():
    page = parse("<div><p><b>Left open</div><textarea>Hello</textarea>")
    assert "<textarea>Hello</textarea>" in page_html(page, {})
