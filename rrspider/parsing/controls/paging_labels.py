"""Recognises the labels and links of pagers. It is asked about every page, so it parses nothing."""

from __future__ import annotations

import re
from html import unescape

from rrspider.parsing.controls.phrases import fold, label_of, phrases
from rrspider.parsing.documents import Document, links_of
from rrspider.parsing.urls import key_of
from rrspider.parsing.urls.modifiers import first_page

MAX_MORE_WORDS = 6
ARROWS = ("›", ">", "→", "❯", "▶", "►", "⟩", "»")

_CONTROL = re.compile(
    rb"<(?:button\b|input\b(?=[^<>]{0,300}(?:submit|image|button))|a\b(?=[^<>]{0,300}(?:javascript:|onclick|[\"']#[\"'])))"
    rb"([^<>]{0,1000})>(?:\s*+<(?:/?(?:span|i|b|strong)|img)\b[^<>]{0,200}>){0,4}([^<]{0,80})",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(rb"""(?:value|aria-label|title|alt)=["']([^"']{1,80})""")
_PAGER = re.compile(r"(?i:pager|pagin|paging|(?:next|current|go ?to)[ _-]?page|page[ _-]?(?:n|i|link|\$|\d)|seite)")
_PAGE_NUMBERS = re.compile(
    r"(?:page|seite|p[aá]gina|\d\s*[-–]|\d to)\s*\d+\s*(?:of|von|sur|de|di|van|av|/)\s*\d|\b1\W+2\W+3\b",
    re.IGNORECASE,
)
_SCROLLS = re.compile(r"infinite[-_]?scroll|endless[-_]?scroll", re.IGNORECASE)


def is_next(label: str) -> bool:
    """
    >>> [is_next(label) for label in ("Next »", "›", "Go to next page", "Next day delivery")]
    [True, True, True, False]
    """
    return label.strip() in ARROWS or fold(label).removeprefix("go to ") in phrases("next")


def says_more(label: str) -> bool:
    """
    >>> [says_more(label) for label in ("Load 20 more", "Mehr anzeigen", "Read more")]
    [True, True, False]
    """
    words = [word for word in fold(label).split() if not word.isdigit()]
    return len(words) <= MAX_MORE_WORDS and phrases("more").start_or_end(" ".join(words))


def names_pager(names: str, text: str = "") -> bool:
    """Return whether a control's names (its id, class and so on) or the text beside it belong to a pager.

    >>> names_pager("btnNextPage"), names_pager("", "Rows 1-10 of 95"), names_pager("page checkout", "Step 1 of 3")
    (True, True, False)
    """
    return bool(_PAGER.search(names) or _PAGE_NUMBERS.search(text))


def may_have_pager(body: bytes) -> bool:
    """Return whether a button, or a link that runs a script, says "2", "next" or "more"."""
    for control in _CONTROL.finditer(body):
        for said in (control[2], *_DESCRIPTION.findall(control[1])):
            label = unescape(said.decode("utf-8", "ignore")).strip()
            if label and (label == "2" or is_next(label) or says_more(label)):
                return True
    return b"Page$" in body


def links_to_next_page(document: Document) -> bool:
    """Return whether a plain link leads on, which the crawl follows like any other."""
    own = key_of(document.url)
    for link in links_of(document):
        is_labelled = link.node.tag == "link" or is_next(label := label_of(link.node)) or says_more(label)
        is_followed = is_labelled and key_of(link.url) != own and not link.nofollow
        if is_followed and key_of(first_page(link.url)) == key_of(first_page(document.url)):
            return True
    return False


def may_scroll(document: Document) -> bool:
    """Return whether the page's markup speaks of infinite scrolling."""
    nodes = (node for node in document.body.elements() if node.attrs)
    return any(_SCROLLS.search(f"{node.attrs.get('class', '')} {' '.join(node.attrs)}") for node in nodes)
