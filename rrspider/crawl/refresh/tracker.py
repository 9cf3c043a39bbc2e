"""Opens a baseline for each item that a refresh is about to replace, add or remove."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from functools import lru_cache

from rrspider.crawl.refresh.baselines import Baseline, Baselines, RecordIndex
from rrspider.crawl.refresh.catch_up import CatchUp, Outdated
from rrspider.crawl.refresh.diff import Comparison
from rrspider.crawl.refresh.known_pages import Item, Items, KnownPages, by_id
from rrspider.crawl.refresh.visits import Visits
from rrspider.crawl.refresh.volatile_fields import VolatileFields
from rrspider.extraction import Extracted
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.items import id_of
from rrspider.extraction.template import GOOD_FIT
from rrspider.parsing.documents import Unreadable
from rrspider.parsing.urls import key_of
from rrspider.state import PageRow, Verdict
from rrspider.state.compression import unpack
from rrspider.state.pages import StoredPage

CACHED_PAGES = 16  # the records that move to a page come from a few others


class Tracker:
    """Reads a page's old copy again with today's wrapper, so that a wrapper that has learnt more is no change."""

    def __init__(self, known: KnownPages, visits: Visits, volatile_fields: VolatileFields) -> None:
        self._known = known
        self._state = state = known.state
        self._visits = visits
        self._volatile_fields = volatile_fields
        self._started_at = state.notes.get("latest")["started_at"]
        self._baselines = Baselines(state.db)
        self._index = RecordIndex(state.db)
        self._catch_up = CatchUp(state.db)

    def index(self, site: str | None = None) -> None:
        """Note where each record is, after a crawl or after a site's pages have come from Redis."""
        if site is None:
            self._index.clear()
            query = "DELETE FROM earlier WHERE (SELECT verdict FROM pages WHERE id = page) != ?"
            self._state.db.execute(query, (Verdict.PENDING,))
        for row in self._state.pages.rows(site=site) if self._known.records else ():
            if row.run >= self._known.since and row.verdict in (Verdict.KEPT, Verdict.PENDING):
                self._put_in_index(row, self._state.pages.items(row.id))

    def keep_copy(self, row: PageRow) -> None:
        """Keep a page's stored copy until the new one, which is about to replace it, has been read."""
        self._state.db.execute(
            "REPLACE INTO earlier SELECT page, ?, zstd, ?, ? FROM bodies WHERE page = ?",
            (row.url, row.headers.get("content-type"), row.fetched_at, row.id),
        )

    def page_read(self, extracted: Extracted, items: list[Item]) -> None:
        """Store the items of a page that was downloaded."""
        row = self._state.pages.get(key_of(extracted.url))
        assert row is not None
        query = "DELETE FROM earlier WHERE page = ? RETURNING url, zstd, type, fetched_at"
        url, packed, content_type, copied_at = self._state.db.execute(query, (row.id,)).fetchone() or ("", b"", None, 0)
        stored, new = self._known.stored_items(row) if packed or row.verdict == Verdict.KEPT else {}, by_id(items)
        changed = False
        if _data(stored) != _data(new):
            copy = StoredPage(url, unpack(packed), content_type) if packed else None
            old = self._read_again(row, copy, copied_at, extracted, new) if copy else None
            changed = self._open(row, stored if old is None else old, stored, new, extracted.template, copied_at)
        if packed:
            self._visits.add(row.id, copied_at, row.fetched_at, changed=changed)
        self._state.pages.settle(row.id, extracted.template, extracted.layout, items)
        self._put_in_index(row, items)

    def page_gone(self, row: PageRow) -> None:
        self._visits.add(row.id, row.fetched_at, time.time(), changed=True)
        again = self._read_again(row, self._state.pages.stored(row), row.fetched_at) or {}
        for key, item in self._known.stored_items(row).items():
            self._open_for_old(row, item, again.get(key, item), None)
        self._put_in_index(row, [])
        self._state.pages.judge(row.id, Verdict.GONE)

    def page_rejected(self, row: PageRow) -> None:
        """Take back a page that this run has found, as if it had never been downloaded."""
        for item in self._state.pages.items(row.id):
            if (baseline := self._baselines.get(item["id"])) and baseline.item is None:
                self._baselines.drop(item["id"])
        self._put_in_index(row, [])
        self._state.pages.delete(row.id)

    def _open(self, row: PageRow, old: Items, stored: Items, new: Items, template: str, copied_at: float) -> bool:
        """Open the page's baselines, and return whether it seems to have changed. `row` has the old layout still."""
        if self._catch_up.outdated(row.id) == Outdated.EXTENDED:
            old = self._catch_up.completed(old, new, id_of(row.key))
        items_on = lru_cache(CACHED_PAGES)(lambda key: self._known.stored_items(self._state.pages.get(key)))
        for key in new.keys() - old.keys():
            self._open_for_new(row, new[key], items_on)
        for key, item in old.items():
            if key in new or key in stored:
                self._open_for_old(row, stored.get(key, item), item, new.get(key))
        comparison = Comparison(copied_at, row.fetched_at, self._volatile_fields.of(template))
        return old.keys() != new.keys() or any(comparison.diff(old[key]["data"], new[key]["data"]) for key in new)

    def _open_for_old(self, row: PageRow, stored: Item, read_again: Item, new: Item | None) -> None:
        if new and new["data"] == stored["data"]:
            return
        baseline = self._baselines.get(stored["id"])
        if baseline is None or (new and _is_of_another_list(baseline, stored, row)):
            last = stored if new else stored | {"data": read_again["data"]}  # with today's fixes
            baseline, stored = Baseline(stored["id"], row.site, last, row.layout), last
        if baseline.item and baseline.item["template"] == stored["template"]:
            old, again = stored["data"], read_again["data"]
            learnt = {name: again.get(name) for name in old | again if (again.get(name) or "") != (old.get(name) or "")}
            baseline.item = baseline.item | {"data": baseline.item["data"] | learnt}
        if new:
            baseline.page = row.key
        else:
            baseline.since = None if stored["id"] == id_of(row.key) else self._started_at
        baseline.is_open = True
        self._baselines.put(baseline)

    def _open_for_new(self, row: PageRow, item: Item, items_on: Callable[[str], Items]) -> None:
        baseline = self._baselines.get(item["id"])
        if baseline is None:
            others = [items_on(key).get(item["id"]) for key in self._index.pages_with(item["id"]) if key != row.key]
            known = sorted(filter(None, others), key=lambda other: other["template"] != item["template"])
            baseline = Baseline(item["id"], row.site, known[0] if known else None)
        if baseline.item is None:
            baseline.page = row.key
        elif baseline.item["template"] == item["template"]:
            baseline.page, baseline.item = row.key, baseline.item | {"data": item["data"] | baseline.item["data"]}
        baseline.is_open = True
        self._baselines.put(baseline)

    def _read_again(
        self,
        row: PageRow,
        copy: StoredPage,
        at: float,
        now: Extracted | None = None,
        new: Mapping[str, Item] = {},
    ) -> Items | None:
        """Return the items of the old copy. If the page has another layout `now`, that one reads it too."""
        try:
            document = copy.document(self._known.reader)
            old = self._known.read(document, row)
            if now and now.template != row.template:
                alike = self._known.extractor().read(document, now.template, now.layout)
                old = alike if alike.fit >= GOOD_FIT else old
        except (Unreadable, KeyError):  # under limits that were lowered since, or a template that is no more
            return None
        items = self._known.items(old, at)
        if now and (row.template, row.layout) != (now.template, now.layout):
            text = document.body.text()
            return {key: _with_shown(item, new.get(key, item), text) for key, item in items.items()}
        return items

    def _put_in_index(self, row: PageRow, items: list[Item]) -> None:
        if self._known.records:
            ids = [item["id"] for item in items]
            self._index.put(row.id, ids, listed=ids != [id_of(row.key)])


def _is_of_another_list(baseline: Baseline, stored: Item, row: PageRow) -> bool:
    """Return whether the baseline is from another kind of list, on which the record has not changed."""
    other_kind = baseline.item is not None and baseline.item["template"] != stored["template"]
    return other_kind and stored["id"] != id_of(row.key) and not (baseline.is_open and baseline.page)


def _with_shown(old: Item, new: Item, text: str) -> Item:
    """Return the old item with the values that its page showed, and that only the new layout's wrapper reads."""
    gained = {name: value for name, value in new["data"].items() if value and not old["data"].get(name)}
    known = set(texts_of(old["data"]))
    shown = {
        name: value for name, value in gained.items() if all(one in known or one in text for one in texts_of(value))
    }
    return old | {"data": old["data"] | shown}


def _data(items: Items) -> dict[str, object]:
    return {key: item["data"] for key, item in items.items()}
