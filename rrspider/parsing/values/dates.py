"""Reads dates with a day, a month and a year of four digits. Anything less is not certain enough to be typed.

dateparser's own parser is not used: it is a hundred times slower, and it completes what a text leaves out.
"""

from __future__ import annotations

import re
from datetime import date, datetime, time
from functools import lru_cache

from rrspider.parsing.values.locales import common_languages, date_words
from rrspider.parsing.values.numbers import Readings

BUDDHIST_ERA = 543  # years ahead of the common era
LATEST_YEAR = 2400  # a later one is of another era

_THAI = re.compile("[\\u0e00-\\u0e7f]")
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_TIME = re.compile(
    r"(?:T|\b)(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d(?:\.\d+)?)?) ?(?:(?P<half>[ap])\.?m\b\.?)?"
    r" ?(?P<utc>Z\b|UTC|GMT)?(?P<offset>[-+]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)[日일.]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})")


def read_date(text: str, language: str = "") -> Readings[date] | None:
    """Return the date, or the time if there is one, read with the day first and with the month first.

    >>> read_date("3/4/2024")
    Readings(first=datetime.date(2024, 4, 3), second=datetime.date(2024, 3, 4))
    >>> read_date("Sonntag, 3. März 2024 um 14:30 Uhr").first.isoformat()
    '2024-03-03T14:30:00'
    >>> read_date("29/2/2567", "th").first, read_date("3/5/2563")
    (datetime.date(2024, 2, 29), None)
    """
    if not (year := _YEAR.search(text)):
        return None
    if int(year[0]) > LATEST_YEAR:
        if _main(language) != "th" and not _THAI.search(text):
            return None
        text = f"{text[: year.start()]}{int(year[0]) - BUDDHIST_ERA}{text[year.end() :]}"
    clock = None
    if found := _TIME.search(text):
        if (clock := _clock(found)) is None:
            return None
        text = f"{text[: found.start()]} {text[found.end() :]}"
    first, second = _days(text.strip(" ,"), language)
    if clock is not None:
        first, second = (day and datetime.combine(day, clock) for day in (first, second))
    return Readings(first, second) if first or second else None


def is_month(word: str, language: str) -> bool:
    return _month((word.lower().rstrip("."),), _main(language)) is not None


def _main(language: str) -> str:
    return re.split("[-_]", language.lower())[0]


def _clock(found: re.Match[str]) -> time | None:
    hour, is_exact = int(found["hour"]), found[0][0] == "T" or found["utc"] or found["rest"].count(":")
    if (found["offset"] or "").startswith("-") and not is_exact:
        return None  # "10:00-12:00" is a span of time
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    try:
        return time.fromisoformat(f"{hour:02}:{found['rest']}{found['offset'] or ('Z' if found['utc'] else '')}")
    except ValueError:
        return None


def _days(text: str, language: str) -> tuple[date | None, date | None]:
    if found := _YEAR_LAST.fullmatch(text):
        return _day(found[4], found[3], found[1]), _day(found[4], found[1], found[3])
    found = _YEAR_FIRST.fullmatch(text)
    day = _day(*found.groups()) if found else _day_in_words(text, language)
    return day, day


def _day_in_words(text: str, language: str) -> date | None:
    numbers = sorted(re.findall(r"\d+", text), key=len)
    words = tuple(re.findall(r"[^\d\s.,/-]+", text.lower()))
    if len(numbers) != 2 or len(numbers[0]) > 2 or not words:
        return None
    month = _month(words, _main(language))
    return _day(numbers[1], str(month), numbers[0]) if month else None


def _day(year: str, month: str, day: str) -> date | None:
    try:
        return date(int(year), int(month), int(day))
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def _month(words: tuple[str, ...], language: str) -> int | None:
    """Return the month that the words name. "listopad" is October in Croatian and November in Polish."""
    if own := _month_in(words, language) or _month_in(words, "en"):
        return own
    months = {month for other in common_languages() if (month := _month_in(words, other))}
    return months.pop() if len(months) == 1 else None


def _month_in(words: tuple[str, ...], language: str) -> int | None:
    """Return the one month among the words, if the rest are weekdays and fillers."""
    months, _, others = date_words(language)
    named = [word for word in words if word not in others] or [*{word for word in words if word in months}]
    return months.get(named[0]) if len(named) == 1 else None
