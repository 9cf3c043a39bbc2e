"""Builds a table from its rows, which wait on disk until their types are known, and puts the tables in order."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from rrspider.export.column_stats import ColumnStats
from rrspider.export.column_types import ColumnReader, Typing, habit_of
from rrspider.export.table import Cell, ColumnType, TableColumn, TypedTable, UniqueNames, slug, writable
from rrspider.extraction.template import LOOSE
from rrspider.extraction.templates import Role
from rrspider.extraction.things.pages import PageSource
from rrspider.extraction.things.spool import Spool
from rrspider.parsing.values.numbers import MACHINE

ENOUGH_TARGETS = 500  # different pages are counted this far, to tell a link to the record's page from one to its brand

Path = tuple[str, ...]  # a template, and the path of a list in it

DEAD_LINKS = 2  # of a list, that are no sign of pages which the crawl did not reach
OWN_PAGE = 2  # times as much counts a value of a thing that has a page of its own
FEW_VALUES = 2  # a page with no more beside its list is only that list's frame
MANY_TIMES = 10  # and so is one whose list has so many times its values


class Target(NamedTuple):
    """The row of a stored page."""

    id: str
    template: str
    url: str = ""  # after redirects


class TableBuilder:
    """A table whose rows are still coming."""

    def __init__(self, spool: Spool, keys: Sequence[TableColumn]) -> None:
        self.count = 0
        self.cells = 0  # that are filled
        self.linked = 0  # rows that lead to a stored page
        self._spool = spool
        self._queue = spool.new_queue()
        self.keys = keys
        self._evidence: dict[str, dict[str, ColumnStats]] = {}  # by field and origin
        self._targets: dict[str, set[str]] = defaultdict(set)
        self._templates: dict[str, Counter[str]] = defaultdict(Counter)  # that each field links to

    def add(
        self,
        keys: Sequence[str | int | None],
        values: Mapping[str, str | None],
        links: Mapping[str, Target],
        page: PageSource,
    ) -> None:
        """Add a row. `links` has the stored page that each field leads to."""
        usual = f"{page.language.replace(' ', '')} {page.template}"  # a value's origin: its language and template
        filled = {}
        for field, text in values.items():
            by_origin = self._evidence.setdefault(field, {})
            if text:
                origin = f"{MACHINE} {page.template}" if text in page.stated else usual
                if origin not in by_origin:
                    by_origin[origin] = ColumnStats(field, origin.partition(" ")[0])
                filled[field] = (text := writable(text)), origin
                by_origin[origin].add(text)
        for field, target in links.items():
            self._templates[field][target.template] += 1
            if len(self._targets[field]) < ENOUGH_TARGETS:
                self._targets[field].add(target.id)
        self._spool.put(self._queue, (keys, filled, {field: link[:2] for field, link in links.items()}))
        self.count += 1
        self.cells += len(filled)
        if links:
            self.linked += 1

    def forget_if_empty(self, field: str) -> None:
        if not self._evidence.get(field):
            self._evidence.pop(field, None)

    def finish(self, name: str, title: str, tables: Mapping[str, str], *, parent: str | None, raw: bool) -> TypedTable:
        """Return the typed table. `tables` has the name of each template's table."""
        typings = {field: Typing(each) if raw else Typing.of(each) for field, each in self._readings().items()}
        link = self._detail_link()
        keys = [replace(key, refers_to=parent) if key.name == "parent_id" else key for key in self.keys]
        if link is not None:
            first, *others = self._templates[link]
            keys += [
                TableColumn("detail_id", refers_to=None if others else tables.get(first)),
                TableColumn("detail_table"),
            ]
        times = [at for at, key in enumerate(keys) if key.kind is ColumnType.INSTANT]

        def rows() -> Iterator[list[Cell]]:
            for row, values, links in self._spool.rows(self._queue):
                for at in times:
                    row[at] = datetime.fromisoformat(row[at])
                if link is not None:
                    row += [links[link][0], tables.get(links[link][1])] if link in links else [None, None]
                for field, typing in typings.items():
                    row += typing.cells(*values.get(field, (None, "")))
                yield row

        return TypedTable(name, title, _columns(keys, typings), self.count, rows)

    def _readings(self) -> dict[str, dict[str, ColumnReader]]:
        columns: dict[str, list[ColumnStats]] = defaultdict(list)
        for by_origin in self._evidence.values():
            for origin, evidence in by_origin.items():
                columns[origin].append(evidence)
        habits = {origin: habit_of(seen, seen[0].language) for origin, seen in columns.items()}
        units = {
            field: frozenset(unit for evidence in seen.values() for unit in evidence.units())
            for field, seen in self._evidence.items()
        }
        return {
            field: {origin: ColumnReader(evidence, habits[origin], units[field]) for origin, evidence in seen.items()}
            for field, seen in self._evidence.items()
        }

    def _detail_link(self) -> str | None:
        """Return the field that leads to the most different pages."""
        return max(self._targets, key=lambda f: (len(self._targets[f]), self._templates[f].total()), default=None)


def _columns(keys: Sequence[TableColumn], typings: Mapping[str, Typing]) -> list[TableColumn]:
    """Return a table's columns.

    The keys have the first claim to a name, then the fields, then the columns that typing adds.
    """
    names = UniqueNames()
    reserved = {names.claim(key.name) for key in keys}
    own = {
        field: names.claim(f"data_{name}" if (name := slug(field)).lower() in reserved else name) for field in typings
    }
    columns = list(keys)
    for field, typing in typings.items():
        first, *added = typing.columns(own[field])
        columns += [first, *(replace(column, name=names.claim(column.name)) for column in added)]
    return columns


def in_order(
    drafts: Mapping[Path, TableBuilder], roles: Mapping[str, str | None], parents: Mapping[str, str]
) -> list[Path]:
    """Return the paths by site. Within a site the templates go by the values that only they have, the most first.

    `parents` has the templates whose pages lie below another's: reviews follow their products, however many they are.
    """
    families: dict[str, list[Path]] = defaultdict(list)
    for path in sorted(drafts):
        families[path[0]].append(path)

    def rank(template: str) -> tuple[bool, str, bool, bool, int]:
        site, _, own = template.rpartition("/")
        role, tables = roles.get(template), [drafts[path] for path in families[template]]
        cells = sum(map(_own_cells, tables[1:])) + (0 if role == Role.LIST else OWN_PAGE * tables[0].cells)
        if role == Role.LIST and any(0 < table.linked < table.count - DEAD_LINKS for table in tables):
            cells = OWN_PAGE * max(table.cells for table in tables)  # it has things whose pages were not reached
        return role == Role.UTILITY, site, own in LOOSE, role == Role.LIST and not cells, -cells

    def leader(template: str) -> str:
        parent = drafts.get((parents.get(template, ""),))
        return parents[template] if parent and parent.cells > FEW_VALUES * parent.count else template

    ordered = sorted(families, key=lambda template: (rank(leader(template)), leader(template) != template))
    return [path for template in ordered for path in _main_first(families[template], drafts)]


def _own_cells(table: TableBuilder) -> int:
    """Return about how many values are in rows that lead to no stored page."""
    return table.cells * (table.count - table.linked) // table.count


def _main_first(paths: list[Path], drafts: Mapping[Path, TableBuilder]) -> list[Path]:
    """Return the paths with the main table's first. The things of a page that is only a list are its records."""
    pages = drafts[paths[0]]
    main = max((path for path in paths if len(path) == 2), key=lambda path: drafts[path].cells, default=None)
    if main and drafts[main].cells > 2 * max(pages.cells, drafts[main].count) and _is_frame(pages, drafts[main]):
        return [main, *(path for path in paths if path != main)]
    return paths


def _is_frame(pages: TableBuilder, records: TableBuilder) -> bool:
    return pages.cells <= FEW_VALUES * pages.count or records.cells > MANY_TIMES * pages.cells
