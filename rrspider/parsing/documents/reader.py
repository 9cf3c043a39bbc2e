"""The one way from a response's bytes to a document."""

from __future__ import annotations

from typing import Any

from w3lib.encoding import html_to_unicode

from rrspider.parsing.documents.builder import Regions, build
from rrspider.parsing.documents.empty_pages import SHELL_HTML, is_shell
from rrspider.parsing.documents.formats import is_office, refusal, text_format
from rrspider.parsing.documents.json_documents import MEMO, JsonPage
from rrspider.parsing.documents.limits import Limits, Unreadable, check_attributes, check_markup
from rrspider.parsing.documents.next_stream import MARK, NextStream
from rrspider.parsing.documents.tree import Document

MIN_STREAMED_TEXT = 20  # characters; fewer say "Loading..."


class Reader:
    """Reads page after page, and shares what they repeat. Use each reader from one thread."""

    def __init__(self, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._regions = Regions()

    def read(self, body: bytes | str, url: str = "", content_type: str | None = None) -> Document:
        """Parse a page. Bytes are read as whatever they are, and a `str` as HTML. Raises `Unreadable`."""
        memo: dict[str, Any] = {}
        kind, html, encoding = (
            ("html", body, "utf-8") if isinstance(body, str) else self._as_html(body, url, content_type, memo)
        )
        document = self._build(html, url, kind, encoding)
        document.memo |= memo
        return self._with_stream(document) if MARK in html and is_shell(document) else document

    def _build(self, html: str, url: str, kind: str, encoding: str) -> Document:
        self._check_size(html)
        check_attributes(html)
        check_markup(html, self._limits)
        return build(html, url, self._regions if kind == "html" else None, kind, encoding)

    def _with_stream(self, shell: Document) -> Document:
        """Return an empty page with the markup that Next.js has sent only in its scripts, if there is any."""
        markup = NextStream.of(shell).html(with_layout=shell.body.find("a") is None)
        words = set(_words(self._build(markup, shell.url, shell.kind, shell.encoding)))
        if sum(map(len, words.difference(_words(shell)))) <= max(MIN_STREAMED_TEXT, sum(map(len, words)) / 2):
            return shell  # a short page that shows what the stream has
        document = self._build(f"{shell.html}<div>{markup}</div>", shell.url, shell.kind, shell.encoding)
        document.memo |= shell.memo | {SHELL_HTML: shell.html}
        return document

    def _as_html(self, body: bytes, url: str, content_type: str | None, memo: dict[str, Any]) -> tuple[str, str, str]:
        """Return the format, the HTML, and the encoding for the queries of its links. JSON goes into `memo`."""
        if reason := refusal(body):
            raise Unreadable(reason)
        if is_office(body):
            from rrspider.parsing.documents.conversion import office_html

            return *office_html(body, self._limits.html_bytes), "utf-8"
        self._check_size(body)
        encoding, text = html_to_unicode(content_type, body, url=url)
        if not text or text.isspace():
            raise Unreadable("an empty body")
        if page := JsonPage.read(text):
            memo[MEMO] = page
            return "json", page.html(text), "utf-8"
        kind = text_format(text, content_type)
        if kind == "html":
            return kind, text, "utf-8" if encoding.startswith("utf") else encoding
        if kind in ("noise", "svg"):
            raise Unreadable("an image" if kind == "svg" else "neither a page nor a document")
        from rrspider.parsing.documents.conversion import csv_html, text_html, xml_html

        return kind, {"xml": xml_html, "csv": csv_html, "text": text_html}[kind](text), "utf-8"

    def _check_size(self, html: bytes | str) -> None:
        if len(html) > self._limits.html_bytes:
            raise Unreadable("too much HTML (RRSPIDER_MAX_HTML_SIZE)")


def parse(body: bytes | str, url: str = "", content_type: str | None = None) -> Document:
    """Read a single page. Raises `Unreadable`."""
    return Reader().read(body, url, content_type)


def _words(document: Document) -> list[str]:
    """Return the words of the page's body."""
    return [
        word
        for node in document.body.elements()
        for one in node.children
        if isinstance(one, str)
        for word in one.split()
    ]
