"""Labels, free text, disjunctions and attributes, on pages that are about one thing."""

import json

import pytest

from rrspider.parsing.documents import parse
from rrspider.wrapper import Model
from tests.wrapper.pages import Words, document, learn, leaves, read_all

FACTS = {
    "th": ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    "td": ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    "dl": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    "bold": ("<ul>{}</ul>", "<li><b>{}</b> <span>{}</span></li>"),
    "lines": ("<p>{}</p>", "<b>{}:</b> {}<br>"),
    "text": ("<ul>{}</ul>", "<li>{}: {}</li>"),
    "divs": ("<div>{}</div>", "<div class=spec><div class=a>{}</div><div class=b>{}</div></div>"),
}
LABELS = {"Brand": "brand", "Made in": "made_in", "ISBN-13": "isbn_13", "Größe": "größe", "材质": "材质"}


def facts(markup, name, values):
    outer, row = FACTS[markup]
    return f"<h1>{name}</h1>" + outer.format("".join(row.format(*pair) for pair in values.items()))


@pytest.mark.parametrize("markup", FACTS)
def test_a_value_follows_its_label_in_any_order_and_with_any_missing(markup):
    words = Words(1)
    pages = [{label: words.name() for label in words.rng.sample(list(LABELS), 4)} for _ in range(20)]
    bodies = [facts(markup, words.name(), values) for values in pages]
    model = learn(bodies[:12])
    for body, values in zip(bodies, pages, strict=True):
        data = model.read(document(body)).data
        assert {name: data[name] for name in LABELS.values()} == {LABELS[label]: values.get(label) for label in LABELS}
        assert len(data) == 6


@pytest.mark.parametrize("markup", FACTS)
def test_a_new_row_in_the_place_of_a_missing_one_is_a_surprise_and_no_value(markup):
    words = Words(2)
    model = learn(
        [
            facts(markup, words.name(), {"Brand": words.name(), "Colour": words.name(), "Town": words.name()})
            for _ in range(6)
        ]
    )
    reading = model.read(document(facts(markup, "Kettle", {"Brand": "Acme", "Metal": "Copper", "Town": "Ghent"})))
    assert reading.data == {"title": "Kettle", "brand": "Acme", "colour": None, "town": "Ghent"}
    assert reading.surprised


@pytest.mark.parametrize("markup", ["th", "td", "dl", "bold", "lines", "text"])
def test_a_lone_page_gives_its_title_labelled_values_text_and_list(markup):
    words = Words(3)
    paragraphs, steps = [words.sentence(20), words.sentence(20)], [words.sentence(4) for _ in range(4)]
    body = facts(markup, "Copper kettle", {"Brand": "Acme", "Weight": "2 kg", "Made in": "Ghent"})
    body += f"<div><p>{'</p><p>'.join(paragraphs)}</p></div><ol class=steps><li>{'<li>'.join(steps)}</ol>"
    assert read_all([body])[0] == {
        "title": "Copper kettle", "brand": "Acme", "weight": "2 kg", "made_in": "Ghent",
        "text": "\n\n".join(paragraphs), "steps": steps,
    }  # fmt: skip


def test_a_labelled_value_that_all_samples_share_is_a_field():
    words = Words(4)
    data = read_all([facts("th", words.name(), {"Brand": "Acme", "Colour": words.word()}) for _ in range(5)])
    assert data[0]["brand"] == "Acme"


def test_a_constant_that_varies_is_a_surprise_and_then_a_field():
    words = Words(5)
    bodies = [
        f"<h1>{words.name()}</h1><p class=price>{words.price()}</p><p class=state>In stock</p>" for _ in range(21)
    ]
    bodies[-1] = bodies[-1].replace("In stock", "Sold out")
    model = learn(bodies[:20])
    assert [model.read(document(body)).surprised for body in bodies[-2:]] == [False, True]
    assert (
        model.relearn([document(body) for body in bodies]).read(document(bodies[-1])).data["availability"] == "Sold out"
    )


def test_free_text_is_one_field_with_its_paragraphs_and_steps_stay_a_list():
    words = Words(6)
    bodies, texts = [], []
    for number in range(6):
        parts = [words.sentence(18) for _ in range(1 + number % 4)]
        texts.append("\n\n".join(parts))
        marked = [part.replace(word := part.split()[3 + number], f"<a href='/{word}'>{word}</a>") for part in parts]
        steps = "".join(f"<li>{step}</li>" for step in words.some(words.sentence))
        bodies.append(
            f"<h1>{words.name()}</h1><div class=story><p>{'<p>'.join(marked)}</div><ol class=steps>{steps}</ol>"
        )
    found = read_all(bodies)
    assert [data["story"] for data in found] == texts
    assert all(list(data) == ["title", "story", "steps"] and isinstance(data["steps"], list) for data in found)


def test_highlights_do_not_break_a_snippet():
    words = Words(7)
    snippets = [words.sentence(12) for _ in range(8)]
    marked = [text.replace(word := text.split()[n], f"<b>{word}</b>") for n, text in enumerate(snippets)]
    body = "".join(
        f"<div class=hit><a href='/{n}'>{words.name()}</a><p class=snippet>{text}</p></div>"
        for n, text in enumerate(marked)
    )
    assert [record["description"] for record in learn([body]).read(document(body)).records] == snippets


def test_a_colon_in_a_sentence_makes_no_label():
    words = Words(8)
    texts = [("Heavier than it looks: " if n % 3 == 0 else "") + words.sentence().lower() for n in range(12)]
    found = read_all([f"<h1>{words.name()}</h1><p class=description>{text}</p>" for text in texts])
    assert [list(data.values())[1:] for data in found] == [[text] for text in texts]


def product(words, price):
    related = "".join(
        f"<li><a href='/{n}'>{words.name()}</a><span class=price>{words.price()}</span></li>" for n in range(4)
    )
    own = f"<div class=product><h1>{words.name()}</h1>{price}<p>{words.sentence()}</p></div>"
    return f"{own}<ul class=related>{related}</ul>"


@pytest.mark.parametrize(
    "sale",
    [
        "<p class=sale><del>£999.00</del> <ins>{}</ins></p>",
        "<p class=price><s class=was>£999.00</s> <b class=now>{}</b></p>",
        "<p class=sale-price>{}</p>",
    ],
)
def test_a_sale_price_and_a_plain_one_are_one_column(sale):
    words = Words(9)
    prices = [words.price() for _ in range(12)]
    markups = [
        (sale if n % 3 == 0 else "<p class=price>{}</p>").format(price).replace("999", str(900 + n))
        for n, price in enumerate(prices)
    ]
    assert [data["price"] for data in read_all([product(words, markup) for markup in markups])] == prices


@pytest.mark.parametrize("instead", ["", "<p class=notice>Back in 3 weeks</p>"])
def test_a_removed_price_is_null_and_never_a_related_products(instead):
    words = Words(10)
    model = learn([product(words, f"<p class=price>{words.price()}</p>") for _ in range(8)])
    reading = model.read(document(product(words, instead)))
    assert reading.data["price"] is None
    assert reading.fit < 0.9


def test_regions_without_fields_may_change_and_adverts_come_and_go():
    words = Words(11)
    advert = "<div class=advert><a href='//ads.example'><img src=a.gif></a></div>"
    model = learn([advert * (n % 2) + product(words, f"<p class=price>{words.price()}</p>") for n in range(8)])
    html = document(product(words, "<p class=price>£5.00</p>")).html
    reading = model.read(
        parse(html.replace("<nav>", "<nav><ul><li>New</li></ul>").replace("Mill Lane", "<b>moved</b>"))
    )
    assert (reading.data["price"], reading.fit, reading.surprised) == ("£5.00", 1, False)


def test_menus_buttons_tokens_and_footers_are_no_fields():
    words = Words(12)
    pages = [
        f"<nav><a href='/cart?s={words.word()}'>Cart</a></nav><h1>{words.name()}</h1><p class=price>{words.price()}</p>"
        f"<form><input type=hidden name=csrf value={words.word()}><button>Buy {words.word()}</button></form>"
        f"<a class=btn href='/add/{n}'>Add to basket</a><footer>Generated: 2024-05-01 10:{10 + n}:07</footer>"
        for n in range(8)
    ]
    assert [field.name for field in Model.learn([parse(html) for html in pages]).fields] == ["title", "price"]


def test_data_in_attributes():
    words = Words(13)
    names = [words.sentence(6) for _ in range(5)]
    grades = ["One", "Three", "Five", "Two", "Three"]
    body = "".join(
        f"<article><img src='data:,' data-src='/{n}.jpg'><h3><a href='{n}.html' title='{name}'>{name[:12]}...</a></h3>"
        f"<p class='star-rating {grades[n]}'></p><time datetime='2024-05-0{n + 1}'>{n + 2} days ago</time></article>"
        for n, name in enumerate(names)
    )
    first = learn([body]).read(document(body)).records[0]
    wanted = {
        "title": names[0],
        "url": "https://shop.example/p/0.html",
        "image": "https://shop.example/0.jpg",
        "rating": "One",
        "date": "2024-05-01",
    }
    assert wanted.items() <= first.items()


def test_embedded_data_is_merged_with_the_visible_field():
    words = Words(14)
    bodies = []
    for number in range(4):
        name, amount = words.name(), f"{20 + number}.50"
        stated = {"@type": "Product", "name": name, "sku": words.word(), "offers": {"@type": "Offer", "price": amount}}
        bodies.append(
            f"<script type='application/ld+json'>{json.dumps(stated)}</script><h1>{name}</h1><b>£{amount}</b>"
        )
    data = read_all(bodies)[0]
    assert (sorted(data), data["price"]) == (["price", "sku", "title"], "£20.50")


def test_several_values_in_one_text_keep_their_units():
    words = Words(15)
    bodies = [
        f"<h1>{words.name()}</h1><p>{1980 + n} | {100 + n} minutes | Director: {words.name()}</p>" for n in range(6)
    ]
    data = read_all(bodies)[0]
    assert (data["year"], data["duration"], " " in data["director"]) == ("1980", "100 minutes", True)
    assert "100" not in leaves(data)


def test_a_unit_in_an_element_of_its_own_joins_its_number():
    words = Words(16)
    bodies = [
        f"<h1>{words.name()}</h1><p class=price><span>$</span><span>{10 + n}.99</span></p>"
        f"<p class=weight><b>{200 + n}</b> <small>g</small></p>"
        for n in range(5)
    ]
    assert list(read_all(bodies)[0].values())[1:] == ["$10.99", "200 g"]


def test_locate_gives_the_elements_that_hold_each_field():
    words = Words(17)
    bodies = [product(words, f"<p class=price>{words.price()}</p>") for _ in range(4)]
    model, page = learn(bodies), document(bodies[0])
    assert [node.text() for node in model.locate(page)["price"]] == [model.read(page).data["price"]]


def test_a_command_with_highlighted_words_is_one_value():
    words = Words(18)
    commands = [words.some(words.word, 2, 4) for _ in range(4)]
    bodies = [
        facts("th", words.name(), {"Syntax": f"<code>{name} <var>{'</var> [<var>'.join(rest)}</var></code>"})
        for name, *rest in commands
    ]
    assert [data["syntax"] for data in read_all(bodies)] == [f"{name} {' ['.join(rest)}" for name, *rest in commands]


def test_a_searched_word_at_either_end_of_a_title_is_part_of_it():
    titles = ["Old {}", "Cast iron {}", "{} repairs", "Whistling {}", "{} for camping", "Small electric {}"]
    entry = "<li><a class=hit href=/r/{}>{}</a><p class=by>Shop number {}</p></li>"
    hits = "".join(entry.format(n, title.format("<b>kettle</b>"), n) for n, title in enumerate(titles))
    records = learn([f"<ol>{hits}</ol>"]).read(document(f"<ol>{hits}</ol>")).records
    assert [one["title"] for one in records] == [one.format("kettle") for one in titles]
