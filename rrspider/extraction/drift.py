"""Tells a changed value from a changed design, by what a page gave before.

When a value changes, the old one leaves the page. When the design changes, it stays, and the wrapper misses it or
files it under another name.
"""

from __future__ import annotations

import re
from functools import cached_property

from rrspider.extraction.data_paths import Data, columns_of
from rrspider.parsing.documents import Document

MOST = 0.5
SURVIVING = 0.3  # a page that keeps this share of its values is about the same thing; by chance it keeps fewer
PROBES = 12  # values of one column to look for
SHORTEST = 3  # a shorter value, such as "4", is somewhere on any page

_NUMBER = re.compile(r"\d[\d.,]*")


class Drift:
    def __init__(self, before: Data, now: Data, document: Document) -> None:
        self._old = _probes(before)
        self._before = {path: set(values) for path, values in columns_of(before).items()}
        self._new = {path: set(values) for path, values in columns_of(now).items()}
        self._document = document
        self._changed = [path for path, old in self._old.items() if not _mostly_in(old, self._new.get(path, set()))]

    @property
    def agrees(self) -> bool:
        """Whether most fields have the values that they had."""
        return len(self._changed) < MOST * len(self._old)

    @property
    def survives(self) -> bool:
        """Whether the page still shows a good part of what it did, wherever that is now."""
        gone = sum(not self._on_page(self._old[path]) for path in self._changed)
        return len(self._old) - gone >= SURVIVING * len(self._old) > 0

    def displaced(self, *, strained: bool) -> list[str]:
        """Return the fields whose values are still there, but not where the wrapper looks.

        `strained`: the page did not fit its wrapper exactly. On one that does, values may change places for good
        reasons: a price becomes the former price, the latest post the second latest.
        """
        return [path for path in self._changed if self._is_displaced(path, strained)]

    @property
    def shifted(self) -> bool:
        """Whether a field has given up its value for another's. That is news on one page, and a redesign on most."""
        return any(self._taker(path) in self._changed for path in self._changed)

    def _is_displaced(self, path: str, strained: bool) -> bool:
        old, new = self._old[path], self._new.get(path)
        if (other := self._taker(path)) in self._changed and self._taker(other) == path:
            return True  # the two have traded places
        if new and (not strained or (_same_numbers(old, new) and not self._takes_over(path))):
            return False
        if taker := self._taker(path):
            return strained or not _same_numbers(old, self._before.get(taker, set()))
        read_elsewhere = any(_mostly_in(old, values) for values in self._new.values())
        return strained and not read_elsewhere and self._on_page(old)

    def _taker(self, path: str) -> str | None:
        """Return the field that has newly come to hold this one's values."""
        old = self._old[path]
        for other, values in self._new.items():
            if _mostly_in(old, values) and not _mostly_in(old, self._before.get(other, set())):
                return other
        return None

    def _takes_over(self, path: str) -> bool:
        return any(self._taker(other) == path for other in self._changed)

    def _on_page(self, values: list[str]) -> bool:
        return sum(_squeezed(value) in self._page for value in values) >= MOST * len(values)

    @cached_property
    def _page(self) -> str:
        return _squeezed(self._document.body.text())


def _probes(data: Data) -> dict[str, list[str]]:
    columns = {
        path: [value for value in dict.fromkeys(values) if len(value) >= SHORTEST][:PROBES]
        for path, values in columns_of(data).items()
    }
    return {path: values for path, values in columns.items() if values}


def _mostly_in(values: list[str], others: set[str]) -> bool:
    return sum(value in others for value in values) >= MOST * len(values)


def _same_numbers(values: list[str], others: set[str]) -> bool:
    """Return whether both are the same words around some numbers, as two prices are."""
    wordings = {_NUMBER.sub("0", value) for value in others}
    return any("0" in (wording := _NUMBER.sub("0", value)) and wording in wordings for value in values)


def _squeezed(text: str) -> str:
    return "".join(text.split())
