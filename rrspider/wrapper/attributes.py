"""Data in attributes: links, images, full titles, dates, and a rating in a class name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from rrspider.parsing.documents import Node
from rrspider.parsing.visible import OLD_PRICE

URLS = frozenset({"href", "src"})
_PLAIN = ("title", "alt", "datetime", "content", "aria-label", OLD_PRICE)
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_RATED = re.compile(r"rat(?:ing|ed)|star|score", re.IGNORECASE)
_GRADE = re.compile(
    r"(?:^|[\s_-]|(?<=[a-z]))(\d{1,3}(?:[._-]\d)?|zero|one|two|three|four|five)(?=$|[\s_-]|star)", re.IGNORECASE
)


def attribute_value(node: Node, name: str) -> str:
    """As written, but tidy. Empty if it is absent or holds no data."""
    attrs = node.attrs
    if name == "href":
        href = attrs.get("href", "").strip()
        return "" if href[:1] == "#" or href[:11].lower() == "javascript:" else href
    if name == "src":
        return next((url for key in _LAZY_SOURCES if (url := attrs.get(key, "").strip()) and url[:5] != "data:"), "")
    if name == "class":
        return grade_in(attrs.get("class", ""))
    return " ".join(attrs.get(name, "").split())


def grade_in(classes: str) -> str:
    """
    >>> grade_in("star-rating Three"), grade_in("icon stars-4-5"), grade_in("col-6 rating"), grade_in("col-4")
    ('Three', '4.5', '', '')
    """
    if not _RATED.search(classes):
        return ""
    for name in classes.split():
        if (_RATED.search(name) or name.isalpha()) and (found := _GRADE.search(name)):
            return re.sub("[_-]", ".", found[1])
    return ""


def attributes_with_data(nodes: Sequence[Node]) -> tuple[str, ...]:
    present = {name for node in nodes for name in node.attrs}
    names = [name for name in ("href", *_PLAIN, "class") if name in present]
    if nodes[0].tag == "img":
        names.insert(0, "src")
    return tuple(name for name in names if any(attribute_value(node, name) for node in nodes))


def steady_words(nodes: Sequence[Node], names: Sequence[str]) -> tuple[str, ...]:
    """The words in these attributes that most of the nodes have: not the one that tells an odd row from an even."""
    counts = Counter(
        word for node in nodes for name in names if name in node.attrs for word in node.attrs[name].split()
    )
    return tuple(word for word, count in counts.items() if count >= 0.7 * len(nodes))
