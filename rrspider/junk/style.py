"""Evidence of spam that holds in any language: how a page repeats itself, where it links, and what it hides.

Each measure gives naive Bayes one token, which names its range in plain words. Having few links is left out: it is
typical of spam, but would also condemn plain good pages.
"""

from __future__ import annotations

import re
import zlib
from bisect import bisect
from collections import Counter
from itertools import pairwise

from rrspider.junk.visible_text import Outline
from rrspider.parsing.documents import Document

MIN_TEXT = 120  # characters, links included: less has no style
MIN_COMPRESSED = 600  # bytes: fewer hardly compress
PHRASES = 3
MIN_ANCHORS = 3  # link texts that have a word, before it is a keyword
MAX_ANCHOR = 6  # words: a longer link text is a headline
FIRST_UNSPACED = "\u0e00"  # Thai: from here on, scripts are read as pairs of characters
PADDING = 25  # words that a text is taken to have in addition, so that a short one has no large shares

# What is measured -> the steps between its ranges.
STEPS = {
    "its three commonest phrases are {}% of the text": (3, 8, 20),
    "its prose compresses to {}% of its size": (40, 55),
    "the title's words are {}% of the text": (4, 11, 19, 30),
    "it links to {} other hosts": (5, 15, 30),
    "{}% of its links go to other hosts under keywords": (15, 50),
    "{}% of its links go to one address": (10, 35),
    "{}% of the text is hidden": (2, 40),
    "it has {} symbols and emoji": (1, 5),
}

_HOST = re.compile(r"(?:https?:)?//(?:[^/?#]*\.)?([^/?#.]+)\.(?:com?\.)?[a-z]+(?![^/?#:])", re.IGNORECASE)
_SYMBOL = re.compile("[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]")


def style_of(document: Document, outline: Outline, title: list[str], lines: list[str], prose: list[str]) -> set[str]:
    """Return a page's tokens, given the words of its title, short lines and prose. Only prose must not repeat."""
    measured = _measures(document, outline, title, lines, prose)
    return {_token(*pair, value) for pair, value in zip(STEPS.items(), measured, strict=False) if value is not None}


def _measures(
    document: Document, outline: Outline, title: list[str], lines: list[str], prose: list[str]
) -> list[float | None]:
    """Return the values in the order of `STEPS`, or none for a page with too little text."""
    text = "".join(outline.text)
    shown = outline.length + sum(map(len, outline.links))
    if shown < MIN_TEXT:
        return []
    of_prose = _content_words(prose)
    telling = _content_words(lines) + of_prose
    encoded = " ".join(prose).encode("utf-16-le", "replace")[::2]  # a byte for each letter, in any script
    repeated = sum(count - 1 for _, count in Counter(pairwise(of_prose)).most_common(PHRASES))
    size, links = len(telling) + PADDING, len(outline.anchors) + 2
    hosts, keyworded = _outward(document.url, outline.anchors)
    return [
        200 * repeated / size,
        100 * len(zlib.compress(encoded, 1)) / len(encoded) if len(encoded) >= MIN_COMPRESSED else None,
        100 * sum(map(set(title).__contains__, telling)) / size,
        hosts,
        100 * keyworded / links,
        100 * (max(Counter(href for href, _ in outline.anchors).values(), default=1) - 1) / links,
        100 * outline.hidden / (shown + outline.hidden),
        0 if text.isascii() else len(_SYMBOL.findall(text)),
    ]


def _content_words(words: list[str]) -> list[str]:
    """Return the words that may be keywords: no numbers, and none as short as most languages' particles."""
    return [word for word in words if (len(word) > 3 or word[0] >= FIRST_UNSPACED) and word[0] != "<"]


def _outward(url: str, anchors: list[tuple[str, str]]) -> tuple[int, int]:
    """Count the other hosts, and the links to them whose text has one of a few much repeated keywords.

    The host with most links counts as the page's own too, since a mirror or a saved copy links to its original.
    """
    named = [(found[1].lower(), text) for href, text in anchors if (found := _HOST.match(href))]
    hosts = Counter(host for host, _ in named)
    own = {host for host, _ in hosts.most_common(1)} | {name.lower() for name in _HOST.findall(url)}
    texts = [text.lower().split() for host, text in named if host not in own and host not in text.lower()]
    phrases = [set(_content_words(words)) for words in texts if 2 <= len(words) <= MAX_ANCHOR]
    commonest = Counter(word for words in phrases for word in sorted(words)).most_common(PHRASES)
    keywords = {word for word, count in commonest if count >= MIN_ANCHORS}
    return len(hosts.keys() - own), len([words for words in phrases if words & keywords])


def _token(sentence: str, steps: tuple[int, ...], value: float) -> str:
    """Return the sentence with the range that holds the value.

    >>> [_token("{}% hidden", (1, 5), value) for value in (0.5, 1, 7)]
    ['under 1% hidden', '1 to 5% hidden', 'at least 5% hidden']
    """
    place = bisect(steps, value)
    if place == len(steps):
        return sentence.format(f"at least {steps[-1]}")
    return sentence.format(f"{steps[place - 1]} to {steps[place]}" if place else f"under {steps[0]}")
