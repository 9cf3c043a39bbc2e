"""Compares two readings of a page or a record, apart from what changes by itself: tokens, relative times and clocks."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rrspider.crawl.refresh.visits import DAY
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.record_keys import choose_key, key_values
from rrspider.parsing.urls import key_of
from rrspider.parsing.values.kinds import AGO, find_date
from rrspider.parsing.values.sameness import disagreements

LAG = 2  # minutes between a page's clock and ours

_CLOCK = re.compile(r"\d:(\d\d)")
_TOKEN = re.compile(r"(?<![\w-])(?=[\w+-]*\d)(?:[0-9a-fA-F-]{24,}|(?=[\w+]*[A-Z])(?=[\w+]*[a-z])[A-Za-z0-9+_]{24,})=*")
_TIMING = re.compile(r"\b(?:generated|rendered|loaded|served) in [\d.,]+ ?m?s", re.IGNORECASE)
_CACHE_BUSTER = re.compile(r"(?<=[?&])(?:_|t|ts|cb|v|ver|rand|expires|signature|sig|token)=[\d.]{6,}", re.IGNORECASE)
_WEEKDAY_OR_CLOCK = re.compile(
    r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b,? ?|T?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?", re.IGNORECASE
)

Diff = dict[str, list[Any]]  # by field: the old value and the new

NOISE = "as they change by themselves"
TOKENS = " tokens"  # after a path among the volatile fields: only the tokens and times in its values differ
UNTESTED = "*"  # among them: no page is loaded twice, so tokens and times are passed over where nothing labels them
SWAPPED = "as their values have swapped places on some pages, in the export too"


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


class ListChanges(NamedTuple):
    """How a list has changed. Its order does not count."""

    added: list[Any]
    removed: list[Any]
    changed: list[tuple[Any, Any]]  # the old record and the new


@dataclass(frozen=True)
class Comparison:
    """Fields are named by their paths, such as `price` or `reviews.author`."""

    before: float = 0  # when the two copies were fetched, in seconds since the epoch
    after: float = 0
    volatile: Mapping[str, int] = field(default_factory=dict)  # how many of a field's values differ on every load
    unlabelled: Collection[str] = ()  # the fields that only their place on the page tells apart
    skipped: dict[str, str] = field(default_factory=dict)  # filled with why a field differs and is no change

    def diff(self, old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> Diff:
        """Return the old and the new value of each field that has changed.

        >>> Comparison().diff({"price": "£5", "seen": "2 days ago"}, {"price": "£4", "seen": "9 days ago"})
        {'price': ['£5', '£4']}
        """
        pairs = {name: [old.get(name), new.get(name)] for name in {**new, **old}}
        found = {name: pair for name, pair in pairs.items() if not self._same(pair[0], pair[1], prefix + name)}
        movable = {name: pair for name, pair in found.items() if all(pair) and prefix + name in self.unlabelled}
        for name, pair in movable.items():
            if pair[::-1] in movable.values():
                self.skipped[prefix + name] = SWAPPED
                del found[name]
        return found

    def rows(self, old: Sequence[Any], new: Sequence[Any], path: str) -> ListChanges:
        """Return the records or texts that were added to a list, removed from it, or changed.

        >>> [*Comparison().rows([{"size": "S", "left": "4"}, {"size": "M"}], [{"size": "S", "left": "3"}], "sizes")]
        [[], [{'size': 'M'}], [({'size': 'S', 'left': '4'}, {'size': 'S', 'left': '3'})]]
        """
        removed, added = _without_common(dict(enumerate(old)), dict(enumerate(new)))
        before = {key: place for place, key in _keys(old, old, new).items() if place in removed}
        changed = [
            (removed.pop(before.pop(key)), added.pop(place))
            for place, key in _keys(new, old, new).items()
            if place in added and key in before and _is_edit(old[before[key]], new[place], key)
        ]
        for (was, one), (now, other) in list(zip(removed.items(), added.items(), strict=False)):
            if self._same_element(one, other, path):
                del removed[was], added[now]
        changed = [(one, other) for one, other in changed if not self._same_element(one, other, path)]
        return ListChanges(list(added.values()), list(removed.values()), changed)

    def _same(self, old: Any, new: Any, path: str) -> bool:
        if old == new or not (old or new):
            return True
        rotating = self.volatile.get(path, 0)
        if isinstance(old or [], list) and isinstance(new or [], list):
            added, removed, changed = self.rows(old or [], new or [], path)
            if not (added or removed or changed):
                return True
            length = max(len(old or []), len(new or []))
            same = not changed and (rotating >= length or len(added) == len(removed) <= rotating)
        else:
            same = rotating > 0 or self._same_element(old, new, path)
        if same:
            self.skipped[path] = NOISE
        return same

    def _same_element(self, old: Any, new: Any, path: str) -> bool:
        if isinstance(old, str) and isinstance(new, str):
            has_tokens = path + TOKENS in self.volatile or (UNTESTED in self.volatile and path in self.unlabelled)
            clean = without_tokens if has_tokens else without_noise
            return clean(old) == clean(new) or tell_their_downloads(old, new, self.before, self.after)
        return isinstance(old, dict) and isinstance(new, dict) and not self.diff(old, new, f"{path}.")


def differing_texts(pairs: list[list[Any]]) -> list[str]:
    """Return the texts that only the old or only the new value of a pair has."""
    return sorted({text for old, new in pairs for text in set(texts_of(old)) ^ set(texts_of(new))})


def is_link(value: object) -> bool:
    return isinstance(value, str) and value.startswith(("http://", "https://")) and " " not in value


def is_figure(value: object) -> bool:
    """Return whether the value is a price or a count.

    >>> is_figure("12.50 EUR"), is_figure("Save 20% on kettles"), is_figure(["1"])
    (True, False, False)
    """
    return isinstance(value, str) and any(map(str.isdigit, value)) and sum(map(str.isalpha, value)) <= 3


def _without_common(old: dict[int, Any], new: dict[int, Any]) -> tuple[dict[int, Any], dict[int, Any]]:
    places: dict[Hashable, list[int]] = {}
    for place, element in reversed(old.items()):
        places.setdefault(_frozen(element), []).append(place)
    for place, element in list(new.items()):
        if equal := places.get(_frozen(element)):
            del old[equal.pop()], new[place]
    return old, new


def _frozen(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((name, _frozen(part)) for name, part in value.items() if part)
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _keys(records: Sequence[Any], *lists: Sequence[Any]) -> dict[int, tuple[str, ...]]:
    """Return, by its place in the list, each record's key, if no other has it. The key is chosen on the `lists`."""
    if not all(one and all(isinstance(record, dict) for record in one) for one in lists):
        return {}
    names = choose_key(lists[:1]).names
    keys = {
        place: tuple((without_tokens if is_link(text) else without_noise)(text) for text in key_values(record, names))
        for place, record in enumerate(records)
    }
    counts = Counter(keys.values())
    return {place: key for place, key in keys.items() if any(key) and counts[key] == 1}


def _is_edit(old: Mapping[str, Any], new: Mapping[str, Any], key: tuple[str, ...]) -> bool:
    """Return whether two records with one key are one: it is a link, or at most half of their values disagree."""
    return any(map(is_link, key)) or 2 * len(disagreements(old, new)) <= sum(map(bool, new.values()))
