"""Finds the fields that differ each time that a page is loaded, such as a rotating advert, by loading it twice."""

from __future__ import annotations

import time
from collections import Counter

from rrspider.crawl.refresh.diff import TOKENS, UNTESTED, Comparison, is_figure, without_tokens
from rrspider.crawl.refresh.known_pages import Item, Items, KnownPages
from rrspider.extraction.data_paths import texts_of
from rrspider.parsing.documents import Document
from rrspider.state import PageRow

NOTE = "restless"
TRIALS = 4  # times that a field must stand still: an advert out of a few may well come twice
MAX_TRIALS = 20  # of a template, in one refresh
ALL = 10**9  # of a field's values


class VolatileFields:
    def __init__(self, known: KnownPages, *, resumed: bool, has_budget: bool) -> None:
        """Set up the search for volatile fields.

        Under a budget no page is downloaded twice, so what the last refresh without one has found must serve.
        """
        self._untested = {UNTESTED: 1} if has_budget else {}
        self._known = known
        self._notes = notes = known.state.notes
        self._first_looks: dict[str, tuple[set[str], Items]] = {}  # by key: the suspected fields, and the items
        stored = notes.get(NOTE, {}) if resumed or has_budget else {}
        self._found: dict[str, dict[str, int]] = {
            template: paths if isinstance(paths, dict) else dict.fromkeys(paths, ALL)  # format 1 has a list
            for template, paths in stored.items()
        }
        self._still: Counter[tuple[str, str]] = Counter()
        self._trials: Counter[str] = Counter()

    def of(self, template: str) -> dict[str, int]:
        """Return, for each volatile field, how many of its values or records rotate."""
        return self._untested | self._found.get(template, {})

    def wants_second_look(self, row: PageRow, document: Document) -> bool:
        """Return whether to download a changed page again at once, to see if what has changed does so on every load."""
        template, first = str(row.template), self._first_looks.pop(row.key, None)
        if first is None and (self._untested or self._trials[template] >= MAX_TRIALS):
            return False
        items = self._known.items(self._known.read(document, row))
        if first is not None:
            self._learn(template, *first, items)
            return False
        comparison = Comparison(row.fetched_at, time.time(), self.of(template))
        changed = _changed(self._known.stored_items(row), items, comparison)
        if suspects := {path for path in changed if self._still[template, path] < TRIALS}:
            self._first_looks[row.key] = suspects, items
        return bool(suspects)

    def _learn(self, template: str, suspects: set[str], first: Items, second: Items) -> None:
        self._trials[template] += 1
        moved = _changed(first, second, Comparison())
        self._still.update((template, path) for path in suspects - moved.keys())
        if moved:
            self._found[template] = dict(Counter(self._found.get(template, {})) | moved)

    def save(self) -> None:
        self._notes.set(NOTE, self._found)


def _changed(old: Items, new: Items, comparison: Comparison) -> Counter[str]:
    """Return how many values of each field differ. Prices and counts are data even if they move by the second."""
    found: Counter[str] = Counter()
    for key in new.keys() & old.keys():
        found |= _differences(old[key]["data"], new[key]["data"], comparison, "")
    return found


def _are_records(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(one, dict) for one in value)


def _differences(old: Item, new: Item, comparison: Comparison, prefix: str) -> Counter[str]:
    found: Counter[str] = Counter()
    for name, (was, now) in comparison.diff(old, new, prefix).items():
        path = prefix + name
        before, after = ([*map(without_tokens, texts_of(value))] for value in (was, now))
        if before == after and not _are_records(now):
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
