"""Converts other formats to HTML: plain text, CSV, XML, PDF and office files.

The converter of the last two is native code, and a file of a few kilobytes can make it take gigabytes. So it runs in a
process of its own (office_worker.py), with limits on memory and time.
"""

from __future__ import annotations

import csv
import io
import re
import subprocess
import sys
from html import escape
from pathlib import Path

from lxml import etree

from rrspider.parsing.documents.limits import MEGABYTE, Unreadable

_URL = re.compile(r"https?://[^\s<>\"']*[^\s<>\"'.,;:!?)\]]")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")
_UNDERLINED = re.compile(r"([^\n]{1,200})\n(?:(=)={2,}|-{3,})[^\S\n]*(?:\n|$)")
_HASHED = re.compile(r"(#{1,6}) +([^\n]{1,200})(?:\n|$)")

MAX_MEMORY = 500 * MEGABYTE  # with the crawl's own, this stays under 800 MB
MAX_SECONDS = 30  # a book of 1,000 pages takes a few

_WORKER = Path(__file__).with_name("office_worker.py")


def text_html(text: str) -> str:
    """Convert plain text to HTML.

    >>> text_html("Care\\n====\\nWash <cold>.\\n\\nDry flat.")
    '<h1>Care</h1><p>Wash &lt;cold&gt;.</p><p>Dry flat.</p>'
    """
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return "".join(_block(block) for block in _BLANK_LINE.split(text.strip()))


def _block(text: str) -> str:
    heading = ""
    if found := _UNDERLINED.match(text):
        heading = _element("h1" if found[2] else "h2", found[1])
    elif found := _HASHED.match(text):
        heading = _element(f"h{len(found[1])}", found[2])
    rest = text[found.end() :] if found else text
    return heading + (_element("p", rest) if rest else "")


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{_linked(text)}</{tag}>"


def _linked(text: str) -> str:
    """Return the text escaped, with its addresses as links."""
    parts, done = [], 0
    for found in _URL.finditer(text):
        url = escape(found[0])
        parts.append(f'{escape(text[done : found.start()])}<a href="{url}">{url}</a>')
        done = found.end()
    return "".join(parts) + escape(text[done:])


def csv_html(text: str) -> str:
    """Convert CSV to an HTML table.

    >>> csv_html("a;b\\n1;2")
    '<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td>2</td></tr></table>'
    """
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=text.partition("\n")[0].count))
    try:
        cells = ["".join(_element("td" if n else "th", cell) for cell in row) for n, row in enumerate(rows) if row]
    except csv.Error:
        return text_html(text)
    return f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>"


def xml_html(text: str) -> str:
    """Convert XML to HTML.

    Each element and attribute becomes a block whose class is its name. Declared entities are not expanded.

    >>> xml_html("<shop><item sku='7'>Kettle</item></shop>")
    '<div class="shop"><div class="item"><div class="sku">7</div>Kettle</div></div>'
    """
    parser = etree.XMLParser(target=_XmlWriter(), encoding="utf-8", recover=True, resolve_entities=False)
    try:
        html: str = etree.fromstring(_without_entities(text).encode("utf-8", "replace"), parser)
    except (etree.LxmlError, UnicodeError):  # the latter for a reference to half a character
        raise Unreadable("broken XML") from None
    if not html:
        raise Unreadable("broken XML")
    return html


def _without_entities(text: str) -> str:
    """Return the XML without its DTD.

    libxml2 expands entities in attributes whatever it is told, so the whole DTD goes.
    """
    start = text.find("<!DOCTYPE")
    if start >= 0 and (root := re.compile(r">\s*(<[^\W\d])").search(text, start)):
        text = text[root.start(1) :]
    return text.replace("<!ENTITY", "").replace("<!ATTLIST", "").lstrip()


class _XmlWriter:
    """A parser target: no tree is built, so memory stays in proportion to the text."""

    def __init__(self) -> None:
        self._html = io.StringIO()
        self._text: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._flush()
        self._html.write(f'<div class="{_local(tag)}">')
        for name, value in attributes.items():
            content = f'<a href="{escape(value)}"></a>' if _local(name) == "href" else _linked(value)
            if not name.endswith("}schemaLocation"):
                self._html.write(f'<div class="{_local(name)}">{content}</div>')

    def data(self, text: str) -> None:
        self._text.append(text)

    def end(self, tag: str) -> None:
        self._flush()
        self._html.write("</div>")

    def close(self) -> str:
        self._flush()
        return self._html.getvalue()

    def _flush(self) -> None:
        self._html.write(_linked("".join(self._text)))
        self._text.clear()


def _local(name: str) -> str:
    return escape(name.rpartition("}")[2])


def office_html(body: bytes, max_html: int) -> tuple[str, str]:
    """Return the file's format ("pdf", "docx", ...) and its HTML, cut just over `max_html`. Raises `Unreadable`."""
    command = [sys.executable, "-P", str(_WORKER), str(MAX_MEMORY), str(max_html + 1)]
    try:
        done = subprocess.run(command, input=body, capture_output=True, timeout=MAX_SECONDS, start_new_session=True)
    except subprocess.TimeoutExpired:
        raise Unreadable("a document that takes too long to convert") from None
    except OSError:
        raise Unreadable("the document converter could not be started") from None
    if done.returncode:
        raise Unreadable("a document that is broken or takes too much memory")
    kind, _, answer = done.stdout.decode("utf-8", "replace").partition("\n")
    if not kind:
        raise Unreadable(answer)
    return kind, answer
