"""Finds the list whose records are a page's point. A fitted model ranks every repeated group."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from rrspider.fields.candidates import Table
from rrspider.fields.models import LIST, LIST_PAGE, Features, chance, odds
from rrspider.parsing.documents import Document, Node
from rrspider.wrapper.list_features import PageOutline, Record, in_comparison
from rrspider.wrapper.matching import MEMBERS
from rrspider.wrapper.record_groups import Locator, groups_in

LIKELY = 0.45  # the chance of being list pages that several samples need to have a main list
LIKELY_ALONE = 0.2  # one page shows less of what it is, and a list that is missed loses its rows
SURE = 0.5
SMALL = 200  # elements: on such a page it costs little to ask the wrapper's own lists too
MOST = 0.85  # of the text
MAX_PAGES = 3  # of the samples are looked at
MAX_GROUPS = 24  # on a page, the largest
MAX_FINALISTS = 4  # of the first page's groups are looked for on the others
MIN_MASS = 0.02  # of the largest group's


class Candidate(NamedTuple):
    """A list that may be the main one: a group of like elements, or one of the wrapper's."""

    chance: float
    records: dict[int, list[Record]]  # by page
    locator: Locator | None = None
    table: Table | None = None


NO_LIST = Candidate(0.0, {})


class ListRanker:
    """Ranks the candidates of some pages of one template: groups of like elements, and the wrapper's own lists."""

    def __init__(self, documents: Sequence[Document]) -> None:
        """Set up the search for the main list. `documents` are in the order of their size."""
        count = min(len(documents), MAX_PAGES)
        self.pages = [len(documents) * (2 * n + 1) // (2 * count) for n in reversed(range(count))]
        strings = {page: _strings_in(documents[page]) if count > 1 else set() for page in self.pages}
        self._outlines = {
            page: PageOutline(documents[page], set().union(*(strings[other] for other in strings if other != page)))
            for page in self.pages
        }
        self.likely = LIKELY if count > 1 else LIKELY_ALONE
        self._described: dict[tuple[int, tuple[object, ...]], Features] = {}

    @cached_property
    def groups(self) -> dict[tuple[Node, ...], list[Locator]]:
        """The largest groups of the first page, each with the locators that find just it."""
        outline = self._outlines[self.pages[0]]
        alike: dict[tuple[Node, ...], list[Locator]] = defaultdict(list)
        for locator, nodes in groups_in(outline.document.body).items():
            alike[tuple(nodes)].append(locator)
        masses = {nodes: outline.mass(nodes) for nodes in alike}
        largest = sorted(masses, key=masses.__getitem__, reverse=True)[:MAX_GROUPS]
        return {nodes: alike[nodes] for nodes in largest if masses[nodes] > MIN_MASS * masses[largest[0]]}

    def best_group(self) -> Candidate:
        first, found = self.pages[0], []
        chances = {nodes: self._chance(first, [(node,) for node in nodes]) for nodes in self.groups}
        for nodes in sorted(chances, key=chances.__getitem__, reverse=True)[:MAX_FINALISTS]:
            for locator in sorted(self.groups[nodes], key=_caution):
                others = {page: self._records(page, locator) for page in self.pages[1:]}
                found.append(self._candidate({first: [(node,) for node in nodes], **others})._replace(locator=locator))
        return max(found, key=lambda one: one.chance, default=NO_LIST)

    def best_table(self, root: Table) -> Candidate:
        found = [self._candidate(records)._replace(table=table) for table, records in self.tables(root)]
        return max(found, key=lambda one: one.chance, default=NO_LIST)

    def is_beyond_doubt(self, group: Candidate) -> bool:
        """Return whether a group is likely, and leaves nothing between its elements that a longer record could have."""
        page = self.pages[0]
        is_worth_it = group.chance >= SURE and len(self._outlines[page].contents) > SMALL
        features = self.describe(page, group.records[page]) if is_worth_it else None
        return features is not None and features["of_common_ancestor"] >= MOST

    def chance_of_list_page(self, best: Candidate) -> float:
        """Return the chance that the pages are about their best list, and not about one thing beside it."""
        return fmean([chance(LIST_PAGE, features) for features in self.describe_pages(best)] or [0])

    def describe_pages(self, best: Candidate) -> list[Features]:
        return [
            self._outlines[page].describe_page() | features | {"odds_of_best": odds(best.chance)}
            for page, records in best.records.items()
            if (features := self.describe(page, records))
        ]

    def _candidate(self, records: dict[int, list[Record]]) -> Candidate:
        return Candidate(fmean(self._chance(page, some) for page, some in records.items()), records)

    def tables(self, root: Table) -> Iterator[tuple[Table, dict[int, list[Record]]]]:
        """Yield each of the wrapper's lists that is shown, with its records on the pages that are looked at."""
        for table in root.walk():
            if table.paths and not table.place.embedded:
                records: dict[int, list[Record]] = {page: [] for page in self.pages}
                for page, row in zip(table.pages, table.rows, strict=True):
                    if page in records:
                        records[page].append(tuple(row.get(MEMBERS, ())))
                yield table, records

    def describe(self, page: int, records: Sequence[Record]) -> Features | None:
        """Return the features of a list, or None if it is too small to be the main one, or is a text or a menu."""
        features = self._features(page, records) if records else None
        if not features or features["mass"] <= MIN_MASS * self._most["mass"]:
            return None
        is_menu = features["are_links"] and self._outlines[page].has_main and "in_main" not in features
        if is_menu or features["are_paragraphs"]:
            return None
        return in_comparison(features, self._most)

    @cached_property
    def _most(self) -> Features:
        groups = [self._features(self.pages[0], [(node,) for node in nodes]) for nodes in self.groups]
        return {name: max((one[name] for one in groups), default=0) for name in ("mass", "count", "parts", "rich_mass")}

    def _features(self, page: int, records: Sequence[Record]) -> Features:
        key = page, tuple(records)
        if key not in self._described:
            others = [outline for number, outline in self._outlines.items() if number != page]
            self._described[key] = self._outlines[page].describe(records, others)
        return self._described[key]

    def _chance(self, page: int, records: Sequence[Record]) -> float:
        return chance(LIST, features) if (features := self.describe(page, records)) else 0.0

    def _records(self, page: int, locator: Locator) -> list[Record]:
        return [trail[-1:] for trail in locator.find(self._outlines[page].document.body)]


def _strings_in(document: Document) -> set[str]:
    return {child.strip() for node in document.body.elements() for child in node.children if isinstance(child, str)}


def _caution(locator: Locator) -> tuple[bool, ...]:
    """Return a key that puts first, of locators that find the same, the one least likely to lose a row elsewhere."""
    return not locator.way, bool(locator.own_class), not locator.parent_class
