"""Gathers, in constant memory, what a column's name and its values on one template say about its type."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from typing import Any, Generic, TypeVar

from rrspider.parsing.values.amounts import UNITS, Amount, read_amount
from rrspider.parsing.values.dates import is_month, read_date
from rrspider.parsing.values.numbers import Readings, Way, is_whole, settle
from rrspider.parsing.words import split_words

T = TypeVar("T")

MAX_TYPED_LENGTH = 64  # longer than any date or price
MAX_REMEMBERED = 200
MAX_UNITS = 20  # that are told apart; a column with more is words after numbers, like street addresses
MAX_WORD_UNITS = 3  # "review" and "reviews"; "bed", "beds" and "rooms"
CODE_WIDTH = 5  # ZIP codes: from here on, a column of bare digits that are all as long is a code
LONG_CODE_WIDTH = 9  # phone numbers and barcodes: from here on, bare digits are codes whatever their length
CODE_SHARE = 0.8

_STARS = {word: str(number) for number, word in enumerate(("zero", "one", "two", "three", "four", "five"))}
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PLACEHOLDER = re.compile(r"(?i)[\W_]*|n/?a|none|null|unknown|tb[acd]")


class NameMeaning(Enum):
    CODE = "code"  # digits that are not for adding up
    PRICE = "price"
    QUANTITY = "quantity"


_WORDS = {
    NameMeaning.CODE: "id ids sku upc ean gtin isbn issn asin mpn vin pin iban code codes zip zipcode postcode postal "
    "plz cp cep cap phone telephone tel mobile cell fax telefon telefono teléfono téléphone telefone whatsapp no nr "
    "num number nummer artikelnummer numero numéro número ref reference référence codigo código codice barcode serial "
    "version firmware release build model part identifier section chapter ip account doi",
    NameMeaning.PRICE: "price prices cost fee fare rent salary msrp rrp preis prix precio prezzo preço preco prijs "
    "pris cena hinta ár fiyat harga giá цена ціна 価格 价格 가격",
    NameMeaning.QUANTITY: "count total amount quantity qty population views votes downloads reviews pages mileage "
    "odometer area size weight length height width distance capacity year score points rating stock employees",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}


def meaning_of(name: str) -> NameMeaning | None:
    """Return what a column's name means. The last word that we know decides.

    >>> [meaning_of(name).value for name in ("part_number", "number_of_doors", "phone_price", "gtin13")]
    ['code', 'quantity', 'price', 'code']
    """
    words = [word for word in split_words(name) if word.isalpha()]
    if words[:2] in (["number", "of"], ["no", "of"]) or (words[:1] == ["num"] and len(words) > 1):
        return NameMeaning.QUANTITY
    return next((_MEANINGS[word] for word in reversed(words) if word in _MEANINGS), None)


@dataclass(slots=True)
class Group(Generic[T]):
    """Values that every typing treats alike."""

    example: str
    parsed: T
    count: int = 0


@lru_cache(maxsize=4096)
def parse_value(text: str, priced: bool, language: str) -> Amount | Readings[date] | None:
    if len(text) > MAX_TYPED_LENGTH or not _DIGIT.search(text):
        return None
    return read_amount(text, priced=priced) or read_date(text, language)


class ColumnStats:
    def __init__(self, name: str, language: str = "") -> None:
        self.meaning = meaning_of(name)
        self.language = language
        self._in_words = _STARS if "rating" in name.split("_") else {}
        self.count = self.placeholders = self.with_digits = self.urls = self.longest = 0
        self.has_round_thousands = False  # such as "120.000", which few would write for 120
        self._places: set[tuple[int, bool]] = set()  # of bare numbers: how many decimals, and whether the last is 0
        self.amounts: dict[Hashable, Group[Amount]] = {}
        self.dates: dict[Hashable, Group[Readings[date]]] = {}
        self._groups: dict[str, Group[Any]] = {}  # of the first values: ratings and dates come again and again
        self._units: dict[str, set[str]] = {}  # and two of the numbers that came with each

    def add(self, text: str) -> None:
        self.count += 1
        if group := self._groups.get(text):
            self.with_digits += 1
            group.count += 1
            return
        self.longest = max(self.longest, len(text))
        if text.startswith(("http://", "https://")):
            self.urls += 1
        elif _DIGIT.search(text) or text.lower() in self._in_words:
            self.with_digits += 1
            parsed = self.parse(text)
            if isinstance(parsed, Amount):
                group = self._group_of_amount(text, parsed)
            elif parsed:
                alike = (parsed.shows, parsed.ambiguous, precision(parsed.first or parsed.second))
                group = self.dates.setdefault(alike, Group(text, parsed))
            if group:
                group.count += 1
                if len(self._groups) < MAX_REMEMBERED:
                    self._groups[text] = group
        elif _PLACEHOLDER.fullmatch(text):
            self.placeholders += 1

    def parse(self, text: str) -> Amount | Readings[date] | None:
        return parse_value(self._in_words.get(text.lower(), text), self.meaning is NameMeaning.PRICE, self.language)

    def number_votes(self) -> list[tuple[Way | None, int]]:
        return [] if self.is_code() else [(group.parsed.number.shows, group.count) for group in self.amounts.values()]

    def date_order(self) -> Way | None:
        return settle((group.parsed.shows, group.count) for group in self.dates.values())

    def units(self) -> frozenset[str]:
        """Return the known units, and the words that a few values share while their numbers differ."""
        known = {unit for unit in self._units if unit.lower() in UNITS or _DIGIT.search(unit)}
        words = self._units.keys() - known
        shared = len(words) <= MAX_WORD_UNITS and any(len(self._units[word]) > 1 for word in words)
        return frozenset(known | words if shared and not any(map(self._is_name, words)) else known)

    def is_code(self) -> bool:
        """Return whether the bare numbers are identifiers: by name, by a leading zero, or by their length."""
        if self.meaning is NameMeaning.CODE:
            return True
        bare = [group for group in self.amounts.values() if not group.parsed.currency and not group.parsed.unit]
        if any(_has_leading_zero(group.parsed.digits) for group in bare):
            return True
        if self.meaning or not bare:
            return False
        if any(is_zero and fewer < places for places, is_zero in self._places for fewer, _ in self._places):
            return True  # 1.10 beside 2.9: the zero means something
        widths = [(_code_width(group.parsed.digits), group.count) for group in bare]
        usual = max(widths, key=lambda pair: pair[1])[0]
        coded = sum(count for width, count in widths if width >= LONG_CODE_WIDTH or width == usual >= CODE_WIDTH)
        return coded >= CODE_SHARE * sum(count for _, count in widths)

    def _is_name(self, word: str) -> bool:
        """Return whether the word after a number is a name, as in "5 March" and "2010 Hyundai"."""
        after_years = word.istitle() and all(map(_YEAR.fullmatch, self._units[word]))
        return after_years or is_month(word, self.language)

    def _group_of_amount(self, text: str, amount: Amount) -> Group[Amount] | None:
        if amount.unit:
            if amount.unit not in self._units and len(self._units) >= MAX_UNITS:
                return None
            if len(numbers := self._units.setdefault(amount.unit, set())) < 2:
                numbers.add(amount.digits)
        number, digits = amount.number, amount.digits
        self.has_round_thousands |= number.ambiguous and digits.endswith("00")
        if number.shows is Way.FIRST and "." in digits and not (amount.unit or amount.currency):
            self._places.add((len(digits.rpartition(".")[2]), digits[-1] == "0"))
        alike = (
            (_wholeness(number.first), _wholeness(number.second), number.ambiguous),
            (amount.currency, amount.unit, amount.remark, _code_width(digits), _has_leading_zero(digits)),
            digits[-1].isdigit(),
        )
        return self.amounts.setdefault(alike, Group(text, amount))


def precision(moment: date | None) -> str:
    if isinstance(moment, datetime):
        return "instant" if moment.tzinfo else "datetime"
    return "date"


def _wholeness(number: Decimal | None) -> bool | None:
    return None if number is None else is_whole(number)


def _has_leading_zero(digits: str) -> bool:
    return digits[0] == "0" and digits[1:2].isdecimal()


def _code_width(digits: str) -> int:
    """Return the length of bare digits. Spaced ones count only from a phone number's length on."""
    bare = digits.removeprefix("+").replace(" ", "")
    return len(bare) if bare.isdecimal() and (" " not in digits or len(bare) >= LONG_CODE_WIDTH) else 0
