"""A page as a topical crawl reads it: a row of terms, and where in that row each link stands."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rrspider.documents import Document, Link, Node
from rrspider.frontier.terms import terms_in_url, terms_of

MAX_TERMS = 20_000  # a long article; past them, only anchors are read
FURNITURE = frozenset({"aside", "footer", "header", "nav", "select"})


class Mention(NamedTuple):
    """A link where it stands. Its anchor is `terms[start:end]`."""

    key: str
    start: int
    end: int
    in_url: list[str]  # the terms of its URL
    form: str  # how the anchor is written


@dataclass
class Passage:
    terms: list[str]
    mentions: list[Mention]  # one for each URL, in the order of the page
    content: list[str]  # the title and the terms outside menus, header and footer


def passage_of(document: Document, links: Iterable[tuple[str, Link]]) -> Passage:
    """`links` come with their keys. Of several links to one URL, the first that has words speaks for it."""
    links = list(links)
    reader = _Reader({link.node for _, link in links})
    reader.read(document.body, in_content=True)
    mentions: dict[str, Mention] = {}
    for key, link in links:
        if key not in mentions or mentions[key].start == mentions[key].end:
            start, end = reader.spans.get(link.node, (0, 0))
            mentions[key] = Mention(key, start, end, terms_in_url(link.url), form_of(link.node.text()))
    ordered = sorted(mentions.values(), key=lambda mention: mention.start)
    return Passage(reader.terms, ordered, terms_of(document.title) + reader.content)


def form_of(anchor: str) -> str:
    """Names of people are written alike, and so are names of chemicals: the number of words, capitals and digits.

    >>> form_of("Barn Owl"), form_of("sulfuric acid"), form_of("Apollo 11")
    ('2AA', '2aa', '2Aa9')
    """
    words = anchor.split()
    cases = "".join("A" if word[0].isupper() else "a" for word in words[:1] + words[-1:])
    return f"{min(len(words), 3)}{cases}{'9' if any(map(str.isdigit, anchor)) else ''}"


class _Reader:
    def __init__(self, anchors: set[Node]) -> None:
        self.terms: list[str] = []
        self.content: list[str] = []
        self.spans: dict[Node, tuple[int, int]] = {}
        self._anchors = anchors

    def read(self, parent: Node, *, in_content: bool, in_anchor: bool = False) -> None:
        for node in parent.children:
            if isinstance(node, str):
                if in_anchor or len(self.terms) < MAX_TERMS:
                    self._add(node, in_content)
                continue
            start, is_anchor = len(self.terms), node in self._anchors
            if node.tag == "img" or is_anchor:
                self._add(node.attrs.get("alt") or node.attrs.get("title", ""), in_content)
            if node.children:
                self.read(node, in_content=in_content and node.tag not in FURNITURE, in_anchor=in_anchor or is_anchor)
            if is_anchor:
                self.spans.setdefault(node, (start, len(self.terms)))

    def _add(self, text: str, in_content: bool) -> None:
        terms = terms_of(text)
        self.terms += terms
        if in_content:
            self.content += terms
