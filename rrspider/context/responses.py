"""What the components know about each response: its one parse, its stored copy and the junk filter's verdict."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from scrapy.http import Response

from rrspider.parsing.documents import Document, Reader, Unreadable
from rrspider.parsing.urls import key_of
from rrspider.state import PageRow
from rrspider.state.pages import LOADS, Pages

KEPT_HEADERS = ("content-type", "etag", "last-modified")
REDIRECTS = (301, 302, 303, 307, 308)

# Keys of a request's meta.
FETCH = "rrspider_fetch"
NOT_A_PAGE = "rrspider_not_a_page"  # robots.txt, a sitemap or a HEAD
EXTENDED = "rrspider_extended"  # the page has more than its own download gave: further loads, or frames


class Junk(NamedTuple):
    kind: str  # "spam", "parked", "error", "blocked" or "placeholder"
    score: float


@dataclass
class _Entry:
    document: Document | Unreadable | None = None
    page: int | None = None
    junk: Junk | None = None


class ResponseCache:
    """Parses and stores each response once, however many components ask."""

    def __init__(self, reader: Reader, pages: Pages, run: Callable[[], int]) -> None:
        self.reader = reader
        self._pages = pages
        self._run = run
        self._entries: WeakKeyDictionary[Response, _Entry] = WeakKeyDictionary()

    def document(self, response: Response) -> Document:
        """Return the response's one parse. Raises `Unreadable`."""
        entry = self._entry(response)
        if entry.document is None:
            try:
                entry.document = self.reader.read(response.body, response.url, header(response, "content-type"))
            except Unreadable as problem:
                entry.document = problem.with_traceback(None)
        if isinstance(entry.document, Unreadable):
            raise Unreadable(str(entry.document))
        return entry.document

    def stored_document(self, row: PageRow) -> Document:
        return self._pages.document(row, self.reader)

    def store(self, response: Response, key: str | None = None) -> int:
        """Put the response into the page repository, once, as pending. Returns the page's id."""
        entry = self._entry(response)
        if entry.page is None:
            key, headers = key or key_of(response.url), kept_headers(response)
            entry.page = self._pages.put(
                key, response.url, response.body, fetched_at=time.time(), headers=headers, run=self._run()
            )
        return entry.page

    def mark_as_junk(self, response: Response, junk: Junk) -> None:
        """Note the junk filter's verdict, for the spider to act on."""
        self._entry(response).junk = junk

    def junk(self, response: Response) -> Junk | None:
        return self._entry(response).junk

    def _entry(self, response: Response) -> _Entry:
        entry = self._entries.get(response)
        if entry is None:
            entry = self._entries[response] = _Entry()
        return entry


def kept_headers(response: Response) -> dict[str, str]:
    """Return what is stored with a page's body."""
    headers = {name: value for name in KEPT_HEADERS if (value := header(response, name))}
    loads = response.request.meta.get(LOADS) if response.request else None
    return headers | ({LOADS: str(loads)} if loads else {})


def header(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("latin-1") if value else None
