"""Finds a page's boilerplate: its menus, footers and sidebars."""

from __future__ import annotations

import re
from functools import lru_cache

from rrspider.parsing.documents.tree import Node
from rrspider.parsing.words import split_words

# These are evidence and no verdict: a restaurant's "menu" is its data. Stored template profiles and junk models were
# made with `BOILERPLATE_TAGS`, so a change to it is a change of format.
BOILERPLATE_TAGS = frozenset({"aside", "footer", "nav"})
MENU_WORDS = frozenset({"logo", "masthead", "menu", "nav", "navbar", "navigation", "subnav", "topnav"})
FRAME_TAGS = BOILERPLATE_TAGS | {"header", "noscript", "select"}

MIN_ENTRIES = 10  # of a menu
MOST = 0.7  # of its texts are entries

_CONTROLS = frozenset({"a", "button", "label", "option", "summary"})
_MENU_NAME = re.compile("menu|nav|footer|header|filter|facet|drawer|contentinfo|banner", re.IGNORECASE)
_MENU_NAMES = MENU_WORDS | {"footer", "header", "filter", "filters", "facet", "facets", "drawer", "megamenu"}
_OWN_NAME = re.compile(r"crumb|pagin|pager|\btags?\b", re.IGNORECASE)
FRAME_WORDS = frozenset({"header", "footer", "sidebar", "aside", "banner", "contentinfo"})


def is_menu(node: Node) -> bool:
    """Return whether an element is marked as a menu, a footer or a list of filters, and holds little but many links.

    One with the page's heading, its breadcrumbs or its tags is none.
    """
    if node.tag not in ("footer", "header", "nav") and not (node.attrs and _names_menu(names_of(node))):
        return False
    entries = others = 0
    waiting = [(node, False)]
    while waiting:
        one, is_control = waiting.pop()
        attrs = one.attrs
        if one.tag in ("h1", "main") or (attrs and _is_pages_own(attrs.get("class", ""), attrs.get("aria-label", ""))):
            return False
        is_control = is_control or one.tag in _CONTROLS
        for child in one.children:
            if not isinstance(child, str):
                waiting.append((child, is_control))
            elif child != " ":
                entries, others = (entries + 1, others) if is_control else (entries, others + 1)
    return entries >= MIN_ENTRIES and entries >= MOST * (entries + others)


def names_of(node: Node) -> str:
    """Return an element's classes, id and role as one text."""
    attrs = node.attrs
    return f"{attrs.get('class', '')} {attrs.get('id', '')} {attrs.get('role', '')}" if attrs else ""


@lru_cache(8192)
def _names_menu(names: str) -> bool:
    return _MENU_NAME.search(names) is not None and not _MENU_NAMES.isdisjoint(split_words(names))


@lru_cache(8192)
def _is_pages_own(classes: str, label: str) -> bool:
    return _OWN_NAME.search(f"{classes} {label}") is not None
