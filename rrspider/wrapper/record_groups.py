"""Finds groups of like elements wherever they stand, and gathers one group's elements into a single list.

A plus can only repeat siblings. The cards of a grid with rows, the posts of a nested thread and the entries of several
sections are no siblings, so they are moved into one element before the page is aligned.
"""

from __future__ import annotations

import copy
import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from rrspider.parsing.documents import Document, Node
from rrspider.parsing.visible.nodes import Copy, short_texts
from rrspider.wrapper.tokens import CONTROLS, RECORDS

GROUP = "group"  # names the heading that a record gets from its section
MAX_CLASSES = 4  # of an element, that may each make a group
MAX_HEADING = 80  # characters

_SERIAL = re.compile(r"\d{3}")

Trail = tuple[Node, ...]  # from the body down to an element


class Locator(NamedTuple):
    """Says which elements are in a group. An empty part matches any."""

    way: tuple[str, ...]  # the tags below the body, down to the element's own
    tag: str
    own_class: str = ""
    parent_class: str = ""

    def find(self, body: Node) -> list[Trail]:
        """Return the way to each element of the group, in the page's order."""
        trails: list[Trail] = [(body,)] if self.way else _trails_to(self.tag, (body,), [])
        for tag in self.way:
            trails = [(*above, one) for above in trails for one in _children(above[-1], tag)]
        return [trail for trail in trails if self._matches(trail)]

    def _matches(self, trail: Trail) -> bool:
        node = trail[-1]
        return (
            node.tag == self.tag
            and (not self.own_class or self.own_class in classes_in(node.attrs.get("class", "")))
            and (not self.parent_class or self.parent_class == _first_class(trail[-2]))
            and _has_parts(node)
        )


@lru_cache(16_384)
def classes_in(written: str) -> tuple[str, ...]:
    """Return the classes that are no serial numbers."""
    return tuple(name for name in written.split() if not _SERIAL.search(name))


def groups_in(body: Node) -> dict[Locator, list[Node]]:
    """Return the groups of two or more elements that are alike by their way from the body, by a class, or by both."""
    groups: dict[tuple[tuple[str, ...], str, str, str], list[Node]] = defaultdict(list)

    def visit(parent: Node, way: tuple[str, ...]) -> None:
        parent_class = _first_class(parent)
        for node in parent.children:
            if isinstance(node, Node) and (tag := node.tag) not in CONTROLS and _has_parts(node):
                own = (*way, tag)
                names = classes_in(node.attrs.get("class", ""))[:MAX_CLASSES]
                for name in names:
                    groups[own, tag, name, ""].append(node)
                if parent_class:
                    groups[own, tag, "", parent_class].append(node)
                groups[own, tag, "", ""].append(node)
                for name in names:
                    groups[(), tag, name, ""].append(node)
                visit(node, own)

    visit(body, ())
    return {Locator(*parts): nodes for parts, nodes in groups.items() if len(nodes) > 1}


def gathered(document: Document, locator: Locator) -> Document:
    """Return the page with the group's elements moved behind the rest, into one element. None stays in another."""
    trails = locator.find(document.body)
    records = {trail[-1] for trail in trails}
    holders = {node for trail in trails for node in trail[:-1]}

    def without_records(node: Node) -> Node:
        if node not in holders:
            return node
        kept = (child for child in node.children if isinstance(child, str) or child not in records)
        return Copy(node, [child if isinstance(child, str) else without_records(child) for child in kept])

    headings = _section_headings(trails, records, holders)
    moved = [
        Copy(trail[-1], [*without_records(trail[-1]).children, *heading], tag=_free_tag(trail[-1]))
        for trail, heading in zip(trails, headings, strict=True)
    ]
    page = copy.copy(document)
    holder = trails[0][-2] if trails else document.body
    rest = Copy(document.body, without_records(document.body).children, {}, "div")
    page.body = Copy(document.body, [rest, Copy(holder, moved, {"class": holder.attrs.get("class", "")}, RECORDS)])
    return page


def _section_headings(trails: list[Trail], records: set[Node], holders: set[Node]) -> list[list[Node]]:
    """Return for each record the heading that it stands under, if the records stand under several."""
    if not trails:
        return []
    common = next((n for n, nodes in enumerate(zip(*trails, strict=False)) if len(set(nodes)) > 1), len(trails[0]) - 1)
    found: dict[Node, Node | None] = {}
    heading: Node | None = None

    def visit(parent: Node, is_section: bool) -> None:
        nonlocal heading
        for child in parent.children:
            if isinstance(child, str):
                continue
            if child in records:
                found[child], is_section = heading, False
            elif child in holders:
                visit(child, True)
            elif _is_heading(child, is_first=is_section):
                heading, is_section = child, False

    visit(trails[0][common - 1], False)
    headings = [found.get(trail[-1]) for trail in trails]
    if len(set(headings) - {None}) < 2:
        return [[] for _ in trails]
    return [[Copy(one, [one.text()], {"itemprop": GROUP}, "div")] if one else [] for one in headings]


def _is_heading(node: Node, *, is_first: bool) -> bool:
    """Return whether an element between records is a heading, or the one short text that a section begins with."""
    texts = short_texts(node, MAX_HEADING) or []
    return bool(texts) and ((is_first and len(texts) <= 2) or any(map(node.find, ("h2", "h3", "h4", "dt"))))


def _free_tag(node: Node) -> str:
    """Return a tag that means nothing outside its parent, in place of one that does."""
    return "a" if node.tag == "a" else "div"


def _trails_to(tag: str, above: Trail, found: list[Trail]) -> list[Trail]:
    """Add the way to each element with this tag to `found`, and return that."""
    for child in above[-1].children:
        if isinstance(child, Node) and child.tag not in CONTROLS and child.children:
            trail = (*above, child)
            if child.tag == tag:
                found.append(trail)
            _trails_to(tag, trail, found)
    return found


def _children(node: Node, tag: str) -> list[Node]:
    return [child for child in node.children if isinstance(child, Node) and child.tag == tag]


def _has_parts(node: Node) -> bool:
    return len(node.children) > 1 or (bool(node.children) and isinstance(node.children[0], Node))  # texts are merged


def _first_class(node: Node) -> str:
    return next(iter(classes_in(node.attrs.get("class", ""))), "")
