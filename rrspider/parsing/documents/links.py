"""The links of a page."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from rrspider.parsing.documents.tree import Document, Node
from rrspider.parsing.urls import origin_of, resolver

_MEMO = "links"
_TARGETS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_FROM_ROOT = re.compile(r"(?:https?://|//|/)\w")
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


class _Anchor(NamedTuple):
    """A link as it is written."""

    href: str
    node: Node
    parent: Node

    def link(self, resolve: Callable[[str], str | None]) -> Link | None:
        href, node, parent = self
        url = resolve(href)
        return Link(url, node, parent, "rel" in node.attrs and "nofollow" in _relations(node)) if url else None


def links_of(document: Document) -> list[Link]:
    """Return every HTTP(S) link in the order of the source, repeats too, and then the head's `rel=next`."""
    if _MEMO not in document.memo:
        anchors: list[Link | _Anchor] = []
        _gather(document.body, anchors, f"{origin_of(document.base)}/")
        for node in document.head.elements():
            if node.tag == "link" and "next" in _relations(node) and "href" in node.attrs:
                anchors.append(_Anchor(node.attrs["href"], node, document.head))
        resolve = resolver(document.base)
        links = (one if isinstance(one, Link) else one.link(resolve) for one in anchors)
        document.memo[_MEMO] = [link for link in links if link]
    return list(document.memo[_MEMO])


def other_formats(document: Document) -> tuple[str, ...]:
    """Return the page's addresses as JSON and CSV, without a query, if it declares that it has the same as JSON."""
    stem = document.url.partition("?")[0].rstrip("/")
    for node in document.head.children:
        if isinstance(node, Node) and node.tag == "link" and "alternate" in _relations(node):
            url = resolver(document.base)(node.attrs.get("href", "")) if "json" in node.attrs.get("type", "") else None
            if url and url.partition("?")[0] == f"{stem}.json":
                return f"{stem}.json", f"{stem}.csv"
    return ()


def _relations(node: Node) -> list[str]:
    return node.attrs.get("rel", "").lower().replace(",", " ").split()


def _scripted(node: Node) -> str | None:
    """Return the address that a click on a row or a button opens."""
    found = _OPENS.fullmatch(node.attrs.get("onclick", "")[:2000])
    return found[2] if found else node.attrs.get("data-href")


def _gather(parent: Node, anchors: list[Link | _Anchor], root: str) -> None:
    for node in parent.children:
        if isinstance(node, str):
            continue
        if attrs := node.attrs:
            if node.tag in _TARGETS and (href := attrs.get(_TARGETS[node.tag])) is not None:
                anchors.append(_Anchor(href, node, parent))
            if ("onclick" in attrs or "data-href" in attrs) and (href := _scripted(node)):
                anchors.append(_Anchor(href, node, parent))
        if node.memo is not None:
            anchors += _of_region(node, node.memo, root)
        elif node.children:
            _gather(node, anchors, root)


def _of_region(region: Node, memo: dict[str, Any], root: str) -> list[Link | _Anchor]:
    """Return the anchors of a region that pages share. Those that are not relative are resolved only once."""
    known_root, anchors = memo.get(_MEMO, (None, []))
    if known_root != root:
        found: list[Link | _Anchor] = []
        _gather(region, found, root)
        resolve = resolver(root)
        anchors = [
            (one.link(resolve) or one) if isinstance(one, _Anchor) and _FROM_ROOT.match(one.href) else one
            for one in found
        ]
        memo[_MEMO] = root, anchors
    return list(anchors)
