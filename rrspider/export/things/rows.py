"""Gathers each thing's row from all the pages that show it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from typing import Any, NamedTuple

from rrspider.export.spool import Spool
from rrspider.export.table import Source
from rrspider.export.things.matching import Data, digest, records_in, renamed
from rrspider.export.things.pages import Page, Pages
from rrspider.export.things.plan import PAGE, Move, Plan
from rrspider.extraction.record_keys import without_place
from rrspider.extraction.sameness import disagreements
from rrspider.extraction.templates import Role
from rrspider.parsing.urls import key_of
from rrspider.parsing.urls.modifiers import first_page

LISTED_ON = "listed_on"
MAX_VARIANTS = 20  # records with one link that are compared with each other; further ones must be equal to be one
MAX_LISTS = 50  # named in that column


class Row(NamedTuple):
    path: tuple[str, ...]  # the template of its table and, for a record, its list
    source: Source  # the page that first showed it
    data: Data
    parent_id: str | None = None
    position: int = 0


class Rows:
    """Iterate once: it yields the rows of the pages, and then those of their lists of records."""

    def __init__(self, pages: Pages, plan: Plan, spool: Spool) -> None:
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
        for identity in self._spool.rows(self._queue):
            path, source, data, parent_id, position, lists = self._spool.recall(identity)
            if tuple(path) in self._on_several:
                data.setdefault(LISTED_ON, " | ".join(lists))
            yield Row(tuple(path), Source(*source), data, parent_id, position)

    def _page(self, page: Page) -> Iterator[Row]:
        plan, template = self._plan, page.source.template
        parent = self._pages.parent(page, plan.absorbed) if template in plan.parents else None
        if parent and parent.source.template != plan.parents[template]:
            parent = None
        lists = records_in(page.data)
        if parent and template in plan.absorbed:
            owner, lists = parent, {PAGE: [page.data]} if (template, PAGE) in plan.moves else lists
        else:
            owner = self._pages.original(page)
        if owner.source.id == page.source.id:
            data = {name: value for name, value in page.data.items() if name not in lists}
            yield Row((plan.joined.get(template, template),), page.source, data, parent and parent.source.id)
        else:
            self.merged[template] += 1
        home = plan.joined.get(owner.source.template, owner.source.template)
        for name, records in lists.items():
            move = plan.moves.get((template, name))
            self._add(page, owner, name, records, move if move and move.template == home else Move(home, name))

    def _add(self, page: Page, owner: Page, name: str, records: Sequence[Data], move: Move) -> None:
        """A list's records are told apart across the site, and a thing's own only within the thing."""
        path, is_listed = (move.template, move.name), owner.source.role == Role.LIST
        link, key = self._plan.links.get((page.source.template, name)) if is_listed else None, self._plan.keys.get(path)
        seen: Counter[str] = Counter()
        counter = f"count {digest([path, owner.source.id])}"
        position = self._spool.recall(counter) or 0
        for found in records:
            record = renamed({n: value for n, value in found.items() if n not in move.left_out}, move.columns)
            if link and found.get(link):
                identity = self._variant(digest([path, without_place(found[link])]), record, move.template)
            else:
                values = {name: record.get(name) or None for name in key} if key else record
                seen[same := digest([path, None if is_listed else owner.source.id, values])] += 1
                identity = f"{same} {seen[same]}"  # two equal comments on one page are two
            is_new = self._merge(f"record {identity}", path, page, record, (owner.source.id, position + 1))
            position += is_new or is_listed
        self._spool.remember(counter, position)

    def _variant(self, link: str, record: Data, template: str) -> str:
        """Return which of the records with one link this is: the first that it does not disagree with, or a new one."""
        has_twin = False
        for identity in [*(f"{link} {number}" for number in range(MAX_VARIANTS)), f"{link} {digest(record)}"]:
            if (stored := self._spool.recall(f"record {identity}")) is None:
                self.doubled[template] += has_twin
                break
            if not (differing := disagreements(record, stored[2])):
                break
            has_twin |= "title" not in differing
        return identity

    def _merge(
        self, identity: str, path: tuple[str, str], page: Page, record: dict[str, Any], place: tuple[str, int]
    ) -> bool:
        """Store a record, or fill the gaps of the one that is stored. Return whether it is new."""
        lists = [first_page(key_of(page.source.url))] if page.source.role == Role.LIST else []
        stored = self._spool.recall(identity)
        if stored is None:
            self._spool.put(self._queue, identity)
            self._spool.remember(identity, (path, astuple(page.source), record, *place, lists))
            return True
        stored[2] |= {name: value for name, value in record.items() if not stored[2].get(name)}
        if stored[5] and self._pages.roles[path[0]] == Role.LIST:
            stored[5] = list(dict.fromkeys(stored[5] + lists))[:MAX_LISTS]
            self._on_several.update([path] * (len(stored[5]) > 1))
        self._spool.remember(identity, stored)
        return False
