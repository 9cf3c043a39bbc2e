"""What a value looks like."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

LONG = 100  # characters: prose rather than a value
MOST = 0.7  # of a column's values decide its kind

_CURRENCY = (
    r"(?:(?-i:[A-Z]{1,2} ?)?[$£€¥￥₹₩₽₺₪฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|AUD|CAD|SEK|NOK|DKK|PLN"
    r"|kr\.?|zł|Kč|(?-i:Ft)|Rs\.?|руб\.?|円|元)"
)
_AMOUNT = r"\d[\d.,' ]{0,14}(?:-|–)?"
_PRICE = rf"(?:{_CURRENCY} ?{_AMOUNT}|{_AMOUNT} ?{_CURRENCY})"
_MONTH = (
    r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[czs]|ene|abr|ago|dic|fév|avr|jui|aoû|déc)"
    r"[^\W\d]{0,7}\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]\.?m\.?)?(?: ?(?:[A-Z]{1,4}|[+-]\d\d:?\d\d))?"
DATE = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{{4}}|\d\d)|{_MONTH} (?:{_DAY},? )?\d{{4}}"
    rf"|{_DAY}[ -](?:de )?{_MONTH},?[ -](?:de )?(?:\d{{4}}|\d\d)|\d{{4}}年\d\d?月\d\d?日)"
)
_MONTH_IN_FULL = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?"
    r"|januar|februar|märz|mai|ju[nl]i|oktober|dezember|januari|februari|maart|mei|augustus"
    r"|janvier|février|mars|avril|juin|juillet|août|(?:septem|octo|novem|d[ée]cem)bre"
    r"|enero|febrero|marzo|abril|mayo|ju[nl]io|agosto|septiembre|octubre|noviembre|diciembre"
    r"|gennaio|febbraio|aprile|maggio|giugno|luglio|settembre|ottobre|dicembre"
    r"|janeiro|fevereiro|março|maio|ju[nl]ho|setembro|outubro|novembro|dezembro)"
)
_DAY_OF_MONTH = rf"{_DAY} (?:de )?{_MONTH_IN_FULL}|{_MONTH_IN_FULL} {_DAY}"
_STREET = r"(?:st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|lane|ln|way|hwy|pkwy|pl|place|square|broadway)\b"
_KINDS = {
    "url": r"(?:https?://|www\.)\S+",
    "email": r"[\w.+-]+@[\w-]+\.[\w.-]+",
    "price": rf"(?:[^\W\d]+:? ){{0,2}}{_PRICE}(?: ?(?:-|–|to) ?{_PRICE})?(?: ?[*/]? ?[^\W\d]{{0,8}}\.?)?",
    "date": rf"(?:[^\W\d]{{2,10}}[,.]? ){{0,2}}{DATE}(?:(?:,? |T| at | - ){_CLOCK})?|{_DAY_OF_MONTH}",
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
_KIND = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _KINDS.items()), re.IGNORECASE)
_ALPHANUMERIC = re.compile(r"[^\W_]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_DIGIT = re.compile(r"\d")
_MONEY = re.compile(r"[$£€¥₹]")


def kind_of(text: str) -> str:
    """
    >>> [kind_of(text) for text in ("£51.70", "June 2010", "(505) 266-0550", "4.5 stars", "Copper kettle")]
    ['price', 'date', 'phone', 'rating', 'text']
    """
    if len(text) > LONG:
        return "prose" if " " in text or not text.isascii() else "url" if text.startswith("http") else "text"
    found = _KIND.fullmatch(text)
    return (found and found.lastgroup) or "text"


def common_kind(texts: Iterable[str]) -> str:
    kinds = Counter(map(kind_of, texts))
    if not kinds:
        return "text"
    kind, count = kinds.most_common(1)[0]
    if kinds["prose"] >= 0.4 * kinds.total():
        return "prose"
    return kind if count >= MOST * kinds.total() else "text"


def rough_kind(text: str) -> str:
    """A quick guess, for telling one slot from the next."""
    if len(text) > LONG:
        return "~prose"
    if _DIGIT.search(text):
        return "~money" if _MONEY.search(text) else "~number" if len(text) < 16 else "~mixed"
    return "~words" if _ALPHANUMERIC.search(text) else "~mark"


def essence(text: str) -> str:
    """Letters and digits only: what has to agree for two values to be the same."""
    return _NOT_ALPHANUMERIC.sub("", text).casefold()
