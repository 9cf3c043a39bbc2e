"""Gives a record that is styled differently, such as a featured one, the markup of the others in its list."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from rrspider.parsing.documents import Node
from rrspider.parsing.visible.nodes import Copy, class_words, content_of, replace_below

MIN_RECORDS = 3  # of the usual kind
MIN_PARTS = 3  # of a record
MAX_PARTS = 60  # descendants that are compared
MAX_ODD = 6  # siblings that are looked at
SHARED = 0.75  # of the usual record's parts

_RECORD_TAGS = frozenset({"div", "article", "section"})  # an <li> is a record whatever its class
_HEADINGS = frozenset({"h2", "h3", "h4", "h5"})

Part = tuple[str, str]  # a tag, with "h" for any heading, and its first class


def with_records_alike(node: Node) -> Node:
    """Return `node` with the odd ones among its records given the tag, class and heading level of the usual ones."""
    records = [child for child in node.children if isinstance(child, Node) and child.tag in _RECORD_TAGS]
    if len(records) <= MIN_RECORDS:
        return node
    looks = list(map(_part, records))
    if not 1 < len(set(looks)) <= len(looks) - MIN_RECORDS + 1:
        return node
    look, count = Counter(looks).most_common(1)[0]
    if count < MIN_RECORDS or not 0 < len(records) - count <= min(MAX_ODD, count - 1):
        return node
    first, *others = [record for record in records if _part(record) == look][:MIN_RECORDS]
    parts = _parts(first).intersection(*map(_parts, others))
    if len(parts) < MIN_PARTS or not any(name for _, name in parts) or all(tag != "a" for tag, _ in parts):
        return node
    odd = {one: _restyled(one, first) for one in records if _part(one) != look and _is_record(one, parts, first)}
    return Copy(node, [odd.get(one, one) if isinstance(one, Node) else one for one in node.children]) if odd else node


def _part(node: Node) -> Part:
    return "h" if node.tag in _HEADINGS else node.tag, node.attrs.get("class", "").strip().partition(" ")[0]


def _parts(record: Node) -> set[Part]:
    return set(map(_part, islice(record.elements(), 1, MAX_PARTS)))


def _is_record(node: Node, parts: set[Part], usual: Node) -> bool:
    """Return whether it has most parts of a record, and is neither a row of headers nor a group of records."""
    if not class_words(node).isdisjoint(("head", "header", "heading")):
        return False
    sizes = [sum(1 for _ in islice(one.elements(), 10 * MAX_PARTS)) for one in (node, usual)]
    return sizes[0] < 2 * sizes[1] and len(parts & _parts(node)) >= SHARED * len(parts)


def _restyled(node: Node, usual: Node) -> Node:
    inner = node
    while len(content_of(usual)) > 1 and len(only := content_of(inner)) == 1 and isinstance(only[0], Node):
        inner = only[0]  # a frame around it
    attrs = {name: value for name, value in node.attrs.items() if name not in ("class", "id")}
    attrs |= {"class": usual.attrs["class"]} if "class" in usual.attrs else {}
    restyled = Copy(node, inner.children, attrs, usual.tag)
    own, wanted = _heading(restyled), _heading(usual)
    if own and wanted and own.tag != wanted.tag:
        return replace_below(restyled, {own: [Copy(own, own.children, tag=wanted.tag)]})
    return restyled


def _heading(record: Node) -> Node | None:
    return next((one for one in record.elements() if one.tag in _HEADINGS), None)
