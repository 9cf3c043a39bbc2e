"""The links of a page."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from rrspider.parsing.documents.tree import Document, Node
from rrspider.parsing.urls import resolver

_TARGETS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_OPENS = re.compile(  # a handler that does nothing else
    r"""\s*(?:javascript:)?\s*(?:(?:window|document|top|self)\.)?"""
    r"""(?:location(?:\.href)?\s*=|(?:location\.assign|open)\s*\()\s*(['"])([^'"]+)\1(?:\s*,[^)]*)?\s*\)?"""
    r"""[\s;]*(?:return false;?\s*)?"""
)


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


def other_formats(document: Document) -> tuple[str, ...]:
    """Return the page's addresses as JSON and CSV, without a query, if it declares that it has the same as JSON."""
    stem = document.url.partition("?")[0].rstrip("/")
    for node in document.head.children:
        if isinstance(node, Node) and node.tag == "link" and "alternate" in _relations(node):
            url = resolver(document.base)(node.attrs.get("href", "")) if "json" in node.attrs.get("type", "") else None
            if url and url.partition("?")[0] == f"{stem}.json":
                return f"{stem}.json", f"{stem}.csv"
    return ()


def _resolve_all(anchors: list[tuple[str, Node, Node]], resolve: Callable[[str], str | None], out: list[Link]) -> None:
    for href, node, parent in anchors:
        if url := resolve(href):
            out.append(Link(url, node, parent, "rel" in node.attrs and "nofollow" in _relations(node)))


def _relations(node: Node) -> list[str]:
    return node.attrs.get("rel", "").lower().replace(",", " ").split()


def _scripted(node: Node) -> str | None:
    """Return the address that a click on a row or a button opens."""
    found = _OPENS.fullmatch(node.attrs.get("onclick", "")[:2000])
    return found[2] if found else node.attrs.get("data-href")


def _gather(parent: Node, anchors: list[tuple[str, Node, Node]]) -> None:
    for node in parent.children:
        if isinstance(node, str):
            continue
        if node.tag in _TARGETS and (href := node.attrs.get(_TARGETS[node.tag])) is not None:
            anchors.append((href, node, parent))
        if node.attrs and ("onclick" in node.attrs or "data-href" in node.attrs) and (href := _scripted(node)):
            anchors.append((href, node, parent))
        if node.memo is None:
            if node.children:
                _gather(node, anchors)
        else:
            if "links" not in node.memo:
                node.memo["links"] = []
                _gather(node, node.memo["links"])
            anchors += node.memo["links"]
