"""Finds the record that each match of a selector belongs to.

A record of the wrapper is found on the page by the values that only it has. One of a taught list is an element.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise, takewhile
from statistics import median_low
from typing import Any

from rrspider.extraction.fixes.selectors import Element, Hit, attribute_of, tidy
from rrspider.parsing.documents import Document

_HOLDING_ATTRIBUTES = ("href", "src", "data-src", "title", "alt")

Holders = Sequence[dict[str, Any]] | Sequence[Hit]  # the records of a wrapper's list, or of a taught one
Anchors = dict[Element, Counter[int]]  # for an element: how many values of each record lie in it


def placed(hits: Sequence[Hit], holders: Holders, document: Document) -> list[list[Hit]]:
    """Return the hits of each record. One that lies in no record is left out."""
    records = [holder for holder in holders if isinstance(holder, dict)]
    if records:
        return _by_values(hits, records, document)
    return _by_elements(hits, [holder.element for holder in holders if isinstance(holder, Hit)])


def _by_elements(hits: Sequence[Hit], records: Sequence[Element]) -> list[list[Hit]]:
    """Return the hits of each record: its element and the siblings up to the next record, as a `dt` has its `dd`."""
    starts = set(records)
    owners = {part: number for number, record in enumerate(records) for part in run_of(record, starts)}
    found: list[list[Hit]] = [[] for _ in records]
    for hit in hits:
        chain = () if hit.element is None else (hit.element, *hit.element.iterancestors())
        if (number := next((owners[one] for one in chain if one in owners), None)) is not None:
            found[number].append(hit)
    return found


def run_of(record: Element | None, records: Container[Element]) -> list[Element]:
    """Return the record's element and the siblings that belong to it."""
    if record is None:
        return []
    return [record, *takewhile(lambda one: one not in records, record.itersiblings("*"))]


def _by_values(hits: Sequence[Hit], records: Sequence[dict[str, Any]], document: Document) -> list[list[Hit]]:
    elements = [hit.element for hit in hits if hit.element is not None]
    anchors = _anchors(elements[0].getroottree().getroot(), records, document) if elements else {}
    runs: dict[Element, _Runs] = {}
    found: list[list[tuple[int, Hit]]] = [[] for _ in records]
    for hit in hits:
        child, parent = None, hit.element
        while parent is not None and parent not in anchors:
            child, parent = parent, parent.getparent()
        if parent is None:
            continue
        if len(anchors[parent]) == 1:
            ((record, weight),) = _widest(parent, anchors).items()
            found[record].append((weight, hit))
        elif child is not None:
            if parent not in runs:
                runs[parent] = _Runs(parent, anchors)
            if (owner := runs[parent].owner(child)) is not None:
                found[owner].append((anchors[parent][owner], hit))
    return [_best_attested(candidates) for candidates in found]


def _best_attested(candidates: list[tuple[int, Hit]]) -> list[Hit]:
    """A record may show again in a side bar, with fewer of its values."""
    most = max((weight for weight, _ in candidates), default=0)
    return [hit for weight, hit in candidates if weight == most]


def _widest(element: Element, anchors: Anchors) -> Counter[int]:
    while (parent := element.getparent()) is not None and len(anchors[parent]) == 1:
        element = parent
    return anchors[element]


def _anchors(root: Element, records: Sequence[dict[str, Any]], document: Document) -> Anchors:
    owners: dict[str, set[int]] = defaultdict(set)
    for number, record in enumerate(records):
        for value in record.values():
            if isinstance(value, str):
                owners[value.partition("\n")[0]].add(number)
    unique = frozenset((text, min(numbers)) for text, numbers in owners.items() if text and len(numbers) == 1)
    known: dict[object, Anchors] = document.memo.setdefault("fixes.anchors", {})
    if (root, unique) not in known:
        known[root, unique] = _counted(root, dict(unique), document.base)
    return known[root, unique]


def _counted(root: Element, owners: dict[str, int], base: str) -> Anchors:
    anchors: Anchors = defaultdict(Counter)
    for element in root.iter("*"):
        for text in owners.keys() & _texts(element, base):
            for holder in (element, *element.iterancestors()):
                anchors[holder][owners[text]] += 1
    return dict(anchors)


def _texts(element: Element, base: str) -> Iterator[str]:
    yield tidy(element.text)
    yield from (tidy(child.tail) for child in element)
    if element.tag == "a" and len(element):
        yield tidy("".join(element.itertext()))
    yield from (attribute_of(element, name, base) for name in _HOLDING_ATTRIBUTES if name in element.attrib)


class _Runs:
    """Records that are runs of siblings, such as a `dt` and its `dd`."""

    def __init__(self, parent: Element, anchors: Anchors) -> None:
        self._children = list(parent.iterchildren("*"))
        self._places = {child: place for place, child in enumerate(self._children)}
        firsts: dict[int, int] = {}
        for place, child in enumerate(self._children):
            if len(anchors.get(child, ())) == 1:
                firsts.setdefault(next(iter(anchors[child])), place)
        self._starts = {place: record for record, place in firsts.items()}
        self._length = median_low([after - before for before, after in pairwise(self._starts)] or [1])

    def owner(self, child: Element) -> int | None:
        step = 1 if self._leads(child) else -1
        reach = (self._places[child] + step * distance for distance in range(1, self._length))
        return next((self._starts[place] for place in reach if place in self._starts), None)

    def _leads(self, child: Element) -> bool:
        """Return whether its kind stands before the first record's values, and not after the last one's."""
        if self._length == 1:
            return False
        first, last = next(iter(self._starts)), next(reversed(self._starts))
        before = self._children[max(first - self._length + 1, 0) : first]
        after = self._children[last + 1 : last + self._length]
        kind = child.tag, child.get("class")
        return kind in [(one.tag, one.get("class")) for one in before] and kind not in [
            (one.tag, one.get("class")) for one in after
        ]
