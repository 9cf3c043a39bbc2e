"""Reduces a refresh's changes to one for each thing that changed: `-a changes=things`.

A change is an *echo*, and is left out, if all that it says follows from the changes of other pages' things.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from rrspider.crawl.refresh.baselines import Item
from rrspider.crawl.refresh.changes import changed
from rrspider.crawl.refresh.diff import Comparison, is_link
from rrspider.crawl.refresh.page_roles import PageRoles
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.items import id_of
from rrspider.extraction.templates import Role
from rrspider.parsing.urls import key_of, site_of
from rrspider.parsing.urls.modifiers import ancestors, first_page
from rrspider.parsing.values.kinds import find_price
from rrspider.state import State

_NUMBER = re.compile(r"\d+")


class Things:
    def __init__(self, changes: Iterable[Item], state: State) -> None:
        """`changes` is read several times."""
        self._pages = state.pages
        self._roles = PageRoles(state)
        self._moved = self._find_moves(changes)  # the gone item, by the key of the page that it has moved to
        self._left = {key_of(item["url"]) for item in self._moved.values()}
        self._edited_lists: set[str] = set()  # first pages: what moves along such a list was pushed by a thing
        self._prices: dict[tuple[str, str, str], set[str]] = {}  # by list, "added" or "removed", and a record's thing
        self._note_things(filter(self._is_of_a_thing, changes))
        self._note_things(one for one in changes if self._is_of_a_thing(one) and not self._is_echo(one))
        for change in changes:
            self._note_lists(change)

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
        gone = {key_of(one["url"]) for one in changes if one["change"] == "gone" and _is_page(one)}
        targets = {}
        for key in (key_of(one["url"]) for one in changes if gone and one["change"] == "new" and _is_page(one)):
            sources = gone.intersection(self._pages.sources_of(key))
            if len(sources) == 1 and self._roles.of(source := sources.pop()) == self._roles.of(key):
                targets[source] = key
        return {
            targets[key]: one for one in changes if one["change"] == "gone" and (key := key_of(one["url"])) in targets
        }

    def _is_of_a_thing(self, change: Item) -> bool:
        return _is_page(change) and self._roles.of(change["url"]) == Role.THING

    def _note_things(self, changes: Iterable[Item]) -> None:
        things: dict[str, set[int]] = {}  # by the key of a changed thing's page: the hashes of its new values
        by_title: dict[tuple[str, str], str] = {}  # the keys of those whose title has come or gone, by site and title
        for change in changes:
            key, diff = key_of(change["url"]), change.get("diff")
            things.setdefault(key, set()).update(map(hash, _new_texts(change)))
            titles = [change["data"].get("title")] if diff is None else diff.get("title", [])
            by_title |= {(site_of(key), title): key for title in texts_of(titles)}
        self._things, self._titles, self._sites = things, by_title, set(map(site_of, things))

    def _note_lists(self, change: Item) -> None:
        url = change["url"]
        for rows in change.get("rows", {}).values():
            if self._names_a_thing(list(rows.values()), change):
                self._edited_lists.add(_list_of(url))
            for way in ("added", "removed"):
                for record in rows[way]:
                    for row in self._roles.things_in(record, url):
                        self._prices[_list_of(url), way, row.key] = _prices(record)

    def _is_echo(self, change: Item) -> bool:
        url, is_list = change["url"], self._roles.of(change["url"]) == Role.LIST
        if not _is_page(change):
            return self._names_a_thing(change["data"], change) and not self._has_own_price(change["data"], url)
        if change["change"] != "changed":
            records: list[Item] = max(filter(_is_records, change["data"].values()), key=len, default=[])
            return is_list and bool(records) and all(self._roles.things_in(record, url) for record in records)
        news = set(map(hash, _new_texts(change)))
        if news and any(news <= self._things.get(above, set()) for above in ancestors(key_of(url))):
            return True
        rows = change.get("rows", {})
        return all(
            self._are_echoes(rows[name], change) if name in rows else self._is_echoed_value(old, new, change, is_list)
            for name, (old, new) in change["diff"].items()
        )

    def _are_echoes(self, rows: dict[str, list[Item]], change: Item) -> bool:
        """Return whether each record is that of a changed thing, or has only moved along its list."""
        url, whole = change["url"], _list_of(change["url"])
        if not all(self._names_a_thing(one, change) and not self._has_own_price(one, url) for one in rows["changed"]):
            return False
        pushed = whole in self._edited_lists or self._names_a_thing([rows["added"], rows["removed"]], change)
        for way, back in (("added", "removed"), ("removed", "added")):
            for record in rows[way]:
                elsewhere = [self._prices.get((whole, back, row.key)) for row in self._roles.things_in(record, url)]
                has_moved = any(pushed if prices is None else prices == _prices(record) for prices in elsewhere)
                if not has_moved and not self._names_a_thing(record, change):
                    return False
        return True

    def _is_echoed_value(self, old: Any, new: Any, change: Item, is_list: bool) -> bool:
        """Return whether it is a link to a changed thing or its title, or on a list a count or a pager's link."""
        differing = sorted(set(texts_of(old)) ^ set(texts_of(new)))
        if self._names_a_thing(differing, change):
            return len(differing) <= 2 or all(self._names_a_thing(one, change) or is_link(one) for one in differing)
        if not is_list or site_of(change["url"]) not in self._sites or any(map(find_price, differing)):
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


def _is_page(change: Item) -> bool:
    """Return whether the item is a whole page's, and not one record."""
    return bool(change["id"] == id_of(key_of(change["url"])))


def _is_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _prices(value: Any) -> set[str]:
    return set(filter(None, map(find_price, texts_of(value))))


def _list_of(url: str) -> str:
    return first_page(key_of(url)).rstrip("/")


def _new_texts(change: Item) -> Iterator[str]:
    for old, new in change.get("diff", {}).values():
        yield from set(texts_of(new)) - set(texts_of(old))
