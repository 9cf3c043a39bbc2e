"""Which columns an item gets, under which names and in which order."""

import pytest

from tests.wrapper.pages import Words, document, learn, read_all


def names(make, count=6):
    words = Words(1)
    return [field.name for field in learn([f"<h1>{words.name()}</h1>{make(words, n)}" for n in range(count)]).fields]


def test_a_value_that_the_page_repeats_is_one_column():
    assert names(lambda w, n: f"<p class=price>£{n}.50</p><div class=basket><i>£{n}.50</i></div>") == ["title", "price"]


def test_a_sentence_around_another_value_is_no_column():
    assert names(lambda w, n: f"<p class=town>{(town := w.name())}</p><p>More inns near {town}</p>") == [
        "title",
        "town",
    ]


def test_the_price_comes_next_to_the_title_and_prose_after_short_values():
    found = names(lambda w, n: f"<p>{w.sentence(25)}</p><p class=maker>{w.name()}</p><b>{w.price()}</b>")
    assert found == ["title", "price", "brand", "description"]


def test_a_class_prefix_that_the_site_uses_everywhere_is_left_out():
    found = names(lambda w, n: "".join(f"<p class=kq-{name}>{w.name()}</p>" for name in ("town", "owner", "river")))
    assert found == ["title", "town", "owner", "river"]


def test_a_class_that_is_the_value_is_no_name():
    assert "teal" not in names(lambda w, n: "<p class=teal>Teal</p>" if n % 2 else f"<p class=teal>{w.name()}</p>")


def test_a_link_names_its_text_and_a_breadcrumb_is_the_category():
    crumbs = "<ol class=breadcrumb><li><a href=/>Home</a><li><a href=/{0}>{0}</a></ol>"
    found = names(lambda w, n: f"{crumbs.format(w.word())}<p><a href='/nba/team/{n}'>{w.name()}</a></p>")
    assert sorted(name for name in found if not name.endswith("_url")) == ["category", "team", "title"]


def test_the_same_label_twice_is_told_apart_by_its_section():
    section = "<h2>{}</h2><dl><dt>Width</dt><dd>{} cm</dd></dl>"
    found = names(lambda w, n: section.format("Item", 10 + n) + section.format("Parcel", 30 + n))
    assert found == ["title", "width", "parcel_width"]


def test_a_figure_is_named_by_the_caption_under_it():
    assert names(lambda w, n: f"<div><b>{50 + n}</b> <span>Score</span></div>") == ["title", "score"]


def test_a_label_on_one_page_in_twenty_is_kept():
    found = names(lambda w, n: f"<p><b>Town:</b> {w.name()}</p>" + "<p><b>Warranty:</b> 5 years</p>" * (n == 3), 20)
    assert found == ["title", "town", "warranty"]


def test_related_products_are_left_out_and_can_be_taken_in():
    words, card = Words(1), "<div><a href='/{0}'>{0}</a><span>{1}</span></div>"
    pages = [
        f"<h1>{words.name()}</h1><p class=price>{words.price()}</p><div><h2>See also</h2>"
        + "".join(card.format(words.name(), f"£{n}.00") for n in range(3))
        for _ in range(6)
    ]
    model = learn(pages)
    assert [field.name for field in model.fields] == ["title", "price"]
    assert "see_also" in [field.name for field in model.left_out]
    related = model.keeping(["see_also"]).read(document(pages[0])).data["see_also"]
    assert [record["price"] for record in related] == ["£0.00", "£1.00", "£2.00"]


def test_reviewers_who_recur_are_values():
    def reviews(words, _):
        who = words.some(lambda: words.rng.choice(["Eva", "Ali", "Jana", "Uwe"]), 2, 5)
        return "".join(f"<div class=review><b>{one}</b><p>{words.sentence(20)}</p></div>" for one in who)

    words = Words(2)
    data = read_all([f"<h1>{words.name()}</h1>{reviews(words, n)}" for n in range(12)])[0]
    assert list(data["reviews"][0]) == ["author", "text"]


def test_a_main_text_in_boxes_of_many_kinds_is_one_field():
    words = Words(3)
    parts = [words.sentence(30) for _ in range(4)]
    boxes = "".join(f"<section class={words.word()}><div class=inner><p>{part}</p></div></section>" for part in parts)
    data = read_all([f"<h1>About</h1><article>{boxes}</article>"])[0]
    assert list(data.values()) == ["About", "\n\n".join(parts)]


@pytest.mark.parametrize(
    "fact",
    ["<p><b>Warranty:</b> <span>5 years</span></p>", "<p>Warranty: 5 years</p>", "<dl><dt>Warranty<dd>5 years</dl>"],
)
def test_a_label_in_a_place_that_one_page_alone_has_is_kept(fact):
    assert names(lambda w, n: f"<p class=price>{w.price()}</p>" + fact * (n == 3), 20) == ["title", "price", "warranty"]


def test_a_usual_value_does_not_name_the_next_one():
    found = names(lambda w, n: f"<b>{'In stock' if n else 'Sold out'}</b><p class=price>{w.price()}</p>", 12)
    assert found == ["title", "price", "availability"]


@pytest.mark.parametrize("day", ["<p>{} März</p>", "<p>{} de marzo</p>", "<time>{} marca</time>"])
def test_the_month_that_all_dates_share_is_no_name(day):
    assert names(lambda w, n: day.format(n + 1)) == ["title", "date"]


def test_specifications_that_differ_by_product_keep_their_labels():
    def rows(words, _):
        labels = ["Brand", *words.some(lambda: words.word().title(), 2, 4)]
        return "<table>" + "".join(f"<tr><td>{label}<td>{words.name()}" for label in labels) + "</table>"

    assert "brand" in names(rows, 4)


def test_one_equal_value_does_not_pass_a_label_on():
    words = Words(4)
    bodies = [f"<h1>{words.name()}</h1><p class=keyword>{word}</p>" for word in ("tefal", "games", "dolls", "pans")]
    bodies[0] += "<table><tr><th>Brand<td>Tefal</table>"
    assert [data["brand"] for data in read_all(bodies)] == ["Tefal", None, None, None]
