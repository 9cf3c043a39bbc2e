"""Turns what a button, a form's field or a fallback for scripts shows into ordinary elements."""

from __future__ import annotations

import re

from rrspider.parsing.documents import Node
from rrspider.parsing.visible.nodes import Copy, has_text, short_texts

BUTTON = "push"  # the tag of a button's text, which may be a value but is no part of a longer text
CONTROL_TAGS = frozenset({"button", "input", "noscript", "select", "textarea"})
MAX_OPTIONS = 40  # more are countries or dates, and say nothing about the page
MAX_NOTICE = 400  # characters: a longer fallback is the page's content, and no "Please enable JavaScript"

_CHOICE = re.compile(r"(?i)swatch|(?:size|variant)[-_]*(?:option|button|btn|choice|value)")
_WRITTEN = frozenset({"text", "email", "tel", "url", "date", "datetime-local", "time", "number"})


def is_withdrawn(node: Node, parent: Node) -> bool:
    """Return whether a button is one of several choices, such as sizes, and can't be had."""
    if node.tag != "button" or "disabled" not in node.attrs:
        return False
    own = node.attrs.get("class", "")
    siblings = (one for one in parent.children if isinstance(one, Node) and one.tag == "button" and one is not node)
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
