"""Whether a page says anything that the pages like it have not said."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable
from itertools import pairwise
from urllib.parse import unquote_plus

from rrspider.parsing.boilerplate import BOILERPLATE_TAGS
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.values.locales import date_words, month_names

SLOTS = 1 << 20  # 4 MB
ENOUGH = 40  # new characters, a short sentence; or this share of a page with little text:
ENOUGH_SHARE = 0.05
MAX_GIST = 20_000  # characters
MAX_FIGURES = 400  # texts of a page that are looked at for them
FEW_TEXTS = 5
SHORT_NUMBER = 4  # digits; a day or a score is nothing new alone, but a row of them may be

_FURNITURE = BOILERPLATE_TAGS | {"select"}
_WORD = re.compile(r"[^\W_]+")
_DIGIT = re.compile(r"\d")
_DATED = re.compile(
    r"(?<![\d.,$€£-])(?:1[5-9]|2\d)\d\d(?![.,]?\d)|\d\d:\d\d|\d ?(?:ms|sec|seconds)\b|\d[./-]\d+[./-]\d"
)
_DAY_OR_HOUR = re.compile(r"\d+(?:st|nd|rd|th|[ap]m)?")


class Memory:
    """A set of texts in a fixed space. It forgets some as it fills, so it errs towards calling a text new.

    Each text has two slots, so that two texts which every page has don't keep driving each other out.
    """

    def __init__(self, slots: int = SLOTS) -> None:
        self._marks = array("I", [0]) * slots

    def add(self, scope: str, texts: Iterable[str]) -> list[str]:
        """Remember the texts, and return those that this scope has not had."""
        marks, slots, salt, new = self._marks, len(self._marks), hash(scope), []
        for text in texts:
            mixed = hash(text) ^ salt
            slot, mark = mixed % slots, mixed >> 32 & 0xFFFFFFFF
            if marks[slot] != mark and marks[slot ^ 1] != mark:
                marks[slot ^ 1 if marks[slot] and not marks[slot ^ 1] else slot] = mark
                new.append(text)
        return new

    def has(self, scope: str, text: str) -> bool:
        mixed = hash(text) ^ hash(scope)
        slot = mixed % len(self._marks)
        return mixed >> 32 & 0xFFFFFFFF in (self._marks[slot], self._marks[slot ^ 1])

    def tells_news(self, scope: str, url: str, texts: list[str]) -> bool:
        """Remember a page's texts, and return whether enough is new. Dates, times and words of the URL are not."""
        new = self.add(scope, texts)
        if not new:
            return False
        missing = min(ENOUGH, ENOUGH_SHARE * sum(map(len, texts)))
        echoes = set(_WORD.findall(unquote_plus(url).lower()))
        for text in sorted(new, key=len):
            missing -= sum(map(len, self.add(f"{scope} ", [gist(text[:MAX_GIST], echoes)])))
            if missing <= 0:
                return True
        return False


def figures_of(url: str, texts: list[str]) -> list[str]:
    """Return a page's short texts that have a number, other than a date, a time or a number of its URL."""
    echoes = set(_WORD.findall(unquote_plus(url).lower()))
    gists = (gist(text, echoes) for text in texts[:MAX_FIGURES] if len(text) < ENOUGH and _DIGIT.search(text))
    return [one for one in gists if _DIGIT.search(one)]


def gist(text: str, echoes: set[str]) -> str:
    """Return a text's words without numbers and echoes of the URL.

    >>> gist("Events in March 2031 for Leeds", {"leeds"}), gist("$1999.00, 12 in stock", set())
    ('events in for', '1999 00 12 in stock')
    """
    if text.endswith("\t") and _counts_up(text.split()):
        return ""
    words = [word for word in _WORD.findall(text.lower()) if word not in echoes and not _is_random(word)]
    if _DATED.search(text):
        words = [word for word in words if not _is_date_word(word)]
    return " ".join(words)


def texts_of(document: Document) -> list[str]:
    """Return the texts and pictures outside menus and footers.

    If that is next to none, an unclosed menu may hold the page.
    """
    texts: list[str] = []
    _gather(document.body, texts)
    if len(texts) < FEW_TEXTS and sum(map(len, texts)) < ENOUGH:
        texts += (child for node in document.body.elements() for child in node.children if isinstance(child, str))
    return texts


def _gather(parent: Node, texts: list[str]) -> None:
    for node in parent.children:
        if isinstance(node, str):
            if len(node) > SHORT_NUMBER or not node.isdecimal():
                texts.append(node)
            elif texts and texts[-1][-1:] == "\t" and len(texts[-1]) < 10 * ENOUGH:
                texts[-1] += f"{node}\t"
            else:
                texts.append(f"{node}\t")
        elif node.tag in _FURNITURE:
            continue
        elif node.memo is not None:
            if "texts" not in node.memo:
                _gather(node, node.memo.setdefault("texts", []))
            texts += node.memo["texts"]
        elif node.children:
            _gather(node, texts)
        elif node.tag == "img":
            texts.append((node.attrs.get("data-src") or node.attrs.get("src", "")).partition("?")[0][-200:])


def _counts_up(row: list[str]) -> bool:
    """Return whether a row counts up, as the days of a month do, and a pager."""
    steps = sum(a.isdecimal() and b.isdecimal() and int(b[:9]) - int(a[:9]) == 1 for a, b in pairwise(row))
    return steps > len(row) / 2


def _is_date_word(word: str) -> bool:
    return word in month_names() or word in date_words("en").weekdays or bool(_DAY_OR_HOUR.fullmatch(word))


def _is_random(word: str) -> bool:
    return len(word) >= 16 and word.isascii() and not word.isalpha()
