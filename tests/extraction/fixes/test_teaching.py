import random

import pytest

from rrspider.errors import ArgumentError
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.rule import Rule
from rrspider.extraction.fixes.rule_induction import ExamplePage, TaughtExamples, taught
from rrspider.parsing.documents import parse


def documents(bodies):
    return [parse(f"<body><main>{body}</main></body>", f"http://a.example/{n}") for n, body in enumerate(bodies)]


def given(rule, bodies):
    return [Fixes({"t": {"f": rule}}).apply("t", document, {})["f"] for document in documents(bodies)]


def teach(bodies, *examples, many=False, datas=()):
    """The n-th example is on the n-th page."""
    shown = [one if isinstance(one, tuple) else (one,) for one in examples] + [()] * len(bodies)
    datas = datas or [{}] * len(bodies)
    pages = [ExamplePage(*page) for page in zip(documents(bodies), datas, shown, strict=False)]
    return Rule.chained(taught(TaughtExamples("f", pages, many)), "f")


LAYOUTS = {
    "table": ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    "cells": ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    "terms": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    "spans": ("<div>{}</div>", '<div class="row"><span>{}</span><span class="v">{}</span></div>'),
    "bold": ("<ul>{}</ul>", "<li><b>{}:</b> {}</li>"),
    "one text": ("<ul>{}</ul>", "<li>{}: {}</li>"),
    "lines": ("<p>{}</p>", "{}: {}<br>"),
    "running": ("<p>{}</p>", "<b>{}:</b> {} "),
    "links": ("<p>{}</p>", '{}: <a href="/x">{}</a> '),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(3))
def test_a_value_follows_its_label_also_on_pages_that_were_not_checked(layout, seed):
    rng, (frame, row) = random.Random(seed), LAYOUTS[layout]
    labels = ["Colour", "Frame Colour", "Wood", "Maker"]
    tables = [labels] + [rng.sample(labels, rng.randint(2, 4)) for _ in range(15)]
    facts = [{label: "".join(rng.choices("abcdefg", k=6)).title() for label in table} for table in tables]
    bodies = [frame.format("".join(row.format(*pair) for pair in fact.items())) for fact in facts]
    rule = teach(bodies[:8], facts[0]["Colour"])
    assert given(rule, bodies) == [fact.get("Colour") for fact in facts], rule


def test_a_missing_price_is_not_taken_from_a_related_product():
    def page(price):
        own = f'<span class="price">{price}</span>' if price else ""
        return f'<div class="buy">{own}</div><ul class="more"><li><span class="price">£1.00</span></li></ul>'

    rule = teach([page("£5.00"), page("£6.00"), page("£7.00")], "£5.00")
    assert given(rule, [page("£8.00"), page(None)]) == ["£8.00", None]


@pytest.mark.parametrize(
    "markup, values",
    [
        ('<p class="s">In stock ({} available)</p>', ["22", "7", "1,300"]),
        ('<p class="by">Posted by {} on 3 May</p>', ["Ann Lee", "Bo", "Cy de Vries"]),
        ('<p class="star-rating {}"></p>', ["Three", "One", "Five"]),
        ('<time datetime="{}">lately</time>', ["2024-01-02", "2023-11-30", "2022-05-06"]),
        ("<p>Flat</p><p>{}</p><p>Garden</p>", ["Leeds", "York", "Hull"]),
        ("<div><span>{}</span><span>beds</span></div><div><span>9</span><span>baths</span></div>", ["3", "4", "1"]),
    ],
)
def test_an_example_generalises(markup, values):
    bodies = [markup.format(value) for value in values]
    assert given(teach(bodies, values[0]), bodies) == values


def test_a_unit_tells_unlabelled_values_apart():
    facts = [["3 beds", "2 baths", "90 m2"], ["1 bath", "40 m2"], ["2 beds", "70 m2"], ["4 beds", "3 baths"]]
    bodies = ["<ul class='facts'>" + "".join(f"<li>{one}</li>" for one in fact) + "</ul>" for fact in facts]
    assert given(teach(bodies, "2 baths"), bodies) == ["2 baths", "1 bath", None, "3 baths"]
    lines = [f"<p class='facts'>{' · '.join(fact)}</p>" for fact in facts]
    assert given(teach(lines, "3"), lines) == ["3", None, "2", "4"]


def test_an_example_is_typed_as_it_is_seen():
    bodies = ['<h1>Ann’s\n  jug</h1><img class="p" src="/1.jpg">', '<h1>Bowl</h1><img class="p" src="/2.jpg">']
    assert given(teach(bodies, "ANN'S JUG"), bodies) == ["Ann’s jug", "Bowl"]
    assert given(teach(bodies, "/1.jpg"), bodies)[1] == "http://a.example/2.jpg"


def test_the_beginning_of_a_long_text_stands_for_all_of_it():
    bodies = [f'<div class="body"><p>{word} comes first.</p><p>Then more.</p></div>' for word in ("Oak", "Elm")]
    assert given(teach(bodies, "Oak comes first. Then..."), bodies)[1] == "Elm comes first.\nThen more."


def test_two_examples_on_a_page_teach_a_list():
    lists = [["egg", "milk", "salt"], ["rice"], ["oil", "leek"]]
    bodies = ["<h2>Tools</h2><ul><li>pan</li></ul><h2>Needs</h2><ul><li>" + "<li>".join(one) + "</ul>" for one in lists]
    assert given(teach(bodies, ("egg", "salt"), many=True), bodies) == lists


def test_a_list_s_items_need_not_be_built_alike():
    bodies = ['<ul class="needs"><li><i>salt</i></li><li><b>2</b> <i>eggs</i></li></ul>']
    assert given(teach(bodies, ("salt", "2 eggs"), many=True), bodies) == [["salt", "2 eggs"]]


def test_examples_in_two_places_make_one_field():
    bodies = ['<b class="now">£5</b>', '<p><i class="sale">£3</i></p>', '<p><i class="sale">£2</i></p>']
    assert given(teach(bodies, "£5", "£3"), bodies) == ["£5", "£3", "£2"]


def test_a_column_of_the_wrapper_that_agrees_is_taken():
    bodies, datas = ["<h1>Jug</h1>", "<h1>Pot</h1>"], [{"text": "Jug"}, {"text": "Pot"}]
    assert teach(bodies, "Jug", datas=datas) == Rule(copy="text")
    assert teach(bodies, "Jug", datas=[{"text": "Jug"}, {"text": "Lid"}]) == Rule(css="main h1")


def test_the_visible_text_beats_a_part_of_its_link():
    trails = [["Men", "Shoes"], ["Women"], ["Kids", "Toys", "Kites"], ["Home", "Pots"]]
    bodies = [
        f'<a class="up" href="/c/{trail[0].lower()}/">Back</a><nav class="breadcrumb"><a href="/">Start</a>'
        + "".join(f'<a href="/c/{step.lower()}/">{step}</a>' for step in trail)
        + "</nav>"
        for trail in trails
    ]
    assert given(teach(bodies, "Men"), bodies) == ["Men", "Women", "Kids", "Home"]


def test_an_example_that_is_not_there_shows_the_nearest_text():
    with pytest.raises(ArgumentError, match=r"'£51.7' is not on http://a.example/0; the nearest text is '£51.70'"):
        teach(["<h1>Kettle</h1><p>Now only £51.70 for you</p>"], "£51.7")


@pytest.mark.parametrize("label", ["5'10\" size:", "a]|//b:", "Größe\u00a0:"])
def test_a_label_is_never_read_as_a_selector(label):
    bodies = [f"<dl><dt>{label}</dt><dd>{value}</dd></dl>" for value in ("big", "small")]
    assert given(teach(bodies, "big"), [*bodies, "<dl><dt>Other:</dt><dd>x</dd></dl>"]) == ["big", "small", None]
