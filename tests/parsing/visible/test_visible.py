import json
import random

import pytest

from rrspider import Wrapper
from rrspider.parsing.documents import Reader, parse
from rrspider.parsing.visible import OLD_PRICE, source_of, visible_page


def body(html):
    return visible_page(parse(html)).body


def old_prices(node):
    return [one.attrs[OLD_PRICE] for one in node.elements() if OLD_PRICE in one.attrs]


def rows(html):
    return [[cell.text() for cell in row.children] for row in body(html).elements() if row.tag == "tr"]


def amount(number):
    return f'<span class="amount"><bdi><span class="symbol">€</span>{number}</bdi></span>'


@pytest.mark.parametrize(
    "html, text, old",
    [
        ("<del>£30</del> <ins>£24</ins>", "£24", "£30"),
        ("£24 <s>£30</s>", "£24", "£30"),
        ("Was <strike>£30</strike> Now £24", "£24", "£30"),
        ('<b>24,00 €</b> <span style="text-decoration: line-through">UVP 1.030,00 €</span>', "24,00 €", "1.030,00 €"),
        ('<span class="oldPrice">$30</span><span>$24</span>', "$24", "$30"),
        ('<span class="regular-price">$30</span><span class="special-price">$24</span>', "$24", "$30"),
        ("<s>$30</s> <i>Save $6</i> <b>$24</b>", "Save $6 $24", "$30"),
        ("<s><span>$</span>30<sup>50</sup></s> <span>$</span>24<sup>10</sup>", "$24.10", "$30.50"),
        (
            f'<del>{amount(30)}</del><span class="screen-reader-text">Original price was: €30.</span>'
            f'<ins>{amount(24)}</ins><span class="screen-reader-text">Current price is: €24.</span>',
            "€24",
            "€30",
        ),
    ],
)
def test_a_struck_price_becomes_the_old_price(html, text, old):
    found = body(f'<p class="price">{html}</p>')
    assert (found.text(), old_prices(found)) == (text, [old])


@pytest.mark.parametrize(
    "html",
    [
        "<p><s>£20</s> £24</p>",
        "<ul><li><s>£30</s></li><li>£24</li></ul>",
        '<p><span class="regular-price">£30</span> <span>£4</span></p>',
        "<p><s>£30</s> + £4 delivery</p>",
        "<p><s>Large</s> £24</p>",
    ],
)
def test_another_sum_is_not_taken_for_the_reduced_price(html):
    assert (body(html).text(), old_prices(body(html))) == (parse(html).body.text(), [])


@pytest.mark.parametrize(
    "html, text",
    [
        ("<span>$</span> <span>1,299</span> <span>05</span>", "$1,299.05"),
        ("<span>£7</span><sup>50</sup>", "£7.50"),
        ("<span>7<span>.</span></span><span>50</span><span>zł</span>", "7.50 zł"),
        ("1.299<sup>€95</sup>", "1.299,95 €"),
        ("Only <b>£7</b><small>.50</small> each", "Only £7.50 each"),
        ("<div>3</div><div>May</div><div>2021</div>", "3 May 2021"),
        ("85 m<sup>2</sup>", "85 m2"),
        ("A <mark>wal</mark>nut", "A walnut"),
    ],
)
def test_a_value_over_several_elements_is_one_text(html, text):
    assert body(f"<div>{html}</div>").children[0].children == [text]


@pytest.mark.parametrize(
    "html", ["<span>£7</span> <span>12</span>", "<b>14</b><b>25</b>", "10<sup>3</sup>", "<b>£7</b><a href=x>25</a>"]
)
def test_neighbouring_values_stay_apart(html):
    assert sum(1 for _ in body(f"<div>{html}</div>").elements()) == html.count("</") + 2


@pytest.mark.parametrize(
    "html, text",
    [
        ('<p><span style="display: none">0031</span>31</p>', "31"),
        ('<p>In stock</p><p class="d-none">Sold out</p>', "In stock"),
        ('<p class="hidden md:block">Oak</p>', "Oak"),
        (f"<div hidden>{'A folded text. ' * 9}</div>", ("A folded text. " * 9).strip()),
        ("<ul><li>Oak</li><li hidden>Ash</li></ul>", "Oak Ash"),
        ('<div class="cookie-bar">We use cookies <button>OK</button></div>Oak', "Oak"),
        ('<div class="cookie-bar"><h1>Cookie bars</h1><a href="/p">Print</a></div>', "Cookie bars Print"),
    ],
)
def test_hidden_text_is_left_out_unless_a_click_shows_it(html, text):
    assert body(html).text() == text


def stars(*classes):
    return '<p class="rating">' + "".join(f'<i class="{name}"></i>' for name in classes) + "</p>"


@pytest.mark.parametrize(
    "html, text",
    [
        (stars(*["fa-star"] * 3, "fa-star-half", "fa-star-o"), "3.5"),
        (stars(*["star empty"] * 3, *["star"] * 2), "2"),
        (stars(*["star"] * 5), ""),
        (stars(*["star"] * 5) + stars("star", *["star off"] * 4), "5 1"),
        (stars(*["star"] * 5) + stars("star on", *["star"] * 4), "1"),
        (stars(*["star full"] * 5).replace("<p", '<p style="width: 60%"'), ""),
        (stars(*["star full"] * 5).replace("</p>", "4.8</p>"), "4.8"),
        ('<span role="img" aria-label="4 out of 5"><svg></svg></span>', "4 out of 5"),
        ('<table><tr><td><svg aria-label="Yes"></svg></td></tr></table>', "Yes"),
        ('<p><i title="Bedrooms"></i> 3</p>', "Bedrooms: 3"),
    ],
)
def test_icons_are_read(html, text):
    assert body(html).text() == text


def table(*lines):
    return "<table>" + "".join(f"<tr><th>{one}</th><td>{'</td><td>'.join(rest)}</td></tr>" for one, *rest in lines)


def test_a_table_is_transposed_only_if_its_rows_are_properties():
    lines = [["Boat", "Wren", "Tern"], ["Length", "6 m", "9 m"], ["Price", "£900", "£1,400"]]
    swapped = [list(line) for line in zip(*lines, strict=True)]
    assert rows(table(*lines)) == swapped
    assert rows(table(*swapped[1:])) == swapped[1:]


def test_a_heading_in_a_table_reaches_each_row_of_its_group():
    html = (
        "<table><tr><th>Dish<th>Price<tr><td colspan=2>Soups<tr><td>Leek<td>£4<tr><td>Pea<td>£5"
        "<tr><td colspan=2>Pies<tr><td>Fish<td>£9</table>"
    )
    assert [row[::2] for row in rows(html)] == [
        ["Dish", "Group"],
        ["Leek", "Soups"],
        ["Pea", "Soups"],
        ["Fish", "Pies"],
    ]


SALE = '<h1>Jug {0}</h1><p class="price"><del>£9{0}</del> <ins>£1{0}</ins></p>'


def test_a_wrapper_of_format_1_reads_the_page_as_it_is_written():
    wrapper = Wrapper.learn([f'<h1>Jug {n}</h1><p class="price">£{n}</p>' for n in range(4)])
    assert wrapper.extract(SALE.format(5))["price"] == "£15"
    stored = json.loads(wrapper.dumps()) | {"format": 1}
    del stored["visible"]
    assert Wrapper.loads(json.dumps(stored)).extract(SALE.format(5))["price"] == "£95 £15"


def shape(node):
    return node if isinstance(node, str) else (node.tag, dict(node.attrs), [shape(child) for child in node.children])


def test_any_page_keeps_its_own_tree_and_is_rewritten_alike_when_regions_are_shared():
    rng = random.Random(4)
    tags = ["span", "div", "del", "ins", "sup", "p", "table", "tr", "td", "th", "i", "mark", "article"]
    attributes = ["", "", " hidden", ' class="star"', ' class="rating"', ' class="old-price"', ' title="3 stars"']
    texts = ["$", "12", "50", "£7", "£9.50", "May", "2020", ".", "Was", "x" * 90, " "]

    def markup(depth):
        if not depth or rng.random() < 0.3:
            return rng.choice(texts)
        tag, inner = rng.choice(tags), "".join(markup(depth - 1) for _ in range(rng.randrange(6)))
        return f"<{tag}{rng.choice(attributes)}>{inner}</{tag}>"

    for _ in range(60):
        html, reader = "".join(markup(4) for _ in range(3)), Reader()
        for _ in range(3):
            document = reader.read(html, "http://a.example/")
            before, own = shape(document.body), set(document.body.elements())
            rewritten = visible_page(document).body
            assert shape(document.body) == before
            assert {source_of(node) for node in rewritten.elements()} <= own
            assert shape(rewritten) == shape(body(html))
