"""A parsed page, and the tree that every stage reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from rrspider.parsing.urls import resolve

INLINE_TAGS = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s samp small span strike strong "  # noqa: SIM905
    "sub sup time tt u var wbr".split()
)
HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
VOID_TAGS = frozenset(
    "area base basefont br col embed frame hr img input link meta param source track wbr".split()  # noqa: SIM905
)


class Node:
    """An element. Its children are nodes and texts, and neither it nor they may be changed.

    A region that a site repeats byte for byte (its header, its footer) is one object, shared by all the pages that
    have it. Only the top node of such a region has a `memo`: a dict in which each stage keeps, under a key of its
    own, what it worked out for the region, so that it need not walk it again.
    """

    __slots__ = ("attrs", "children", "memo", "tag")

    def __init__(self, tag: str, attrs: dict[str, str], children: list[Node | str]) -> None:
        self.tag = tag
        self.attrs = attrs
        self.children = children
        self.memo: dict[str, Any] | None = None

    def __repr__(self) -> str:
        return f"<{self.tag} {self.attrs}>" if self.attrs else f"<{self.tag}>"

    @property
    def is_hidden(self) -> bool:
        return "hidden" in self.attrs or "display:none" in self.attrs.get("style", "").replace(" ", "")

    @property
    def child_elements(self) -> list[Node]:
        return [child for child in self.children if not isinstance(child, str)]

    def elements(self) -> Iterator[Node]:
        """Yield this element and all below it, in the order of the source."""
        stack: list[Node | str] = [self]
        while stack:
            if not isinstance(node := stack.pop(), str):
                yield node
                stack += node.children[::-1]

    def find(self, tag: str) -> Node | None:
        return next((node for node in self.elements() if node.tag == tag), None)

    def text(self) -> str:
        """Return all the text on one line, with a space where a block starts or ends."""
        parts: list[str] = []
        self._gather(parts)
        return " ".join("".join(parts).split())

    def _gather(self, parts: list[str]) -> None:
        for child in self.children:
            if isinstance(child, str):
                parts.append(child)
            elif child.tag in INLINE_TAGS:
                child._gather(parts)
            else:
                parts.append(" ")
                child._gather(parts)
                parts.append(" ")


class Script(NamedTuple):
    attrs: dict[str, str]
    text: str


@dataclass(eq=False)
class Document:
    """Scripts, styles and comments are not in the tree. A PDF or office file is the HTML that it was turned into."""

    url: str
    html: str  # the decoded source, for selectors
    head: Node
    body: Node
    scripts: list[Script]
    styles: list[str]
    lang: str = ""
    kind: str = "html"  # or the format that it was converted from: "pdf", "docx", "text", ...
    root_attrs: dict[str, str] = field(default_factory=dict)  # of the <html> element
    encoding: str = "utf-8"  # in which its links' queries are percent-encoded
    memo: dict[str, Any] = field(default_factory=dict, repr=False)  # what each stage worked out, under its own key

    @cached_property
    def title(self) -> str:
        node = self.head.find("title")
        return node.text() if node else ""

    @cached_property
    def base(self) -> str:
        """What relative links resolve against."""
        for node in self.head.elements():
            if node.tag == "base" and (href := node.attrs.get("href")):
                return resolve(self.url, href) or self.url
        return self.url

    @cached_property
    def parents(self) -> dict[Node, Node]:
        """The parent of each element of the body. A region that the page has twice has the later one."""
        return {child: node for node in self.body.elements() for child in node.child_elements}

    def lineage(self, node: Node) -> list[Node]:
        """Return an element and its ancestors, up to the body."""
        nodes = [node]
        while parent := self.parents.get(nodes[-1]):
            nodes.append(parent)
        return nodes

    def meta(self, name: str) -> list[str]:
        """Return the contents of the meta tags of this name, property or http-equiv, given in lower case."""
        return self._metas.get(name, [])

    @cached_property
    def robots(self) -> frozenset[str]:
        """The rules of its meta tags for all robots and for ours, such as `noindex`."""
        return robots_rules([*self.meta("robots"), *self.meta("rrspider")])

    @cached_property
    def _metas(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for node in self.head.elements():
            attrs = node.attrs
            if node.tag == "meta":
                for name in {attrs[key].lower() for key in ("name", "property", "http-equiv") if attrs.get(key)}:
                    found.setdefault(name, []).append(attrs.get("content", ""))
        return found


def robots_rules(written: Iterable[str]) -> frozenset[str]:
    """Return the single rules in these meta tags or headers.

    >>> sorted(robots_rules(["NoArchive, none"]))
    ['noarchive', 'nofollow', 'noindex', 'none']
    """
    rules = frozenset(rule for text in written for rule in text.lower().replace(",", " ").split())
    return rules | {"noindex", "nofollow"} if "none" in rules else rules
