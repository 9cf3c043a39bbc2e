"""Writes a tree as HTML, which reads as the same tree again."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from rrspider.parsing.documents.tree import VOID_TAGS, Document, Node

_DOCTYPE = re.compile(r"<!doctype[^>]*>", re.IGNORECASE)  # it decides how tables and paragraphs nest

Contents = Mapping[Node, Sequence[Node | str]]


def page_html(document: Document, contents: Contents) -> str:
    """Return a page in which these elements have other children. Its styles and scripts come last."""
    doctype = _DOCTYPE.search(document.html, 0, 1024)
    styles = (f"<style>{sheet}</style>" for sheet in document.styles)
    scripts = (f"{_start_tag('script', attrs)}{code}</script>" for attrs, code in document.scripts)
    *body, end = _pieces(document.body, contents)
    start = (doctype[0] if doctype else "", _start_tag("html", document.root_attrs), element_html(document.head))
    return "".join([*start, *body, *styles, *scripts, end, "</html>"])


def element_html(node: Node) -> str:
    """Return an element's markup.

    >>> element_html(Node("p", {"title": 'a "b"'}, ["1 < 2", Node("br", {}, [])]))
    '<p title="a &quot;b&quot;">1 &lt; 2<br></p>'
    """
    return "".join(_pieces(node, {}))


def _pieces(node: Node, contents: Contents) -> Iterator[str]:
    yield _start_tag(node.tag, node.attrs)
    parts = node.child_elements if node.tag == "table" else []
    is_implied = len(parts) == 1 and parts[0].tag == "tbody" and not parts[0].attrs  # a user's selector may skip it
    holder = parts[0] if is_implied and node not in contents else node
    for child in contents.get(holder, holder.children):
        if isinstance(child, str):
            yield escape(child, quote=False)
        elif node.tag == "textarea":  # lexbor opens emphasis that was left open again even here
            yield escape(child.text(), quote=False)
        else:
            yield from _pieces(child, contents)
    if node.tag not in VOID_TAGS:
        yield f"</{node.tag}>"


def _start_tag(tag: str, attrs: Mapping[str, str]) -> str:
    written = "".join(f' {name}="{escape(value)}"' for name, value in attrs.items())
    return f"<{tag}{written}>"
