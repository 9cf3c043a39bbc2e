"""Reads a sitemap: XML, an RSS or Atom feed or a list of URLs, plain or gzipped, or an index of others."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urljoin

from lxml.etree import LxmlError, XMLParser, fromstring

from rrspider.middlewares.downloads import TOO_LARGE
from rrspider.parsing.documents import Unreadable


class Listing(NamedTuple):
    pages: list[tuple[str, float | None]]  # each with its lastmod
    sitemaps: list[str]


def read_sitemap(body: bytes, max_size: int) -> Listing:
    """Return what the body lists, which is nothing if it is no sitemap. Raises `Unreadable`.

    >>> read_sitemap(b"<urlset><url><loc>&#xD800;", 0).pages
    []
    >>> read_sitemap(b"<urlset><url><loc>http://a.example/</loc><lastmod>1970-01-02</lastmod></url></urlset>", 0).pages
    [('http://a.example/', 86400.0)]
    """
    body = _unzipped(body, max_size).removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.startswith(b"http"):
        return Listing([(line.decode("utf-8", "replace"), None) for line in body.split() if line[:4] == b"http"], [])
    listing = Listing([], [])
    try:
        root = fromstring(body, XMLParser(recover=True, resolve_entities=False, remove_comments=True))
        kind = None if root is None else root.tag.rpartition("}")[2]
        if kind in ("rss", "RDF", "feed"):
            listing.pages.extend(_feed_entries(root))
        elif kind == "urlset":
            listing.pages.extend(_entries(root))
        elif kind == "sitemapindex":
            listing.sitemaps.extend(address for address, _ in _entries(root))
    except (LxmlError, ValueError):
        pass
    return listing


def _entries(root: Any) -> Iterator[tuple[str, float | None]]:
    """Yield the address and the date of each page or sitemap that a sitemap lists."""
    for entry in root.iterchildren("{*}url", "{*}sitemap"):
        if address := (entry.findtext("{*}loc") or "").strip():
            yield address, _moment((entry.findtext("{*}lastmod") or "").strip())


def _feed_entries(root: Any) -> Iterator[tuple[str, float | None]]:
    """Yield the page and the date of each RSS item or Atom entry (sitemaps.org, "Syndication feed")."""
    for entry in root.iter("{*}item", "{*}entry"):
        links = (link for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate")
        hrefs = [link.get("href") or link.text for link in links]
        hrefs += [guid.text for guid in entry.iterfind("guid") if guid.get("isPermaLink", "true") == "true"]
        dates = (entry.findtext(f"{{*}}{name}") for name in ("updated", "modified", "pubDate", "date"))
        if href := next(filter(None, hrefs), "").strip():
            yield urljoin(entry.base or "", href), _moment(next(filter(None, dates), "").strip())


def _unzipped(body: bytes, max_size: int) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    inflater = zlib.decompressobj(wbits=31)
    try:
        body = inflater.decompress(body, max_size)
    except zlib.error:
        raise Unreadable("a broken compressed body") from None
    if inflater.unconsumed_tail:
        raise Unreadable(TOO_LARGE)
    return body


def _moment(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text) if text[:4].isdigit() else parsedate_to_datetime(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None
