"""How much a page gives, in fields, and what hints at that before its item comes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rrspider.documents import Document, Link, Node
from rrspider.frontier.passage import FURNITURE

MAX_FIELDS = 30  # more is no sign of a better page
MAX_LABEL = 40


def richness(items: Sequence[Mapping[str, object]]) -> float:
    """The filled fields in the data of a page's items. A list is one field.

    >>> richness([{"title": "Kettle", "brand": None, "reviews": [{"text": "Good"}, {"text": "Bad"}], "tags": []}])
    2
    """
    return min(sum(bool(value) for data in items for value in data.values()), MAX_FIELDS)


def likely_richness(document: Document) -> float:
    """A guess for the time before a page's template is learnt: its labels, and its kinds of element with text."""
    kinds: set[tuple[str, str]] = set()
    _gather(document.body, kinds)
    return min(len(kinds), MAX_FIELDS)


def place_of(link: Link) -> str:
    """The markup around a link: a product's card differs from a menu's entry."""
    classes = [*link.parent.attrs.get("class", "").split()[:1], *link.node.attrs.get("class", "").split()[:1]]
    return ".".join([link.parent.tag, *(name.rstrip("0123456789")[:MAX_LABEL] for name in classes)])


def _gather(parent: Node, kinds: set[tuple[str, str]]) -> None:
    for node in parent.children:
        if not isinstance(node, str):
            if node.tag not in FURNITURE and node.tag not in ("a", "button", "label"):
                _gather(node, kinds)
        elif len(node) <= MAX_LABEL and (parent.tag in ("th", "dt", "b", "strong") or node.rstrip().endswith(":")):
            kinds.add(("label", node))
        elif not node.isspace():
            kinds.add((parent.tag, parent.attrs.get("class", "")))
