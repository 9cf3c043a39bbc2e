"""Tells what kind of value a text is, and finds the prices and dates in it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from rrspider.parsing.values.locales import currency_of, month_names

LONG = 100  # characters: prose rather than a value
MOST = 0.7  # of a column's values decide its kind

# The patterns match a masked text, in which each letter of a currency or a month is one of these characters.
_CURRENCY_MASK, _MONTH_MASK, _SHORT_MONTH_MASK = "\ua66e", "\ua66c", "\ua66a"  # letters that no page uses
_MASKED = re.compile(r"[A-Z]{1,3}[$£¥]|[円元원]|[^\W\d_]+|[^\w\s.,:/()-]")

_CURRENCY = rf"(?:(?-i:\b[A-Z]{{1,2}} )?(?-i:{_CURRENCY_MASK})++\.?)"
_NUMBER = r"\d+(?:[.,'\u00a0\u202f]\d+| \d{3}\b)*"
_SUM = rf"(?:{_CURRENCY}\s?{_NUMBER}(?:[kKmM]\b| [mb]illion|[.,]-)?|{_NUMBER}(?:[.,][-–])?\s?{_CURRENCY})"
_PRICE = rf"{_SUM}(?: ?(?:-|–|to) ?(?:{_SUM}|{_NUMBER}))?"
_PERIOD = r"(?: ?(?:/ ?|per |an? )(?i:hour|hr|day|night|week|wk|month|mo|year|yr|annum|person)\b| (?:pcm|pw|p\.a\.))"
_MONTH = rf"[{_MONTH_MASK}{_SHORT_MONTH_MASK}]++\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]\.?m\.?)?(?: ?(?:[A-Z]{1,4}|[+-]\d\d:?\d\d))?"
_DATE = (
    r"(?:\b\d{4}[-/.]\d\d?[-/.]\d\d?(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?(?!\d)"
    r"|\b\d\d?(?:-\d\d?-|/\d\d?/|\.\d\d?\.)(?:\d{4}|\d\d)\b|\d{4}[年년] ?\d\d?[月월](?: ?\d\d?[日일])?"
    rf"|\b{_DAY}[ -](?:de |of )?{_MONTH},?[ -](?:de )?(?:\d{{4}}|\d\d(?!:))\b|\b{_MONTH} (?:{_DAY},? )?\d{{4}}\b)"
)
_DAY_OF_MONTH = rf"{_DAY} (?:de )?(?-i:{_MONTH_MASK})+|(?-i:{_MONTH_MASK})+ {_DAY}"
_RELATIVE_DATE = r"\b\d+\+? (?:minute|hour|day|week|month|year)s? ago\b|^(?:today|yesterday)$"
_STREET = r"(?:st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|lane|ln|way|hwy|pkwy|pl|place|square|broadway)\b"
_KINDS = {
    "url": r"(?:https?://|www\.)\S+",
    "email": r"[\w.+-]+@[\w-]+\.[\w.-]+",
    "time": _CLOCK,
    "year": r"\(?(?:1[6-9]|20)\d\d\)?",
    "phone": (
        r"(?:\+?\d{1,3}[ .-]?)?(?:\(\d{2,4}\) ?|\d{3}[ ./-])\d{3,4}[ .-]\d{4}(?: ?(?:x|ext\.?) ?\d+)?"
        r"|\+\d[\d ()-]{8,16}"
    ),
    "percent": r"[(\[+-]?\d[\d.,]* ?%[)\]]?",
    "rating": r"\d(?:[.,]\d+)? ?(?:(?:/|out of|of) ?(?:5|10)(?: stars)?|stars?)",
    "number": r"[#(\[+-]?\d[\d.,]*[.)\]]?",
    "address": rf"\d{{1,5}}[a-z]? (?-i:[A-Z\d][\w.'-]* ){{1,4}}{_STREET}.{{0,80}}",
    "location": r"(?-i:[A-Z][\w.' -]{2,30}, [A-Z]{2}(?:,? \d{5}(?:-\d{4})?)?)",
}
_MASKED_KIND = re.compile(
    rf"(?P<price>(?:[^\W\d]++:? ){{0,2}}{_PRICE}[.,]?(?: ?[*/]? ?[^\W\d]{{0,8}}\.?)?)"
    rf"|(?P<date>(?:[^\W\d]{{2,10}}+[,.]? ){{0,2}}{_DATE}(?:(?:,? | at | - ){_CLOCK})?|{_DAY_OF_MONTH})",
    re.IGNORECASE,
)
_KIND = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _KINDS.items()), re.IGNORECASE)
_PRICE_IN_TEXT = re.compile(rf"{_PRICE}{_PERIOD}?")
_CURRENCY_IN_TEXT = re.compile(rf"{_CURRENCY_MASK}+")
_DATE_IN_TEXT = re.compile(rf"{_DATE}|^(?:{_DAY_OF_MONTH})$", re.IGNORECASE)
_RELATIVE_DATE_IN_TEXT = re.compile(_RELATIVE_DATE, re.IGNORECASE)
AGO = re.compile(
    r"\b(?:(?:about )?(?:(?:\d+\s?|an? )(?:sec|min|h|d|w|mo|y)[a-z]*,?\s){1,3}ago|just now|yesterday"
    r"|(?:vor|il y a|hace) \d+ \w+)\b",
    re.IGNORECASE,
)
_ALPHANUMERIC = re.compile(r"[^\W_]")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_DIGIT = re.compile(r"\d")
_MONEY = re.compile(r"[$£€¥₹]")


@lru_cache(16_384)
def kind_of(text: str) -> str:
    """Return the name of the kind of value that the whole text is.

    >>> kind_of("49,90 lei"), kind_of("3 maggio 2020")
    ('price', 'date')
    >>> [kind_of(text) for text in ("£51.70", "June 2010", "(505) 266-0550", "4.5 stars", "Copper kettle")]
    ['price', 'date', 'phone', 'rating', 'text']
    """
    if len(text) > LONG:
        return "prose" if " " in text or not text.isascii() else "url" if text.startswith("http") else "text"
    found = (_DIGIT.search(text) and _MASKED_KIND.fullmatch(_mask(text))) or _KIND.fullmatch(text)
    return (found and found.lastgroup) or "text"


def find_price(text: str) -> str:
    """Return the first price in a text, with any range and period, or "".

    >>> find_price("Pret: 49,90 lei"), find_price("from £12.50 per night, 2 beds")
    ('49,90 lei', '£12.50 per night')
    """
    return _find(_PRICE_IN_TEXT, text) if _DIGIT.search(text) else ""


def find_currency(text: str) -> str:
    """Return the first currency in a text as it is written there, or ""."""
    return _find(_CURRENCY_IN_TEXT, text)


def find_date(text: str, *, relative: bool = False) -> str:
    """Return the first date in a text, or "". With `relative`, "3 days ago" is one too.

    >>> find_date("Scritto il 3 maggio 2020 da Ada"), find_date("iPad Pro 2020")
    ('3 maggio 2020', '')
    """
    found = _RELATIVE_DATE_IN_TEXT.search(text) if relative else None
    absolute = _find(_DATE_IN_TEXT, text) if _DIGIT.search(text) else ""
    return absolute or (found[0] if found else "")


def is_relative_time(text: str) -> bool:
    """Return whether a text is a time relative to now.

    >>> is_relative_time("Posted 3 hours ago"), is_relative_time("vor 2 Tagen"), is_relative_time("3 hours")
    (True, True, False)
    """
    return len(text) < LONG and AGO.search(text) is not None


def common_kind(texts: Iterable[str]) -> str:
    kinds = Counter(map(kind_of, texts))
    if not kinds:
        return "text"
    kind, count = kinds.most_common(1)[0]
    if kinds["prose"] >= 0.4 * kinds.total():
        return "prose"
    return kind if count >= MOST * kinds.total() else "text"


def rough_kind(text: str) -> str:
    """Return a quick guess, for telling one slot from the next. Stored wrappers hold these names."""
    if len(text) > LONG:
        return "~prose"
    if _DIGIT.search(text):
        return "~money" if _MONEY.search(text) else "~number" if len(text) < 16 else "~mixed"
    return "~words" if _ALPHANUMERIC.search(text) else "~mark"


def essence(text: str) -> str:
    """Return the letters and digits only: what has to agree for two values to be the same."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_MARKS).decode().lower()
    return "".join(filter(str.isalnum, text)).casefold()


def _find(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(_mask(text))
    return text[found.start() : found.end()] if found else ""


def _mask(text: str) -> str:
    """Return a text of the same length, in which currencies and months are masked."""
    return _MASKED.sub(lambda word: _mask_word(word[0]), text)


@lru_cache(16_384)
def _mask_word(word: str) -> str:
    if currency_of(word) or (word[-1] in "$£¥" and word[:-1].isupper()) or word == "Ft":
        return _CURRENCY_MASK * len(word)
    stands_alone = month_names().get(word.lower())
    return word if stands_alone is None else (_MONTH_MASK if stands_alone else _SHORT_MONTH_MASK) * len(word)
