"""The names of months, weekdays and currencies. training/locales.py takes them from dateparser and price-parser."""

from __future__ import annotations

import json
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

COMMON_LANGUAGES = 45  # the most used on the web; a page's own language is tried as well
MIN_FULL_NAME = 4

# Abbreviations of other languages are too often words: "pro" is December in Czech.
_ABBREVIATING = frozenset({"de", "en", "es", "fr", "it", "nl", "pt"})
_FILLERS = frozenset({"st", "nd", "rd", "th", "of", "the", "at", "er", "de", "del", "den", "º", "г", "года", "р", "r"})

# Signs that stand for one currency. `$`, `kr` and `¥` don't, and stay as they are written.
_CODES = {
    "£": "GBP", "€": "EUR", "euro": "EUR", "euros": "EUR", "US$": "USD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD",
    "NZ$": "NZD", "HK$": "HKD", "MX$": "MXN", "NT$": "TWD", "S$": "SGD", "R$": "BRL", "CN¥": "CNY", "円": "JPY",
    "₹": "INR", "₩": "KRW", "원": "KRW", "₽": "RUB", "₴": "UAH", "грн": "UAH", "₺": "TRY", "TL": "TRY", "zł": "PLN",
    "Kč": "CZK", "₪": "ILS", "₫": "VND", "฿": "THB", "₱": "PHP", "₦": "NGN", "Rp": "IDR", "eur": "EUR",
}  # fmt: skip
# These are words or units as well, and count only where a price is expected.
_DOUBTFUL = frozenset("ALL AMD BOB CUP GEL MAD MOP PEN PHP SOS TOP TRY Ft Fr R RM đ".split())  # noqa: SIM905
_OTHER_SIGNS = ("kr", "Kr", "Rs", "元", "Euro", "Euros")


class DateWords(NamedTuple):
    months: dict[str, int]
    weekdays: frozenset[str]
    fillers: frozenset[str]  # what else may stand in a date, weekdays included


def currency_of(word: str, *, priced: bool = False) -> str:
    """Return the currency that a word names, or "". `priced` says that a price is expected here.

    >>> [currency_of(word) for word in ("€", "lei", "$", "TOP", "kettle")], currency_of("TOP", priced=True)
    (['EUR', 'lei', '$', '', ''], 'TOP')
    """
    word, (codes, signs) = word.removesuffix("."), _currencies()
    if word in signs and (priced or word not in _DOUBTFUL):
        return _CODES.get(word, word)
    if word.endswith("$") and word[:-1] in codes:
        return word[:-1]
    return word if len(word) == 1 and unicodedata.category(word) == "Sc" else ""


@cache
def common_languages() -> list[str]:
    return list(_locales()["languages"])[:COMMON_LANGUAGES]


@cache
def date_words(language: str) -> DateWords:
    """Return the words of a language's dates, in lower case. An unknown language has none."""
    if (words := _locales()["languages"].get(language)) is None:
        return DateWords({}, frozenset(), frozenset())
    months = {name: number for number, names in enumerate(words["months"], 1) for name in names.split("|")}
    others = f"{words['weekdays']}|{words['fillers']}".replace("-", "|").split("|")
    return DateWords(months, frozenset(words["weekdays"].split("|")), _FILLERS.union(others))


@cache
def month_names() -> dict[str, bool]:
    """Return the words that are months whatever a page's language, each with whether it is one without a year too.

    >>> [month_names().get(word) for word in ("maggio", "sep", "set", "pro")]
    [True, True, False, None]
    """
    found: dict[str, bool] = {}
    for language in common_languages():
        names = [name for name in date_words(language).months if len(name) > 2]
        for name in names:
            is_short = any(other.startswith(name) and len(other) > len(name) + 1 for other in names)
            if language in _ABBREVIATING or (len(name) >= MIN_FULL_NAME and not is_short) or not name.isascii():
                found[name] = found.get(name, False) or language == "en" or not is_short
    return found


@cache
def _currencies() -> tuple[frozenset[str], frozenset[str]]:
    codes = frozenset(_locales()["currency_codes"].split())
    return codes, codes.union(_locales()["currency_signs"].split(), _CODES, _DOUBTFUL, _OTHER_SIGNS)


@cache
def _locales() -> Any:
    return json.loads(files("rrspider.data").joinpath("locales.json").read_bytes())
