"""What a visitor sees first on a page: its headings, its own text and its links, without menus."""

from __future__ import annotations

import re

from rrspider.documents import Document, Node
from rrspider.documents.tree import INLINE_TAGS
from rrspider.spam.hiding import hidden_selectors, is_hidden

MAX_TEXT = 2000  # characters: junk shows itself early, and what is appended comes too late to count
MAX_ELEMENTS = 1500  # bounds the time for a huge page
STUFFING_WORDS = 80  # no sentence runs this long without punctuation

_SKIPPED = frozenset({"nav", "footer", "aside", "select", "noscript", "textarea", "dialog"})
_HEADINGS = frozenset({"h1", "h2", "h3"})
_PUNCTUATION = re.compile("[.,;:!?|。、，،।]")


class Outline:
    def __init__(self, document: Document) -> None:
        self.headings: list[tuple[str, str, int]] = []  # tag, text, and the place in `text` where it stands
        self.text: list[str] = []  # outside links
        self.links: list[str] = []
        self.length = 0  # of `text`
        self.tags: list[str] = []
        self._hidden = hidden_selectors(document.styles)
        self._walk(document.body, self.text)

    def _walk(self, parent: Node, into: list[str]) -> None:
        for child in parent.children:
            if isinstance(child, str):
                self._add(child, into)
                continue
            if self.length >= MAX_TEXT or len(self.tags) >= MAX_ELEMENTS:
                return
            tag = child.tag
            self.tags.append(tag)
            if tag in _SKIPPED or (child.attrs and is_hidden(child.attrs, self._hidden)):
                continue
            if tag == "a" and "href" in child.attrs:
                self._walk(child, self.links)
                self.links.append(" ")
            elif tag in INLINE_TAGS:
                self._walk(child, into)
            else:
                into.append(" ")
                start = len(self.text)
                self._walk(child, into)
                if tag in _HEADINGS and (heading := "".join(self.text[start:]).strip()):
                    self.headings.append((tag, heading, start))
                into.append(" ")

    def _add(self, text: str, into: list[str]) -> None:
        if len(text) > STUFFING_WORDS:
            text = " ".join(text[: MAX_TEXT * 2].split()).join((" " * text[0].isspace(), " " * text[-1].isspace()))
            if _is_stuffing(text):
                return
        into.append(text)
        if into is self.text:
            self.length += len(text.strip())


def _is_stuffing(text: str) -> bool:
    """A heap of words that makes no sentence."""
    return text.count(" ") > STUFFING_WORDS and not _PUNCTUATION.search(text)
