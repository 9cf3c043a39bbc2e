"""Tells what a visitor reads of controls, and what nobody reads: hidden short texts and consent dialogs."""

from __future__ import annotations

import re

from rrspider.parsing.documents import Node
from rrspider.parsing.visible.nodes import Copy, class_words, has_text, short_texts, words_in

BUTTON = "push"  # the tag of a button's text, which may be a value but is no part of a longer text
CONTROL_TAGS = frozenset({"button", "input", "noscript", "select", "textarea"})
MAX_OPTIONS = 40  # more are countries or dates, and say nothing about the page
MAX_NOTICE = 400  # characters: a longer fallback is the page's content, and no "Please enable JavaScript"

_CHOICE = re.compile(r"(?i)swatch|(?:size|variant)[-_]*(?:option|button|btn|choice|value)")
_WRITTEN = frozenset({"text", "email", "tel", "url", "date", "datetime-local", "time", "number"})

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


def is_withdrawn(node: Node, parent: Node) -> bool:
    """Return whether a button is one of several choices, such as sizes, and can't be had."""
    if node.tag != "button" or "disabled" not in node.attrs:
        return False
    own = node.attrs.get("class", "")
    siblings = (one for one in parent.child_elements if one.tag == "button" and one is not node)
    alike = sum(set(one.attrs.get("class", "").split()) <= set(own.split()) for one in siblings)
    return alike > 1 or _CHOICE.search(own) is not None


def as_shown(control: Node) -> Node:
    """Return an element with the text that a control shows, or the control itself if that says nothing.

    >>> from rrspider.parsing.documents import parse
    >>> as_shown(parse('<input name="city" value="Bath">').body.find("input")).text()
    'Bath'
    """
    attrs, named = control.attrs, {"class": control.attrs.get("name", "")}
    if control.tag == "noscript":
        return Copy(control, control.children, tag="div") if short_texts(control, MAX_NOTICE) is None else control
    if control.tag == "button":
        kept = {name: value for name, value in attrs.items() if name in ("class", "hidden", "style")}
        return Copy(control, control.children, kept, BUTTON) if has_text(control) else control
    if control.tag == "select":
        return _choices(control, named)
    value = control.text() if control.tag == "textarea" else attrs.get("value", "").strip()
    if attrs.get("type", "text").lower() not in _WRITTEN or control.is_hidden:
        return control
    if value in ("", "0", "1"):  # as a box for a quantity starts; it still takes its label from the text after it
        return Copy(control, ["…"], named, BUTTON)
    return Copy(control, [value], named, "span")


def _choices(select: Node, attrs: dict[str, str]) -> Node:
    """Return the option that is selected, and a text with those that can be had."""
    options = [one for one in select.elements() if one.tag == "option" and one.attrs.get("value", "-")]
    options = [one for one in options if "disabled" not in one.attrs and has_text(one)]
    selected = [Copy(one, one.children, {"class": "selected"}, "span") for one in options if "selected" in one.attrs]
    offered = ", ".join(one.text() for one in options)
    entries = (
        [Copy(select, [offered], {"class": f"{attrs['class']} options"}, "p")]
        if 0 < len(options) <= MAX_OPTIONS
        else []
    )
    if not (selected or entries):
        return select
    return Copy(select, [*selected[:1], *entries], attrs, BUTTON)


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
