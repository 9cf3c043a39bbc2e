"""Each trusted name goes to one column, and to none that is only like it."""

import pytest

from rrspider.fields.plan import Source, value_above
from tests.wrapper.pages import Words, document, learn, read_all, records


def cards(price):
    words = Words(1)
    card = "<li class=product><img src=/{0}.jpg><h3><a href=/p/{0}>{1}</a></h3>{2}</li>"
    return records(["<ul>" + "".join(card.format(n, words.name(), price(n)) for n in range(12)) + "</ul>"])


@pytest.mark.parametrize("other", ["<span class=fee>£{}.99 delivery</span>", "<span class=note>Save £{}.00</span>"])
def test_a_fee_or_a_saving_is_not_the_price(other):
    found = cards(lambda n: f"{other.format(n % 4 + 1)}<span class=price>£{30 + n}.50</span>")
    assert [record["price"] for record in found] == [f"£{30 + n}.50" for n in range(12)]


def test_a_former_price_is_given_only_where_it_is_more_than_the_price():
    rows = [{"was": "£1,200", "now": "£950"}, {"was": "£950", "now": "£950.00"}, {"was": "£950"}]
    assert [value_above([Source("was")], [Source("now")], row) for row in rows] == ["£1,200", None, None]


def test_the_day_that_a_poster_joined_is_not_the_date_and_an_initial_not_the_author():
    words = Words(2)
    people = [words.word() for _ in range(8)]
    posts = "".join(
        f"<article class=message><div class=user><span class=avatar>{who[0].upper()}</span>"
        f"<a class=username href=/members/{who}>{who}</a><p>Joined: {n + 1} June 2011</p></div>"
        f"<time>{n + 3} May 2024</time><div class=content>{words.sentence(25)}</div></article>"
        for n, who in enumerate(people)
    )
    found = records([f"<h1>A question</h1>{posts}"])
    assert [(one["author"], one["date"]) for one in found] == [
        (who, f"{n + 3} May 2024") for n, who in enumerate(people)
    ]


def test_an_end_of_a_range_is_not_the_price():
    words = Words(3)
    found = read_all([f"<h1>{words.name()}</h1><p>Pay: ${n}1,000 - ${n}5,000</p>" for n in range(1, 7)])
    assert "price" not in found[0]


def test_a_header_names_its_column_whatever_its_role():
    words = Words(4)
    table = "<table><tr><th>Flat<th>Rent" + "".join(f"<tr><td>{words.name()}<td>{words.price()}" for _ in range(9))
    listed = next(field for field in learn([table + "</table>"]).fields if field.children)
    assert [(field.name, field.role) for field in listed.children] == [("flat", "title"), ("rent", "price")]


def test_a_short_comment_keeps_its_text_on_a_crowded_page():
    words, said = Words(5), ["Thanks, that helped.", "Is there parking?", "See you on Sunday.", "More photos, please."]

    def page(n):
        facts = "".join(f"<tr><th>Item {letter}<td>{words.name()}" for letter in "abcdefghijklmnopqrstuvwxyz" * 2)
        comments = "".join(
            f"<li class=comment><b class=author>Ann {words.word()}</b><p>{said[(n + k) % 4]}</p></li>"
            for k in range(2 + n % 2)
        )
        return f"<h1>{words.name()}</h1><p>{words.sentence(60)}</p><table>{facts}</table><ol>{comments}</ol>"

    assert [one["text"] for one in read_all([page(n) for n in range(8)])[0]["comments"]] == said[:2]


def test_a_labelled_value_is_a_column_though_a_long_text_has_it_too():
    words = Words(6)

    def page(n):
        options = "".join(
            f"<div class=option><h2>{(name := words.name())}</h2><table><tr><th>Usage:<td>{name} {words.word()}"
            f"<tr><th>Scope:<td>{words.word()}</table><p>{words.sentence(40)}</p></div>"
            for _ in range(2 + n % 3)
        )
        return f"<main><h1>{words.name()}</h1><p>{words.sentence(80)}</p><p>{words.sentence(50)}</p>{options}</main>"

    [options] = [value for value in read_all([page(n) for n in range(8)])[0].values() if isinstance(value, list)]
    assert [{"usage", "scope"} <= set(option) for option in options] == [True, True]


def test_two_labels_are_two_columns_though_every_sample_has_the_same_under_both():
    words = Words(7)

    def page(net, gross):
        return f"<h1>{words.name()}</h1><dl><dt>Before duty<dd>£{net}.25<dt>After duty<dd>£{gross}.25</dl>"

    wrapper = learn([page(10 + n, 10 + n) for n in range(6)])
    assert {"£30.25", "£36.25"} <= set(wrapper.read(document(page(30, 36))).data.values())


def test_a_tables_headers_are_no_values_of_its_page():
    rows = "".join(f"<tr><td>{Words(n).name()}<td>{n + 1} June 2031<td>£{20 + n}.00" for n in range(12))
    [data] = read_all([f"<h1>Workshops</h1><table><tr><th>Course<th>Date<th>Fee{rows}</table>"])
    assert not {"Course", "Date", "Fee"} & {value for value in data.values() if isinstance(value, str)}


def test_a_review_keeps_its_heading_and_its_stars_and_a_pages_link_is_not_its_url():
    words, grades = Words(8), ["Two", "Three", "Four", "Five"]

    def page(n):
        reviews = "".join(
            f'<li><article class=review><h3 class="star-rating {grades[(n + k) % 4]}"><a href=/p/{n}/reviews/{k}>'
            f"{words.word()}</a></h3><p>{words.sentence(7)}</p><small>By <b class=author>Ann {words.word()}</b></small>"
            for k in range(2 + n % 2)
        )
        facts = f"<h1>{words.name()}</h1><p class=price>£{n + 5}.00</p><a href=/p/{n}/reviews/add>Write a review</a>"
        return f"{facts}<p>{words.sentence(60)}</p><ol>{reviews}</ol>"

    data = read_all([page(n) for n in range(8)])[0]
    assert "url" not in data and {"title", "text", "author", "rating"} <= set(data["reviews"][0])


def test_an_adverts_price_is_not_the_things():
    words = Words(9)
    advert = "<aside><h4>Sponsored</h4><a href='http://ads.example/{0}'>{0}</a><p>Only {1}</p></aside>"
    pages = [
        f"<h1>{words.name()}</h1><p>{words.sentence(40)}</p>{advert.format(words.word(), words.price())}"
        for _ in range(8)
    ]
    assert "price" not in read_all(pages)[0]


def test_a_barcode_is_no_sku():
    words = Words(10)
    facts = "<dl><dt>Barcode<dd>50{0}1234567{0}8<dt>Colour<dd>{1}</dl>"
    data = read_all([f"<h1>{words.name()}</h1>{facts.format(n, words.word())}" for n in range(8)])[0]
    assert data["barcode"] == "500123456708" and "sku" not in data
