"""Builds our tree from HTML, through lexbor. A region that pages repeat byte for byte is built once."""

from __future__ import annotations

from collections import OrderedDict
from sys import intern

from selectolax.lexbor import LexborHTMLParser, LexborNode

from rrspider.parsing.documents.tree import Document, Node, Script
from rrspider.parsing.urls.resolving import with_query_encoded

MAX_DEPTH = 120  # deeper elements become siblings, so that every stage may recurse
SHARED_DEPTH = 4  # headers, menus and footers lie this near to the body
_LEFT_OUT = frozenset({"script", "style", "template"})
_OPAQUE = frozenset({"svg", "iframe", "noembed", "noframes"})  # the element stays, without its content
_VERBATIM = frozenset({"pre", "textarea", "xmp", "listing", "plaintext"})
_METADATA = "title, base, meta[content]:not([itemprop]), link[rel]"
_NO_ATTRIBUTES: dict[str, str] = {}


def build(html: str, url: str, regions: Regions | None = None, kind: str = "html", encoding: str = "utf-8") -> Document:
    """Return the parsed page. With `regions`, what the site's pages repeat is shared between them and built once."""
    parsed = LexborHTMLParser(html.encode("utf-8", "replace"))
    root = parsed.root
    assert root is not None and parsed.head is not None  # the HTML algorithm always makes both
    if 'hidden id="S:' in html:  # React streams a late part of the page so, and a script shows it
        for node in parsed.css('[hidden][id^="S:"]'):
            del node.attrs["hidden"]
    if encoding != "utf-8":
        _encode_queries(parsed, encoding)
    head = _element(parsed.head, "head", 0, False, None)
    if parsed.body:
        head.children += _stray_metadata(parsed.body, head)
    body = parsed.body or parsed.css_first("frameset")
    return Document(
        url=url,
        html=html,
        head=head,
        body=_element(body, "body", 0, False, regions) if body else Node("body", _NO_ATTRIBUTES, []),
        scripts=[Script(_attributes(node), node.text()) for node in parsed.tags("script")],
        styles=[node.text() for node in parsed.tags("style")],
        lang=root.attributes.get("lang") or "",
        kind=kind,
        root_attrs=_attributes(root),
        encoding=encoding,
    )


def _encode_queries(parsed: LexborHTMLParser, encoding: str) -> None:
    """Write each link's query as a browser sends it from this page, so that later stages need not know the encoding."""
    for name in ("href", "src"):
        for node in parsed.css(f'[{name}*="?"]'):
            if not (link := node.attrs[name] or "").isascii():
                node.attrs[name] = with_query_encoded(link, encoding)


def _stray_metadata(body: LexborNode, head: Node) -> list[Node]:
    """Return copies of the body's metadata of kinds that the head lacks.

    A tracking pixel or a `div` ends the head early (HTML, section 13.2.6.4.4), and what follows lands in the body.
    It also stays there, since stored wrappers were learnt with it.
    """
    sources = (node for node in body.css(_METADATA) if node.tag != "title" or not _is_in_svg(node))
    found = [_element(node, node.tag or "", 1, False, None) for node in sources]
    known = {_metadata_kind(node) for node in head.elements()} if found else set()
    return [node for node in found if _metadata_kind(node) not in known]


def _metadata_kind(node: Node) -> tuple[str, bool, str]:
    names = (node.attrs.get(key, "") for key in ("name", "property", "http-equiv", "rel"))
    return node.tag, "href" in node.attrs, next(filter(None, names), "").lower()


def _is_in_svg(node: LexborNode) -> bool:
    above = node.parent
    for _ in range(MAX_DEPTH):
        if above is None or above.tag == "svg":
            break
        above = above.parent
    return above is not None


def _element(source: LexborNode, tag: str, depth: int, verbatim: bool, regions: Regions | None) -> Node:
    children: list[Node | str] = []
    if depth >= MAX_DEPTH:
        children = _flattened(source)
    elif tag not in _OPAQUE:
        verbatim = verbatim or tag in _VERBATIM
        after_text = False
        for child in source.iter(include_text=True):
            name = child.tag
            if name == "-text":
                text = child.text_content or ""
                if not verbatim and text.isspace():
                    text = " "
                if after_text:  # a comment or a script stood between them
                    children[-1] += text  # type: ignore[operator]
                else:
                    children.append(text)
                after_text = True
            elif name and name[0] != "-" and name not in _LEFT_OUT:
                after_text = False
                if regions is None or verbatim:
                    children.append(_element(child, name, depth + 1, verbatim, None))
                else:
                    children.append(_shared(child, name, depth + 1, regions))
    return Node(intern(tag), _attributes(source), children)


def _shared(source: LexborNode, tag: str, depth: int, regions: Regions) -> Node:
    markup = source.html or ""
    if len(markup) < Regions.MIN_LENGTH:
        return _element(source, tag, depth, False, None)
    node = regions.get(markup)
    if node is None:
        if regions.seen_before(markup):
            node = regions.share(markup, _element(source, tag, depth, False, None))
        else:
            node = _element(source, tag, depth, False, regions if _may_hold_regions(source, depth) else None)
    return node


def _may_hold_regions(source: LexborNode, depth: int) -> bool:
    return depth < SHARED_DEPTH and source.tag not in ("ul", "ol", "table", "p", "article", "section")


def _flattened(source: LexborNode) -> list[Node | str]:
    """Return all below `source` as one row of texts, links and images."""
    row: list[Node | str] = []
    for node in source.traverse(include_text=True):
        if node.tag == "-text" and node.parent is not None and node.parent.tag not in _LEFT_OUT:
            row.append(f"{node.text_content} ")
        elif node.tag in ("a", "img", "br") and node.mem_id != source.mem_id:
            row.append(Node(node.tag, _attributes(node), []))
    return row


def _attributes(source: LexborNode) -> dict[str, str]:
    attributes = source.attributes
    if not attributes:
        return _NO_ATTRIBUTES
    if None in attributes.values():
        return {name: value or "" for name, value in attributes.items()}
    return attributes  # type: ignore[return-value]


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
