from datetime import date, datetime, timedelta, timezone
from decimal import Decimal as D
from random import Random

import pytest

from rrspider.export.column_stats import ColumnStats
from rrspider.export.column_types import ColumnReader, Typing, habit_of


def evidence(values, name="x", language=""):
    seen = ColumnStats(name, language)
    for value in values:
        seen.add(value)
    return seen


def typed(values, name="x", language="", beside=()):
    """The columns that a field becomes, by name."""
    seen = evidence(values, name, language)
    typing = Typing.of({"t": ColumnReader(seen, habit_of([seen, evidence(beside)], language))})
    cells = zip(*(typing.cells(value, "t") for value in values), strict=True)
    return {column.name: list(each) for column, each in zip(typing.columns(name), cells, strict=True)}


@pytest.mark.parametrize(
    ("values", "numbers"),
    [
        (["1", "-20", "+3", "−4", "0"], [1, -20, 3, -4, 0]),
        (["1,234", "12.5", ".5"], [1234, D("12.5"), D("0.5")]),
        (["1,234", "12,5"], [D("1.234"), D("12.5")]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1 234,5", "2\u202f000", "3\xa0000"], [D("1234.5"), 2000, 3000]),
        (["1'234.50", "2’000"], [D("1234.5"), 2000]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["١٢٣", "٤٫٥", "１２"], [123, D("4.5"), 12]),
        (["0,125", "1,250"], [D("0.125"), D("1.25")]),
        (["1999", "2024"], [1999, 2024]),
    ],
)
def test_numbers_in_any_locale(values, numbers):
    assert typed(values) == {"x": numbers}


def test_without_a_language_prices_in_thousands_decide_the_measures_beside_them():
    assert typed(["45.500 km"], beside=["8.900 €"])["x"] == [45500]


def test_a_saving_is_not_a_price():
    found = typed(["$7.00", "$9.00", "$8.00", "Save $2.00"], "price")
    assert (found["price"][-1], found["price_text"][-1]) == (None, "Save $2.00")


def test_an_open_separator_follows_the_templates_prices_and_language_and_is_text_if_they_disagree():
    assert typed(["1.234", "870"], language="de") == {"x": [1234, 870]}
    assert typed(["48.137"], language="de") == {"x": ["48.137"]}
    assert typed(["1.234"], language="en") == {"x": [D("1.234")]}
    assert typed(["1.234 kg"], beside=["9,99 €"])["x"] == [1234]
    assert typed(["1.234"], language="en", beside=["9,99 €"]) == {"x": ["1.234"]}
    assert typed(["1,234"]) == {"x": [1234]}


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("£51.70", "51.70", "GBP"),
        ("1.299,00 €", "1299", "EUR"),
        ("1.299 €", "1299", "EUR"),
        ("$1,299", "1299", "$"),
        ("$.99", "0.99", "$"),
        ("$5 CAD", "5", "CAD"),
        ("US $5", "5", "USD"),
        ("-£5", "-5", "GBP"),
        ("CHF 1'200.–", "1200", "CHF"),
        ("499,- kr", "499", "kr"),
        ("Rs. 1,23,456", "123456", "Rs"),
        ("Rs.500", "500", "Rs"),
        ("1,200円", "1200", "JPY"),
        ("R$ 9,90", "9.9", "BRL"),
        ("KWD 1.250", "1.25", "KWD"),
    ],
)
def test_a_price_is_an_amount_and_a_currency(text, amount, currency):
    assert typed([text]) == {"x": [D(amount)], "x_currency": [currency]}


def test_what_is_not_just_a_price_keeps_its_words():
    values = ["£5", "£6", "£7", "£8", "£9", "from £9/month", "Call us", "£5 - £10", "£2 million"]
    assert typed(values, "price") == {
        "price": [5, 6, 7, 8, 9, 9, None, None, 2_000_000],
        "price_currency": ["GBP"] * 6 + [None, None, "GBP"],
        "price_text": [None] * 5 + values[5:8] + [None],
    }


def test_a_price_with_three_decimals_against_the_sites_habit_is_not_guessed():
    assert typed(["1,799 €", "1,689 €"], language="de") == {"x": ["1,799 €", "1,689 €"]}


def test_units_get_a_column():
    assert typed(["1,200 g", "2.5kg"]) == {"x": [1200, D("2.5")], "x_unit": ["g", "kg"]}
    assert typed(["1 review", "2 reviews", "9 reviews"])["x"] == [1, 2, 9]
    assert typed(["4.5 out of 5"]) == {"x": [D("4.5")], "x_unit": ["out of 5"]}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", ["02134", "7", "123"]),
        ("x", ["90210", "10001"]),
        ("zip", ["8001", "3000"]),
        ("x", ["+4915112345", "+12025550100"]),
        ("x", ["612 345 678", "699 000 111"]),
        ("x", ["555-0100", "(202) 555-0100"]),
        ("x", ["9780141036144", "1841499897"]),
        ("total", ["12345678901234567890"]),
        ("sku", ["17", "4"]),
        ("version", ["1.1", "1.10"]),
        ("x", ["1e5", "2E3"]),
        ("x", ["1 Elm", "2 Oak", "3 Ash", "4 Fir"]),
        ("x", ["2010 Hyundai", "2011 Hyundai", "2010 Kia"]),
        ("x", ["1984", "Emma", "Dune"]),
        ("x", ["TOP 10", "TOP 40"]),
        ("x", ["01/02/2024", "03/04/2024"]),
        ("x", ["13/02/24", "14/02/24"]),
        ("x", ["March 2024", "2 days ago", "yesterday"]),
        ("x", ["5 March", "7 March", "9 April"]),
        ("x", ["3 listopada 2024"]),
        ("x", ["31 February 2024", "2024-13-01", "2024-01-01 25:00"]),
    ],
)
def test_codes_and_what_is_ambiguous_stay_text(name, values):
    assert typed(values, name) == {name: values}


def test_a_name_can_vouch_for_numbers_that_look_like_codes():
    assert typed(["45000", "61250"], "mileage") == {"mileage": [45000, 61250]}


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-05", "2024/3/5", "2024年3月5日", "5 March 2024", "Mar. 5th, 2024", "Tuesday, March 5, 2024"),
        *("5. März 2024", "5 mars 2024", "5 de marzo de 2024", "mar, 5 mar 2024", "5 марта 2024 г.", "05-Mar-2024"),
    ],
)
def test_dates_in_any_language(text):
    assert typed([text], language="es" if text.startswith("mar,") else "") == {"x": [date(2024, 3, 5)]}


def test_one_date_settles_the_order_of_its_column_and_the_language_a_months_name():
    assert typed(["01/02/2024", "13/02/2024"])["x"][0] == date(2024, 2, 1)
    assert typed(["01/02/2024", "02/13/2024"])["x"][0] == date(2024, 1, 2)
    assert typed(["01/02/2024", *["13/02/2024", "02/13/2024"] * 2])["x_text"][0] == "01/02/2024"
    assert typed(["3 listopada 2024"], language="pl") == {"x": [date(2024, 11, 3)]}


def test_times_keep_their_zone():
    assert typed(["March 5, 2024 at 12:30 a.m."]) == {"x": [datetime(2024, 3, 5, 0, 30)]}
    zone = timezone(timedelta(hours=1))
    assert typed(["2024-03-05T14:30:00+01:00"]) == {"x": [datetime(2024, 3, 5, 14, 30, tzinfo=zone)]}
    assert typed(["5 March 2024", "2024-03-05T14:30Z"]) == {"x": ["2024-03-05", "2024-03-05T14:30:00+00:00"]}


def test_each_site_keeps_its_conventions_in_a_shared_column():
    sites = {"uk": ["1,200", "2.5"], "de": ["1,200", "2,5"]}
    typing = Typing.of({site: ColumnReader(evidence(values), None) for site, values in sites.items()})
    assert [typing.cells("1,200", site) for site in sites] == [[1200], [D("1.2")]]


def test_no_value_is_ever_lost_or_cut():
    random = Random(1)
    parts = [*"0123456789" * 3, *".,,. -/:'", "£", " €", " kg", "%", " March ", "2024", "from ", "x", "²", "٣"]
    for _ in range(1500):
        usual = random.choice(["£{}.50", "{}", "{} kg", "{}/1/2020", "1,{}00"])
        values = [usual.format(random.randint(1, 28)) for _ in range(random.randint(0, 9))]
        values += ["".join(random.choices(parts, k=random.randint(1, 6))) for _ in range(2)]
        name = random.choice(["x", "price"])
        columns = typed(values, name, random.choice(["", "de", "en"]))
        for at, value in enumerate(values):
            cell = columns[name][at]
            assert cell is not None or columns[f"{name}_text"][at] == value
            if isinstance(cell, int | D) and value.isascii() and not value.startswith("0"):
                written = "".join(filter(str.isdigit, value)).lstrip("0")
                assert written.startswith("".join(filter(str.isdigit, str(cell))).lstrip("0"))


def test_a_rating_in_words_is_a_number():
    assert typed(["Three", "One", "Five"], "star_rating") == {"star_rating": [3, 1, 5]}
    assert typed(["Three", "One", "Five"], "word") == {"word": ["Three", "One", "Five"]}


@pytest.mark.parametrize(
    ("values", "name", "language", "expected"),
    [
        (["€2.5M", "€900k", "€1.1bn"], "price", "en", [2_500_000, 900_000, 1_100_000_000]),
        (["₹ 72 Lakh", "₹ 1.5 Cr"], "price", "en", [7_200_000, 15_000_000]),
        (["3 1/4 in", "1½ in", "7 in"], "x", "en", [D("3.25"), D("1.5"), 7]),
        (["85.000 km", "140.000 km"], "x", "de", [85_000, 140_000]),
        (["85.000 km", "140.000 km"], "x", "", ["85.000 km", "140.000 km"]),
        (["48.137", "52.520"], "x", "de", ["48.137", "52.520"]),
        (["3.9", "3.10", "3.11"], "x", "en", ["3.9", "3.10", "3.11"]),
        (["£3", "£4", "£5", "£6", "Free over £40"], "price", "en", [3, 4, 5, 6, None]),
        (["2 May 2031 09:00-11:00", "3 May 2031 09:00-10:00"], "x", "en", None),
    ],
)
def test_a_number_is_what_it_says_or_stays_text(values, name, language, expected):
    assert typed(values, name, language)[name] == (expected or values)
