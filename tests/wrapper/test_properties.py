"""Seeded properties, and pages that are built to hurt."""

from random import Random

import pytest

from rrspider import Wrapper
from rrspider.parsing.documents import parse
from rrspider.wrapper import Model, induction
from rrspider.wrapper.slots import Budget
from tests.wrapper.expressions import Grammar, columns
from tests.wrapper.pages import Words, document, learn, leaves


@pytest.mark.parametrize("seed", range(40))
def test_pages_drawn_from_an_expression_give_their_data_back(seed):
    grammar = Grammar(seed)
    drawn = [grammar.draw() for _ in range(18)]
    model = learn([body for body, _ in drawn[:14]])
    copy = Model.from_json(model.to_json())
    for number, (body, values) in enumerate(drawn):
        reading = model.read(document(body))
        found = list(columns(reading.data).values())
        assert [column for column in values.values() if column not in found] == []
        assert len(found) == len(values) + 1
        assert copy.read(document(body)) == reading
        assert number >= 14 or (not reading.surprised and reading.fit > 0.7)


PIECES = (
    "<p>|</p>|<b>|</b>|<br>|<hr>|<table>|<tr>|<td>|<th>|<td rowspan=3 colspan=x>|<th colspan=9999>|</table>|<ul>|<li>|"
    "</ul>|<dl>|<dt>|<dd>|<pre>|</pre>|<a href='http://['>|<a href=x>|</a>|<font>|<h1>|</h1>|<h2>|<div class='a 1'>|"
    "</div>|<span itemprop=name class='star 4'>|<img src=>|<input>|<select>|Price:|Size: 4|:|£5|(|, |"
    "\n  |\0|é|x|12|by A|<title>|<svg>|<time datetime=1>|" + "word " * 30
).split("|")


@pytest.mark.parametrize("seed", range(60))
def test_no_tag_soup_makes_it_raise(seed):
    rng = Random(seed)
    pieces = rng.sample(PIECES, rng.randint(4, len(PIECES)))
    pages = ["".join(rng.choices(pieces, k=rng.randint(0, 120))) for _ in range(rng.randint(2, 5))]
    wrapper = Wrapper.learn(pages[1:], subtrees=seed % 5 > 0)
    copy = Wrapper.loads(wrapper.dumps())
    assert [copy.extract(page) for page in pages] == [wrapper.extract(page) for page in pages]
    assert str(copy) == str(wrapper)
    model = Model.learn([parse(pages[0])])
    relearnt = model.relearn([parse(page) for page in pages])
    assert {field.name for field in model.fields} <= relearnt.read(parse(pages[0])).data.keys()


def test_a_long_table_gives_every_row():
    rows = "".join(f"<tr><td>Part {n}</td><td>£{n}.50</td></tr>" for n in range(5000))
    page = parse(f"<table><tr><th>Name</th><th>Price</th></tr>{rows}</table>")
    found = Model.learn([page]).read(page).records
    assert (len(found), found[2500]) == (5000, {"name": "Part 2500", "price": "£2500.50"})


@pytest.mark.parametrize("opening", ["<div>", "<div>x", "<ul><li>a</li><li>", "<table><tr><td>", "<font><b>"])
def test_deep_nesting_gives_an_item(opening):
    page = parse(f"<h1>Deep</h1>{opening * 1500}<p>{Words().sentence(30)}</p>")
    model = Model.from_json(Model.learn([page]).to_json())
    assert model.read(page).data["title"] == "Deep"
    assert str(model)


def test_past_the_budget_a_region_becomes_a_subtree(monkeypatch):
    monkeypatch.setattr(induction, "Budget", lambda: Budget(3000))
    words = Words()
    names = [words.name() for _ in range(60)]
    body = "<h1>Names</h1><ul>" + "".join(f"<li><b>{name}</b><i>{words.price()}</i></li>" for name in names) + "</ul>"
    model = learn([body])
    assert "Δ</" in str(model) and "<i>" not in str(model)
    assert names[-1] in " ".join(leaves(model.read(document(body)).data))
