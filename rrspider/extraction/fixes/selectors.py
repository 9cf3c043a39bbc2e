"""Runs a user's selector on a page, as parsel would."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import parsel
from cssselect import SelectorError
from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from rrspider.errors import ArgumentError
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.documents.tree import INLINE_TAGS
from rrspider.parsing.urls import resolve

Element: TypeAlias = Any  # lxml's

UNSEEN_TAGS = frozenset({"script", "style", "template", "noscript"})
LINK_ATTRIBUTES = frozenset({"href", "src", "data-src", "poster", "action"})

_NAMESPACES = {"re": "http://exslt.org/regular-expressions", "set": "http://exslt.org/sets"}
_STANDS_FOR = {"img": "src", "meta": "content", "link": "href", "input": "value"}  # these have no text


class Query(NamedTuple):
    css: str
    xpath: str


class Hit(NamedTuple):
    text: str
    element: Element | None  # None for what an XPath function worked out


@lru_cache(1024)
def compiled(query: Query) -> Any:
    """Raises `ArgumentError`."""
    try:
        path = etree.XPath(query.xpath or parsel.css2xpath(query.css), namespaces=_NAMESPACES)
        path(parsel.Selector(text="<p>").root)  # an unknown function shows only now
    except (SelectorError, etree.XPathError, ValueError) as problem:
        kind = "CSS selector" if query.css else "XPath"
        raise ArgumentError(f"bad {kind} {query.css or query.xpath!r}: {problem}") from None
    return path


def root_of(document: Document) -> Element:
    if "fixes.tree" not in document.memo:
        document.memo["fixes.tree"] = _tree(document.html)
    return document.memo["fixes.tree"]


def element_of(document: Document, node: Node) -> Element | None:
    """Return the element of the selectors' tree that is this node of the page's own, if the two parsers agree."""
    nodes, elements = _counterparts(document, node.tag, node.attrs.get("class", ""))
    return elements[nodes.index(node)] if len(nodes) == len(elements) and node in nodes else None


def node_of(document: Document, element: Element) -> Node | None:
    """Return the node of the page's own tree that is this element, if the two parsers agree."""
    nodes, elements = _counterparts(document, element.tag, element.get("class", ""))
    return nodes[elements.index(element)] if len(nodes) == len(elements) and element in elements else None


def _counterparts(document: Document, tag: str, classes: str) -> tuple[list[Node], list[Element]]:
    """Return all with this tag and class, in each of the two trees."""
    if "fixes.kinds" not in document.memo:
        kinds = document.memo["fixes.kinds"] = defaultdict(lambda: ([], []))
        for node in document.body.elements():
            kinds[node.tag, node.attrs.get("class", "")][0].append(node)
        for element in root_of(document).xpath("//body//*[not(ancestor::template or ancestor::svg)]"):
            kinds[element.tag, element.get("class", "")][1].append(element)
    return document.memo["fixes.kinds"][tag, classes]  # type: ignore[no-any-return]


def select(document: Document, query: Query) -> list[Hit]:
    """Return what has text among the matches. A path copied from a browser has a `tbody` that the source may lack."""
    hits = _hits(root_of(document), query, document.base)
    if not hits and "tbody" in query.css + query.xpath:
        hits = _hits(_tree(LexborHTMLParser(document.html).html or ""), query, document.base)
    return hits


def text_of(element: Element) -> str:
    """Return the visible text, with a line for each block."""
    if not len(element):
        return tidy(element.text)
    lines = (tidy(line) for line in "".join(_pieces(element)).split("\0"))
    return "\n".join(filter(None, lines))


def tidy(text: str | None) -> str:
    return " ".join((text or "").split())


def attribute_of(element: Element, name: str, base: str) -> str:
    value = tidy(element.get(name))
    return resolve(base, value) or value if value and name in LINK_ATTRIBUTES else value


def _tree(html: str) -> Element:
    return parsel.Selector(text=html, type="html").root


def _hits(root: Element, query: Query, base: str) -> list[Hit]:
    try:
        found = compiled(query)(root)
    except (etree.XPathError, ValueError, TypeError):  # a predicate that only this page made it evaluate
        return []
    hits = [_hit(one, base) for one in (found if isinstance(found, list) else [found])]
    return [hit for hit in hits if hit.text]


def _hit(found: Any, base: str) -> Hit:
    if etree.iselement(found):
        name = _STANDS_FOR.get(found.tag)
        return Hit(attribute_of(found, name, base) if name else text_of(found), found)
    if isinstance(found, bool | float):
        return Hit(str(found).lower().removesuffix(".0"), None)
    parent = found.getparent() if hasattr(found, "getparent") else None
    if parent is not None and found.is_attribute:
        return Hit(attribute_of(parent, found.attrname, base), parent)
    return Hit(tidy(str(found)), parent.getparent() if parent is not None and found.is_tail else parent)


def _pieces(element: Element) -> Iterator[str]:
    """Yield the element's texts, with a NUL where a block starts or ends."""
    walk = etree.iterwalk(element, events=("start", "end", "comment"))
    for event, node in walk:
        if event != "comment" and node.tag not in INLINE_TAGS:
            yield "\0"
        if event != "start":
            yield (node.tail or "") if node is not element else ""
        elif node.tag in UNSEEN_TAGS and node is not element:
            walk.skip_subtree()
        else:
            yield node.text or ""
