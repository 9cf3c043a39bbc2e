"""Where a page goes: out through a wrapper that reads it well, or into a batch to learn from."""

from __future__ import annotations

import re
from functools import cached_property
from math import log2
from typing import NamedTuple

from rrspider.extraction.batches import Batch, HeldPage
from rrspider.extraction.data_paths import Data, columns_of, paths_of
from rrspider.extraction.history import Past
from rrspider.extraction.registry import RECENT_LAYOUTS, Site
from rrspider.extraction.template import DOCUMENT, OTHER, Layout, Template
from rrspider.extraction.templates import ALIKE
from rrspider.extraction.ungrouped import endpoint_name
from rrspider.parsing.documents import Document
from rrspider.wrapper import Reading

FIRM = 5  # a wrapper learnt on fewer pages takes too much for constant, whether or not a page surprises it
SETTLED = 15  # samples, until which a new design is learnt again as often as its pages call for it
FREE_RELEARNINGS = 3  # and one more each time that a layout's pages double, so relearning costs less and less a page
GARBLED = 3  # fields that have moved: a wrapper stretched over such a page would find them again under new names
EXACT = 0.99  # a fit below it means that something on the page has moved
POOR = 0.5  # a fit below it is worth relearning for

MOST = 0.5
SURVIVING = 0.3  # a page that keeps this share of its values is about the same thing; by chance it keeps fewer
PROBES = 12  # values of one column to look for
SHORTEST = 3  # a shorter value, such as "4", is somewhere on any page

_NUMBER = re.compile(r"\d[\d.,]*")


class Read(NamedTuple):
    template: Template
    layout: Layout
    reading: Reading


def route(page: HeldPage, site: Site) -> Read | Batch | str:
    """Return the page's reading or the batch that it waits in.

    A batch may be a new one. A text names a loose template.
    """
    if page.document.kind == "json":
        return endpoint_name(page.document, site.templates, page.past.template if page.past else None)
    if page.document.kind != "html":
        return DOCUMENT
    if page.past and (template := site.templates.get(page.past.template)):
        if template.loose:
            return OTHER
        if found := _revisit(page, site, template):
            return found
    nearest = site.nearest(page.sketch)
    return enter(page, site, nearest) if isinstance(nearest, Template) else nearest or Batch(site.name)


def enter(page: HeldPage, site: Site, template: Template) -> Read | Batch:
    """Route a page that is new to the template."""
    return _unless_in_doubt(page, site, _best_read(page, template), verified=False)


def _best_read(page: HeldPage, template: Template) -> Read:
    """Read a page by the latest layout that takes it without surprise, or else by the one that it fits best."""
    layouts = template.layouts[: -RECENT_LAYOUTS - 1 : -1]
    if len(layouts) > 1:
        layouts = [layout for layout in layouts if layout.profile.affinity(page.sketch) >= ALIKE] or layouts
    reads = []
    for layout in layouts:
        reads.append(Read(template, layout, layout.model.read(page.document)))
        if not _is_strained(reads[-1].reading):
            return reads[-1]
    return max(reads, key=lambda read: read.reading.fit)


def may_relearn(layout: Layout) -> bool:
    return is_settling(layout) or layout.lessons < FREE_RELEARNINGS + log2(1 + layout.pages / FIRM)


def is_settling(layout: Layout) -> bool:
    """Return whether a layout is a redesign known from only a few pages: on a slow site they come one at a time."""
    return layout.number > 0 and len(layout.samples) < SETTLED


def is_crossing(page: HeldPage, layout: Layout) -> bool:
    """Return whether the page was last read by an earlier design."""
    return page.past is not None and page.past.layout is not None and page.past.layout < layout.number


def _revisit(page: HeldPage, site: Site, template: Template) -> Read | Batch | None:
    """Route a page that was read before.

    A page stays in its template, through a redesign too. None if it has become another kind of page.
    """
    assert page.past
    own = template.layout(page.past.layout)
    if not page.redesigned:
        own.revisits += 1
    unlike: Drift | None = None
    successor: Layout | None = None  # a later design that reads most of the page
    for layout in dict.fromkeys([*template.layouts[own.number + 1 :][::-1][:RECENT_LAYOUTS], own, *template.layouts]):
        alike = layout.profile.affinity(page.sketch) >= ALIKE
        if not alike and layout.number < own.number:
            continue
        reading = layout.model.read(page.document)
        before = _sought(page.past, template, reading)
        if alike and reading.data == before:
            return _unless_in_doubt(page, site, Read(template, layout, reading), verified=True)
        drift = Drift(before, reading.data, page.document)
        moved = set(drift.displaced(strained=not alike or _is_strained(reading)))
        is_later = layout.number > own.number
        if layout is not own and drift.agrees and (is_later or not _is_strained(reading)):
            moved &= dict(paths_of(layout.model.fields)).keys()  # that design has no place for the others
            successor = successor or (layout if is_later else None)
        displaced = bool(moved)
        if alike and not displaced:
            if layout is own and drift.shifted and len(own.samples) >= FIRM and may_relearn(own):
                page.redesigned = page.misread = False
                return site.doubts_about(own) or Batch(site.name, template, own)  # the next pages will tell
            return _unless_in_doubt(page, site, Read(template, layout, reading), verified=drift.agrees)
        if layout is own:
            page.misread = displaced or not drift.agrees
            page.garbled = len(moved) >= GARBLED
            unlike = None if alike else drift
    if successor and page.misread:
        own = successor  # the old wrapper must not be stretched over the new design
    elif unlike and not unlike.survives:
        return None
    page.redesigned = True
    return site.doubts_about(own) or Batch(site.name, template, own)


def _sought(past: Past, template: Template, reading: Reading) -> Data:
    """Return the values to look for on a page. Something new on it may be a lost field that is back."""
    refilled = any(reading.data.get(name) and not past.data.get(name) for name in template.lost)
    if not refilled and (not template.lost or not reading.surprised or past.surprised):
        return past.data
    return past.data | {name: old for name, old in past.last_good.items() if name in template.lost}


def _unless_in_doubt(page: HeldPage, site: Site, read: Read, *, verified: bool) -> Read | Batch:
    """Return the reading, or a batch if it is in doubt.

    `verified`: the values are those that the page gave before, so no redesign can have muddled them.
    """
    template, layout, reading = read
    page.redesigned = page.misread = False
    doubts = site.doubts_about(layout)
    if doubts and doubts.profile.pages and not verified:
        return doubts
    young = len(layout.samples) < FIRM and page.key not in layout.samples
    unsure = young or reading.surprised or reading.fit < POOR
    past = page.past
    as_before = past is not None and past.data == reading.data and (past.surprised or not reading.surprised)
    if unsure and not as_before and may_relearn(layout):
        return doubts or Batch(site.name, template, layout)
    return read


def _is_strained(reading: Reading) -> bool:
    return reading.surprised or reading.fit < EXACT


class Drift:
    """Tells a changed value from a changed design, by what a page gave before.

    When a value changes, the old one leaves the page. When the design changes, it stays, and the wrapper misses it or
    files it under another name.
    """

    def __init__(self, before: Data, now: Data, document: Document) -> None:
        self._old = _probes(before)
        self._before = {path: set(values) for path, values in columns_of(before).items()}
        self._new = {path: set(values) for path, values in columns_of(now).items()}
        self._document = document
        self._changed = [path for path, old in self._old.items() if not _mostly_in(old, self._new.get(path, set()))]

    @property
    def agrees(self) -> bool:
        """Whether most fields have the values that they had."""
        return len(self._changed) < MOST * len(self._old)

    @property
    def survives(self) -> bool:
        """Whether the page still shows a good part of what it did, wherever that is now."""
        gone = sum(not self._on_page(self._old[path]) for path in self._changed)
        return len(self._old) - gone >= SURVIVING * len(self._old) > 0

    def displaced(self, *, strained: bool) -> list[str]:
        """Return the fields whose values are still there, but not where the wrapper looks.

        `strained`: the page did not fit its wrapper exactly. On one that does, values may change places for good
        reasons: a price becomes the former price, the latest post the second latest.
        """
        return [path for path in self._changed if self._is_displaced(path, strained)]

    @property
    def shifted(self) -> bool:
        """Whether a field has given up its value for another's. That is news on one page, and a redesign on most."""
        return any(self._taker(path) in self._changed for path in self._changed)

    def _is_displaced(self, path: str, strained: bool) -> bool:
        old, new = self._old[path], self._new.get(path)
        if (other := self._taker(path)) in self._changed and self._taker(other) == path:
            return True  # the two have traded places
        if new and (not strained or (_same_numbers(old, new) and not self._takes_over(path))):
            return False
        if taker := self._taker(path):
            return strained or not _same_numbers(old, self._before.get(taker, set()))
        read_elsewhere = any(_mostly_in(old, values) for values in self._new.values())
        return strained and not read_elsewhere and self._on_page(old)

    def _taker(self, path: str) -> str | None:
        """Return the field that has newly come to hold this one's values."""
        old = self._old[path]
        for other, values in self._new.items():
            if _mostly_in(old, values) and not _mostly_in(old, self._before.get(other, set())):
                return other
        return None

    def _takes_over(self, path: str) -> bool:
        return any(self._taker(other) == path for other in self._changed)

    def _on_page(self, values: list[str]) -> bool:
        return sum(_squeezed(value) in self._page for value in values) >= MOST * len(values)

    @cached_property
    def _page(self) -> str:
        return _squeezed(self._document.body.text())


def _probes(data: Data) -> dict[str, list[str]]:
    columns = {
        path: [value for value in dict.fromkeys(values) if len(value) >= SHORTEST][:PROBES]
        for path, values in columns_of(data).items()
    }
    return {path: values for path, values in columns.items() if values}


def _mostly_in(values: list[str], others: set[str]) -> bool:
    return sum(value in others for value in values) >= MOST * len(values)


def _same_numbers(values: list[str], others: set[str]) -> bool:
    """Return whether both are the same words around some numbers, as two prices are."""
    wordings = {_NUMBER.sub("0", value) for value in others}
    return any("0" in (wording := _NUMBER.sub("0", value)) and wording in wordings for value in values)


def _squeezed(text: str) -> str:
    return "".join(text.split())
