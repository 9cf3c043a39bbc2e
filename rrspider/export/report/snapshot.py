"""A stored page with its fields highlighted, written anew from its tree: nothing in it runs, loads or leads away."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from html import escape
from itertools import takewhile

from rrspider.parsing.documents import Document, Node
from rrspider.parsing.urls import resolve

MAX_STYLES = 20_000  # characters; more is a framework, of which half would be in files that we don't have
MAX_TEXT = 1_500  # of one run of text
MAX_LABELS = 3  # places where a field's name is written; its other places are only coloured
MENU_LINKS = 8  # a block without fields that is mostly this many links is folded, so that the fields show at once
LONG_PREAMBLE = 25  # texts before the first field; without its style sheets, such a page opens on its header
CLICKABLE_SIZE = 2_000_000  # characters
GIST = 60  # characters that stand for what is folded
SNAPSHOT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"

_KEPT = frozenset(
    "a abbr address article aside b blockquote button caption cite code dd del div dl dt em figcaption figure footer "  # noqa: SIM905
    "h1 h2 h3 h4 h5 h6 header i ins label li main nav ol p pre q s section small span strong sub sup table tbody td "
    "tfoot th thead time tr u ul".split()
)
_BLOCKS = frozenset({"center", "details", "dialog", "fieldset", "form", "hgroup", "menu", "summary"})
_DROPPED = frozenset({"audio", "canvas", "noscript", "object", "select", "video"})
_TABULAR = frozenset({"table", "tbody", "tfoot", "thead", "tr"})
_FOLDABLE = frozenset({"aside", "div", "footer", "form", "header", "nav", "ol", "section", "table", "ul"})
_ATTRIBUTES = ("class", "id", "colspan", "rowspan", "dir")
_LOADS = re.compile(r"@import[^;]*|(?:url|src|image|image-set|expression)\s*\([^)]*\)?", re.IGNORECASE)
_BLANK = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
_BEFORE = (
    "body{font:15px/1.5 system-ui,sans-serif;margin:14px;color:#222;background:#fff}img{width:64px;aspect-ratio:1}"
)
_AFTER = """
img{background:repeating-linear-gradient(45deg,#e6e6e6 0 6px,#f0f0f0 6px 12px)}
html,body,[data-way],[data-field]{visibility:visible!important;opacity:1!important}
[data-folded]{font:12px/1.6 system-ui,sans-serif;color:#888}
"""
_MARKS = """
[data-field]{outline:2px solid hsl(var(--hue) 65% 45%);background-color:hsl(var(--hue) 90% 60%/.16)!important}
[data-label]::after{content:attr(data-label);display:inline-block;margin-left:5px;padding:0 5px;border-radius:3px;
vertical-align:middle;font:600 11px/16px system-ui,sans-serif;color:#fff;background:hsl(var(--hue) 65% 35%)}
"""
_CLICK_MARKS = """
[data-n]{cursor:pointer;pointer-events:auto!important;user-select:text!important}
[data-mark=field]{outline:1px solid #3b74d966;outline-offset:1px;border-radius:2px}
[data-n][data-hover]{outline:2px dashed #e08600;outline-offset:1px}
[data-mark=source]{outline:2px solid #2563d9;outline-offset:1px;border-radius:2px;background:#2563d926!important}
[data-n][data-picked]{outline:2px solid #e08600;outline-offset:1px;border-radius:2px;background:#e086002e!important}
"""


def hue_of(position: int) -> int:
    """Return a field's colour. Steps of the golden angle keep any number of neighbours apart."""
    return (210 + position * 137) % 360


def snapshot(document: Document, places: Mapping[str, Sequence[Node]], hues: Mapping[str, int], size: int) -> str:
    """Return about `size` characters of HTML. Past half of that, only what holds a field is written.

    `hues` has the fields to show, the most important first.
    """
    return _page(document, _Writer(places, hues, size), _MARKS)


def clickable_snapshot(document: Document, places: Mapping[str, Sequence[Node]]) -> str:
    """Return the page with each element's place among `document.body.elements()` in `data-n`, and no field marked."""
    return _page(document, _NumberingWriter(document, places), _CLICK_MARKS)


def _page(document: Document, writer: _Writer, marks: str) -> str:
    writer.write_body(document.body)
    styles = "\n".join(document.styles)
    return (
        f'<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{SNAPSHOT_POLICY}">'
        f"<style>{_BEFORE}</style><style>{inert_css(styles) if len(styles) <= MAX_STYLES else ''}</style>"
        f"<style>{_AFTER}{marks}</style><body{_attributes(document.body)}>{''.join(writer.parts)}"
    )


def places_by_text(document: Document, data: Mapping[str, object]) -> dict[str, list[Node]]:
    """Return the first element that says just each value, for those that no wrapper locates (fixes, embedded data)."""
    wanted = {value for value in data.values() if isinstance(value, str)}
    found: dict[str, Node] = {}
    for node in document.body.elements():
        if _has_own_text(node) and (text := node.text()) in wanted:
            found.setdefault(text, node)
    return {name: [found[value]] for name, value in data.items() if isinstance(value, str) and value in found}


def inert_css(css: str) -> str:
    """Return the CSS without what loads a file, hides that in an escape, ends the element or covers the page.

    >>> inert_css("@import 'a.css'; p { background: URL(b.png); position: fixed }")
    ' ; p { background:  ; position: static }'
    """
    css = _LOADS.sub(" ", css.replace("\\", " ").replace("<", " "))
    return re.sub(r"position\s*:\s*(?:fixed|sticky)", "position: static", css)


class _Writer:
    def __init__(self, places: Mapping[str, Sequence[Node]], hues: Mapping[str, int], size: int) -> None:
        self.parts: list[str] = []
        self._hues = hues
        self._room = self._size = size
        self._fields: dict[Node, list[str]] = {}
        self._labels: dict[Node, list[str]] = {}
        self._ways: set[Node] = set()  # the elements that are or hold a field
        self._first = next((places[path][0] for path in hues if places.get(path)), None)
        self._to_first: set[Node] = set()  # what stands before these is folded
        for path, nodes in places.items():
            for number, node in enumerate(nodes if path in hues else ()):
                self._fields.setdefault(node, []).append(path)
                if number < MAX_LABELS:
                    self._labels.setdefault(node, []).append(path)

    def write_body(self, body: Node) -> None:
        self._find_ways(body)
        if self._first:
            self._open_at(self._first, body)
        self._children(body)

    def _find_ways(self, node: Node) -> bool:
        below = [self._find_ways(child) for child in node.child_elements]
        if any(below) or node in self._fields:
            self._ways.add(node)
        return node in self._ways

    def _open_at(self, first: Node, body: Node) -> None:
        before = list(takewhile(lambda node: node is not first, body.elements()))
        if sum(map(_has_own_text, before)) > LONG_PREAMBLE:
            self._to_first = {first, *(node for node in before if node in self._ways and first in node.elements())}

    def _children(self, node: Node) -> None:
        start = next((at for at, child in enumerate(node.children) if child in self._to_first), 0)
        preamble = Node("div", {}, node.children[:start])
        if node.tag not in _TABULAR and len(text := preamble.text()) > GIST:
            self._write(f"<details data-folded><summary>{escape(text[:GIST])}…</summary>")
            self._run(preamble.children)
            self._write("</details>")
        else:
            start = 0
        self._run(node.children[start:])

    def _run(self, children: Sequence[Node | str]) -> None:
        for child in children:
            if self._room < 0:
                return
            if isinstance(child, str):
                self._write(escape(f"{child[:MAX_TEXT]}…" if len(child) > MAX_TEXT else child, quote=False))
            elif child in self._ways or (self._room > self._size / 2 and self._is_worth_showing(child)):
                self._element(child)

    def _is_worth_showing(self, node: Node) -> bool:
        return not _unseen(node)

    def _element(self, node: Node) -> None:
        if node not in self._ways and _is_menu(node):
            self._write(f"<details data-folded><summary>{escape(node.text()[:GIST])}…</summary>")
            self._menu(node)
            self._write("</details>")
        else:
            self._unfolded(node)

    def _menu(self, node: Node) -> None:
        self._write(escape(node.text()[:MAX_TEXT]))

    def _unfolded(self, node: Node) -> None:
        attributes = _attributes(node) + self._highlight(node)
        if node.tag in ("br", "hr"):
            self._write(f"<{node.tag}>")
        elif node.tag == "img":
            self._write(f'<img src="{_BLANK}" alt=""{attributes}>')
        else:
            tag = node.tag if node.tag in _KEPT else "div" if node.tag in _BLOCKS else "span"
            self._write(f"<{tag}{attributes}>")
            self._children(node)
            self._write(f"</{tag}>")

    def _highlight(self, node: Node) -> str:
        if node not in self._fields:
            return " data-way" if node in self._ways else ""
        paths = self._fields[node]
        label = f' data-label="{escape(", ".join(self._labels[node]))}"' if node in self._labels else ""
        names = escape(", ".join(paths))
        return f' data-field="{names}" title="{names}" style="--hue:{self._hues[paths[0]]}"{label}'

    def _write(self, markup: str) -> None:
        self.parts.append(markup)
        self._room -= len(markup)


class _NumberingWriter(_Writer):
    """Writes all that might be clicked: also images, and the links of folded menus."""

    def __init__(self, document: Document, places: Mapping[str, Sequence[Node]]) -> None:
        super().__init__(places, dict.fromkeys(places, 0), CLICKABLE_SIZE)
        self._base = document.base
        self._numbers = {node: number for number, node in reversed(list(enumerate(document.body.elements())))}

    def _is_worth_showing(self, node: Node) -> bool:
        is_picture = node.tag not in _DROPPED and not node.is_hidden and node.find("img") is not None
        return is_picture or super()._is_worth_showing(node)

    def _menu(self, node: Node) -> None:
        self._unfolded(node)

    def _highlight(self, node: Node) -> str:
        written = node.attrs.get("href" if node.tag == "a" else "src" if node.tag == "img" else "")
        address = f' data-address="{escape(url)}"' if written and (url := resolve(self._base, written)) else ""
        return f' data-n="{self._numbers[node]}"{address}' + (" data-way" if node in self._ways else "")


def _attributes(node: Node) -> str:
    return "".join(f' {name}="{escape(node.attrs[name][:200])}"' for name in _ATTRIBUTES if name in node.attrs)


def _unseen(node: Node) -> bool:
    wordless = node.tag not in ("br", "hr", "td", "th") and not any(map(_has_own_text, node.elements()))
    return node.is_hidden or wordless or node.tag in _DROPPED


def _has_own_text(node: Node) -> bool:
    return any(isinstance(child, str) and not child.isspace() for child in node.children)


def _is_menu(node: Node) -> bool:
    if node.tag not in _FOLDABLE:
        return False
    links = [each for each in node.elements() if each.tag == "a"]
    return len(links) >= MENU_LINKS and 2 * sum(len(link.text()) for link in links) > len(node.text())
