"""One column for each fact: what is joined, what is told apart, and what is left out as a repeat."""

import json

import pytest

from tests.wrapper.pages import Words, document, learn, read_all


def pages(make, count=6):
    words = Words(4)
    return [f"<h1>{words.name()}</h1>{make(words, n)}" for n in range(count)]


def stating(**data):
    return f"<script type='application/ld+json'>{json.dumps(data)}</script>"


def test_years_that_round_alike_are_different_facts():
    row = "<tr><th>Built:<td>{}<tr><th>Restored:<td>{}"
    data = read_all(pages(lambda w, n: "<table>" + row.format(1901 + n, 1975 + 2 * n) + "</table>"))[0]
    assert (data["built"], data["restored"]) == ("1901", "1975")


def test_a_rounded_count_beside_the_exact_one_is_one_column():
    data = read_all(pages(lambda w, n: f"<p class=votes>{155110 + 9000 * n}</p><p><i>{155 + 9 * n}K</i></p>"))[0]
    assert list(data.values())[1:] == ["155110"]


def test_a_few_links_after_a_label_are_one_list():
    def crew(words, n):
        links = "<br>".join(f"<a>{name}</a>" for name in [words.name() for _ in range(3 - n % 2)])
        return f"<p><b>Crew:</b> {links}</p><p><b>Port:</b> {words.name()}</p>"

    first, second, *_ = read_all(pages(crew))
    assert (len(first["crew"]), len(second["crew"])) == (3, 2)


def test_a_visible_list_that_the_embedded_data_has_too_is_there_once():
    def recipe(words, n):
        lines = [f"{k + 1} cups of {words.word()} {words.word()}" for k in range(3 + n)]
        shown = "".join(f"<li>{line}</li>" for line in lines)
        stated = stating(**{"@type": "Recipe", "name": words.name(), "recipeIngredient": lines})
        return f"{stated}<p>{words.sentence()}</p><ul class=ingredients>{shown}</ul>"

    data = read_all(pages(recipe))[0]
    assert [name for name, value in data.items() if isinstance(value, list)] == ["ingredients"]


def comment(words, replies=""):
    return (
        f"<li class=comment><div><b class=user>{words.word()}</b>"
        f"<span>2024-05-{words.rng.randint(10, 28)}</span></div><p>{words.sentence(14)}</p>{replies}</li>"
    )


def test_comments_are_records_though_only_some_pages_have_them():
    def post(words, n):
        entries = "".join(comment(words) for _ in range(3 * (n % 3 == 0)))
        return f"<p class=price>{words.price()}</p>" + f"<ol class=comments>{entries}</ol>" * bool(entries)

    first, second, *_ = read_all(pages(post, 9))
    assert [sorted(one) for one in first["comments"]] == [["author", "date", "text"]] * 3 and second["comments"] == []


def test_replies_are_records_of_the_same_list():
    def thread(words, _):
        replies = f"<ol class=children>{comment(words)}{comment(words)}</ol>"
        entries = comment(words, replies) + comment(words) + comment(words)
        return f"<p class=price>{words.price()}</p><ol class=comments>{entries}</ol>"

    assert [sorted(one) for one in read_all(pages(thread))[0]["comments"]] == [["author", "date", "text"]] * 5


def test_one_large_box_among_the_results_does_not_undo_their_list():
    def results(words, n):
        hit = "<div><div><a href='/{0}'><h3>{1}</h3></a></div><div>{2}</div></div>"
        hits = [hit.format(words.word(), words.sentence(4), words.sentence(18)) for _ in range(8)]
        box = "".join(f"<table><tr><td><i>{words.word()}</i><td><b>{words.word()}</b></table>" for _ in range(40))
        return f"<div>{''.join(hits[: n + 1])}<div>{box}</div>{''.join(hits[n + 1 :])}</div>"

    bodies = pages(results, 4)
    assert [len(learn(bodies).read(document(body)).records) for body in bodies] == [8] * 4


def test_a_word_with_break_marks_is_one_value():
    assert read_all(pages(lambda w, n: f"<p class=model>Auto<wbr>Saw{n}<wbr>Pro</p>"))[0]["model"] == "AutoSaw0Pro"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Pay: ${n}1,000 - ${n}5,000", {"min_pay": "$11,000", "max_pay": "$15,000"}),
        ("Address: {n}2 Mill Road, {name}, OR, 9700{n}", {"street": "12 Mill Road", "postal_code": "97001"}),
    ],
)
def test_the_parts_of_a_range_or_an_address_have_their_usual_names(text, parts):
    data = read_all(pages(lambda w, n: f"<p>{text.format(n=n + 1, name=w.name())}</p>"))[0]
    assert parts.items() <= data.items()


def test_words_around_every_title_are_left_out_where_the_page_shows_the_name_alone():
    words = Words(5)
    names = [words.name() for _ in range(6)]
    data = read_all([f"<div class=trail><b>{name}</b></div><h1>{name} Review</h1>" for name in names])
    assert data == [{"title": name} for name in names]


@pytest.mark.parametrize("last", ["<li class=active>{}", "<li><a href=/here>{}</a>", ""])
def test_the_last_crumb_before_the_page_is_its_category(last):
    words, bodies = Words(6), []
    for n in range(8):
        name, shelves = words.name(), ["Home", "Garden", *["Tools"] * (n % 2), *[f"Shelf {'ABC'[n % 3]}"] * (n > 1)]
        trail = "".join(f"<li><a href='/c/{shelf}'>{shelf}</a>" for shelf in shelves) + last.format(name)
        bodies.append(f"<ul class=breadcrumb>{trail}</ul><h1>{name}</h1><p class=price>{words.price()}</p>")
    assert [data["category"] for data in read_all(bodies)[:4]] == ["Garden", "Tools", "Shelf C", "Shelf A"]


def test_a_heading_that_one_page_has_and_an_empty_basket_are_no_facts():
    basket = "<header><div class=basket-mini><strong>Basket total:</strong> £0.00</div></header>"
    bodies = [basket + page for page in pages(lambda w, n: f"<b>{w.price()}</b>" + "<h2>Seen lately</h2>" * (n == 2))]
    assert [field.name for field in learn(bodies).fields] == ["title", "price"]


def test_who_a_review_is_by_is_its_author_and_its_heading_its_title():
    def reviews(words, n):
        entry = "<div class=review><h3>{}</h3><p>{}</p><p>Reviewed by <i>{}</i></p></div>"
        entries = (entry.format(words.name(), words.sentence(16), f"Ann {words.name()}") for _ in range(2 + n % 3))
        return f"<p class=price>{words.price()}</p><section>{''.join(entries)}</section>"

    first = read_all(pages(reviews))[0]["reviews"][0]
    assert sorted(first) == ["author", "text", "title"] and first["author"].startswith("Ann")


def test_a_name_and_a_code_with_the_same_number_are_two_facts():
    data = read_all([f"<h1>Model {n}</h1><dl><dt>Code<dd>KT-{n}</dl><p class=price>£{n}</p>" for n in range(1, 7)])
    assert data[1] == {"title": "Model 2", "price": "£2", "code": "KT-2"}


def test_a_reviews_heading_is_its_title_though_many_reviews_share_it():
    def reviews(words, n):
        entry = "<div class=review><h4>{}</h4><p>{}</p><p>Reviewed by <i>Ann {}</i></p></div>"
        titles = ["Five stars", "Not for me", "Good value", "Too small", "Superb", "Came late", "As shown", "Sturdy"]
        entries = (entry.format(titles[(3 * n + i) % 8], words.sentence(16), words.name()) for i in range(2 + n % 3))
        return f"<p class=price>{words.price()}</p><section>{''.join(entries)}</section>"

    assert read_all(pages(reviews))[0]["reviews"][0]["title"] == "Five stars"


def test_subheadings_on_some_pages_are_no_entries_of_a_list():
    def kit(words, n):
        lines = [f"<li>{k + 2} {words.word()}</li>" for k in range(4 + n % 3)]
        if n % 3 == 1:
            lines = [f"<h4>For the {words.word()}</h4>", *lines[:2], f"<h4>For the {words.word()}</h4>", *lines[2:]]
        return f"<p>{words.sentence(30)}</p><h2>Kit</h2><ul class=kit>{''.join(lines)}</ul>"

    assert [len(data["kit"]) for data in read_all(pages(kit, 9))] == [4, 5, 6] * 3


def test_a_list_is_not_named_for_the_count_in_its_heading():
    def kit(words, n):
        return f"<h2>12 parts</h2><ul>{''.join(f'<li>{words.name()}</li>' for _ in range(4 + n % 3))}</ul>"

    assert "parts" in read_all(pages(kit))[0]


def test_a_commands_highlighted_words_are_one_value():
    def usage(words, n):
        arguments = " ".join(f"<var>{words.word()}</var>" for _ in range(1 + n % 3))
        return f"<table><tr><th>Usage:<td><code>run{n} {arguments}</code><tr><th>Scope:<td>{words.word()}</table>"

    assert [len(data["usage"].split()) for data in read_all(pages(usage))] == [2, 3, 4] * 2
