"""Tells which elements a visitor never reads: hidden short texts and consent dialogs."""

from __future__ import annotations

import re

from rrspider.parsing.documents import Node
from rrspider.parsing.visible.nodes import class_words, has_text, short_texts, words_in

MAX_HIDDEN = 80  # characters: a longer hidden text is a tab or a folded section, which a click shows
MAX_DIALOG = 20_000

_HIDING_CLASS = re.compile(r"(?:^|\s)(?:(?:is-|u-)?hidden|hide|d-none|sortkey)(?:\s|$)")
_SCREEN_READER_CLASS = re.compile(r"sr-only|sr-text|screen-?reader|visually-?hidden|offscreen", re.IGNORECASE)
CONSENT_NAME = re.compile(r"cookie|consent|gdpr|onetrust", re.IGNORECASE)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SHOWN_ON_WIDE_SCREENS = re.compile(r":(?:block|inline|flex|grid|table)|\bd-\w\w-(?!none)|visible|show")
_FOLDED = frozenset({"more", "rest", "full", "expand", "expanded", "collapse", "tab", "panel", "answer"})
_FOLDED_TAGS = frozenset({"li", "tr", "td", "th", "dt", "dd", "ul", "ol", "dl", "table", "tbody", "h1"})
_DIALOG_WORDS = frozenset({"banner", "bar", "notice", "dialog", "modal", "popup", "overlay", "consent", "sdk"})
_ABOUT_COOKIES = re.compile(r"\bcookie", re.IGNORECASE)


def is_hidden_text(node: Node, parent: Node) -> bool:
    """Return whether `node` is a short text that is not shown, such as a sort key or a message for another state."""
    if node.tag in _FOLDED_TAGS or not _is_hidden(node) or not short_texts(node, MAX_HIDDEN):
        return False
    if parent.tag in ("td", "th") and any(has_text(child) for child in parent.children if child is not node):
        return node.find("a") is None
    if not _FOLDED.isdisjoint(class_words(node) | words_in(node.attrs.get("id", ""))):
        return False
    if node.attrs.get("role") == "tabpanel" or any(one.tag in ("a", "img", "li", "tr") for one in node.elements()):
        return False
    return not any(_is_continued_by(sibling, node) for sibling in parent.children[:MAX_HIDDEN])


def is_consent_dialog(node: Node) -> bool:
    """Return whether `node` asks for consent to cookies. A recipe for cookies has a main heading or no button."""
    names = f"{node.attrs.get('id', '')} {node.attrs.get('class', '')} {node.attrs.get('aria-label', '')}"
    is_named = bool(CONSENT_NAME.search(names)) and not _DIALOG_WORDS.isdisjoint(words_in(names))
    if not is_named and node.attrs.get("role") not in ("dialog", "alertdialog"):
        return False
    tags = {one.tag for one in node.elements()}
    if not tags.isdisjoint(("h1", "main", "article")) or tags.isdisjoint(("button", "a", "input")):
        return False
    return any(map(_ABOUT_COOKIES.search, short_texts(node, MAX_DIALOG) or ()))


def is_for_screen_readers(node: Node) -> bool:
    return _SCREEN_READER_CLASS.search(node.attrs.get("class", "")) is not None


def _is_hidden(node: Node) -> bool:
    if "hidden" in node.attrs or _HIDING_STYLE.search(node.attrs.get("style", "")):
        return True
    classes = node.attrs.get("class", "")
    return bool(_HIDING_CLASS.search(classes)) and not _SHOWN_ON_WIDE_SCREENS.search(classes)


def _is_continued_by(sibling: Node | str, node: Node) -> bool:
    """Return whether `node` is the folded end of this paragraph, or one more entry like this one."""
    if isinstance(sibling, str):
        return len(sibling.strip()) > MAX_HIDDEN
    words = class_words(sibling)
    is_alike = sibling.tag == node.tag and bool(words) and words == class_words(node) - {"hidden", "hide", "d", "none"}
    return is_alike and not _is_hidden(sibling)
