import random

import pytest

from rrspider.parsing.values.amounts import read_amount
from rrspider.parsing.values.dates import read_date
from rrspider.parsing.values.kinds import find_date, find_price, kind_of

PRICES = ["49,90 lei", "£5", "1 299 Kč", "R$ 12,50", "12.50 CHF", "₴450", "980円", "US$3.10", "25 лв.", "49,90\xa0€"]
DATES = ["3 maggio 2020", "14. März 2019", "2 de enero de 2021", "May 3, 2020", "7 października 2018", "5 мая 2020"]


@pytest.mark.parametrize("price", PRICES)
def test_naming_asking_and_export_agree_on_a_price(price):
    assert kind_of(price) == "price" and find_price(f"Now: {price} (new)") == price and read_amount(price).currency


@pytest.mark.parametrize("day", DATES)
def test_naming_asking_and_export_agree_on_a_date(day):
    assert kind_of(day) == "date" and find_date(f"Posted: {day} (edited)") == day and read_date(day).first


@pytest.mark.parametrize("text", ["Laptop Pro 2020", "Market 2020", "3 set", "TOP 10", "5 Mayors", "PHP 8"])
def test_a_word_that_only_resembles_a_month_or_a_currency_is_text(text):
    assert (kind_of(text), find_date(text), find_price(text)) == ("text", "", "")


def test_what_is_found_is_a_piece_of_the_text():
    choose = random.Random(1).choices
    pieces = ["€", "lei", "May", "İ", "ß", " ", " ", "3", "2020", ",", ".", "-", "US$", "円", "x"]
    texts = ["".join(choose(pieces, k=8)) for _ in range(2000)]
    found = [(text, piece) for text in texts for piece in (find_price(text), find_date(text)) if piece]
    assert len(found) > 100 and all(piece in text and any(map(str.isdigit, piece)) for text, piece in found)
