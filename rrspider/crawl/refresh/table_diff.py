"""Says what each changed page does to the table of things, in which a thing is one row however many pages show it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from rrspider.crawl.refresh.diff import is_link, without_noise
from rrspider.crawl.refresh.known_pages import Item
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.items import id_of
from rrspider.extraction.templates import Role
from rrspider.extraction.templates.roles import is_listing, utility_of
from rrspider.extraction.things.pages import PageData, PageIndex, PageSource, digest
from rrspider.extraction.things.plan import PAGE, plan_for
from rrspider.extraction.things.rows import Record, Rows
from rrspider.extraction.things.spool import Spool
from rrspider.parsing.documents import Reader, Unreadable
from rrspider.parsing.urls import key_of, site_of
from rrspider.parsing.urls.modifiers import first_page
from rrspider.parsing.values.sameness import PLACEMENT
from rrspider.state import PageRow, State, Verdict

CACHED_PAGES = 4096
CACHED_SITES = 4

ADDED, REMOVED, CHANGED = "added", "removed", "changed"
WAYS = {"new": ADDED, "gone": REMOVED, "changed": CHANGED}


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
            document = self._state.pages.document(row, Reader())
        except Unreadable:
            return row, Role.THING
        return row, Role.UTILITY if utility_of(document) else Role.LIST if is_listing(document) else Role.THING


class Edit(NamedTuple):
    """A row of a list that was added, removed or changed."""

    way: str
    record: Record
    list: str  # the address of the whole list, or of the thing that it belongs to


class Effect(NamedTuple):
    """What one page's change does to the table."""

    has_row: bool  # the page is a row itself, and no copy or part of another's
    cells: dict[str, list[Any]]  # of that row: the old value and the new
    edits: list[Edit]


class TableDiff:
    def __init__(self, changes: Iterable[Item], state: State, roles: PageRoles, spool: Spool) -> None:
        """Index the pages of the sites that changed. `changes` is read several times."""
        self._roles = roles
        pages = PageIndex(spool)
        for site in sorted({site_of(change["url"]) for change in changes}):
            for row in state.pages.rows(Verdict.KEPT, site=site):
                for item in filter(is_page, state.pages.items(row.id) if roles.of_template(row) else ()):
                    pages.add(*self._page(item))
        for change in changes:
            if change["change"] == "gone" and is_page(change):
                pages.add(*self._page(change))
        plan = plan_for(pages, lambda url: row.template if (row := state.pages.find(key_of(url))) else None)
        self._rows = Rows(pages, plan, spool)
        self._shown_on: dict[tuple[str, str], set[str]] = defaultdict(set)  # by way and values: the pages' ids
        self._spool = spool
        for change in filter(is_page, changes):
            effect = self._effect(change)
            spool.remember(_name(change), effect)
            for edit in effect.edits:
                self._shown_on[edit.way, _values(edit)].add(change["id"])

    def effect(self, change: Item) -> Effect:
        """Return what a page's change does. A row that has only moved to another page of its list is no edit."""
        effect: Effect = self._spool.recall(_name(change))
        return effect._replace(edits=[edit for edit in effect.edits if not self._has_moved(edit, change["id"])])

    def _has_moved(self, edit: Edit, page: str) -> bool:
        back = {ADDED: REMOVED, REMOVED: ADDED}.get(edit.way, "")
        return bool(self._shown_on.get((back, _values(edit)), set()) - {page})

    def _effect(self, change: Item) -> Effect:
        page, diff, way = self._page(change), change.get("diff", {}), WAYS[change["change"]]
        owner, lists = self._rows.owner_of(page), self._rows.lists_of(page)
        edited = {name: {way: records} for name, records in lists.items()}
        if way == CHANGED and PAGE not in lists:
            edited = change.get("rows", {})
        address = first_page(key_of(owner.source.url)).rstrip("/")
        edits = [
            Edit(way, record, address)
            for name, ways in edited.items()
            for way, records in ways.items()
            for record in self._rows.records(page, owner, name, records)
        ]
        if way == CHANGED and PAGE in lists:  # it may only have repeated a change of its owner
            before = {**page.data, **{name: old for name, (old, _) in diff.items()}}
            (was,) = self._rows.records(page, owner, PAGE, [before])
            edits = [edit for edit in edits if edit.record.data != was.data]
        has_row = owner.source.id == page.source.id
        return Effect(has_row, {name: diff[name] for name in diff if has_row and name not in edited}, edits)

    def _page(self, item: Item) -> PageData:
        source = PageSource(
            item["id"], item["url"], item["fetched_at"], item["template"], role=self._roles.of(item["url"])
        )
        return PageData(source, item["data"])


def is_page(item: Item) -> bool:
    """Return whether the item is a whole page's, and not one record."""
    return bool(item["id"] == id_of(key_of(item["url"])))


def _values(edit: Edit) -> str:
    data = {name: value for name, value in edit.record.data.items() if name not in PLACEMENT}
    return digest([edit.list, sorted(map(without_noise, texts_of(data)))])


def _name(change: Item) -> str:
    """Return a name for a change. An outbox that was kept may have several of one page."""
    return f"effect {digest([change['id'], change['change'], change['fetched_at'], change.get('diff')])}"
