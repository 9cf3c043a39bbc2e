"""From a link as it is written to the address that a browser would ask for."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import quote, urljoin, urlsplit, urlunsplit

from w3lib.url import safe_url_string

CACHE_SIZE = 16_384  # room for the links that every page of some dozens of sites repeats
MAX_CACHED_LENGTH = 300
DEFAULT_PORTS = {"http": 80, "https": 443}

_PADDING = "".join(map(chr, range(0x21)))
_BREAKS = re.compile(r"[\t\r\n]")
# A link that needs no escaping and has no dot segments, port, credentials or numeric host is its own normal form.
_PLAIN_LINK = re.compile(
    r"(?P<origin>(?P<scheme>https?:)?//(?![^/]*--)(?:[a-z0-9][a-z0-9-]{0,61}\.){1,3}[a-z]{2,24})?"
    r"(?=/)(?:/(?!%2)(?:[\w~=,+@-]|%[0-9A-F]{2})(?:[\w.~=,+@-]|%[0-9A-F]{2})*+)*+/?"
    r"(?:\?(?:[\w.~=&,+:/-]|%[0-9A-F]{2})++)?",
    re.ASCII,
)
_HOST = re.compile(r"[a-z0-9_][a-z0-9_.-]*|[0-9a-f:.]+")
_DOT = re.compile(r"%2e", re.IGNORECASE)
_NEEDS_WHOLE_BASE = re.compile(r"(?:https?:)?[/\\]{0,2}(?:[?;#]|$)|.*[\t\r\n]", re.IGNORECASE)  # it may have no path
_EMPTY_SEGMENT = re.compile(r"(?<=/)(?=/)")
_PATH = re.compile(r"(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?(?://[^/?#]*)?([^?#]*)")
_PLACEHOLDER = "\ufdd0"  # a noncharacter, for an empty segment
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_ORIGIN = re.compile(r"https?://[^/?#]+")


def resolve(base: str, href: str) -> str | None:
    """Return the absolute HTTP(S) URL, without fragment and credentials; None for another scheme or a malformed link.

    >>> resolve("http://a.example/x/y", " ../café#top")
    'http://a.example/caf%C3%A9'
    >>> resolve("", "HTTP://A.example:80/bogus/../TECH/")
    'http://a.example/TECH/'
    >>> resolve("http://a.example/", "mailto:x@a.example") is None
    True
    """
    href = _BREAKS.sub("", href.strip(_PADDING)).partition("#")[0]
    path, mark, query = href.partition("?")
    try:
        parts = urlsplit(safe_url_string(_join(base, path.replace("\\", "/") + mark + query)))
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    if parts.scheme not in DEFAULT_PORTS or not host or not _HOST.fullmatch(host):
        return None
    netloc = f"[{host}]" if ":" in host else host
    if port is not None and port != DEFAULT_PORTS[parts.scheme]:
        netloc += f":{port}"
    return urlunsplit((parts.scheme, netloc, _without_dots(parts.path), parts.query, ""))


def resolver(base: str) -> Callable[[str], str | None]:
    """Return `resolve` for the many links of one page. What a site's pages have in common is worked out once."""
    found = _ORIGIN.match(base)
    root = _cached(f"{found[0]}/", "/") if found else None
    if root is None:
        return lambda href: resolve(base, href)
    origin, scheme = root[:-1], root.partition("//")[0]
    folder = base.partition("?")[0].partition("#")[0][len(found[0]) :].rpartition("/")[0]  # type: ignore[index]
    directory = f"{origin}{folder}/"

    def resolve_here(href: str) -> str | None:
        if plain := _PLAIN_LINK.fullmatch(href):
            return href if plain["scheme"] else scheme + href if plain["origin"] else origin + href
        address, mark, _ = href.strip(_PADDING).partition("#")
        href = address + mark  # white space before a fragment belongs to the path
        if len(href) > MAX_CACHED_LENGTH:
            return resolve(base, href)
        if _NEEDS_WHOLE_BASE.match(href):
            return _cached(base, href)
        return _cached(root if href[0] == "/" else directory, href)

    return resolve_here


_cached = lru_cache(CACHE_SIZE)(resolve)


def with_query_encoded(href: str, encoding: str) -> str:
    """Return the link with its query percent-encoded in the page's encoding (URL Standard, "query state").

    >>> with_query_encoded("/é?q=é茶#é", "cp1252")
    '/é?q=%E9%26%2333590%3B#é'
    """
    address, hash_mark, fragment = href.partition("#")
    path, mark, query = address.partition("?")
    query = _NOT_ASCII.sub(lambda found: quote(found[0], "", encoding, "xmlcharrefreplace"), query)
    return path + mark + query + hash_mark + fragment


def _join(base: str, href: str) -> str:
    """Join as `urljoin` does, but keep empty path segments (RFC 3986, section 5.2.3)."""
    if "//" not in base[8:] and "//" not in href.removeprefix("http://").removeprefix("https://"):
        return urljoin(base, href)
    return urljoin(_segments_filled(base), _segments_filled(href)).replace(_PLACEHOLDER, "")


def _segments_filled(url: str) -> str:
    found = _PATH.match(url)
    assert found  # every part of the pattern may be empty
    return url[: found.start(1)] + _EMPTY_SEGMENT.sub(_PLACEHOLDER, found[1]) + url[found.end(1) :]


def _without_dots(path: str) -> str:
    """Remove a path's dot segments (RFC 3986, section 5.2.4)."""
    if "/." not in path and "/%2" not in path:
        return path or "/"
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = _DOT.sub(".", segment)
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    if dots in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)
