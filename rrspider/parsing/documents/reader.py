"""The one way from a response's bytes to a document."""

from __future__ import annotations

from typing import Any

from rrspider.parsing.documents.attributes import check_attributes
from rrspider.parsing.documents.builder import build
from rrspider.parsing.documents.document import Document
from rrspider.parsing.documents.encoding import decode
from rrspider.parsing.documents.formats import is_office, refusal, text_format
from rrspider.parsing.documents.json_documents import MEMO, JsonPage
from rrspider.parsing.documents.limits import Limits, Unreadable
from rrspider.parsing.documents.nesting import check_markup
from rrspider.parsing.documents.regions import Regions


class Reader:
    """Reads page after page, and shares what they repeat. Use each reader from one thread."""

    def __init__(self, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._regions = Regions()

    def read(self, body: bytes | str, url: str = "", content_type: str | None = None) -> Document:
        """Bytes are read as whatever they are, and a `str` as HTML. Raises `Unreadable`."""
        memo: dict[str, Any] = {}
        kind, html, encoding = (
            ("html", body, "utf-8") if isinstance(body, str) else self._as_html(body, content_type, memo)
        )
        self._check_size(html)
        check_attributes(html)
        check_markup(html, self._limits)
        document = build(html, url, self._regions if kind == "html" else None, kind, encoding)
        document.memo |= memo
        return document

    def _as_html(self, body: bytes, content_type: str | None, memo: dict[str, Any]) -> tuple[str, str, str]:
        """Return the format, the HTML, and the encoding for the queries of its links. JSON goes into `memo`."""
        if reason := refusal(body):
            raise Unreadable(reason)
        if is_office(body):
            from rrspider.parsing.documents.office import office_html

            return *office_html(body, self._limits.html_bytes), "utf-8"
        self._check_size(body)
        text, encoding = decode(body, content_type)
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
        from rrspider.parsing.documents.plain import csv_html, text_html, xml_html

        return kind, {"xml": xml_html, "csv": csv_html, "text": text_html}[kind](text), "utf-8"

    def _check_size(self, html: bytes | str) -> None:
        if len(html) > self._limits.html_bytes:
            raise Unreadable("too much HTML (RRSPIDER_MAX_HTML_SIZE)")


def parse(body: bytes | str, url: str = "", content_type: str | None = None) -> Document:
    """Read a single page. Raises `Unreadable`."""
    return Reader().read(body, url, content_type)
