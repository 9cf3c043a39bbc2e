"""Splits a page into terms, and scores how much it, or the text around a link, has to do with the user's topic."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_plus

from rrspider.parsing.boilerplate import FRAME_TAGS
from rrspider.parsing.documents import Document, Link, Node

STEM_LENGTH = 6  # "astronomy" and "astronomers" agree this far, "computer" and "compound" do not
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese put no space between words
_WORD = re.compile(rf"[^\W\d_{_UNSPACED}]{{2,40}}|[{_UNSPACED}]+")
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_ENDING = re.compile(r"(?<=...)(?:ies|y|es|e|(?<!s)s|ing|ed)$")
_EXTENSION = re.compile(r"\.\w{2,5}$")

MAX_TERMS = 20_000  # a long article; past them, only anchors are read


# A logistic model of "this page is on the topic". benchmarks/fit_topical.py fits it.
RATING_WEIGHTS = (-3.1, 1.6, 7.3, 0.5)  # the constant, then the three measures of `Topic.measures`
OPENING = 60  # terms: the title and the first paragraph say what a page is about
SATURATION = 400  # as in BM25: in a page of this many terms, a word's second use gives half of its full weight
REACH = 20  # terms on each side of a link that may describe it
HALF_DISTANCE = 6  # terms from the link at which a word counts half


def terms_of(text: str) -> list[str]:
    """Return the stemmed terms of a text.

    >>> terms_of("Nesting birds, 2 countries"), terms_of("天文学")
    (['nest', 'bird', 'countr'], ['天文', '文学'])
    """
    words = _WORD.findall(text.lower())
    if text.isascii() or not _HAS_UNSPACED.search(text):
        return list(map(_stem, words))
    return [term for word in words for term in (_pairs(word) if _HAS_UNSPACED.match(word) else [_stem(word)])]


def terms_in_url(url: str) -> list[str]:
    """Return the terms of a URL's path and query.

    >>> terms_in_url("https://a.example/birds/Barn_owl.html?tab=song")
    ['bird', 'barn', 'owl', 'tab', 'song']
    """
    path, _, query = url.partition("//")[2].partition("/")[2].partition("?")
    return terms_of(unquote_plus(f"{_EXTENSION.sub('', path)} {query}"))


@lru_cache(50_000)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:STEM_LENGTH]


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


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
    """Return the page's terms and what it says of each link.

    `links` come with their keys. Of several links to one URL, the first that has words speaks for it.
    """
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
    """Return an anchor's form: its words, capitals and digits. Names of people are written alike, as are chemicals.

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
                self.read(node, in_content=in_content and node.tag not in FRAME_TAGS, in_anchor=in_anchor or is_anchor)
            if is_anchor:
                self.spans.setdefault(node, (start, len(self.terms)))

    def _add(self, text: str, in_content: bool) -> None:
        terms = terms_of(text)
        self.terms += terms
        if in_content:
            self.content += terms


class Topic:
    def __init__(self, words: str) -> None:
        self.terms = frozenset(terms_of(words))

    def rate(self, content: list[str]) -> float:
        """Return the chance, from 0 to 1, that a page with these terms is on the topic."""
        measures = (1.0, *self.measures(content))
        return 1 / (1 + math.exp(-sum(map(float.__mul__, RATING_WEIGHTS, measures))))

    def measures(self, content: list[str]) -> tuple[float, float, float]:
        """Return the share of the topic's terms that the page opens with, uses often, and uses at all."""
        uses = Counter(filter(self.terms.__contains__, content))
        often = sum(count / (count + 1 + len(content) / SATURATION) for count in uses.values())
        opening, size = len(self.terms.intersection(content[:OPENING])), len(self.terms) or 1
        return opening / size, often / size, len(uses) / size

    def near(self, terms: list[str], start: int, end: int) -> float:
        """Return from 0 to 1: how closely the topic's terms surround `terms[start:end]`."""
        sides = terms[max(start - REACH, 0) : start][::-1], terms[end : end + REACH]
        weight = sum(
            1 / (1 + distance / HALF_DISTANCE)
            for side in sides
            if not self.terms.isdisjoint(side)
            for distance, term in enumerate(side)
            if term in self.terms
        )
        return weight / (weight + 1)
