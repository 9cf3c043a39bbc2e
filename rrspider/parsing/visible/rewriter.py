"""Walks a page's body once and applies the rules of this package. What no rule changes is not copied."""

from __future__ import annotations

import copy
import re
from functools import lru_cache

from rrspider.parsing.documents import Document, Node
from rrspider.parsing.visible.controls import (
    CONSENT_NAME,
    CONTROL_TAGS,
    as_shown,
    is_consent_dialog,
    is_for_screen_readers,
    is_hidden_text,
    is_withdrawn,
)
from rrspider.parsing.visible.icons import ICON_TAGS, StarCounter, is_rating, is_star, label_as_text
from rrspider.parsing.visible.nodes import Child, Copy
from rrspider.parsing.visible.prices import (
    MAX_FRAGMENT,
    PIECE_TAGS,
    STRUCK_TAGS,
    count_pieces,
    ends_price_group,
    is_old_price,
    is_part_of_word,
    is_price_group,
    join_values,
    move_old_price,
    repeats_price,
)
from rrspider.parsing.visible.tables import (
    GRID_ROLES,
    MIN_RECORDS,
    as_table,
    unfolded,
    with_a_record_per_row,
    with_records_alike,
    with_spans_counted,
)

MAX_JOINED_DEPTH = 4  # levels between a piece of a value and the element that holds all of it
EDITION = 2
MAX_MARK = 10  # characters of a footnote's mark, such as "[note 12]"
_UNREAD = frozenset({"select", "textarea", "noscript", "pre", "code", "button"})

# A quick test that lets most elements pass without a look at any rule. It must catch all that a rule applies to.
_RULE_TAGS = STRUCK_TAGS | _UNREAD | CONTROL_TAGS | {"table", "mark", "sup", "sub", "wbr"}
_RULE_ATTRIBUTES = frozenset({"id", "style", "hidden", "role", "aria-label", "title"})
_RULE_CLASS = re.compile(
    "hid|d-none|sortkey|sr-|screen|cookie|consent|gdpr|onetrust|star|rating|price|strike|through|crossed|old|was|rrp"
)


def visible_page(document: Document, edition: int = EDITION) -> Document:
    """Return the document with a body whose texts are what a visitor reads.

    A stored wrapper names the `edition` of the rules that it was learnt with. The first left controls and grids alone.

    >>> from rrspider.parsing.documents import parse
    >>> visible_page(parse("<p><span>$</span>12<sup>25</sup><span hidden>001225</span></p>")).body.text()
    '$12.25'
    """
    rewriter = _Rewriter(edition)
    if rewriter.memo not in document.memo:
        document.memo[rewriter.memo] = rewriter.rewrite_body(document.body)
    rewritten = copy.copy(document)
    rewritten.body = document.memo[rewriter.memo]
    return rewritten


@lru_cache(16_384)
def _class_may_matter(classes: str) -> bool:
    return _RULE_CLASS.search(classes.lower()) is not None


def _attributes_may_matter(node: Node) -> bool:
    attrs = node.attrs
    return (
        ("id" in attrs and CONSENT_NAME.search(attrs["id"]) is not None)
        or ("style" in attrs and _style_may_matter(attrs["style"]))
        or (node.tag in ICON_TAGS and ("aria-label" in attrs or "title" in attrs))
        or "dialog" in attrs.get("role", "")
        or attrs.get("role") in GRID_ROLES
        or "hidden" in attrs
    )


def _style_may_matter(style: str) -> bool:
    style = style.lower()
    return "none" in style or "hidden" in style or "line-through" in style


def _is_footnote_mark(node: Node) -> bool:
    """Return whether raised text is a link within the page, or is in brackets."""
    link, text = node.find("a"), node.text()
    return len(text) <= MAX_MARK and (text.startswith("[") or bool(link and "#" in link.attrs.get("href", "")))


def _in_plain_markup(node: Node) -> Node:
    if node.tag == "table":
        return unfolded(with_spans_counted(node))
    if node.tag in CONTROL_TAGS:
        return as_shown(node)
    return as_table(node) if node.attrs.get("role") in GRID_ROLES else node


class _Rewriter:
    def __init__(self, edition: int) -> None:
        self.memo = f"visible {edition}"
        self._is_first_edition = edition == 1
        self._stars = StarCounter()
        self._pieces = 0  # of values, in the elements that are being rewritten
        self._height = 0  # how many elements have ended since the last piece
        self._old_prices: list[Node] = []  # whose current price has not been found yet

    def rewrite_body(self, body: Node) -> Node:
        body = self._rewrite(body)
        self._stars.finish()
        return body

    def _rewrite_shared(self, region: Node, memo: dict[str, Node]) -> Node:
        """Rewrite a region that many pages have only once, unless the result depends on what is around it."""
        if self.memo in memo:
            return memo[self.memo]
        before = self._pieces, len(self._old_prices), self._stars.rows
        rewritten = self._rewrite(region)
        if before == (self._pieces, len(self._old_prices), self._stars.rows):
            memo[self.memo] = rewritten
        return rewritten

    def _rewrite(self, node: Node) -> Node:
        pieces, old = self._pieces, len(self._old_prices)
        changed: dict[int, list[Child]] | None = None
        has_star = False
        for index, child in enumerate(node.children):
            if isinstance(child, str):
                if child != " " and len(text := child.strip()) <= MAX_FRAGMENT and (count := count_pieces(text)):
                    self._pieces, self._height = self._pieces + count, 0
                continue
            attrs = child.attrs
            if child.tag in _RULE_TAGS or (
                attrs
                and (
                    ("class" in attrs and _class_may_matter(attrs["class"]))
                    or (not _RULE_ATTRIBUTES.isdisjoint(attrs) and _attributes_may_matter(child))
                )
            ):
                if not has_star and is_star(child):
                    has_star = True
                    if counted := self._stars.count(node):
                        return counted
                replacement = self._replace(child, node, index)
            else:
                new = self._rewrite(child) if child.memo is None else self._rewrite_shared(child, child.memo)
                if new is child:
                    continue
                replacement = [new]
            if replacement != [child]:
                changed = changed or {}
                changed[index] = replacement
        if changed:
            node = Copy(node, [one for at, child in enumerate(node.children) for one in changed.get(at, (child,))])
        if len(node.children) > MIN_RECORDS:
            node = with_records_alike(node)
        if self._pieces > pieces:
            node = self._join(node, pieces)
        return self._pair_prices(node, old) if len(self._old_prices) > old else node

    def _replace(self, node: Node, parent: Node, index: int) -> list[Child]:
        """Return what stands in place of an element that a rule may apply to."""
        if not self._is_first_edition:
            if is_withdrawn(node, parent):
                return []
            node = _in_plain_markup(node)
        tag = node.tag
        if tag in _UNREAD or tag == "input":
            return [node]
        if tag == "wbr":
            return node.children
        if node.attrs:
            if is_hidden_text(node, parent) or is_consent_dialog(node):
                return []
            if is_for_screen_readers(node) and repeats_price(node, parent):
                return []
            if labelled := label_as_text(node, parent):
                return [labelled]
            if is_rating(node) and (counted := self._stars.count(node)):
                return [counted]
        if tag == "sup" and not self._is_first_edition and _is_footnote_mark(node):
            return []
        if tag in ("sup", "sub") and index and is_part_of_word(node, parent.children[index - 1]):
            return node.children
        old = len(self._old_prices)
        node = self._rewrite(node) if node.memo is None else self._rewrite_shared(node, node.memo)
        if tag == "mark" and len(parent.children) > 1:
            return node.children
        if tag == "table":
            return [with_a_record_per_row(node)]
        if is_old_price(node):
            self._old_prices[old:] = [node]
        return [node]

    def _join(self, node: Node, before: int) -> Node:
        """Join the pieces in `node`, and forget them unless a larger element may hold the rest of their value."""
        joined = join_values(node) if self._pieces - before > 1 and len(node.children) > 1 else node
        self._height += 1
        if node.tag not in PIECE_TAGS or self._height > MAX_JOINED_DEPTH:
            self._pieces = before
        return joined

    def _pair_prices(self, node: Node, start: int) -> Node:
        """Give each old price below `node` to its current price, or leave it for a larger element to do so."""
        waiting, self._old_prices[start:] = self._old_prices[start:], []
        if not is_price_group(node):
            return node
        for old in waiting:
            if paired := move_old_price(node, old):
                node = paired
            elif not ends_price_group(node):
                self._old_prices.append(old)
        return node
