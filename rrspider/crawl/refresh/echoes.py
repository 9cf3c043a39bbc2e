"""Reduces a refresh's changes to one for each thing that changed: `-a changes=things`.

A change is an *echo*, and is left out, if it does nothing to the table of things, or if all that it does follows from
the changes of other pages' things.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from rrspider.crawl.refresh.changes import changed
from rrspider.crawl.refresh.diff import Comparison, differing_texts, is_link
from rrspider.crawl.refresh.known_pages import Item
from rrspider.crawl.refresh.table_diff import ADDED, CHANGED, REMOVED, Edit, PageRoles, TableDiff, is_page
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.templates import Role
from rrspider.extraction.things.pages import records_in
from rrspider.extraction.things.spool import Spool
from rrspider.parsing.urls import key_of, site_of
from rrspider.parsing.urls.modifiers import ancestors
from rrspider.parsing.values.kinds import find_price
from rrspider.state import State

_NUMBER = re.compile(r"\d+")


class Echoes:
    def __init__(self, changes: Iterable[Item], state: State, spool: Spool) -> None:
        """Index the changes of a refresh. `changes` is read several times."""
        self._pages = state.pages
        self._roles = PageRoles(state)
        self._table = TableDiff(changes, state, self._roles, spool)
        self._moved = self._find_moves(changes)  # the gone item, by the key of the page that it has moved to
        self._left = {key_of(item["url"]) for item in self._moved.values()}
        self._edited_lists: set[str] = set()  # what moves along such a list was pushed by a thing
        self._edits: set[tuple[str, str, str]] = set()  # the list, way and key of each
        self._teller: dict[tuple[str, str], str] = {}  # by way and key of a row: the page whose line tells of it
        self._note_things(filter(self._is_of_a_thing, changes))
        self._note_things(one for one in changes if self._is_of_a_thing(one) and not self._is_echo(one))
        for change in filter(is_page, changes):
            self._note_edits(change)

    def line_for(self, change: Item) -> Item | None:
        """Return what is told in place of the change, or None."""
        key = key_of(change["url"])
        if self._roles.of(key) == Role.UTILITY or (change["change"] == "gone" and key in self._left):
            return None
        if change["change"] == "new" and (old := self._moved.get(key)):
            comparison = Comparison()
            line = changed(change, comparison.diff(old["data"], change["data"]), comparison)
            return line | {"diff": line["diff"] | {"url": [old["url"], change["url"]]}}
        return None if self._is_echo(change) else change

    def _find_moves(self, changes: Iterable[Item]) -> dict[str, Item]:
        """Pair each new page with the one gone page of the same role that redirects to it."""
        gone = {key_of(one["url"]) for one in changes if one["change"] == "gone" and is_page(one)}
        targets = {}
        for key in (key_of(one["url"]) for one in changes if gone and one["change"] == "new" and is_page(one)):
            sources = gone.intersection(self._pages.sources_of(key))
            if len(sources) == 1 and self._roles.of(source := sources.pop()) == self._roles.of(key):
                targets[source] = key
        return {
            targets[key]: one for one in changes if one["change"] == "gone" and (key := key_of(one["url"])) in targets
        }

    def _is_of_a_thing(self, change: Item) -> bool:
        return is_page(change) and self._roles.of(change["url"]) == Role.THING

    def _note_things(self, changes: Iterable[Item]) -> None:
        things: dict[str, set[int]] = {}  # by the key of a changed thing's page: the hashes of what came or went
        by_title: dict[tuple[str, str], str] = {}  # the keys of those whose title has come or gone, by site and title
        by_site: dict[str, set[int]] = {}
        for change in changes:
            key, diff = key_of(change["url"]), change.get("diff")
            texts = texts_of(change["data"]) if diff is None else differing_texts(list(diff.values()))
            things.setdefault(key, set()).update(map(hash, texts))
            by_site.setdefault(site_of(key), set()).update(things[key])
            titles = [change["data"].get("title")] if diff is None else diff.get("title", [])
            by_title |= {(site_of(key), title): key for title in texts_of(titles)}
        self._things, self._titles, self._sites = things, by_title, by_site

    def _note_edits(self, change: Item) -> None:
        effect = self._table.effect(change)
        for edit in effect.edits:
            if self._names_a_thing(edit.record.data, change):
                self._edited_lists.add(edit.list)
            elif not edit.record.is_linked or self._is_of_a_thing(change):
                self._teller.setdefault((edit.way, edit.record.key), change["id"])
                if effect.cells:  # a line that is told in any case comes first
                    self._teller[edit.way, edit.record.key] = change["id"]
            self._edits.add((edit.list, edit.way, edit.record.key))
            if edit.way != CHANGED and not self._roles.things_in(edit.record.data, change["url"]):
                self._sites.setdefault(site_of(change["url"]), set())  # its lists' counts change with it

    def _is_echo(self, change: Item) -> bool:
        url, is_list = change["url"], self._roles.of(change["url"]) == Role.LIST
        if not is_page(change):
            return self._names_a_thing(change["data"], change) and not self._has_own_price(change["data"], url)
        effect = self._table.effect(change)
        if effect.has_row and change["change"] != "changed" and not (is_list and records_in(change["data"])):
            return False
        rests = self._rows_without_titles(change)
        edits = [one for one in effect.edits if one.way != CHANGED or _texts(one.record.data) not in rests]
        return all(self._is_echoed_edit(edit, change) for edit in edits) and all(
            self._is_echoed_value(old, new, change, is_list) for old, new in effect.cells.values()
        )

    def _rows_without_titles(self, change: Item) -> set[frozenset[str]]:
        """Return what is left of each former row that had a changed thing's title, as a letter of an index has."""
        site, before = site_of(change["url"]), {name: old for name, (old, _) in change.get("diff", {}).items()}
        rows = (_texts(record) for records in records_in(before).values() for record in records)
        return {row - titles for row in rows if (titles := {text for text in row if (site, text) in self._titles})}

    def _is_echoed_edit(self, edit: Edit, change: Item) -> bool:
        """Return whether the row is that of a changed thing, was pushed along by one, or is told by another line."""
        record, url = edit.record, change["url"]
        if self._teller.get((edit.way, record.key), change["id"]) != change["id"]:
            return True
        if self._names_a_thing(record.data, change):
            return edit.way != CHANGED or not self._has_own_price(record.data, url)
        if edit.way == CHANGED or not self._roles.things_in(record.data, url):
            return False
        if edit.way == REMOVED and (edit.list, ADDED, record.key) in self._edits:
            return True  # the page that has it now tells how it differs
        if edit.way == ADDED and (edit.list, REMOVED, record.key) in self._edits:
            return False  # it has moved, and changed on the way
        return edit.list in self._edited_lists or change["change"] != "changed"

    def _is_echoed_value(self, old: Any, new: Any, change: Item, is_list: bool) -> bool:
        """Return whether it is a changed thing's link, title or value, or on a list a count or a pager's link."""
        differing, key = differing_texts([[old, new]]), key_of(change["url"])
        if self._names_a_thing(differing, change):
            return len(differing) <= 2 or all(self._names_a_thing(one, change) or is_link(one) for one in differing)
        sources = [self._sites.get(site_of(key))] if is_list else list(map(self._things.get, ancestors(key)))
        if any(texts.issuperset(map(hash, differing)) for texts in sources if texts):
            return True
        if not is_list or site_of(key) not in self._sites or any(map(find_price, differing)):
            return False
        was, now = ({_NUMBER.sub("", text) for text in texts_of(value) if not is_link(text)} for value in (old, new))
        return was | {""} == now | {""}

    def _names_a_thing(self, value: Any, change: Item) -> bool:
        """Return whether the value has a link to another page's changed thing, or the title that it has or had."""
        own = change["diff"].get("title", []) if "diff" in change else []
        titled = (self._titles.get((site_of(change["url"]), text)) for text in texts_of(value) if text not in own)
        linked = (row.key for row in self._roles.things_in(value, change["url"]))
        return any(key in self._things and key != key_of(change["url"]) for key in (*titled, *linked))

    def _has_own_price(self, record: Item, url: str) -> bool:
        """Return whether the record has a price, and the pages of its things have none."""
        pages = [item["data"] for row in self._roles.things_in(record, url) for item in self._pages.items(row.id)]
        return bool(pages and _prices(record) and not _prices(pages))


def _texts(value: Any) -> frozenset[str]:
    return frozenset(texts_of(value))


def _prices(value: Any) -> set[str]:
    return set(filter(None, map(find_price, texts_of(value))))
