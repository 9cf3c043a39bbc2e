"""Copies and inspects elements. A page's own tree is never changed, because other pages may share parts of it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache

from rrspider.parsing.documents import Node
from rrspider.parsing.words import split_words

Child = Node | str


class Copy(Node):
    """An element that stands for `source` in the rewritten tree."""

    __slots__ = ("source",)

    def __init__(
        self, source: Node, children: Iterable[Child], attrs: dict[str, str] | None = None, tag: str = ""
    ) -> None:
        super().__init__(tag or source.tag, source.attrs if attrs is None else attrs, _merge_texts(children))
        self.source = source_of(source)


def source_of(node: Node) -> Node:
    """Return the element of the page's own tree that `node` stands for."""
    return node.source if isinstance(node, Copy) else node


def replace_below(node: Node, replacements: Mapping[Node, list[Child]]) -> Node:
    """Return `node` with each of these descendants replaced by its list."""
    children: list[Child] = []
    for child in node.children:
        if isinstance(child, str):
            children.append(child)
        else:
            children += replacements[child] if child in replacements else [replace_below(child, replacements)]
    return node if children == node.children else Copy(node, children)


def short_texts(child: Child, limit: int) -> list[str] | None:
    """Return the strings in `child` without their outer spaces, or None if they have over `limit` characters."""
    texts: list[str] = []
    stack = [child]
    for _ in range(4 * limit + 20):
        if not stack:
            return texts
        top = stack.pop()
        if not isinstance(top, str):
            stack += top.children[::-1]
        elif text := " ".join(top.split()):
            texts.append(text)
            limit -= len(text)
            if limit < 0:
                break
    return None


def has_text(child: Child) -> bool:
    return short_texts(child, 0) != []


def content_of(node: Node) -> list[Child]:
    """Return the children that are not just white space."""
    return [child for child in node.children if not isinstance(child, str) or child.strip()]


def class_words(node: Node) -> frozenset[str]:
    return words_in(node.attrs.get("class", ""))


@lru_cache(8192)
def words_in(classes: str) -> frozenset[str]:
    return frozenset(split_words(classes))


def _merge_texts(children: Iterable[Child]) -> list[Child]:
    merged: list[Child] = []
    for child in children:
        if isinstance(child, str) and merged and isinstance(last := merged[-1], str):
            merged[-1] = last if last == child == " " else last + child
        elif child:
            merged.append(child)
    return merged
