"""Walks a page's body once and applies the rules of this package. What no rule changes is not copied."""

from __future__ import annotations

import copy
from functools import lru_cache

from rrspider.parsing.documents import Document, Node
from rrspider.parsing.visible import hidden, old_prices
from rrspider.parsing.visible.icons import RATING_CLASS, StarCounter, is_rating, is_star, label_as_text
from rrspider.parsing.visible.joining import MAX_VALUE, is_fragment, is_part_of_word, join_values
from rrspider.parsing.visible.nodes import Child, Copy, short_texts
from rrspider.parsing.visible.records import MIN_RECORDS, with_records_alike
from rrspider.parsing.visible.tables import with_a_record_per_row

MAX_PADDED_FRAGMENT = 80  # characters, with the white space around it
_MEMO = "visible"
_TELLING_TAGS = old_prices.STRUCK_TAGS | {"table", "mark", "sup", "sub"}
_TELLING_ATTRIBUTES = frozenset({"style", "hidden", "role", "aria-label", "title"})
_TELLING_CLASSES = (
    hidden.HIDING_CLASS,
    hidden.SCREEN_READER_CLASS,
    hidden.CONSENT_NAME,
    old_prices.FORMER_CLASS,
    RATING_CLASS,
)
_UNREAD = frozenset({"select", "textarea", "noscript", "pre", "code", "button"})


def visible_page(document: Document) -> Document:
    """Return the document with a body whose texts are what a visitor reads.

    >>> from rrspider.parsing.documents import parse
    >>> visible_page(parse("<p><span>$</span>12<sup>25</sup><span hidden>001225</span></p>")).body.text()
    '$12.25'
    """
    if _MEMO not in document.memo:
        document.memo[_MEMO] = _Rewriter().rewrite_body(document.body)
    rewritten = copy.copy(document)
    rewritten.body = document.memo[_MEMO]
    return rewritten


@lru_cache(16_384)
def _is_telling(classes: str) -> bool:
    return any(pattern.search(classes) for pattern in _TELLING_CLASSES)


class _Rewriter:
    def __init__(self) -> None:
        self._stars = StarCounter()
        self._fragments = 0  # texts seen so far that may be a piece of a value, less those in larger elements
        self._old_prices: list[Node] = []  # whose current price has not been found yet

    def rewrite_body(self, body: Node) -> Node:
        body = self._rewrite(body)
        self._stars.finish()
        return body

    def _rewrite_shared(self, region: Node, memo: dict[str, Node]) -> Node:
        """Rewrite a region that many pages have only once, unless the result depends on what is around it."""
        if _MEMO in memo:
            return memo[_MEMO]
        before = self._fragments, len(self._old_prices), self._stars.rows
        rewritten = self._rewrite(region)
        if before == (self._fragments, len(self._old_prices), self._stars.rows):
            memo[_MEMO] = rewritten
        return rewritten

    def _rewrite(self, node: Node) -> Node:
        fragments, old = self._fragments, len(self._old_prices)
        changed: dict[int, list[Child]] = {}
        has_icon = False
        for index, child in enumerate(node.children):
            if isinstance(child, str):
                if child != " " and len(child) < MAX_PADDED_FRAGMENT and is_fragment(child):
                    self._fragments += 1
                continue
            attrs = child.attrs
            if child.tag in _TELLING_TAGS or (
                attrs
                and (
                    ("class" in attrs and _is_telling(attrs["class"]))
                    or not _TELLING_ATTRIBUTES.isdisjoint(attrs)
                    or ("id" in attrs and _is_telling(attrs["id"]))
                )
            ):
                if not has_icon and is_star(child):
                    has_icon = True
                    if counted := self._stars.count(node):
                        return counted
                if (replacement := self._replace(child, node, index)) != [child]:
                    changed[index] = replacement
            elif child.children and child.tag not in _UNREAD:
                new = self._rewrite(child) if child.memo is None else self._rewrite_shared(child, child.memo)
                if new is not child:
                    changed[index] = [new]
        if changed:
            node = Copy(node, [one for at, child in enumerate(node.children) for one in changed.get(at, (child,))])
        if len(node.children) > MIN_RECORDS:
            node = with_records_alike(node)
        if self._fragments > fragments and len(node.children) > 1:
            node = join_values(node)
            if short_texts(node, MAX_VALUE) is None:
                self._fragments = fragments
        return self._pair_prices(node, old) if len(self._old_prices) > old else node

    def _replace(self, node: Node, parent: Node, index: int) -> list[Child]:
        """Return what stands in place of an element that a rule may apply to."""
        tag, attrs = node.tag, node.attrs
        if tag in _UNREAD:
            return [node]
        if attrs:
            if hidden.is_hidden_text(node, parent) or hidden.is_consent_dialog(node):
                return []
            if hidden.is_for_screen_readers(node) and old_prices.repeats_price(node, parent):
                return []
            if labelled := label_as_text(node, parent):
                return [labelled]
            if is_rating(node) and (counted := self._stars.count(node)):
                return [counted]
        if tag in ("sup", "sub") and index and is_part_of_word(node, parent.children[index - 1]):
            return node.children
        old = len(self._old_prices)
        node = self._rewrite(node) if node.memo is None else self._rewrite_shared(node, node.memo)
        if tag == "mark" and len(parent.children) > 1:
            return node.children
        if tag == "table":
            return [with_a_record_per_row(node)]
        if old_prices.is_old_price(node):
            self._old_prices[old:] = [node]
        return [node]

    def _pair_prices(self, node: Node, start: int) -> Node:
        """Give each old price below `node` to its current price, or leave it for a larger element to do so."""
        waiting, self._old_prices[start:] = self._old_prices[start:], []
        if not old_prices.is_price_group(node):
            return node
        for old in waiting:
            if paired := old_prices.move_old_price(node, old):
                node = paired
            elif not old_prices.ends_price_group(node):
                self._old_prices.append(old)
        return node
