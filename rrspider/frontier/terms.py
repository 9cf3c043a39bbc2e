"""From text to the terms that a topic is looked for in, without a dictionary of any language."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import unquote_plus

STEM_LENGTH = 6  # "astronomy" and "astronomers" agree this far, "computer" and "compound" do not
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese put no space between words
_WORD = re.compile(rf"[^\W\d_{_UNSPACED}]{{2,40}}|[{_UNSPACED}]+")
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_ENDING = re.compile(r"(?<=...)(?:ies|y|es|e|(?<!s)s|ing|ed)$")
_EXTENSION = re.compile(r"\.\w{2,5}$")


def terms_of(text: str) -> list[str]:
    """
    >>> terms_of("Nesting birds, 2 countries"), terms_of("天文学")
    (['nest', 'bird', 'countr'], ['天文', '文学'])
    """
    words = _WORD.findall(text.lower())
    if text.isascii() or not _HAS_UNSPACED.search(text):
        return list(map(_stem, words))
    return [term for word in words for term in (_pairs(word) if _HAS_UNSPACED.match(word) else [_stem(word)])]


def terms_in_url(url: str) -> list[str]:
    """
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
