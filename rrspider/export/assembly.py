"""From pages' nested data to a set of linked tables."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rrspider.export.all_sites import AllSites
from rrspider.export.flat_csv import flatten
from rrspider.export.table import ColumnType, TableColumn, TypedTable, UniqueNames, short_name, slug, table_name
from rrspider.export.table_builder import Path, TableBuilder, Target, in_order
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.templates import Role
from rrspider.extraction.things.pages import PageIndex, PageSource, digest
from rrspider.extraction.things.plan import TablePlan, plan_for
from rrspider.extraction.things.rows import LISTED_ON, Rows
from rrspider.extraction.things.spool import Spool
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.modifiers import first_page

ALL_SITES = "all_sites"
MAX_NAME = 120  # characters; with deeply nested lists in a wide script, a longer one is no file name

Data = Mapping[str, Any]

_WHEN = TableColumn("fetched_at", ColumnType.INSTANT)
_PAGE_KEYS = (TableColumn("id"), TableColumn("url"), _WHEN)
_CHILD_KEYS = (
    TableColumn("id"),
    TableColumn("parent_id"),
    TableColumn("position", ColumnType.INTEGER),
    TableColumn("page_url"),
)
_SHARED_KEYS = (TableColumn("id"), TableColumn("site"), TableColumn("template"), TableColumn("url"), _WHEN)


class Assembly:
    """Add every page, then take the tables. They can be read until `close`.

    The pages of a template with a role wait until all are known, so that each thing can be one row. Any other page is
    a row as it is.
    """

    def __init__(self, find: Callable[[str], Target | None], fixes: Fixes | None = None) -> None:
        """Set up the assembly of items. `find` gives the stored page at a URL."""
        fixes = fixes or Fixes()
        self._renamed = fixes.table_name
        self.merged: Mapping[str, int] = {}  # by template: pages whose values are in the rows of others
        self.doubled: Mapping[str, int] = {}  # by template: rows with another's link and title, and other values
        self._find = find
        self._spool = Spool()
        self._drafts: dict[Path, TableBuilder] = {}
        self._across = AllSites(self._spool, fixes.taught)
        self._pages = PageIndex(self._spool)
        self._plan: TablePlan | None = None
        self._roles: dict[str, str | None] = {}

    def add(self, page: PageSource, data: Data) -> None:
        """Add a row to the table of the page's template, and one to a child table for each element of a list."""
        self._roles[page.template] = page.role
        if page.role:
            self._pages.add(page, data)
        else:
            self._add((page.template,), [page.id, page.url, page.fetched_at], data, page, {})

    def add_record(
        self, page: PageSource, record: Data, row_id: str, links: Mapping[str, Target], *, owns_url: bool = False
    ) -> None:
        """Add a record of a page's main list as a row of the template's own table.

        If it `owns_url`, that name is left to its link, and the page's address is `page_url`.
        """
        if owns_url and (page.template,) not in self._drafts:
            self._drafts[page.template,] = TableBuilder(
                self._spool, (TableColumn("id"), TableColumn("page_url"), _WHEN)
            )
        self._roles[page.template] = page.role
        if page.role == Role.LIST:  # equal records without a link are one only on two addresses of one page
            place = None if links else [first_page(page.url), row_id.removeprefix(page.id)]
            if self._spool.recall(name := f"record {digest([page.template, record, links, place])}"):
                return
            self._spool.remember(name, True)
        self._add((page.template,), [row_id, page.url, page.fetched_at], record, page, links)

    def share(
        self, page: PageSource, data: Data, row_id: str | None = None, links: Mapping[str, Target] | None = None
    ) -> None:
        """Offer a page, or with `links` a record, to the table across sites. There a list is one cell."""
        leads_to = None if links is None else [target.id for target in links.values()]
        self._across.offer(page, row_id or page.id, flatten(data), leads_to)

    def links(self, record: Data, page: PageSource) -> dict[str, Target]:
        """Return the other stored pages that a record's fields lead to."""
        urls = {field: text for field, text in record.items() if isinstance(text, str) and text.startswith("http")}
        urls.pop(LISTED_ON, None)  # those pages show the record; none is its own
        return {field: target for field, url in urls.items() if (target := self._row_at(url)) and target.id != page.id}

    def tables(self, *, raw: bool = False) -> list[TypedTable]:
        """Return the finished tables, the most important first."""
        plan = self._add_things()
        names, named = UniqueNames(), dict[Path, str]()
        tables = []
        if (shared := self._shared(plan)).count:
            tables.append(shared.finish(names.claim(ALL_SITES), "all templates", {}, parent=None, raw=raw))
        for path in sorted(self._drafts):
            wanted = (
                f"{named[path[:-1]]}__{slug(path[-1])}" if path[1:] else table_name(self._renamed(path[0]) or path[0])
            )
            named[path] = names.claim(wanted, MAX_NAME if wanted.isascii() else MAX_NAME // 2)
            if path[1:]:
                self._drafts[path[:-1]].forget_if_empty(path[-1])
        of_template = {path[0]: name for path, name in named.items() if not path[1:]}
        of_template |= {template: of_template[home] for template, home in plan.joined.items()}
        several_sites = len({path[0].rpartition("/")[0] for path in named}) > 1
        for path in in_order(self._drafts, self._roles, plan.parents):
            template, *lists = path
            title = ", ".join([template, *(other for other, home in plan.joined.items() if home == template)])
            title += f": {'.'.join(lists)}" if lists else ""
            parent = named.get(path[:-1]) or of_template.get(plan.parents.get(template, ""))
            table = self._drafts[path].finish(named[path], title, of_template, parent=parent, raw=raw)
            own = self._renamed(template)
            short = (
                short_name(own or template, lists, with_site=several_sites and not own) if self._roles[template] else ""
            )
            tables.append(replace(table, short_name=short))
        return tables

    def close(self) -> None:
        self._spool.close()

    def _add_things(self) -> TablePlan:
        plan = plan_for(self._pages, lambda url: (target := self._find(url)) and target.template)
        self._plan, rows = plan, Rows(self._pages, plan, self._spool)
        for path, page, data, parent_id, position in rows:
            if path[1:]:
                keys = [f"{parent_id}-{position}", parent_id, position, page.url]
                self._add(path, keys, data, page, self.links(data, page))
                continue
            if path not in self._drafts and path[0] in plan.parents:
                self._drafts[path] = TableBuilder(self._spool, (*_PAGE_KEYS, TableColumn("parent_id")))
            keys = [page.id, page.url, page.fetched_at, parent_id]
            self._add(path, keys[: len(self._drafts[path].keys) if path in self._drafts else -1], data, page, {})
        self.merged, self.doubled = rows.merged, rows.doubled
        return plan

    def _row_at(self, url: str) -> Target | None:
        """Return the row that stands for the page at a URL."""
        target = self._find(url)
        if target is None or self._plan is None or not (row := self._pages.row_of(target.url or url)):
            return target
        return None if target.template in self._plan.absorbed else Target(row, target.template, target.url)

    def _has_row(self, source: PageSource) -> bool:
        return self._pages.row_of(source.url) in (None, source.id)

    def _shared(self, plan: TablePlan) -> TableBuilder:
        draft = TableBuilder(self._spool, _SHARED_KEYS)
        for page, row_id, values in self._across.rows(plan.parents, self._has_row):
            keys = [row_id, site_of(page.url), page.template, page.url, page.fetched_at]
            draft.add(keys, values, {}, page)
        return draft

    def _add(
        self, path: Path, keys: Sequence[str | int | None], data: Data, page: PageSource, links: Mapping[str, Target]
    ) -> None:
        if path not in self._drafts:
            self._drafts[path] = TableBuilder(self._spool, _CHILD_KEYS if path[1:] else _PAGE_KEYS)
        values = {field: value for field, value in data.items() if not isinstance(value, list)}
        self._drafts[path].add(keys, values, links, page)
        for field, elements in data.items():
            for position, element in enumerate(elements if isinstance(elements, list) else (), 1):
                record = element if isinstance(element, Mapping) else {field: element}
                child_keys = [f"{keys[0]}-{position}", keys[0], position, page.url]
                self._add((*path, field), child_keys, record, page, self.links(record, page))
