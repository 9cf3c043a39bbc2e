"""Joins the successive states of a list into one page that has all their rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

from lxml import html
from lxml.html import HtmlElement

from rrspider.parsing.controls.forms import parse_html
from rrspider.parsing.controls.paging_labels import is_next

MIN_NEW_SHARE = 0.5  # of a load's new text, which its list must hold
MIN_LOST_SHARE = 0.2  # of a row's text: with less gone, the row was only changed
MAX_NOTICE = 200  # characters of a load without rows that only says "no more results"
MIN_NEW_TEXT = 12  # characters; fewer are a counter or a spinner

_TEXTS = ".//text()[not(parent::script or parent::style)] | .//a/@href | .//img/@src"
_CONTROLS = ".//button | .//a[starts-with(@href, 'javascript:') or @href='#'] | .//input[@type='submit']"

Key = tuple[str, ...]


class Shape(NamedTuple):
    """What the rows of one list have in common, from one load to the next."""

    parent: str
    row: str
    inner: frozenset[str]
    classes: str  # of the parent

    def is_like(self, other: Shape) -> bool:
        return self.row == other.row and 2 * len(self.inner & other.inner) >= len(self.inner | other.inner)


class JoinedPage:
    """A list that grows needs no joining. One that drops rows, by paging or by recycling them, gets them back."""

    def __init__(self, first: str) -> None:
        self.size = len(first)  # about that of `html`
        self._html = first
        self._latest = parse_html(first)
        self._seen = set(_texts(self._latest))
        self._list: HtmlElement | None = None  # in the page that collects the rows, from the first loss on
        self._shapes: list[Shape] = []
        self._rows: list[Key] = []  # those of the latest load
        self._all_rows: set[Key] = set()
        self.is_broken = False  # a load replaced the page with one that has no list in common with it

    def add(self, text: str, *, overlaps: bool) -> bool:
        """Take in the next load, and return whether it has anything new. With `overlaps` it may repeat any row."""
        page = parse_html(text)
        fresh = set(_texts(page)) - self._seen
        if self._list is None and not self._find_list(page, fresh):
            return self._grow(page, text, fresh)
        found, held = _best_list(page, self._shapes, fresh)
        rows = [] if found is None else [row for row in _children(found) if not _is_pager(row)]
        keys = list(map(_key, rows))
        if self._all_rows.issuperset(keys) or (fresh and not held):
            self.is_broken = _length(fresh) > MAX_NOTICE
            return False
        if overlaps:
            self._append([row for row, key in zip(rows, keys, strict=True) if key not in self._all_rows])
        else:  # a header or a total is on every page. Rows that are alike elsewhere are different rows.
            start, end = _shared(self._rows, keys), _shared(self._rows[::-1], keys[::-1])
            self._append(rows[start : len(rows) - end], before=end)
        self._rows, self._seen = keys, self._seen | fresh
        self._all_rows.update(keys)
        return True

    @property
    def html(self) -> str:
        if self._list is None:
            return self._html
        text: str = html.tostring(self._list.getroottree(), encoding="unicode")
        return text

    def _grow(self, page: HtmlElement, text: str, fresh: set[str]) -> bool:
        if _length(fresh) < MIN_NEW_TEXT:
            return False
        if _length(set(_texts(self._latest)) - set(_texts(page))) > max(
            MIN_NEW_SHARE * _length(fresh), 4 * MIN_NEW_TEXT
        ):
            self.is_broken = True
            return False
        self._html, self._latest, self._seen, self.size = text, page, self._seen | fresh, len(text)
        return True

    def _find_list(self, page: HtmlElement, fresh: set[str]) -> bool:
        """Look in the latest load for a list that has lost rows, and that has the new text in this one."""
        gone = set(_texts(self._latest)) - set(_texts(page))
        if not gone or not fresh:
            return False
        losers = []
        for element, shapes, rows in _lists(self._latest):
            lost = [loss for row in rows if (loss := _held(row, gone)) > MIN_LOST_SHARE * _length(set(_texts(row)))]
            if lost:
                losers.append((len(lost) * sum(lost), element, shapes))
        for _, element, shapes in sorted(losers, key=lambda loser: -loser[0]):
            if _best_list(page, shapes, fresh)[1] >= MIN_NEW_SHARE * _length(fresh):
                self._list, self._shapes = element, shapes
                for pager in filter(_is_pager, _children(element)):
                    pager.drop_tree()
                self._rows = list(map(_key, _children(element)))
                self._all_rows = set(self._rows)
                return True
        return False

    def _append(self, rows: list[HtmlElement], before: int = 0) -> None:
        assert self._list is not None
        place = self._list.index(_children(self._list)[-before]) if before else len(self._list)
        self._list[place:place] = list(map(deepcopy, rows))
        self.size += sum(len(html.tostring(row)) for row in rows)


def _texts(element: HtmlElement) -> list[str]:
    texts = (" ".join(text.split()) for text in element.xpath(_TEXTS, smart_strings=False))
    return [text for text in texts if text and not text.startswith("javascript:")]


def _key(row: HtmlElement) -> Key:
    return tuple(_texts(row))


def _length(texts: set[str]) -> int:
    return sum(map(len, texts))


def _held(element: HtmlElement, texts: set[str]) -> int:
    return _length(texts.intersection(_texts(element)))


def _children(element: HtmlElement) -> list[HtmlElement]:
    return [child for child in element if isinstance(child.tag, str) and child.tag not in ("script", "style")]


def _shape(row: HtmlElement) -> Shape:
    inner = (one.tag for child in _children(row) for one in (child, *_children(child)))
    return Shape(row.getparent().tag, row.tag, frozenset(inner), row.getparent().get("class", ""))


def _lists(page: HtmlElement) -> Iterator[tuple[HtmlElement, list[Shape], list[HtmlElement]]]:
    """Yield each element with several children of one shape, the shapes that it repeats, and those children."""
    for element in page.iter("*"):
        if len(element) > 1 and element.tag not in ("tr", "select", "head", "svg"):
            shapes = {child: _shape(child) for child in _children(element)}
            if repeated := [shape for shape, count in Counter(shapes.values()).items() if count > 1]:
                yield element, repeated, [child for child, shape in shapes.items() if shape in repeated]


def _best_list(page: HtmlElement, shapes: list[Shape], fresh: set[str]) -> tuple[HtmlElement | None, int]:
    """Return the element whose rows of about these shapes have the most new text, and the length of that text."""
    held: dict[HtmlElement, set[str]] = {}
    for row in page.iter(*{shape.row for shape in shapes}):
        if row.getparent().tag == shapes[0].parent and any(map(_shape(row).is_like, shapes)):
            held.setdefault(row.getparent(), set()).update(fresh.intersection(_texts(row)))
    namesakes = [one for one in held if one.get("class", "") == shapes[0].classes != ""]
    best = max(namesakes or held, key=lambda element: _length(held[element]), default=None)
    return best, _length(held.get(best, set()))


def _is_pager(row: HtmlElement) -> bool:
    """Return whether a row is a grid's own pager: controls that say little but numbers."""
    controls = row.xpath(_CONTROLS)
    labels = [control.text_content().strip() or control.get("value", "") for control in controls]
    if not any(label.isdigit() or is_next(label) for label in labels):
        return any("Page$" in control.get("href", "") for control in controls)
    return len(_children(row)) < 2 or all(len(text) < 4 or text in labels for text in _texts(row))


def _shared(earlier: list[Key], keys: list[Key]) -> int:
    """Return how many rows both start with, of those that a page has only once."""
    pairs = enumerate(zip(earlier, keys, strict=False))
    return next((n for n, (one, other) in pairs if one != other or earlier.count(one) > 1), 0)
