"""Tells whether two values say the same, and whether two records do."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from rrspider.parsing.values.dates import read_date
from rrspider.parsing.values.kinds import essence, find_date, is_relative_time, kind_of

SHORT = 40  # characters of a number or a date, with its words
PREFIX = 60  # letters by which a long text is known, though it is cut short
# Columns that say where in a list a record stood, and so differ between two lists that both have it.
PLACEMENT = frozenset({"group", "position", "rank"})

_FIGURE = re.compile(r"(\D{0,12}?)(\d+(?:[.,\s]\d+)*)([KkMm万]\b)?(?:\s?(?:/|out of)\s?\d+)?(\D{0,16})")
_DURATION = re.compile(r"(?:P(?:0D)?T)?(?:(\d+) ?(?:h|std)[a-z.]*)? ?(?:(\d+) ?m[a-z.]*)?(?:0S)?", re.IGNORECASE)
_SCALES = {"k": 1e3, "m": 1e6, "万": 1e4}
_DECIMALS = re.compile(r"[.,](\d\d?)$")
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[$£€¥₹]")
_ELLIPSES = ("...", "…", "...]", "…]")


class Meaning(NamedTuple):
    """What a text reads as."""

    forms: frozenset[str]  # two values can only be the same if they have one in common. `~` starts a rounded one.
    qualifiers: frozenset[str] = frozenset()  # the words around a number or a date, such as a unit or a time of day


def same_value(one: str, other: str) -> bool:
    """Return whether two texts state the same value, in whatever notation. One may be cut short.

    >>> same_value("51.7", "£51.70"), same_value("2024-05-03", "3 May 2024"), same_value("£5", "€5")
    (True, True, False)
    """
    if one == other or _is_cut_from(one, other) or _is_cut_from(other, one):
        return True
    (mine, my_words), (theirs, their_words) = forms_of(one), forms_of(other)
    shared = mine & theirs
    if not any(not form.startswith("~") or _is_rounded(form, mine) or _is_rounded(form, theirs) for form in shared):
        return False
    if find_date(one[:SHORT]) and _DIGITS.sub("0", one) == _DIGITS.sub("0", other):  # 3/5 is not 5/3
        return [*map(int, _DIGITS.findall(one))] == [*map(int, _DIGITS.findall(other))]
    return my_words <= their_words or their_words <= my_words


def values_agree(one: str, other: str) -> bool:
    """Return whether two texts are the same value, or one has all the words of the other: a list may embellish it.

    >>> values_agree("from £5.00", "£5.00"), values_agree("1 March 2027", "11 March 2027"), values_agree("£5", "")
    (True, False, False)
    """
    shorter, longer = sorted((" ".join(_WORD.findall(text.casefold())) for text in (one, other)), key=len)
    if shorter and f" {shorter} " in f" {longer} ":
        return True
    is_known_whole = len(shorter) <= PREFIX or one.endswith(_ELLIPSES) or other.endswith(_ELLIPSES)
    return is_known_whole and same_value(one, other)


def disagreements(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    """Return the fields in which two records say different things. Without any, and with one key, they are one.

    >>> disagreements({"title": "Aida", "date": "1 May", "rank": "1"}, {"title": "Aida", "date": "2 May", "rank": "7"})
    ['date']
    """
    pairs = ((name, text, other.get(name)) for name, text in one.items() if name not in PLACEMENT)
    return [
        name for name, a, b in pairs if a != b and is_comparable(a) and is_comparable(b) and not values_agree(a, str(b))
    ]


def is_comparable(value: object) -> bool:
    """Return whether a value can tell two records apart.

    A link may have a list's tracking parameters or an image's size, and "2 hours ago" moves while we crawl.
    """
    return isinstance(value, str) and bool(value) and not value.startswith("http") and not is_relative_time(value)


@lru_cache(32_768)
def forms_of(text: str) -> Meaning:
    """Return the forms of a link, a date, a duration, a number or any other text."""
    if text.startswith(("http://", "https://")):
        return Meaning(frozenset({essence(text.partition("//")[2])}))
    letters = frozenset({essence(text.removeprefix("mailto:").removeprefix("tel:"))[:PREFIX]} - {""})
    if len(text) >= SHORT or not _DIGITS.search(text):
        return Meaning(letters)
    if date := find_date(text):
        days = read_date(date.partition("T")[0] if date[:4].isdigit() else date)
        forms = frozenset(str(day) for day in (days.first, days.second) if day) if days else letters
        return Meaning(forms, frozenset(_DIGITS.findall(text.replace(date, ""))))
    if (duration := _DURATION.fullmatch(text)) and any(duration.groups()):
        letters |= {f"={60 * int(duration[1] or 0) + int(duration[2] or 0):g}"}
    is_name = text[0].isalpha() and kind_of(text) != "price"  # as "Model 3" is
    if is_name or not (figure := _FIGURE.fullmatch(text)):
        return Meaning(letters)
    before, digits, scale, after = figure.groups()
    forms = _number_forms(digits, scale) | (frozenset() if _DECIMALS.search(digits) else letters)
    return Meaning(forms, frozenset(_WORD.findall(f"{before} {after}".casefold())))


def _number_forms(digits: str, scale: str | None) -> frozenset[str]:
    decimals = _DECIMALS.search(digits)
    number = float(f"{essence(digits[: decimals.start()])}.{decimals[1]}" if decimals else essence(digits))
    if scale:
        return frozenset({f"~{number:g}{scale.lower()}"})
    rounded = {f"~{round(number / size, n):g}{name}" for name, size in _SCALES.items() for n in (0, 1) if number > size}
    return frozenset({f"={number:.12g}", *([f"~{round(number, 1):g}"] if decimals else rounded)})


def _is_rounded(form: str, forms: frozenset[str]) -> bool:
    """Return whether a value is written in this rounded form, and does not merely round to it."""
    return f"={form[1:]}" in forms or not any(one.startswith("=") for one in forms)


def _is_cut_from(text: str, whole: str) -> bool:
    return text.endswith(_ELLIPSES) and essence(whole).startswith(essence(text)[:-1] or " ")
