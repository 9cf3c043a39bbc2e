"""Finds the fields that differ each time that a page is loaded, such as a rotating advert, by loading it twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rrspider.crawl.refresh.diff import TOKENS, UNTESTED, Comparison, is_figure
from rrspider.crawl.refresh.noise import without_tokens
from rrspider.extraction.data_paths import texts_of
from rrspider.state.notes import Notes

NOTE = "restless"
TEASERS = "teasers"  # a note, kept for good: the lists of other things that rotate from one run to the next
TRIALS = 4  # times that a field must stand still: an advert out of a few may well come twice
MAX_TRIALS = 20  # of a template, in one refresh
ALL = 10**9  # of a field's values

Item = dict[str, Any]


class VolatileFields:
    def __init__(self, notes: Notes, *, keep: bool, is_testing: bool = True) -> None:
        """With `keep`, the findings of the last run hold. Unless it `is_testing`, this run adds none."""
        self._untested = {} if is_testing else {UNTESTED: 1}
        self._notes = notes
        stored = notes.get(NOTE, {}) if keep else {}
        self._found: dict[str, dict[str, int]] = {
            template: paths if isinstance(paths, dict) else dict.fromkeys(paths, ALL)  # format 1 has a list
            for template, paths in stored.items()
        }
        self._teasers: dict[str, list[str]] = notes.get(TEASERS, {})
        self._still: Counter[tuple[str, str]] = Counter()
        self._trials: Counter[str] = Counter()

    def of(self, template: str) -> dict[str, int]:
        """Return, for each volatile field, how many of its values or records rotate."""
        return self._untested | self._found.get(template, {}) | dict.fromkeys(self._teasers.get(template, ()), ALL)

    def add_teasers(self, template: str, path: str) -> None:
        """Note a list such as "recently viewed". Only the records that stay in it are compared."""
        self._teasers[template] = sorted({*self._teasers.get(template, ()), path})
        self._notes.set(TEASERS, self._teasers)

    def is_open(self, template: str) -> bool:
        return self._trials[template] < MAX_TRIALS

    def suspects(self, template: str, old: Sequence[Item], new: Sequence[Item], times: tuple[float, float]) -> set[str]:
        """Return the changed fields that a second download should confirm."""
        changed = _changed(old, new, Comparison(*times, self.of(template)))
        return {path for path in changed if self._still[template, path] < TRIALS}

    def learn(self, template: str, suspects: set[str], first: Sequence[Item], second: Sequence[Item]) -> None:
        """Take in two downloads of one page."""
        self._trials[template] += 1
        moved = _changed(first, second, Comparison())
        self._still.update((template, path) for path in suspects - moved.keys())
        if moved:
            self._found[template] = dict(Counter(self._found.get(template, {})) | moved)

    def save(self) -> None:
        self._notes.set(NOTE, self._found)


def _changed(old: Sequence[Item], new: Sequence[Item], comparison: Comparison) -> Counter[str]:
    """Return how many values of each field differ. Prices and counts are data even if they move by the second."""
    before = {item["id"]: item["data"] for item in old}
    found: Counter[str] = Counter()
    for item in new:
        if item["id"] in before:
            found |= _differences(before[item["id"]], item["data"], comparison, "")
    return found


def _are_records(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(one, dict) for one in value)


def _differences(old: Item, new: Item, comparison: Comparison, prefix: str) -> Counter[str]:
    found: Counter[str] = Counter()
    for name, (was, now) in comparison.diff(old, new, prefix).items():
        path = prefix + name
        if list(map(without_tokens, texts_of(was))) == list(map(without_tokens, texts_of(now))) and not _are_records(
            now
        ):
            found[path + TOKENS] = 1
            continue
        if all(map(is_figure, filter(None, (was, now)))):
            continue
        if not (isinstance(was, list) and isinstance(now, list)):
            found[path] = ALL
            continue
        added, removed, changed = comparison.rows(was, now, path)
        if replaced := max(len(added), len(removed)):
            found[path] = ALL if 2 * replaced >= len(now) else replaced
        inner = Counter(one for pair in changed for one in _differences(pair[0], pair[1], comparison, f"{path}."))
        found.update({one: ALL for one, records in inner.items() if 2 * records >= len(now) or one.endswith(TOKENS)})
    return found
