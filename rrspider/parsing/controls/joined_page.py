"""Joins the successive states of a list into one page that has all their rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rrspider.parsing.controls.paging_labels import is_next
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.documents.empty_pages import SHELL_HTML
from rrspider.parsing.documents.writer import element_html, page_html

MIN_NEW_SHARE = 0.5  # of a load's new text, which its list must hold
MIN_LOST_SHARE = 0.2  # of a row's text: with less gone, the row was only changed
MAX_NOTICE = 200  # characters of a load without rows that only says "no more results"
MIN_NEW_TEXT = 12  # characters; fewer are a counter or a spinner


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

    def __init__(self, first: Document) -> None:
        self.size = len(first.html)  # about that of `html`
        self.is_broken = False  # a load replaced the page with one that has no list in common with it
        self._latest = first  # while it only grows; from the first loss on, the page that collects the rows
        self._seen = set(_texts(first.body))
        self._list: Node | None = None  # in that page
        self._joined: list[Node | str] = []  # its children
        self._shapes: list[Shape] = []
        self._rows: list[Key] = []  # those of the latest load
        self._all_rows: set[Key] = set()

    def add(self, page: Document, *, overlaps: bool) -> bool:
        """Take in the next load, and return whether it has anything new. With `overlaps` it may repeat any row."""
        texts = set(_texts(page.body))
        fresh = texts - self._seen
        if self._list is None:
            gone = set(_texts(self._latest.body)) - texts
            if not (gone and fresh and self._find_list(page, fresh, gone)):
                return self._grow(page, fresh, gone)
        found, held = _best_list(page, self._shapes, fresh)
        rows = [row for row in found.child_elements if not _is_pager(row)] if found else []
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
            return str(self._latest.memo.get(SHELL_HTML, self._latest.html))
        return page_html(self._latest, {self._list: self._joined})

    def _grow(self, page: Document, fresh: set[str], gone: set[str]) -> bool:
        if _length(fresh) < MIN_NEW_TEXT:
            return False
        if _length(gone) > max(MIN_NEW_SHARE * _length(fresh), 4 * MIN_NEW_TEXT):
            self.is_broken = True
            return False
        self._latest, self._seen, self.size = page, self._seen | fresh, len(page.html)
        return True

    def _find_list(self, page: Document, fresh: set[str], gone: set[str]) -> bool:
        """Look in the latest load for a list that has lost rows, and that has the new text in this one."""
        losers = []
        for node, shapes, rows in _lists(self._latest):
            lost = [loss for row in rows if (loss := _held(row, gone)) > MIN_LOST_SHARE * _length(set(_texts(row)))]
            if lost:
                losers.append((len(lost) * sum(lost), node, shapes))
        for _, node, shapes in sorted(losers, key=lambda loser: -loser[0]):
            if _best_list(page, shapes, fresh)[1] >= MIN_NEW_SHARE * _length(fresh):
                self._list, self._shapes = node, shapes
                self._joined = [one for one in node.children if isinstance(one, str) or not _is_pager(one)]
                self._rows = [_key(row) for row in self._joined if isinstance(row, Node)]
                self._all_rows = set(self._rows)
                return True
        return False

    def _append(self, rows: list[Node], before: int = 0) -> None:
        """Add rows, before so many of the last ones."""
        places = [place for place, child in enumerate(self._joined) if isinstance(child, Node)] if before else []
        place = places[-before] if before else len(self._joined)
        self._joined[place:place] = rows
        self.size += sum(len(element_html(row)) for row in rows)


def _texts(node: Node) -> Iterator[str]:
    """Yield the texts in an element, and where its links and images lead."""
    for one in node.elements():
        written = [child for child in one.children if isinstance(child, str)]
        if one.tag in ("a", "img"):
            written.append(one.attrs.get("href" if one.tag == "a" else "src", ""))
        yield from (text for each in written if (text := " ".join(each.split())) and not text.startswith("javascript:"))


def _key(row: Node) -> Key:
    return tuple(_texts(row))


def _length(texts: set[str]) -> int:
    return sum(map(len, texts))


def _held(node: Node, texts: set[str]) -> int:
    return _length(texts.intersection(_texts(node)))


def _shape(row: Node, parent: Node) -> Shape:
    inner = (one.tag for child in row.child_elements for one in (child, *child.child_elements))
    return Shape(parent.tag, row.tag, frozenset(inner), parent.attrs.get("class", ""))


def _lists(page: Document) -> Iterator[tuple[Node, list[Shape], list[Node]]]:
    """Yield each element with several children of one shape, the shapes that it repeats, and those children."""
    for node in page.body.elements():
        if len(node.children) > 1 and node.tag not in ("tr", "select"):
            shapes = [(child, _shape(child, node)) for child in node.child_elements]
            if repeated := [shape for shape, count in Counter(shape for _, shape in shapes).items() if count > 1]:
                yield node, repeated, [child for child, shape in shapes if shape in repeated]


def _best_list(page: Document, shapes: list[Shape], fresh: set[str]) -> tuple[Node | None, int]:
    """Return the element whose rows of about these shapes have the most new text, and the length of that text."""
    held: dict[Node, set[str]] = {}
    for node in page.body.elements():
        for row in node.child_elements if node.tag == shapes[0].parent else ():
            if any(map(_shape(row, node).is_like, shapes)):
                held.setdefault(node, set()).update(fresh.intersection(_texts(row)))
    namesakes = [one for one in held if one.attrs.get("class", "") == shapes[0].classes != ""]
    best = max(namesakes or held, key=lambda node: _length(held[node]), default=None)
    return best, _length(held[best]) if best else 0


def _is_pager(row: Node) -> bool:
    """Return whether a row is a grid's own pager: controls that say little but numbers."""
    controls = [one for one in row.elements() if one is not row and _is_control(one)]
    labels = [control.text() or control.attrs.get("value", "") for control in controls]
    if not any(label.isdigit() or is_next(label) for label in labels):
        return any("Page$" in control.attrs.get("href", "") for control in controls)
    return len(row.child_elements) < 2 or all(len(text) < 4 or text in labels for text in _texts(row))


def _is_control(node: Node) -> bool:
    href = node.attrs.get("href", "") if node.tag == "a" else ""
    return node.tag == "button" or node.attrs.get("type") == "submit" or href == "#" or href.startswith("javascript:")


def _shared(earlier: list[Key], keys: list[Key]) -> int:
    """Return how many rows both start with, of those that a page has only once."""
    pairs = enumerate(zip(earlier, keys, strict=False))
    return next((n for n, (one, other) in pairs if one != other or earlier.count(one) > 1), 0)
