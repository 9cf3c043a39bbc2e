"""Looks up whether a stored page shows a thing, lists things or is a utility, and which things a record links to."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from rrspider.crawl.refresh.diff import is_link
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.stored_page import StoredPage
from rrspider.extraction.templates import Role
from rrspider.extraction.templates.roles import is_listing, utility_of
from rrspider.parsing.documents import Reader, Unreadable
from rrspider.parsing.urls import key_of
from rrspider.state import PageRow, State

CACHED_PAGES = 4096
CACHED_SITES = 4


class PageRoles:
    def __init__(self, state: State) -> None:
        self._state = state
        self._templates = lru_cache(CACHED_SITES)(self._load_templates)
        self._find = lru_cache(CACHED_PAGES)(self._load_page)

    def of(self, url: str) -> Role:
        found = self._find(key_of(url))
        return found[1] if found else Role.THING

    def of_template(self, row: PageRow) -> Role | None:
        """Return the role that a page has by its template. The templates `other` and `document` give none."""
        role = self._templates(row.site).get(row.template or "")
        return Role(role) if role else None

    def things_in(self, value: Any, page: str) -> list[PageRow]:
        """Return the stored pages of things that a value on this page links to, other than the page itself."""
        found = filter(None, (self._find(key_of(text)) for text in texts_of(value) if is_link(text)))
        return [row for row, role in found if role == Role.THING and row.key != key_of(page)]

    def _load_templates(self, site: str) -> dict[str, str | None]:
        return {name: stored.get("role") for name, stored in self._state.templates.load(site).items()}

    def _load_page(self, key: str) -> tuple[PageRow, Role] | None:
        row = self._state.pages.find(key)
        if row is None or row.template is None:
            return None
        if role := self.of_template(row):
            return row, role
        try:
            document = StoredPage.of(row, self._state).document(Reader())
        except Unreadable:
            return row, Role.THING
        return row, Role.UTILITY if utility_of(document) else Role.LIST if is_listing(document) else Role.THING
