"""Matches labels and URLs with the phrases in data/controls.toml, such as those of pagers.

It is asked about every page, so it parses nothing.
"""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from html import unescape
from importlib.resources import files
from urllib.parse import parse_qsl, unquote, urlsplit

from rrspider.parsing.documents import Document, Node, links_of
from rrspider.parsing.urls import key_of
from rrspider.parsing.urls.modifiers import first_page
from rrspider.parsing.words import split_words

MAX_LABEL = 200  # characters that are looked at

_UNSPACED = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u9fff]")  # Thai, Hangul (decomposed), kana, Han
_ENDING = re.compile(r"\.(?:php|aspx?|ashx|jsp|do|action|cgi|cfm|pl|html?|json)$", re.IGNORECASE)

MAX_MORE_WORDS = 6
ARROWS = ("›", ">", "→", "❯", "▶", "►", "⟩", "»")

MAX_TAG = 300  # characters before such a mark
_CONTROL_MARKS = (b"<button", b"<input", b"javascript:", b"onclick", b'"#"', b"'#'")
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


@lru_cache(4096)
def fold(text: str) -> str:
    """Return the words of a label in lower case, without accents, and with single spaces between them.

    >>> fold("Se déconnecter »"), fold("addToCart")
    ('se deconnecter', 'add to cart')
    """
    letters = unicodedata.normalize("NFKD", text[:MAX_LABEL].replace("ı", "i"))
    return " ".join(split_words("".join(one for one in letters if not unicodedata.category(one).startswith("M"))))


class Phrases:
    """One list of the file. Its methods take folded text."""

    def __init__(self, listed: str) -> None:
        self._all = frozenset(map(fold, listed.split(",")))
        self._unspaced = [phrase for phrase in self._all if _UNSPACED.match(phrase)]
        self._longest = max(phrase.count(" ") for phrase in self._all) + 1

    def __contains__(self, text: str) -> bool:
        return text in self._all

    def start(self, text: str) -> bool:
        words = text.split()
        return any(" ".join(words[:count]) in self._all for count in range(1, self._longest + 1))

    def start_or_end(self, text: str) -> bool:
        words = text.split()
        ends = any(" ".join(words[-count:]) in self._all for count in range(1, self._longest + 1))
        return ends or self.start(text) or self._are_inside_word(text)

    def occur_in(self, text: str) -> bool:
        words = text.split()
        rests = (" ".join(words[start : start + self._longest]) for start in range(len(words)))
        return any(map(self.start, rests)) or self._are_inside_word(text)

    def _are_inside_word(self, text: str) -> bool:
        return not text.isascii() and any(phrase in text for phrase in self._unspaced)


@cache
def phrases(name: str) -> Phrases:
    return Phrases(_lists()[name])


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads(files("rrspider.data").joinpath("controls.toml").read_text("utf-8"))


def label_of(node: Node) -> str:
    """Return what a link or a button says: its text or value, or else what describes its icon."""
    text = node.attrs.get("value", "") if node.tag == "input" else node.text()
    if any(map(str.isalnum, text)):
        return text
    described = (one.attrs.get(name) for one in node.elements() for name in ("aria-label", "title", "alt"))
    return next(filter(None, described), text)


def steps_of(url: str) -> list[str]:
    """Return the folded steps of a URL's path.

    >>> steps_of("https://a.example/my-list/7/deleteItem.php?x=1")
    ['my list', '7', 'delete item']
    """
    return [fold(_ENDING.sub("", unquote(step))) for step in urlsplit(url).path.split("/") if step]


def query_of(url: str) -> list[tuple[str, str]]:
    """Return the names of a URL's parameters, folded, with their values as they are."""
    return [(fold(name), value) for name, value in parse_qsl(urlsplit(url).query, keep_blank_values=True)]


def is_next(label: str) -> bool:
    """Return whether a label means the next page.

    >>> [is_next(label) for label in ("Next »", "›", "Go to next page", "Next day delivery")]
    [True, True, True, False]
    """
    return label.strip() in ARROWS or fold(label).removeprefix("go to ") in phrases("next")


def says_more(label: str) -> bool:
    """Return whether a label offers more rows.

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
    controls = filter(None, (_CONTROL.match(body, start) for start in _possible_controls(body)))
    labels = (said for control in controls for said in (control[2], *_DESCRIPTION.findall(control[1])))
    return any(map(_leads_on, labels)) or b"Page$" in body


def _possible_controls(body: bytes) -> Iterator[int]:
    """Yield where the tags start that have a mark of a control. A regular expression takes ten times as long."""
    lowered = body.lower()
    for mark in _CONTROL_MARKS:
        at = 0
        while (at := lowered.find(mark, at) + 1) > 0:
            if (start := lowered.rfind(b"<", max(at - MAX_TAG, 0), at)) >= 0:
                yield start


@lru_cache(4096)
def _leads_on(written: bytes) -> bool:
    label = unescape(written.decode("utf-8", "ignore")).strip()
    return bool(label) and (label == "2" or is_next(label) or says_more(label))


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
