"""Which URLs belong to a crawl."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from rrspider.parsing.urls.keys import address_in, hostname_of

if TYPE_CHECKING:
    from tldextract import TLDExtract

_MEDIA = re.compile(
    r"/[^/:]*\.(?:7z|aac|apk|avi|avif|bmp|bz2|css|deb|dll|dmg|eot|exe|flac|flv|gif|gz|heic|ico|iso|jar|jpe?g|m4[av]|mkv"
    r"|mov|mp[34g]|mpeg|msi|og[agv]|otf|png|psd|rar|rpm|svg|tar|tgz|tiff?|ttf|wav|web[mp]|whl|wm[av]|woff2?|xz|zip|zst)$",
    re.IGNORECASE,
)


class Scope:
    """`kind` is "host", "domain" or "any". The site of a page that is in scope is in scope, however it got there."""

    def __init__(self, kind: str, sites: Iterable[str], allow: str | None = None, deny: str | None = None) -> None:
        self._kind = kind
        self._units = {self._unit(site) for site in sites}
        self._allow = re.compile(allow) if allow else None
        self._deny = re.compile(deny) if deny else None

    def include(self, site: str) -> None:
        self._units.add(self._unit(site))

    def has(self, site: str) -> bool:
        return self._unit(site) in self._units

    def allows(self, url: str) -> bool:
        return (self._allow is None or bool(self._allow.search(url))) and not self.denies(url)

    def names(self, url: str) -> bool:
        """Return whether the user's `allow` asks for the URL."""
        return self._allow is not None and self.allows(url)

    def denies(self, url: str) -> bool:
        return self._deny is not None and bool(self._deny.search(url))

    def _unit(self, site: str) -> str:
        return site if self._kind == "host" else domain_of(site) if self._kind == "domain" else ""


def names_media(url: str) -> bool:
    """Return whether the URL plainly names an image, a video, an archive or the like. A wiki's "File:" page does not.

    >>> names_media("http://a.example/a.JPG?v=2"), names_media("http://a.example/wiki/File:A.jpg")
    (True, False)
    """
    return bool(_MEDIA.search("/" + url.partition("?")[0].split("/", 3)[-1]))


@lru_cache(4096)
def domain_of(site: str) -> str:
    """Return the registered domain, with the site's port.

    >>> domain_of("shop.example.co.uk"), domain_of("ann.github.io"), domain_of("a.shop.test:81")
    ('example.co.uk', 'ann.github.io', 'shop.test:81')
    """
    name = hostname_of(site)
    if address_in(name):
        return site
    return (suffix_list()(name).top_domain_under_public_suffix or ".".join(name.split(".")[-2:])) + site[len(name) :]


@cache
def suffix_list() -> TLDExtract:
    """Return the public suffix list that ships with tldextract, which would otherwise download one."""
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
