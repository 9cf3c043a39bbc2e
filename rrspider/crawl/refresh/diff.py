"""What has changed between two readings of a page or a record, leaving out what changes by itself."""

from __future__ import annotations

import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rrspider.crawl.refresh.policy import DAY
from rrspider.parsing.urls import key_of

Diff = dict[str, list[Any]]  # by field: the old value and the new

_TOKEN = re.compile(r"(?<![\w-])(?=[\w+-]*\d)(?:[0-9a-fA-F-]{24,}|(?=[\w+]*[A-Z])(?=[\w+]*[a-z])[A-Za-z0-9+_]{24,})=*")
_AGO = re.compile(
    r"\b(?:(?:about )?(?:\d+ ?|an? )(?:sec|min|h|d|w|mo|y)[a-z]* ago|just now|yesterday)\b", re.IGNORECASE
)
_TIMING = re.compile(r"\b(?:generated|rendered|loaded|served) in [\d.,]+ ?m?s", re.IGNORECASE)
_CACHE_BUSTER = re.compile(r"(?<=[?&])(?:_|t|ts|cb|v|ver|rand|expires|signature|sig|token)=[\d.]{6,}", re.IGNORECASE)
_TO_THE_SECOND = re.compile(r"\d:\d\d:(?!00)\d\d")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_MOMENT = re.compile(
    r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?:\d{{1,4}}[./-]\d\d?[./-]\d{{1,4}}|\d\d?\w{{0,2}} {_MONTH},? \d{{4}}|{_MONTH} \d\d?\w{{0,2}},? \d{{4}})"
    r"|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?",
    re.IGNORECASE,
)
_ADVERT = re.compile(r"(?:ads?|adverts?|advertisement|adsbygoogle|sponsor|sponsored)(?:_(?:banner|slot|box|url|\d+))*")
_LETTERS = re.compile(r"[^\W\d_]")

RUN = 5  # words: a long value counts piece by piece, so that an edit leaves most of it
MAX_VALUES = 50
MAX_WORDS = 200  # of each


@dataclass(frozen=True)
class Comparison:
    before: float  # when the two copies were fetched, in seconds since the epoch
    after: float
    volatile_fields: Collection[str] = ()  # fields that differ each time that the page is loaded
    redesigned: bool = False

    def diff(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> Diff:
        """
        >>> Comparison(0, 0).diff({"price": "£5", "seen": "2 days ago"}, {"price": "£4", "seen": "9 days ago"})
        {'price': ['£5', '£4']}
        """
        names = (name for name in {**new, **old} if name not in self.volatile_fields and not _ADVERT.fullmatch(name))
        found = {name: [old.get(name), new.get(name)] for name in names if not self._same(old.get(name), new.get(name))}
        if self.redesigned and any(old.get(name) and new.get(name) for name in new):
            had, has = set(_texts(old)), set(_texts(new))
            return {
                name: [was, now]
                for name, (was, now) in found.items()
                if was and now and (set(_texts(was)) - has or set(_texts(now)) - had)
            }
        return found

    def _same(self, old: Any, new: Any) -> bool:
        if old == new or not (old or new):
            return True
        if isinstance(old, str) and isinstance(new, str):
            return _steady(old) == _steady(new) or self._is_clock(old, new)
        if isinstance(old, list) and isinstance(new, list):
            return len(old) == len(new) and all(map(self._same, old, new))
        return isinstance(old, dict) and isinstance(new, dict) and not self.diff(old, new)

    def _is_clock(self, old: str, new: str) -> bool:
        """The texts differ only in a moment that a machine stamped: it has seconds, or is the day of the download."""
        if _MOMENT.sub("", _steady(old)) != _MOMENT.sub("", _steady(new)):
            return False
        stamped = all(map(_YEAR.search, (old, new))) and any(map(_TO_THE_SECOND.search, (old, new)))
        return stamped or (_names_day(old, self.before) and _names_day(new, self.after))


def is_figure(value: Any) -> bool:
    """A price or a count. It is data even if it moves by the second.

    >>> is_figure("12.50 EUR"), is_figure("Save 20% on kettles"), is_figure(["1"])
    (True, False, False)
    """
    return isinstance(value, str) and any(map(str.isdigit, value)) and len(_LETTERS.findall(value)) <= 3


def _steady(text: str) -> str:
    if text.startswith(("http://", "https://")) and " " not in text:
        address, mark, query = key_of(text).partition("?")
        return address + _TOKEN.sub("", _CACHE_BUSTER.sub("", mark + query))
    return _TIMING.sub("", _AGO.sub("", _TOKEN.sub("", text)))


def _names_day(text: str, moment: float) -> bool:
    """In any time zone and any order of day, month and year."""
    found = " ".join(_MOMENT.findall(text)).lower()
    numbers = [int(number) for number in re.findall(r"(?<![:\d])\d+(?![:\d])", found)]
    for day in map(time.gmtime, (max(moment - DAY / 2, 0), moment + DAY / 2)):
        named = time.strftime("%b", day).lower() in found
        if sorted(numbers) == sorted([day.tm_year, day.tm_mday] + [day.tm_mon] * (not named)):
            return True
    return False


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif value:
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(part)


def have_vanished(values: Sequence[str], text: str) -> bool:
    """Whether most of the values are not in the text, by their number and by their length.

    >>> values = ["Copper kettle", "£51.70", "It is made by hand, and holds two litres."]
    >>> have_vanished(values, "Copper kettle is no longer sold"), have_vanished(values, "Copper kettle £51.70")
    (True, False)
    """
    left = found = whole = 0
    for value in values[:MAX_VALUES]:
        words = value.split()[:MAX_WORDS]
        pieces = [" ".join(words[start : start + RUN]) for start in range(0, len(words), RUN)]
        length, kept = sum(map(len, pieces)), sum(len(piece) for piece in pieces if piece in text)
        left, found, whole = left + (2 * kept > length), found + kept, whole + length
    return 2 * left < min(len(values), MAX_VALUES) and 2 * found < whole
