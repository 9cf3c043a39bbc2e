"""Kinds, words and parts of values."""

import pytest

from rrspider.fields.candidates import Place, Step, Table
from rrspider.fields.field import Field
from rrspider.fields.plan import Plan, Source
from rrspider.fields.splitting import split_columns
from rrspider.fields.words import class_words, label_name
from rrspider.parsing.values.kinds import common_kind, kind_of


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("1.299,55 €", "price"),
        ("$29,030 - $31,030", "price"),
        ("6 ft", "text"),
        ("21 août 2026", "date"),
        ("3 March", "date"),
        ("3 markets", "text"),
        ("2024年5月1日", "date"),
        ("2400 Central Ave SE", "address"),
        ("34 mpg hwy", "text"),
        ("Warwick, RI 02886", "location"),
        ("www.aamu.edu", "url"),
        ("長" * 120, "prose"),
    ],
)
def test_kinds(text, kind):
    assert kind_of(text) == kind


def test_a_few_odd_values_do_not_change_a_columns_kind():
    assert common_kind(["£1", "£2", "£3", "Free"]) == "price"
    assert common_kind(["£1", "Free"]) == "text"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("productname", ["product", "name"]),
        ("authorized", []),
        ("prod_desc", ["product", "description"]),
        ("cursor-pointer", []),
        ("md:flex", []),
        ("text-price", ["price"]),
        ("sc-bZQynM", []),
    ],
)
def test_words_of_classes(name, words):
    assert list(class_words(name)) == words


def test_a_function_word_is_no_name():
    assert [label_name(label) for label in ("by", "in", "Made in:")] == ["author", "", "made_in"]


def split(*texts):
    table = Table([], Place(), [{"1": text} for text in texts])
    table.add_column("1", Place((Step(1, "p"),)))
    split_columns(table)
    return [column.values[0] for column in table.live]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["- Intel", "- AMD", "- IBM"], ["Intel"]),
        (["by Acura", "by Audi", "by BMW"], ["Acura"]),
        (["(Ghent, BE)", "(Split, HR)", "(Turin, IT)"], ["Ghent, BE", "Ghent", "BE"]),
        (["107 minutes", "92 minutes", "130 minutes"], ["107 minutes"]),
        (["-4", "-7", "-12"], ["-4"]),
        (["a, b", "c, d, e", "f, g, h, i", "j, k, l"], ["a, b"]),
        (["Hits: 3 Votes: 1", "Hits: 9 Votes: 4", "Hits: 5 Votes: 2"], ["3", "1"]),
        (["2010 Ford Ka", "2011 Fiat Uno", "2012 Kia Rio"], ["2010 Ford Ka", "2010", "Ford Ka"]),
    ],
)
def test_parts(texts, values):
    assert split(*texts) == values


def test_a_part_is_null_where_the_text_has_another_form():
    assert Source("1", (", ",), 1).read({"1": "Ghent"}) is None


def test_a_plan_survives_json():
    child = Plan(Field("town"), [Source("2", (", ",), 1, prefix="(", within=("5+",))])
    plan = Plan(Field("inns", is_list=True, children=[child.field]), paths=[("1+",)], children=[child])
    assert Plan.from_json(plan.to_json()) == plan
