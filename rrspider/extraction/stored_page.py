"""From a stored or saved page back to its document."""

from __future__ import annotations

import re
from typing import NamedTuple

from rrspider.parsing.documents import Document, Reader
from rrspider.parsing.urls import resolve
from rrspider.state import PageRow, State

_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->")


class StoredPage(NamedTuple):
    url: str
    body: bytes
    content_type: str | None = None

    @classmethod
    def of(cls, row: PageRow, state: State) -> StoredPage:
        return cls(row.url, state.pages.body(row.id), row.headers.get("content-type"))

    def document(self, reader: Reader) -> Document:
        """Raises `Unreadable`."""
        document = reader.read(self.body, self.url, self.content_type)
        if self.url.startswith("file:") and document.base == self.url:
            document.base = _original_address(document) or self.url
        return document


def _original_address(document: Document) -> str | None:
    """A saved file's links are relative to where it came from, if it says so."""
    links = (node.attrs for node in document.head.elements() if node.tag == "link")
    canonical = [link.get("href", "") for link in links if link.get("rel", "").lower() == "canonical"]
    claims = [*_SAVED_FROM.findall(document.html[:2000]), *canonical, *document.meta("og:url")]
    return next((url for claim in claims if (url := resolve("", claim))), None)
