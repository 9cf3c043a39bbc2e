"""Regions that pages repeat byte for byte, such as a site's header and footer."""

from __future__ import annotations

from collections import OrderedDict

from rrspider.parsing.documents.tree import Node


class Regions:
    """A bounded cache from a region's markup to its tree. A region enters when it is seen for the second time."""

    MIN_LENGTH = 400  # a shorter one is built as quickly as it is looked up
    MAX_CHARACTERS = 2_000_000  # the trees take about ten times as many bytes
    MAX_SEEN = 20_000

    def __init__(self) -> None:
        self._trees: OrderedDict[str, Node] = OrderedDict()
        self._characters = 0
        self._seen: set[int] = set()

    def get(self, markup: str) -> Node | None:
        node = self._trees.get(markup)
        if node is not None:
            self._trees.move_to_end(markup)
        return node

    def seen_before(self, markup: str) -> bool:
        if hash(markup) in self._seen:
            return True
        if len(self._seen) >= self.MAX_SEEN:
            self._seen.clear()
        self._seen.add(hash(markup))
        return False

    def share(self, markup: str, node: Node) -> Node:
        node.memo = {}
        self._trees[markup] = node
        self._characters += len(markup)
        while self._characters > self.MAX_CHARACTERS:
            self._characters -= len(self._trees.popitem(last=False)[0])
        return node
