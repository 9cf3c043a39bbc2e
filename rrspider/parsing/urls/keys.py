"""Tells which URLs are one page, which site a URL belongs to, and whether its host is on the public internet.

All take URLs that `resolve` has returned.
"""

from __future__ import annotations

import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NOISE = re.compile(
    r"utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|igshid|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";jsessionid=[^/;]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)
_PARTS = re.compile(r"([^:/?#]*://)?(?:[^/?#]*@)?([^/?#]*)")

_NAT64 = ip_network("64:ff9b::/96")


def key_of(url: str) -> str:
    """Return one spelling for all the URLs of a page. It is only a key: the URL is fetched as it was written.

    Keys are stored in state folders and item ids are made from them, so they must not change between releases.

    >>> key_of("http://a.example/%7Elamp;jsessionid=1?size=2&utm_source=x&id=%c3%a9")
    'http://a.example/~lamp?id=%C3%A9&size=2'
    """
    if "%" in url:
        url = _ESCAPE.sub(_tidy_escape, url)
    address, _, query = url.partition("?")
    if ";" in address:
        address = _PATH_SESSION.sub("", address)
    if not query:
        return address
    pairs = [pair for pair in query.replace("+", "%20").split("&") if pair and not _NOISE.fullmatch(_name(pair))]
    pairs.sort(key=_name)  # stable: the order of one name's values may matter
    return f"{address}?{'&'.join(pairs)}" if pairs else address


def origin_of(url: str) -> str:
    """Return a URL's scheme, host and port.

    >>> origin_of("https://www.a.example:8443/x")
    'https://www.a.example:8443'
    """
    scheme, netloc = _split(url)
    return scheme + netloc


def host_of(url: str) -> str:
    """Return the host with its port: the unit of politeness.

    >>> host_of("https://www.a.example:8443/x")
    'www.a.example:8443'
    """
    return _split(url)[1]


def site_of(url: str) -> str:
    """Return the host without `www.`: the unit of templates, and the first half of a template's name.

    >>> site_of("https://www.a.example/x")
    'a.example'
    """
    return _split(url)[1].lower().removeprefix("www.")


def _split(url: str) -> tuple[str, str]:
    found = _PARTS.match(url)
    assert found  # every part of the pattern may be empty
    return found[1] or "", found[2]


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _tidy_escape(found: re.Match[str]) -> str:
    """Normalise a percent escape (RFC 3986, section 6.2.2)."""
    character = chr(int(found[0][1:], 16))
    return character if _UNRESERVED.match(character) else found[0].upper()


def hostname_of(host: str) -> str:
    """Return a host without its port.

    >>> hostname_of("a.example:8080"), hostname_of("[::1]:8080")
    ('a.example', '::1')
    """
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def address_in(name: str) -> IPv4Address | IPv6Address | None:
    """Return the address, if the name is one."""
    try:
        return ip_address(name)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    name = hostname_of(host)
    address = address_in(name)
    return address.is_loopback if address else name == "localhost" or name.endswith(".localhost")


def is_public(address: str) -> bool:
    """Return whether an IP address is public.

    >>> [is_public(address) for address in ("192.168.0.1", "169.254.0.1", "::ffff:127.0.0.1", "0.0.0.0")]
    [False, False, False, False]
    """
    parsed = ip_address(address.partition("%")[0])
    if isinstance(parsed, IPv6Address):
        embedded = IPv4Address(int(parsed) & 0xFFFFFFFF) if parsed in _NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or embedded or parsed
    return parsed.is_global and not parsed.is_multicast
