"""Reads a sitemap: XML, an RSS or Atom feed or a list of URLs, plain or gzipped, or an index of others."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from urllib.parse import urljoin

from lxml.etree import LxmlError, XMLParser, fromstring
from scrapy.utils.sitemap import Sitemap

from rrspider.middlewares.download_errors import TOO_LARGE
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
        sitemap = Sitemap(body)
        if sitemap.type in ("rss", "RDF", "feed"):
            listing.pages.extend(_feed_entries(body))
        for entry in sitemap if sitemap.type in ("urlset", "sitemapindex") else ():
            if sitemap.type == "urlset":
                listing.pages.append((entry["loc"], _moment(entry.get("lastmod", ""))))
            else:
                listing.sitemaps.append(entry["loc"])
    except (LxmlError, StopIteration, ValueError):
        pass
    return listing


def _feed_entries(body: bytes) -> Iterator[tuple[str, float | None]]:
    """Yield the page and the date of each RSS item or Atom entry (sitemaps.org, "Syndication feed")."""
    root = fromstring(body, XMLParser(recover=True, resolve_entities=False))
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
