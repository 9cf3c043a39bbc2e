"""From pages' nested data to a set of linked tables."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rrspider.export.all_sites import AllSites
from rrspider.export.flat_csv import flatten
from rrspider.export.table import Column, Kind, Names, Source, Table, slug, table_name
from rrspider.export.table_builder import Draft, Spool, Target
from rrspider.parsing.urls import site_of

ALL_SITES = "all_sites"
MAX_NAME = 120  # characters; with deeply nested lists in a wide script, a longer one is no file name

Data = Mapping[str, Any]

_WHEN = Column("fetched_at", Kind.INSTANT)
_PAGE_KEYS = (Column("id"), Column("url"), _WHEN)
_CHILD_KEYS = (Column("id"), Column("parent_id"), Column("position", Kind.INTEGER), Column("page_url"))
_SHARED_KEYS = (Column("id"), Column("site"), Column("template"), Column("url"), _WHEN)


class Assembly:
    """Add every page, then take the tables. They can be read until `close`."""

    def __init__(self, find: Callable[[str], Target | None]) -> None:
        """`find` gives the stored page at a URL."""
        self._find = find
        self._spool = Spool()
        self._drafts: dict[tuple[str, ...], Draft] = {}  # by template and the path of a list in it
        self._across = AllSites(self._spool)

    def add(self, page: Source, data: Data, row_id: str | None = None, links: Mapping[str, Target] = {}) -> None:
        """A row in the page's template's table, and one in a child table for each element of a list."""
        self._add((page.template,), [row_id or page.id, page.url, page.fetched_at], data, page, links)

    def share(self, page: Source, data: Data, row_id: str | None = None, links: Mapping[str, Target] = {}) -> None:
        """Offer a row to the table across sites. There a list is one cell: another site may have a text for it."""
        self._across.offer(page, row_id or page.id, flatten(data), [target.id for target in links.values()])

    def links(self, record: Data, page: Source) -> dict[str, Target]:
        """The other stored pages that a record's fields lead to."""
        urls = {field: text for field, text in record.items() if isinstance(text, str) and text.startswith("http")}
        return {field: target for field, url in urls.items() if (target := self._find(url)) and target.id != page.id}

    def tables(self, *, raw: bool = False) -> list[Table]:
        names, named = Names(), dict[tuple[str, ...], str]()
        tables = []
        if (shared := self._shared()).count:
            tables.append(shared.finish(names.claim(ALL_SITES), "all templates", {}, parent=None, raw=raw))
        for path in sorted(self._drafts):
            wanted = f"{named[path[:-1]]}__{slug(path[-1])}" if path[1:] else table_name(path[0])
            named[path] = names.claim(wanted, MAX_NAME if wanted.isascii() else MAX_NAME // 2)
            if path[1:]:
                self._drafts[path[:-1]].forget_if_empty(path[-1])
        of_template = {path[0]: name for path, name in named.items() if not path[1:]}
        for path, name in named.items():
            title = f"{path[0]}: {'.'.join(path[1:])}" if path[1:] else path[0]
            tables.append(self._drafts[path].finish(name, title, of_template, parent=named.get(path[:-1]), raw=raw))
        return tables

    def close(self) -> None:
        self._spool.close()

    def _shared(self) -> Draft:
        draft = Draft(self._spool, _SHARED_KEYS)
        for page, row_id, values in self._across.rows():
            keys = [row_id, site_of(page.url), page.template, page.url, page.fetched_at]
            draft.add(keys, values, {}, template=page.template, language=page.language)
        return draft

    def _add(
        self, path: tuple[str, ...], keys: Sequence[str | int], data: Data, page: Source, links: Mapping[str, Target]
    ) -> None:
        if path not in self._drafts:
            self._drafts[path] = Draft(self._spool, _CHILD_KEYS if path[1:] else _PAGE_KEYS)
        values = {field: value for field, value in data.items() if not isinstance(value, list)}
        self._drafts[path].add(keys, values, links, template=page.template, language=page.language)
        for field, elements in data.items():
            for position, element in enumerate(elements if isinstance(elements, list) else (), 1):
                record = element if isinstance(element, Mapping) else {field: element}
                child_keys = [f"{keys[0]}-{position}", keys[0], position, page.url]
                self._add((*path, field), child_keys, record, page, self.links(record, page))
