"""Elements that a visitor does not see. Their words would let a spammer pose as anything."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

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


def is_hidden(attrs: dict[str, str], selectors: frozenset[str]) -> bool:
    """
    >>> is_hidden({"style": "left:-9999px"}, frozenset()), is_hidden({"class": "a b"}, frozenset({".b"}))
    (True, True)
    """
    if "hidden" in attrs or ("style" in attrs and _hides(attrs["style"][:500])):
        return True
    if not selectors:
        return False
    return f"#{attrs.get('id')}" in selectors or any(f".{name}" in selectors for name in attrs.get("class", "").split())


def hidden_selectors(styles: Iterable[str]) -> frozenset[str]:
    """The classes and ids that a page's own style sheets hide on every screen."""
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
