"""Runs a user's selector on a page, as parsel would, and finds the record that each match belongs to.

A record of the wrapper is found on the page by the values that only it has. One of a taught list is an element.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from statistics import median_low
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

_HOLDING_ATTRIBUTES = ("href", "src", "data-src", "title", "alt")
Anchors = dict[Element, Counter[int]]  # for an element: how many values of each record lie in it


class Query(NamedTuple):
    css: str
    xpath: str


class Hit(NamedTuple):
    text: str
    element: Element | None  # None for what an XPath function worked out


@lru_cache(1024)
def compiled(query: Query) -> Any:
    """Return the compiled selector. Raises `ArgumentError`."""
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


Holders = Sequence[dict[str, Any]] | Sequence[Hit]  # the records of a wrapper's list, or of a taught one


def placed(hits: Sequence[Hit], holders: Holders, document: Document) -> list[list[Hit]]:
    """Return the hits of each record. One that lies in no record is left out."""
    records = [holder for holder in holders if isinstance(holder, dict)]
    if records:
        return _by_values(hits, records, document)
    return _by_elements(hits, [holder.element for holder in holders if isinstance(holder, Hit)])


def _by_elements(hits: Sequence[Hit], records: Sequence[Element]) -> list[list[Hit]]:
    """Return the hits of each record: its element and the siblings up to the next record, as a `dt` has its `dd`."""
    starts = set(records)
    owners = {part: number for number, record in enumerate(records) for part in run_of(record, starts)}
    found: list[list[Hit]] = [[] for _ in records]
    for hit in hits:
        chain = () if hit.element is None else (hit.element, *hit.element.iterancestors())
        if (number := next((owners[one] for one in chain if one in owners), None)) is not None:
            found[number].append(hit)
    return found


def run_of(record: Element | None, records: Container[Element]) -> list[Element]:
    """Return the record's element and the siblings that belong to it."""
    if record is None:
        return []
    return [record, *takewhile(lambda one: one not in records, record.itersiblings("*"))]


def _by_values(hits: Sequence[Hit], records: Sequence[dict[str, Any]], document: Document) -> list[list[Hit]]:
    elements = [hit.element for hit in hits if hit.element is not None]
    anchors = _anchors(elements[0].getroottree().getroot(), records, document) if elements else {}
    runs: dict[Element, _Runs] = {}
    found: list[list[tuple[int, Hit]]] = [[] for _ in records]
    for hit in hits:
        child, parent = None, hit.element
        while parent is not None and parent not in anchors:
            child, parent = parent, parent.getparent()
        if parent is None:
            continue
        if len(anchors[parent]) == 1:
            ((record, weight),) = _widest(parent, anchors).items()
            found[record].append((weight, hit))
        elif child is not None:
            if parent not in runs:
                runs[parent] = _Runs(parent, anchors)
            if (owner := runs[parent].owner(child)) is not None:
                found[owner].append((anchors[parent][owner], hit))
    return [_best_attested(candidates) for candidates in found]


def _best_attested(candidates: list[tuple[int, Hit]]) -> list[Hit]:
    """Return the best attested hits. A record may show again in a side bar, with fewer of its values."""
    most = max((weight for weight, _ in candidates), default=0)
    return [hit for weight, hit in candidates if weight == most]


def _widest(element: Element, anchors: Anchors) -> Counter[int]:
    while (parent := element.getparent()) is not None and len(anchors[parent]) == 1:
        element = parent
    return anchors[element]


def _anchors(root: Element, records: Sequence[dict[str, Any]], document: Document) -> Anchors:
    owners: dict[str, set[int]] = defaultdict(set)
    for number, record in enumerate(records):
        for value in record.values():
            if isinstance(value, str):
                owners[value.partition("\n")[0]].add(number)
    unique = frozenset((text, min(numbers)) for text, numbers in owners.items() if text and len(numbers) == 1)
    known: dict[object, Anchors] = document.memo.setdefault("fixes.anchors", {})
    if (root, unique) not in known:
        known[root, unique] = _counted(root, dict(unique), document.base)
    return known[root, unique]


def _counted(root: Element, owners: dict[str, int], base: str) -> Anchors:
    anchors: Anchors = defaultdict(Counter)
    for element in root.iter("*"):
        for text in owners.keys() & _texts(element, base):
            for holder in (element, *element.iterancestors()):
                anchors[holder][owners[text]] += 1
    return dict(anchors)


def _texts(element: Element, base: str) -> Iterator[str]:
    yield tidy(element.text)
    yield from (tidy(child.tail) for child in element)
    if element.tag == "a" and len(element):
        yield tidy("".join(element.itertext()))
    yield from (attribute_of(element, name, base) for name in _HOLDING_ATTRIBUTES if name in element.attrib)


class _Runs:
    """Records that are runs of siblings, such as a `dt` and its `dd`."""

    def __init__(self, parent: Element, anchors: Anchors) -> None:
        self._children = list(parent.iterchildren("*"))
        self._places = {child: place for place, child in enumerate(self._children)}
        firsts: dict[int, int] = {}
        for place, child in enumerate(self._children):
            if len(anchors.get(child, ())) == 1:
                firsts.setdefault(next(iter(anchors[child])), place)
        self._starts = {place: record for record, place in firsts.items()}
        self._length = median_low([after - before for before, after in pairwise(self._starts)] or [1])

    def owner(self, child: Element) -> int | None:
        step = 1 if self._leads(child) else -1
        reach = (self._places[child] + step * distance for distance in range(1, self._length))
        return next((self._starts[place] for place in reach if place in self._starts), None)

    def _leads(self, child: Element) -> bool:
        """Return whether its kind stands before the first record's values, and not after the last one's."""
        if self._length == 1:
            return False
        first, last = next(iter(self._starts)), next(reversed(self._starts))
        before = self._children[max(first - self._length + 1, 0) : first]
        after = self._children[last + 1 : last + self._length]
        kind = child.tag, child.get("class")
        return kind in [(one.tag, one.get("class")) for one in before] and kind not in [
            (one.tag, one.get("class")) for one in after
        ]
