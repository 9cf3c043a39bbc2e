"""Reading a sitemap: XML or a list of URLs, plain or gzipped, or an index of others."""

from __future__ import annotations

import zlib
from datetime import UTC, datetime
from typing import NamedTuple

from lxml.etree import LxmlError
from scrapy.utils.sitemap import Sitemap

from rrspider.middlewares.download_errors import TOO_LARGE
from rrspider.parsing.documents import Unreadable


class Listing(NamedTuple):
    pages: list[tuple[str, float | None]]  # each with its lastmod
    sitemaps: list[str]


def read_sitemap(body: bytes, max_size: int) -> Listing:
    """What is no sitemap lists nothing. Raises `Unreadable`.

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
        for entry in sitemap if sitemap.type in ("urlset", "sitemapindex") else ():
            if sitemap.type == "urlset":
                listing.pages.append((entry["loc"], _moment(entry.get("lastmod", ""))))
            else:
                listing.sitemaps.append(entry["loc"])
    except (LxmlError, StopIteration, UnicodeError):
        pass
    return listing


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
        moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None
