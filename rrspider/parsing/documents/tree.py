"""The tree that every stage reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

INLINE_TAGS = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s samp small span strike strong "  # noqa: SIM905
    "sub sup time tt u var wbr".split()
)


class Node:
    """An element. Its children are nodes and texts, and neither it nor they may be changed.

    A region that a site repeats byte for byte (its header, its footer) is one object, shared by all the pages that
    have it. Only the top node of such a region has a `memo`: a dict in which each stage keeps, under a key of its
    own, what it worked out for the region, so that it need not walk it again.
    """

    __slots__ = ("attrs", "children", "memo", "tag")

    def __init__(self, tag: str, attrs: dict[str, str], children: list[Node | str]) -> None:
        self.tag = tag
        self.attrs = attrs
        self.children = children
        self.memo: dict[str, Any] | None = None

    def __repr__(self) -> str:
        return f"<{self.tag} {self.attrs}>" if self.attrs else f"<{self.tag}>"

    @property
    def is_hidden(self) -> bool:
        return "hidden" in self.attrs or "display:none" in self.attrs.get("style", "").replace(" ", "")

    def elements(self) -> Iterator[Node]:
        """This element and all below it, in the order of the source."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += [child for child in reversed(node.children) if isinstance(child, Node)]

    def find(self, tag: str) -> Node | None:
        return next((node for node in self.elements() if node.tag == tag), None)

    def text(self) -> str:
        """All the text on one line, with a space where a block starts or ends."""
        parts: list[str] = []
        self._gather(parts)
        return " ".join("".join(parts).split())

    def _gather(self, parts: list[str]) -> None:
        for child in self.children:
            if isinstance(child, str):
                parts.append(child)
            elif child.tag in INLINE_TAGS:
                child._gather(parts)
            else:
                parts.append(" ")
                child._gather(parts)
                parts.append(" ")
