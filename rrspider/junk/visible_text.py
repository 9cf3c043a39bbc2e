"""The text that a visitor sees on a page. Hidden words would let a spammer pose as anything."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from rrspider.parsing.boilerplate import BOILERPLATE_TAGS
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.documents.tree import INLINE_TAGS

_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden"
    r"|(?<![\w-])(?:opacity\s*:\s*0(?![.\d])|font-size\s*:\s*(?:0(?![.\d])|[0-2]px)"
    r"|(?:left|right|top|text-indent|margin-left|margin-top)\s*:\s*-(?:\d{4}|999))"
)
_COLLAPSED = re.compile(r"(?<![\w-])(?:max-)?(?:height|width)\s*:\s*(?:0(?![.\d])|1px)")
_COLOUR = re.compile(r"(?<![\w-])color\s*:\s*([^;!]+)")
_BACKGROUND = re.compile(r"background(?:-color)?\s*:\s*([^;!]+)")
_SIMPLE_SELECTOR = re.compile(r"[.#][\w-]+")
_BRACE = re.compile(r"([{}])")
MAX_STYLE_SHEET = 20_000  # a rule that hides stuffing is written by hand; a larger sheet is a framework's

MAX_TEXT = 2000  # characters: junk shows itself early, and what is appended comes too late to count
MAX_ELEMENTS = 1500  # bounds the time for a huge page
MAX_ADDRESS = 200
STUFFING_WORDS = 80  # no sentence runs this long without punctuation

BLOCK_EDGE = "\x1e"  # stands in the text where a block starts or ends, and counts as white space

_SKIPPED = BOILERPLATE_TAGS | {"dialog", "noscript", "select", "textarea"}
_HEADINGS = frozenset({"h1", "h2", "h3"})
_PUNCTUATION = re.compile("[.,;:!?|。、，،।]")


def is_hidden(attrs: dict[str, str], selectors: frozenset[str]) -> bool:
    """Return whether an element with these attributes is hidden, given the selectors that hide.

    >>> is_hidden({"style": "left:-9999px"}, frozenset()), is_hidden({"class": "a b"}, frozenset({".b"}))
    (True, True)
    """
    if "hidden" in attrs or ("style" in attrs and _hides(attrs["style"][:500])):
        return True
    if not selectors:
        return False
    return f"#{attrs.get('id')}" in selectors or any(f".{name}" in selectors for name in attrs.get("class", "").split())


def hidden_selectors(styles: Iterable[str]) -> frozenset[str]:
    """Return the classes and ids that a page's own style sheets hide on every screen."""
    return frozenset().union(*(_hidden_by(sheet) for sheet in styles if len(sheet) <= MAX_STYLE_SHEET))


@lru_cache(maxsize=64)
def _hidden_by(sheet: str) -> frozenset[str]:
    hidden: set[str] = set()
    parts, depth = _BRACE.split(sheet), 0
    for place in range(1, len(parts), 2):
        depth = depth + 1 if parts[place] == "{" else max(depth - 1, 0)
        if depth == 1 and parts[place] == "{" and _HIDING.search(parts[place + 1]):  # deeper rules lie in an @media
            hidden.update(filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, parts[place - 1].split(","))))
    return frozenset(hidden)


@lru_cache(maxsize=1024)
def _hides(style: str) -> bool:
    style = style.lower()
    if _HIDING.search(style) or ("overflow" in style and _COLLAPSED.search(style)):
        return True
    colour, background = _COLOUR.search(style), _BACKGROUND.search(style)
    return colour is not None and colour[1].strip() in ("transparent", background and background[1].strip())


class Outline:
    """The start of what a visitor reads on a page, without its menus."""

    def __init__(self, document: Document) -> None:
        self.headings: list[tuple[str, str, int]] = []  # tag, text, and the place in `text` where it stands
        self.text: list[str] = []  # outside links
        self.links: list[str] = []
        self.anchors: list[tuple[str, str]] = []  # each link's address and text
        self.length = 0  # of `text`
        self.hidden = 0  # characters that were passed over
        self.tags: list[str] = []
        self._selectors = hidden_selectors(document.styles)
        self._walk(document.body, self.text)

    def blocks(self) -> list[str]:
        """Return the text of each paragraph, cell or line."""
        return [block for text in "".join(self.text).split(BLOCK_EDGE) if (block := " ".join(text.split()))]

    def _walk(self, parent: Node, into: list[str]) -> None:
        for child in parent.children:
            if isinstance(child, str):
                self._add(child, into)
                continue
            if self.length >= MAX_TEXT or len(self.tags) >= MAX_ELEMENTS:
                return
            tag = child.tag
            self.tags.append(tag)
            if tag in _SKIPPED:
                continue
            if child.attrs and is_hidden(child.attrs, self._selectors):
                self.hidden += len(child.text())
            elif tag == "a" and "href" in child.attrs:
                start = len(self.links)
                self._walk(child, self.links)
                self.anchors.append((child.attrs["href"][:MAX_ADDRESS], "".join(self.links[start:])))
                self.links.append(" ")
            elif tag in INLINE_TAGS:
                self._walk(child, into)
            else:
                into.append(BLOCK_EDGE)
                start = len(self.text)
                self._walk(child, into)
                if tag in _HEADINGS and (heading := "".join(self.text[start:]).strip()):
                    self.headings.append((tag, heading, start))
                into.append(BLOCK_EDGE)

    def _add(self, text: str, into: list[str]) -> None:
        if len(text) > STUFFING_WORDS:
            before, after = (" " if edge.isspace() else "" for edge in (text[0], text[-1]))
            text = before + " ".join(text[: MAX_TEXT * 2].split()) + after
            if _is_stuffing(text):
                return
        into.append(text)
        if into is self.text:
            self.length += len(text.strip())


def _is_stuffing(text: str) -> bool:
    """Return whether the text is a heap of words that makes no sentence."""
    return text.count(" ") > STUFFING_WORDS and not _PUNCTUATION.search(text)
