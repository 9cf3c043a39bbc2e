"""The links of a page."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from rrspider.parsing.documents.document import Document
from rrspider.parsing.documents.tree import Node
from rrspider.parsing.urls import resolver

_TARGETS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}


class Link(NamedTuple):
    url: str  # absolute, HTTP(S), without a fragment
    node: Node
    parent: Node  # for the text around the link
    nofollow: bool


def links_of(document: Document) -> list[Link]:
    """Every HTTP(S) link in the order of the source, repeats too, and then the head's `rel=next`."""
    links: list[Link] = []
    resolve = resolver(document.base)
    anchors: list[tuple[str, Node, Node]] = []
    _gather(document.body, anchors)
    for node in document.head.elements():
        if node.tag == "link" and "next" in _relations(node) and "href" in node.attrs:
            anchors.append((node.attrs["href"], node, document.head))
    _resolve_all(anchors, resolve, links)
    return links


def _resolve_all(anchors: list[tuple[str, Node, Node]], resolve: Callable[[str], str | None], out: list[Link]) -> None:
    for href, node, parent in anchors:
        if url := resolve(href):
            out.append(Link(url, node, parent, "rel" in node.attrs and "nofollow" in _relations(node)))


def _relations(node: Node) -> list[str]:
    return node.attrs.get("rel", "").lower().replace(",", " ").split()


def _gather(parent: Node, anchors: list[tuple[str, Node, Node]]) -> None:
    for node in parent.children:
        if isinstance(node, str):
            continue
        if node.tag in _TARGETS and (href := node.attrs.get(_TARGETS[node.tag])) is not None:
            anchors.append((href, node, parent))
        if node.memo is None:
            if node.children:
                _gather(node, anchors)
        else:
            if "links" not in node.memo:
                node.memo["links"] = []
                _gather(node, node.memo["links"])
            anchors += node.memo["links"]
