"""Pages that hold nothing to read, and why."""

from __future__ import annotations

import re

from rrspider.parsing.documents.tree import Document, Node

MAX_SHELL_TEXT = 120  # characters: "Loading...", or the plea to turn JavaScript on
MAX_LOGIN_TEXT = 600
MIN_INLINE_CODE = 200
SHELL_HTML = "shell_html"  # a key of `Document.memo`: the page as it came, if markup from its scripts was added
_DRAWS = re.compile(r"(?:inner|outer|Adjacent)(?:HTML|Text)|textContent|\.(?:write|append|replaceChild)|import|fetch")
_AROUND = frozenset({"nav", "header", "footer", "noscript", "select"})


def is_shell(document: Document) -> bool:
    """Return whether the page came empty, and has scripts that may fill it."""
    if SHELL_HTML in document.memo:
        return True
    runs_code = any(
        "src" in attrs or len(code) >= MIN_INLINE_CODE or _DRAWS.search(code)
        for attrs, code in document.scripts
        if "json" not in attrs.get("type", "")
    )
    return runs_code and is_blank(document)


def is_blank(document: Document) -> bool:
    """Return whether the page has next to no text outside its menus."""
    return _text_left(document.body, MAX_SHELL_TEXT) >= 0


def is_login(document: Document) -> bool:
    """Return whether the page does little but ask for a password."""
    return _text_left(document.body, MAX_LOGIN_TEXT) >= 0 and _asks_password(document.body)


def _text_left(node: Node, allowance: int) -> int:
    """Return the allowance less the length of the page's own text. It stops counting below zero."""
    for child in node.children:
        if isinstance(child, str):
            allowance -= len(child.strip())
        elif child.tag not in _AROUND:
            allowance = _text_left(child, allowance)
        if allowance < 0:
            break
    return allowance


def _asks_password(node: Node) -> bool:
    if node.tag == "input":
        return node.attrs.get("type", "").lower() == "password"
    return any(_asks_password(child) for child in node.children if isinstance(child, Node) and child.tag not in _AROUND)
