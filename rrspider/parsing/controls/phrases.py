"""Matches labels and URLs with the phrases in data/controls.toml."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from urllib.parse import parse_qsl, unquote, urlsplit

from rrspider.parsing.documents import Node
from rrspider.parsing.words import split_words

MAX_LABEL = 200  # characters that are looked at

_UNSPACED = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u9fff]")  # Thai, Hangul (decomposed), kana, Han
_ENDING = re.compile(r"\.(?:php|aspx?|ashx|jsp|do|action|cgi|cfm|pl|html?|json)$", re.IGNORECASE)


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
    """Return what a link or a button says: its text, or else what describes its icon."""
    if any(map(str.isalnum, text := node.text())):
        return text
    described = (one.attrs.get(name) for one in node.elements() for name in ("aria-label", "title", "alt", "value"))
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
