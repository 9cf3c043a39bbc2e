"""Builds a table from its rows, which wait on disk until the types of their columns are known."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from rrspider.export.column_stats import ColumnStats
from rrspider.export.column_types import ColumnReader, Typing, habit_of
from rrspider.export.escaping import writable
from rrspider.export.table import Cell, ColumnType, TableColumn, TypedTable, UniqueNames, slug
from rrspider.extraction.things.pages import PageSource
from rrspider.extraction.things.spool import Spool
from rrspider.parsing.values.numbers import MACHINE

ENOUGH_TARGETS = 500  # different pages are counted this far, to tell a link to the record's page from one to its brand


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
        filled = {field: (writable(text), _origin(text, page)) for field, text in values.items() if text}
        for field in values:
            by_origin = self._evidence.setdefault(field, {})
            if field in filled:
                text, origin = filled[field]
                if origin not in by_origin:
                    by_origin[origin] = ColumnStats(field, origin.partition(" ")[0])
                by_origin[origin].add(text)
        for field, target in links.items():
            self._templates[field][target.template] += 1
            if len(self._targets[field]) < ENOUGH_TARGETS:
                self._targets[field].add(target.id)
        self._spool.put(self._queue, (keys, filled, {field: link[:2] for field, link in links.items()}))
        self.count += 1
        self.cells += len(filled)
        self.linked += bool(links)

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


def _origin(text: str, page: PageSource) -> str:
    """Return the language that a value is written in, and its template."""
    return f"{MACHINE if text in page.stated else page.language.replace(' ', '')} {page.template}"


def _columns(keys: Sequence[TableColumn], typings: Mapping[str, Typing]) -> list[TableColumn]:
    """The keys have the first claim to a name, then the fields, then the columns that typing adds."""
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
