"""addPlus, on the shapes that lists have."""

import pytest

from rrspider import Wrapper
from tests.wrapper.pages import Words, document, learn, leaves, read_all, records

SHAPES = {
    "li": ("<ul>{}</ul>", "<li><a href='/{n}'>{name}</a> <span class=price>{price}</span></li>"),
    "two rows": ("<table>{}</table>", "<tr><td><a href='/{n}'>{name}</a></td></tr><tr><td><i>{price}</i></td></tr>"),
    "dt and dd": ("<dl>{}</dl>", "<dt><a href='/{n}'>{name}</a></dt><dd>{price}</dd>"),
    "br": ("<div>{}</div>", "<a href='/{n}'>{name}</a> {price}<br>"),
    "hr": ("<div>{}</div>", "<b><a href='/{n}'>{name}</a></b><br>{price}<hr>"),
    "siblings": ("<div>{}</div>", "<h3><a href='/{n}'>{name}</a></h3><p>{price}</p>"),
    "pre": ("<pre>{}</pre>", "<a href='/{n}'>{name}</a>     {price}\n"),
}


def goods(words, count):
    return [{"n": words.word(), "name": words.name(), "price": words.price()} for _ in range(count)]


def pairs(found):
    return [(record["title"], record["price"]) for record in found]


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("shape", SHAPES)
def test_records_of_any_shape(shape, samples):
    outer, inner = SHAPES[shape]
    words = Words(1)
    lists = [goods(words, 5 + number) for number in range(samples)]
    found = records([outer.format("".join(inner.format(**one) for one in items)) for items in lists])
    assert pairs(found) == [(one["name"], one["price"]) for one in lists[0]]


@pytest.mark.parametrize("shape", ["li", "dt and dd", "siblings", "br"])
def test_a_record_that_lacks_a_value_does_not_take_its_neighbours(shape):
    outer, inner = SHAPES[shape]
    items = goods(Words(2), 8)
    items[3]["price"] = items[7]["price"] = ""
    html = "".join(inner.format(**one).replace("<dd></dd>", "").replace("<p></p>", "") for one in items)
    assert pairs(records([outer.format(html)])) == [(one["name"], one["price"] or None) for one in items]


def test_an_optional_start_belongs_to_the_record_after_it():
    items = goods(Words(3), 9)
    html = "".join(
        f"{'<em>' + one['n'] + '</em> ' if n % 3 == 1 else ''}<a href='/{n}'>{one['name']}</a> {one['price']}<hr>"
        for n, one in enumerate(items)
    )
    found = records([f"<div>{html}</div>"])
    assert [one["n"] in leaves(record) for one, record in zip(items, found, strict=True)] == [False, True, False] * 3


@pytest.mark.parametrize("count", [3, 10])
def test_lists_of_the_same_length_on_every_page(count):
    words = Words(4)
    lists = [[words.sentence(5) for _ in range(count)] for _ in range(6)]
    bodies = [f"<h1>{words.name()}</h1><ul class=features><li>{'<li>'.join(items)}</ul>" for items in lists]
    assert [data["features"] for data in read_all(bodies)] == lists


def test_siblings_whose_position_says_what_they_are_stay_apart():
    words = Words(5)
    bodies = [
        f"<h1>{words.name()}</h1><ul><li>{n + 2} doors</li><li>{words.price()}</li><li>{20 + n} mpg</li></ul>"
        for n in range(6)
    ]
    data = read_all(bodies)[1]
    assert (data["doors"], data["mpg"]) == ("3 doors", "21 mpg")


@pytest.mark.parametrize(
    "group",
    ["<h2>{}</h2>{}", "<h2>{}</h2><ul>{}</ul>", "<section><h2>{}</h2><ul>{}</ul></section>"],
)
@pytest.mark.parametrize("steady", [False, True])
def test_headings_over_groups_go_to_each_record(group, steady):
    words = Words(6)
    item = SHAPES["li"][1] if "<ul>" in group else SHAPES["li"][1].replace("li>", "div>")
    bodies, first = [], {}
    for _ in range(3):
        headings = ["Starters", "Mains", "Puddings"] if steady else [words.name() for _ in range(3)]
        groups = {heading: goods(words, 3 + n) for n, heading in enumerate(headings)}
        first = first or groups
        bodies.append("".join(group.format(h, "".join(item.format(**one) for one in g)) for h, g in groups.items()))
    wanted = [(heading, one["name"]) for heading, items in first.items() for one in items]
    found = records(bodies)
    assert len(found) == len(wanted)
    assert all(set(pair) <= set(leaves(record)) for pair, record in zip(wanted, found, strict=True))


def test_a_tables_columns_are_named_by_its_header_through_spans():
    table = (
        "<table><tr><th rowspan=2>Town</th><th colspan=2>Fare</th></tr><tr><th>Adult</th><th>Child</th></tr>"
        "<tr><td rowspan=2>Ghent</td><td>£4</td><td>£2</td></tr><tr><td>£5</td><td>£3</td></tr>"
        "<tr><td>Split</td><td></td><td>£1</td></tr><tr><td>Turin</td><td>£9</td><td>£6</td></tr></table>"
    )
    assert records([table]) == [
        {"town": "Ghent", "fare_adult": "£4", "fare_child": "£2"},
        {"town": "Ghent", "fare_adult": "£5", "fare_child": "£3"},
        {"town": "Split", "fare_adult": None, "fare_child": "£1"},
        {"town": "Turin", "fare_adult": "£9", "fare_child": "£6"},
    ]


def test_a_value_follows_its_header_when_columns_move():
    def table(*headers):
        words = Words(len(headers[0]))
        values = {"Town": words.name, "Fare": words.price, "Guide": words.word}
        rows = "".join("<tr>" + "".join(f"<td>{values[h]()}" for h in headers) for _ in range(5))
        return f"<table><tr><th>{'<th>'.join(headers)}{rows}</table>"

    found = learn([table("Town", "Fare", "Guide")]).read(document(table("Guide", "Fare", "Town"))).records
    assert len(found) == 5
    assert all(" " in record["town"] and record["guide"].islower() for record in found)


def test_lines_in_pre_are_records_and_their_cells_are_columns():
    words = Words(7)
    lines = [(f"{words.word()}.txt", f"2024-03-{10 + n}", f"{n + 1}K") for n in range(6)]
    found = records(["<pre>" + "".join(f"{a:<16}{b}   {c}\n" for a, b, c in lines) + "</pre>"])
    assert [tuple(record.values()) for record in found] == lines


def test_a_grid_is_one_list():
    items = goods(Words(8), 9)
    cards = [f"<div class=card><h3>{one['name']}</h3><b class=price>{one['price']}</b></div>" for one in items]
    html = "".join(f"<div class=row>{''.join(cards[n : n + 3])}</div>" for n in (0, 3, 6))
    assert pairs(records([html])) == [(one["name"], one["price"]) for one in items]


def test_an_advert_between_records_is_no_record():
    items = goods(Words(9), 8)
    cards = [f"<div class=card><h3>{one['name']}</h3><b class=price>{one['price']}</b></div>" for one in items]
    cards.insert(4, "<div class=banner><a href='//ads.example'><img src=a.gif></a></div>")
    assert pairs(records(["".join(cards)])) == [(one["name"], one["price"]) for one in items]


def test_a_frequent_value_is_a_field_of_the_records():
    words = Words(10)
    card = "<li><h3>{name}</h3><p class=availability>{stock}</p></li>"
    bodies = [
        "<ul>" + "".join(card.format(name=words.name(), stock="In stock" if n else "Sold out") for n in range(8))
        for _ in range(3)
    ]
    assert [record["availability"] for record in records(bodies)] == ["Sold out"] + ["In stock"] * 7


def test_a_detail_page_has_no_records_whatever_lists_it_has():
    words = Words(11)

    def product():
        cards = "".join(SHAPES["li"][1].format(**one) for one in goods(words, 6))
        return f"<h1>{words.name()}</h1><p class=price>{words.price()}</p><p>{words.sentence(30)}</p><ul>{cards}</ul>"

    assert records([product() for _ in range(5)]) == []


def test_tags_are_a_list_in_each_record_though_every_page_has_them_all():
    words, tags = Words(12), ["love", "life", "books"]
    quote = "<div class=quote><span>{}</span><div class=tags>Tags: {}</div></div>"
    links = [" ".join(f"<a href='/tag/{tag}'>{tag}</a>" for tag in tags[: 1 + n % 3]) for n in range(6)]
    bodies = ["".join(quote.format(words.sentence(), one) for one in links) for _ in range(3)]
    assert [record["tags"] for record in records(bodies)[:3]] == [tags[:1], tags[:2], tags]


def test_a_paragraph_left_open_before_each_table_but_the_first_loses_no_record():
    words = Words(13)
    names = words.some(words.name, 5, 5)
    tables = "<p>".join(
        f"<table><tr><td><a href=/{name}>{name}</a><td>{words.sentence()}</table></p>" for name in names
    )
    html = f"<html><body><div>{tables.replace('</p>', '', 1)}</div>"
    assert [record["title"] for record in Wrapper.learn([html]).records(html)] == names
