"""Reads a number with what stands around it: a currency, a unit, or nothing."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from rrspider.parsing.values.locales import currency_of
from rrspider.parsing.values.numbers import Readings, read_number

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
_MAGNITUDES = {
    3: "k thousand tsd тыс 千", 4: "万 萬 만", 5: "lac lacs lakh lakhs", 6: "m mn mio million millions millionen млн",
    7: "cr crore crores", 8: "億 亿 억", 9: "b bn mrd milliarden млрд",
}  # fmt: skip
_ZEROS = {word: zeros for zeros, words in _MAGNITUDES.items() for word in words.split()} | {"billion": 9}
_MAGNITUDE = re.compile(rf"({'|'.join(_ZEROS)})\.?(?:\s+|$|(?<=[^\x00-\u2fff])|(?=[€$£/]))", re.IGNORECASE)
_FRACTION = re.compile(r"(?:(?<![\d.,/])(\d+) )?(?<![\d/])([1357])[/⁄]([248])(?![\d/])|(\d+)? ?([¼½¾⅛⅜⅝⅞])")
# What may stand around a price without making it another sum, as "over" and "deposit" would.
_BEFORE_A_PRICE = re.compile(
    r"(?:(?:from|starting|starts|at|only|just|now|our|your|sale|regular|current|price|ab|nur|jetzt|preis|à|partir|de"
    r"|dès|prix|desde|precio|da|prezzo|vanaf|prijs|od|cena|от|цена):?\s*)*",
    re.IGNORECASE,
)
_AFTER_A_PRICE = re.compile(
    r"(?:[*,.()\s]|(?:/ ?|(?:per|a|pro|par|por|al) )[^\W\d]+|\d\d? ?%|each|ea|ono|ovno|vb|pcm|pw|p\.a"
    r"|(?:in|ex)[ck]?l?|zzgl|plus|\+|vat|tax|gst|mwst|btw|iva|ttc|ht)*",
    re.IGNORECASE,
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
    >>> [str(read_amount(text).number.first) for text in ("$1.2M", "₹ 45 Lac", "2 1/2 cups")]
    ['1200000', '4500000', '2.5']
    """
    if not (found := _AMOUNT.fullmatch(_FRACTION.sub(_as_decimal, text.translate(_TIDY)).strip())):
        return None
    before, digits, after = found["before"].strip(), found["digits"], found["after"].strip()
    negative = before.startswith("-") or found["before"].endswith("-")
    if not (number := read_number(digits, negative=negative)):
        return None
    digits = f"+{digits}" if before == "+" else digits
    before = before.strip("-+ ")
    if (magnitude := _MAGNITUDE.match(after)) and _is_magnitude(magnitude[1], before + after[magnitude.end() :]):
        number, after = number.map(partial(_shifted, _ZEROS[magnitude[1].lower()])), after[magnitude.end() :]
        digits += magnitude[1]
    if not before and not after:
        return Amount(number, digits)
    if currency := _currency(before, after, priced):
        return Amount(number, digits, currency)
    if priced and not negative and (currency := _currency_among_words(before, after)):
        return Amount(number, digits, currency, remark=True)
    if not before and _is_unit(after, spaced=f" {after}" in found["after"]):
        return Amount(number, digits, unit=after)
    return None


def _as_decimal(fraction: re.Match[str]) -> str:
    """Return "2 1/2" as "2.5", and never so that it could be thousands. "1/2" alone may be a page or a date."""
    whole, above, below, before_sign, sign = fraction.groups()
    if not sign and (not whole or int(above) > int(below)):
        return fraction[0]
    number = int(whole or before_sign or 0) + (unicodedata.numeric(sign) if sign else int(above) / int(below))
    return re.sub(r"\.\d{3}$", r"\g<0>0", str(number))


def _is_magnitude(word: str, around: str) -> bool:
    """Return whether a word is a magnitude.

    A lone letter is a magnitude only beside a currency: "5 m" is a length, and "4K" a screen.
    """
    return len(word) > 1 or not word.isascii() or any(currency_of(one) for one in around.split())


def _shifted(zeros: int, number: Decimal) -> Decimal:
    shifted = number.scaleb(zeros)
    return Decimal(int(shifted)) if shifted == int(shifted) else shifted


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
    """Return the currency of a price with words such as "from" or "per night" around it."""
    *first, last = before.split() or [""]
    sign, rest = re.match(r"([^\s/*,]*)(.*)", after).groups()  # type: ignore[union-attr]
    if currency := currency_of(last):
        before = " ".join(first)
    elif currency := currency_of(sign):
        after = rest
    return currency if _BEFORE_A_PRICE.fullmatch(before) and _AFTER_A_PRICE.fullmatch(after) else ""


def _is_unit(after: str, *, spaced: bool) -> bool:
    """Return whether it is a known unit, a rating's scale, or one word, which the column has yet to confirm."""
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
