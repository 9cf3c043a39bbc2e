"""Recognises the parts of a value that change by themselves: tokens, relative times and timestamps."""

from __future__ import annotations

import re
import time

from rrspider.crawl.refresh.policy import DAY
from rrspider.parsing.urls import key_of
from rrspider.parsing.values.kinds import AGO, find_date

LAG = 2  # minutes between a page's clock and ours

_CLOCK = re.compile(r"\d:(\d\d)")
_TOKEN = re.compile(r"(?<![\w-])(?=[\w+-]*\d)(?:[0-9a-fA-F-]{24,}|(?=[\w+]*[A-Z])(?=[\w+]*[a-z])[A-Za-z0-9+_]{24,})=*")
_TIMING = re.compile(r"\b(?:generated|rendered|loaded|served) in [\d.,]+ ?m?s", re.IGNORECASE)
_CACHE_BUSTER = re.compile(r"(?<=[?&])(?:_|t|ts|cb|v|ver|rand|expires|signature|sig|token)=[\d.]{6,}", re.IGNORECASE)
_WEEKDAY_OR_CLOCK = re.compile(
    r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b,? ?|T?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?", re.IGNORECASE
)


def without_noise(text: str) -> str:
    """Return the text without relative times, timings and cache-busting parameters.

    >>> without_noise("Ann, 2 days, 3 hours ago"), without_noise("https://a.example/1.jpg?v=1718000000")
    ('Ann, ', 'https://a.example/1.jpg?')
    """
    if text.startswith(("http://", "https://")) and " " not in text:
        address, mark, query = key_of(text).partition("?")
        return address + _CACHE_BUSTER.sub("", mark + query)
    return _TIMING.sub("", AGO.sub("", text))


def without_tokens(text: str) -> str:
    """Return the text without what looks like a random token or a time. Only two loads show whether it is one."""
    return _TOKEN.sub("", without_noise(text)) if text.startswith("http") else _split_date(_TOKEN.sub("", text))[0]


def tell_their_downloads(old: str, new: str, before: float, after: float) -> bool:
    """Return whether two texts differ only in the moments of their own downloads, as "Printed on 3 May" does."""
    (old_rest, old_day), (new_rest, new_day) = _split_date(old), _split_date(new)
    if old_rest != new_rest or not (old_day and new_day):
        return False
    return _is_day(old_day, before) and _is_day(new_day, after) and _is_clock(old, before) and _is_clock(new, after)


def _is_clock(text: str, moment: float) -> bool:
    """Return whether the text has no time of day, or that of the moment in some time zone."""
    found = _CLOCK.search(text)
    return found is None or (moment / 60 - int(found[1]) + LAG) % 30 < 2 * LAG


def _split_date(text: str) -> tuple[str, str]:
    """Return the text without its dates, weekdays and times of day, and its first date."""
    text = _WEEKDAY_OR_CLOCK.sub(" ", without_noise(text))
    first = found = find_date(text)
    while found:
        text = text.replace(found, "")
        found = find_date(text)
    return text, first


def _is_day(date: str, moment: float) -> bool:
    """Return whether the date is that of the moment, in any time zone and any order of day, month and year."""
    numbers = sorted(map(int, re.findall(r"\d+", date)))
    days = map(time.gmtime, (max(moment - DAY / 2, 0), moment + DAY / 2))
    return any(numbers == sorted([day.tm_year, day.tm_mday, day.tm_mon][: max(len(numbers), 2)]) for day in days)
