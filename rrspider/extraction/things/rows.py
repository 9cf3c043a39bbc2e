"""Gathers each thing's row from all the pages that show it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from rrspider.extraction.record_keys import without_place
from rrspider.extraction.templates import Role
from rrspider.extraction.things.pages import Data, PageData, PageIndex, PageSource, digest, records_in, renamed
from rrspider.extraction.things.plan import PAGE, Move, TablePlan
from rrspider.extraction.things.spool import Spool
from rrspider.parsing.urls import key_of
from rrspider.parsing.urls.modifiers import first_page
from rrspider.parsing.values.sameness import disagreements

LISTED_ON = "listed_on"
MAX_VARIANTS = 20  # records with one link that are compared with each other; further ones must be equal to be one
MAX_LISTS = 50  # named in that column

# Hears of a page, or the record at a place in its list, that gets no row.
OnRepeat = Callable[[PageData, str, int], None]


# The records that may be the same, each with the values of its `Row` and the lists that show it. A group has a thing's
# own list, or the records of list pages that have one key.
Group = dict[str, tuple[tuple[Any, ...], list[str]]]


class Row(NamedTuple):
    path: tuple[str, ...]  # the template of its table and, for a record, its list
    source: PageSource  # the page that first showed it
    data: Data
    parent_id: str | None = None
    position: int = 0


class Record(NamedTuple):
    """A record as one page shows it, under the names of the table that it belongs in."""

    path: tuple[str, str]
    data: dict[str, Any]
    key: str  # records with one key are one row, unless they disagree
    is_linked: bool  # its key is its link


class Rows:
    """The table of things, which the export writes and a refresh compares.

    Iterate once: it yields the rows of the pages, and then those of their lists of records.
    """

    def __init__(self, pages: PageIndex, plan: TablePlan, spool: Spool, on_repeat: OnRepeat = lambda *_: None) -> None:
        self._on_repeat = on_repeat
        self.merged: Counter[str] = Counter()  # by template: pages that have no row, since another stands for them
        self.doubled: Counter[str] = Counter()  # by template: rows with the link and title of another
        self._pages = pages
        self._plan = plan
        self._spool = spool
        self._queue = spool.new_queue()
        self._on_several: set[tuple[str, ...]] = set()  # the tables with a record that several lists show

    def __iter__(self) -> Iterator[Row]:
        plan, counts = self._plan, self._pages.counts
        templates = sorted(
            counts, key=lambda name: ((name, PAGE) in plan.moves, name in plan.absorbed, name in plan.joined)
        )
        for template in templates:
            for is_paged in (False, True):  # so that a list's records are in its order
                for page in self._pages.of(template, is_paged=is_paged):
                    yield from self._page(page)
        for name in self._spool.rows(self._queue):
            for row, lists in self._spool.recall(name).values():
                if row[0] in self._on_several:
                    row[2].setdefault(LISTED_ON, " | ".join(lists))
                yield Row(*row)

    def owner_of(self, page: PageData) -> PageData:
        """Return the page in whose row this one's values are: itself, one that it repeats, or the one above it."""
        parent = self._parent(page) if page.source.template in self._plan.absorbed else None
        return parent or self._pages.original(page)

    def lists_of(self, page: PageData) -> dict[str, list[Data]]:
        """Return a page's lists of records. One such as a review's own page is itself a record of its owner."""
        is_record = (page.source.template, PAGE) in self._plan.moves and self._parent(page)
        return {PAGE: [page.data]} if is_record else records_in(page.data)

    def records(self, page: PageData, owner: PageData, name: str, records: Sequence[Data]) -> Iterator[Record]:
        """Place the records of a page's list. A list page's are told apart across the site, a thing's own within it."""
        plan, is_listed = self._plan, owner.source.role == Role.LIST
        home = plan.joined.get(owner.source.template, owner.source.template)
        move = plan.moves.get((page.source.template, name))
        move = move if move and move.template == home else Move(home, name)
        path = move.template, move.name
        link, names = plan.links.get((page.source.template, name)) if is_listed else None, plan.keys.get(path)
        for found in records:
            data = {n: value for n, value in found.items() if n not in move.left_out}
            data = renamed(data, move.columns) if move.columns else data
            if link and found.get(link):
                yield Record(path, data, digest([path, without_place(found[link])]), True)
            else:
                values = {name: data.get(name) or None for name in names} if names else data
                yield Record(path, data, digest([path, None if is_listed else owner.source.id, values]), False)

    def _parent(self, page: PageData) -> PageData | None:
        template = self._plan.parents.get(page.source.template)
        parent = self._pages.parent(page, self._plan.absorbed) if template else None
        return parent if parent and parent.source.template == template else None

    def _page(self, page: PageData) -> Iterator[Row]:
        template, owner, lists = page.source.template, self.owner_of(page), self.lists_of(page)
        if owner.source.id == page.source.id:
            data, parent = {name: value for name, value in page.data.items() if name not in lists}, self._parent(page)
            yield Row((self._plan.joined.get(template, template),), page.source, data, parent and parent.source.id)
        else:
            self.merged[template] += 1
            self._on_repeat(page, PAGE, 0)
        for name, records in lists.items():
            self._add(page, owner, name, list(self.records(page, owner, name, records)))

    def _add(self, page: PageData, owner: PageData, name: str, records: Sequence[Record]) -> None:
        """Store a page's records, or fill the gaps of those that are stored."""
        is_listed, path = owner.source.role == Role.LIST, records[0].path
        own = digest([path, owner.source.id])
        position, seen, groups = self._spool.recall(f"count {own}") or 0, Counter[str](), dict[str, Group]()
        lists = [first_page(key_of(page.source.url))] if page.source.role == Role.LIST else []
        for place, (_, data, key, is_linked) in enumerate(records):
            group = self._group(f"records {key if is_listed else own}", groups)
            seen[key] += 1  # two equal comments on one page are two
            identity = self._variant(group, data, path[0]) if is_linked else f"{key} {seen[key]}"
            if identity not in group:
                position += 1
                group[identity] = (path, page.source, data, owner.source.id, position), lists
                continue
            row, shown_on = group[identity]
            row[2].update({name: value for name, value in data.items() if not row[2].get(name)})
            if shown_on and self._pages.roles[path[0]] == Role.LIST:
                group[identity] = row, list(dict.fromkeys(shown_on + lists))[:MAX_LISTS]
                if len(group[identity][1]) > 1:
                    self._on_several.add(path)
            self._on_repeat(page, name, place)
            if is_listed:
                position += 1
        for key, group in groups.items():
            self._spool.remember(key, group)
        self._spool.remember(f"count {own}", position)

    def _group(self, name: str, loaded: dict[str, Group]) -> Group:
        if name not in loaded:
            loaded[name] = self._spool.recall(name) or {}
            if not loaded[name]:
                self._spool.put(self._queue, name)
        return loaded[name]

    def _variant(self, group: Group, record: Data, template: str) -> str:
        """Return which of the records with one link this is: the first that it does not disagree with, or a new one."""
        has_twin = False
        for identity, (row, _) in islice(group.items(), MAX_VARIANTS):
            if not (differing := disagreements(record, row[2])):
                return identity
            has_twin |= "title" not in differing
        identity = digest(record)
        if has_twin and identity not in group:
            self.doubled[template] += 1
        return identity
