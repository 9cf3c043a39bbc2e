"""Opens a baseline for each item that a refresh is about to replace, add or remove."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from rrspider.crawl.refresh.baselines import Baseline, Baselines, Copy, EarlierCopies, Item, RecordIndex
from rrspider.crawl.refresh.catch_up import CatchUp, Outdated
from rrspider.crawl.refresh.diff import Comparison
from rrspider.crawl.refresh.visits import Visits
from rrspider.crawl.refresh.volatile_fields import VolatileFields
from rrspider.extraction import Extracted, Extractor, items_of
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.items import id_of
from rrspider.extraction.learning import GOOD_FIT
from rrspider.extraction.stored_page import StoredPage
from rrspider.parsing.documents import Document, Reader, Unreadable
from rrspider.parsing.urls import key_of
from rrspider.state import PageRow, State, Verdict

CACHED_PAGES = 16  # the records that move to a page come from a few others


@dataclass
class Tracker:
    """The old copy of a page is read again by today's wrapper, so that a wrapper that has learnt more is no change."""

    state: State
    visits: Visits
    reader: Reader
    extractor: Callable[[], Extractor]
    volatile_fields: VolatileFields
    records: bool
    started_at: float  # of the run

    def __post_init__(self) -> None:
        self.earlier = EarlierCopies(self.state.db)
        self._baselines = Baselines(self.state.db)
        self._index = RecordIndex(self.state.db)
        self._catch_up = CatchUp(self.state.db)

    def index(self, since: int, site: str | None = None) -> None:
        """Note where each record is, on the pages of run `since` and later."""
        if site is None:
            self._index.clear()
            self.earlier.drop_outdated()
        for row in self.state.pages.rows(site=site) if self.records else ():
            if row.run >= since and row.verdict in (Verdict.KEPT, Verdict.PENDING):
                self._put_in_index(row, self.state.pages.items(row.id))

    def page_read(self, extracted: Extracted, items: list[Item]) -> None:
        """Store the items of a page that was downloaded."""
        pages = self.state.pages
        row = pages.get(key_of(extracted.url))
        assert row is not None
        copy = self.earlier.pop(row.id)
        stored = _by_id(pages.items(row.id) if copy or row.verdict == Verdict.KEPT else [])
        new = _by_id(items)
        changed = _data(stored) != _data(new) and self._open(row, copy, stored, new, extracted)
        if copy:
            self.visits.add(row.id, copy.fetched_at, row.fetched_at, changed=changed)
        pages.settle(row.id, extracted.template, extracted.layout, items)
        self._put_in_index(row, items)

    def page_gone(self, row: PageRow) -> None:
        self.visits.add(row.id, row.fetched_at, time.time(), changed=True)
        again = self._read_stored(row)
        for item in self.state.pages.items(row.id):
            self._open_for_old(row, item, again.get(item["id"], item), None)
        self._put_in_index(row, [])
        self.state.pages.judge(row.id, Verdict.GONE)

    def page_rejected(self, row: PageRow) -> None:
        """Take back a page that this run has found, as if it had never been downloaded."""
        for item in self.state.pages.items(row.id):
            if (baseline := self._baselines.get(item["id"])) and baseline.item is None:
                self._baselines.drop(item["id"])
        self._put_in_index(row, [])
        self.state.pages.delete(row.id)

    def _open(
        self, row: PageRow, copy: Copy | None, stored: dict[str, Item], new: dict[str, Item], now: Extracted
    ) -> bool:
        """Open the page's baselines, and return whether it seems to have changed. `row` has the old layout still."""
        old, document = self._read_again(row, copy, now) if copy else (stored, None)
        old = stored if document is None else old
        if document is not None and (row.template, row.layout) != (now.template, now.layout):
            text = document.body.text()
            old = {key: _with_shown(item, new.get(key, item), text) for key, item in old.items()}
        if self._catch_up.outdated(row.id) == Outdated.EXTENDED:
            old = self._catch_up.completed(old, new, id_of(row.key))
        items_on = lru_cache(CACHED_PAGES)(self._items_on)
        for key in new.keys() - old.keys():
            self._open_for_new(row, new[key], items_on)
        for key, item in old.items():
            if key in new or key in stored:
                self._open_for_old(row, stored.get(key, item), item, new.get(key))
        comparison = Comparison(copy.fetched_at if copy else 0, row.fetched_at, self.volatile_fields.of(now.template))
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
            baseline.since = None if stored["id"] == id_of(row.key) else self.started_at
        baseline.is_open = True
        self._baselines.put(baseline)

    def _open_for_new(self, row: PageRow, item: Item, items_on: Callable[[str], dict[str, Item]]) -> None:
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

    def _read_again(self, row: PageRow, copy: Copy, now: Extracted) -> tuple[dict[str, Item], Document | None]:
        try:
            document = self.reader.read(copy.body, copy.url, copy.content_type)
            old = self.extractor().read(document, str(row.template), row.layout)
            if now.template != row.template:
                alike = self.extractor().read(document, now.template, now.layout)
                old = alike if alike.fit >= GOOD_FIT else old
        except (Unreadable, KeyError):  # under limits that were lowered since, or a template that is no more
            return {}, None
        return _by_id(items_of(old, copy.fetched_at, records=self.records)), document

    def _read_stored(self, row: PageRow) -> dict[str, Item]:
        try:
            document = StoredPage.of(row, self.state).document(self.reader)
            read = self.extractor().read(document, str(row.template), row.layout)
        except (Unreadable, KeyError):
            return {}
        return _by_id(items_of(read, row.fetched_at, records=self.records))

    def _items_on(self, key: str) -> dict[str, Item]:
        row = self.state.pages.get(key)
        return _by_id(self.state.pages.items(row.id) if row else [])

    def _put_in_index(self, row: PageRow, items: list[Item]) -> None:
        if self.records:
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


def _by_id(items: list[Item]) -> dict[str, Item]:
    return {item["id"]: item for item in items}


def _data(items: dict[str, Item]) -> dict[str, object]:
    return {key: item["data"] for key, item in items.items()}
