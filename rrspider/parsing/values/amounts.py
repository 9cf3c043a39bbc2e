"""Reads a number with what stands around it: a currency, a unit, or nothing."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal

from rrspider.parsing.values.locales import currency_of
from rrspider.parsing.values.numbers import read_number
from rrspider.parsing.values.readings import Readings

MAX_REMARK_WORDS = 4  # "from", "per month", "incl. 20% VAT" is about as much as a price label says

UNITS = frozenset(
    "% ‰ ° °c °f mg g kg t oz lb lbs mm cm m km in ft yd mi m² m2 m³ ft² sqft sqm ha ml cl dl l cc gal ms s sec min "  # noqa: SIM905
    "mins minutes h hr hrs hours days w kw kwh v mah hp hz khz mhz ghz kb mb gb tb px dpi kcal mph".split()
) | {"km/h", "mpg", "rpm", '"', "sq ft", "fl oz"}

_FIRST_NUMBER = re.compile(r"(\d+(?:[.,'\s]\d{3})*)(?:[.,](\d\d?))?(?!\d)")
_TIDY = str.maketrans(
    {"−": "-", "’": "'", "，": ",", "．": ".", "\u200e": None, "\u200f": None} | dict.fromkeys("\xa0\u2009\u202f", " ")
)
_AMOUNT = re.compile(
    r"(?P<before>\D*?)(?P<digits>(?:(?<!\w)\.)?\d(?:[\d.,'٬٫]*\d| (?=\d)\d)*)(?:[.,][-–]+)?(?P<after>.*)"
)
_SCALE = re.compile(r"(?:out of|of|von|sur|de|su|/) ?(?:5|10|100)(?: stars)?")
_MAGNITUDE = re.compile(
    r"(?:[kmb]|mn|bn|mio|mrd|mil|mill?i\w+|bill?i\w+|trill?i\w+|thousand|lakhs?|cr|crores?|тыс|млн)\b|[万萬億亿千만억]",
    re.I,
)
_REDUCTION = re.compile(
    r"\b(?:sav(?:e|ings?)|off|discount|spar(?:en?|st)|ersparnis|rabatt|[ée]conomi[sez]+|ahorr[ao]s?|risparmi[ao]?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Amount:
    number: Readings[Decimal]
    digits: str  # as written, with any plus sign
    currency: str = ""
    unit: str = ""
    remark: bool = False  # a price with more words, such as "from"


def read_amount(text: str, *, priced: bool = False) -> Amount | None:
    """Return the one number in a text. `priced` says that the column is named like a price.

    >>> amount = read_amount("-1.299,00 €")
    >>> amount.number.second, amount.currency
    (Decimal('-1299.00'), 'EUR')
    >>> read_amount("4.5 out of 5").unit, read_amount("£5 to £10")
    ('out of 5', None)
    """
    if not (found := _AMOUNT.fullmatch(text.translate(_TIDY).strip())):
        return None
    before, digits, after = found["before"].strip(), found["digits"], found["after"].strip()
    negative = before.startswith("-") or found["before"].endswith("-")
    if not (number := read_number(digits, negative=negative)):
        return None
    digits = f"+{digits}" if before == "+" else digits
    before = before.strip("-+ ")
    if not before and not after:
        return Amount(number, digits)
    if currency := _currency(before, after, priced):
        return Amount(number, digits, currency)
    if priced and not negative and not is_reduction(text) and (currency := _currency_among_words(before, after)):
        return Amount(number, digits, currency, remark=True)
    if not before and _is_unit(after, spaced=found["after"].startswith(" ")):
        return Amount(number, digits, unit=after)
    return None


def is_reduction(text: str) -> bool:
    """Return whether a text speaks of a sum that is saved, and not of one to pay.

    >>> is_reduction("Save $5.00"), is_reduction("£5 off"), is_reduction("from £5"), is_reduction("£5 (20% off)")
    (True, True, False, False)
    """
    return "%" not in text and _REDUCTION.search(text) is not None


def _currency(before: str, after: str, priced: bool) -> str:
    """Return the currency that these name, if they do nothing else: "£", "USD $", "$" and "CAD"."""
    signs = [currency_of(word, priced=priced) for word in f"{before} {after}".replace("US $", "US$").split()]
    return max(signs, key=len) if signs and all(signs) and len(signs) <= 2 else ""


def _currency_among_words(before: str, after: str) -> str:
    words = [*before.split(), *after.replace("/", " /").replace("*", " *").split()]
    if len(words) > MAX_REMARK_WORDS + 1 or _MAGNITUDE.match(after) or re.search(r"\d(?![\d ]*%)", after):
        return ""
    return max((currency_of(word) for word in words), key=len)


def _is_unit(after: str, *, spaced: bool) -> bool:
    """Whether it is a known unit, a rating's scale, or one word, which the column has yet to confirm."""
    if after.lower() in UNITS:
        return spaced or after not in ("M", "G", "S", "T", "L", "H")  # 5M is a magnitude or a size, 5G a name
    return bool(_SCALE.fullmatch(after)) or (spaced and after.removesuffix(".").isalpha())


def first_amount(text: str) -> float:
    """Return the first number in a text, or 0. It is good for comparing two prices of one page, and for no more.

    >>> first_amount("was 1.299,5 €"), first_amount("$1,299"), first_amount("free")
    (1299.5, 1299.0, 0.0)
    """
    found = _FIRST_NUMBER.search(text)
    return float(f"{''.join(filter(str.isdecimal, found[1]))}.{found[2] or 0}") if found else 0.0
