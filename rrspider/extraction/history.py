"""Remembers what each page gave when it was last read, and notices the fields that a template has lost since.

Usually that is the page's stored item. The table `readings` has a row only where it is not: when the items were
records, or were fixed or mapped, when the page once had a value that it now lacks, and when it surprised its wrapper.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rrspider.extraction.data_paths import Data, filled_paths, paths_of
from rrspider.extraction.template import STATED, Template
from rrspider.extraction.templates import Role
from rrspider.state import PageRow, State, Verdict
from rrspider.state.compression import pack_json, unpack_json
from rrspider.wrapper import Field, Reading

ENOUGH = 10  # pages without it: a refresh may see only the few pages that changed, and those few prove nothing
FEW = 3  # but a small template has no ten pages, and a new layout that lacks the field needs no more than these
REMAINS = 0.2  # a field is lost when it is found less often than this, as a share of what was expected
USUAL = 0.9  # a page that is new is expected to have the fields that this share of the samples had


@dataclass
class Past:
    template: str
    layout: int | None
    data: Data  # as the wrapper read it
    last_good: Data  # of each top-level field that has lost a value since, the last whole one
    surprised: bool = False  # it surprised its wrapper even then

    @property
    def values(self) -> Data:
        """Return the values to recognise the fields by."""
        return self.last_good | {name: value for name, value in self.data.items() if value}


class ReadingHistory:
    def __init__(self, state: State) -> None:
        self._state = state

    def recall(self, row: PageRow) -> Past | None:
        if row.template is None:
            return None
        found = self._state.db.execute("SELECT zstd FROM readings WHERE page = ?", (row.id,)).fetchone()
        if found:
            return Past(row.template, row.layout, **unpack_json(found[0]))
        items = self._state.pages.items(row.id)
        return Past(row.template, row.layout, (items[0].get("data") if items else None) or {}, {})

    def unchanged(self, template: str) -> Iterator[Data]:
        """Yield what those of the template's pages gave that this run has revisited and found as they were."""
        run, started_at = self._state.notes.get("run", 0), self._state.notes.get("latest", {}).get("started_at", 0)
        query = "SELECT 1 FROM visits WHERE page = ? AND at >= ?"
        for row in self._state.pages.rows(Verdict.KEPT, template=template):
            if row.run < run and self._state.db.execute(query, (row.id, started_at)).fetchone():
                past = self.recall(row)
                assert past is not None
                yield past.data

    def remember(self, row: PageRow, reading: Reading, past: Past | None, *, is_item: bool) -> None:
        """Store the reading if the item won't tell it. `is_item`: the page's one item will hold just this data."""
        last_good = _last_good(past, reading.data) if past else {}
        if last_good or reading.surprised or not is_item:
            packed = pack_json({"data": reading.data, "last_good": last_good, "surprised": reading.surprised})
            self._state.db.execute("REPLACE INTO readings VALUES (?, ?)", (row.id, packed))
        elif row.template is not None:
            self._state.db.execute("DELETE FROM readings WHERE page = ?", (row.id,))


def _last_good(past: Past, data: Data) -> Data:
    def lacks(name: str, old: object) -> bool:
        new = data.get(name)
        return new != old and not filled_paths({name: old}) <= filled_paths({name: new})

    kept = {name: old for name, old in past.last_good.items() if lacks(name, old)}
    return {name: old for name, old in past.data.items() if lacks(name, old)} | kept


@dataclass
class FieldTally:
    """Counts the fields that one template's pages gave in one run."""

    known_lost: list[str]
    known_dead: dict[str, str]
    pages: int = 0
    selected: Counter[str] = field(default_factory=Counter)  # the pages on which each selector of a fix found something
    expected: Counter[str] = field(default_factory=Counter)
    found: Counter[str] = field(default_factory=Counter)

    def count(self, template: Template, past: Past | None, data: Data) -> None:
        self.pages += 1
        self.found.update(filled_paths(data))
        if past:
            self.expected.update(filled_paths(past.data))
        else:
            self.expected.update(one.name for one in template.fields if one.fill >= USUAL)

    def lost(self, template: Template, size: int, unchanged: Iterable[Data]) -> list[str]:
        """Return the paths of the lost fields.

        :param size: how many pages the template has; counting may stop at twice `ENOUGH`.
        :param unchanged: the data of its pages that a refresh did not have to read. A field that they have is not lost.
        """
        current = dict(paths_of(template.model.fields))
        watched = [path for path, one in paths_of(template.fields) if _matters(path, one, template, size)]
        paths = [path for path in watched if self._is_lost(path, path in current, size)]
        if current.keys() & paths:
            kept = Counter(path for data in unchanged for path in filled_paths(data) if path in current)
            paths = [
                p for p in paths if not kept[p] or self.found[p] + kept[p] <= REMAINS * (self.expected[p] + kept[p])
            ]
        return [path for path in paths if path.rpartition(".")[0] not in paths]

    def dead(self, selectors: dict[str, str], size: int) -> dict[str, str]:
        """Return those of the user's selectors that find nothing on any page."""
        return {
            path: query
            for path, query in selectors.items()
            if not self.selected[path] and (self.pages >= most_of(size) or self.known_dead.get(path) == query)
        }

    def _is_lost(self, path: str, in_latest_layout: bool, size: int) -> bool:
        expected, found = self.expected[path], self.found[path]
        if path in self.known_lost and not found:
            return True
        if in_latest_layout:
            return found <= REMAINS * expected and expected - found >= most_of(size)
        return found * 2 <= expected and expected - found >= min(size, FEW)


def _matters(path: str, field: Field, template: Template, size: int) -> bool:
    """Return whether the field's loss is worth an alarm.

    Nothing on a utility page is, nor an unlabelled part of a minor list. On a page or two, such as a home page,
    banners and teasers come and go, so only named values and the main list count.
    """
    if template.role == Role.UTILITY:
        return False
    mains, holder = {layout.model.main_list for layout in template.layouts}, path.rpartition(".")[0]
    if path in mains:
        return True
    if holder in mains:
        return size >= FEW or field.origin != "position"
    if holder:
        return size >= FEW and field.origin in ("label", "header")
    return size >= FEW or _is_named(field)


def _is_named(field: Field) -> bool:
    return field.origin in STATED or "price" in field.name.split("_")


def most_of(size: int) -> int:
    """Return how many pages speak for a template of this size.

    >>> [most_of(size) for size in (1, 2, 5, 12, 1000)]
    [1, 2, 3, 6, 10]
    """
    return max(1, min(size, ENOUGH, max(FEW, size // 2)))
