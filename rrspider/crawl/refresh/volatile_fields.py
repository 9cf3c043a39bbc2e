"""Fields that differ each time that a page is loaded, such as a rotating advert. Loading it twice shows them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rrspider.crawl.refresh.diff import Comparison, is_figure

TRIALS = 4  # times that a field must stand still: an advert out of a few may well come twice
MAX_TRIALS = 20  # of a template, in one refresh

Item = dict[str, Any]


class VolatileFields:
    def __init__(self, known: dict[str, list[str]]) -> None:
        self.fields = known  # by template
        self._still: Counter[tuple[str, str]] = Counter()
        self._trials: Counter[str] = Counter()

    def is_open(self, template: str) -> bool:
        return self._trials[template] < MAX_TRIALS

    def doubts(self, template: str, old: Sequence[Item], new: Sequence[Item], comparison: Comparison) -> set[str]:
        """The changed fields that a second download should confirm."""
        known = self.fields.get(template, [])
        changed = _changed(old, new, comparison)
        return {name for name in changed if name not in known and self._still[template, name] < TRIALS}

    def learn(self, template: str, doubts: set[str], first: Sequence[Item], second: Sequence[Item]) -> list[str]:
        """From two downloads of a page. Returns the fields that are newly known to be volatile."""
        self._trials[template] += 1
        moved = set(_changed(first, second, Comparison(0, 0)))
        self._still.update((template, name) for name in doubts - moved)
        found = sorted(moved.difference(self.fields.get(template, [])))
        if found:
            self.fields.setdefault(template, []).extend(found)
        return found


def _changed(old: Sequence[Item], new: Sequence[Item], comparison: Comparison) -> Iterator[str]:
    before = {item["id"]: item["data"] for item in old}
    for item in new:
        if item["id"] in before:
            for name, values in comparison.diff(before[item["id"]], item["data"]).items():
                if not all(map(is_figure, filter(None, values))):
                    yield name
