"""Session tokens under any name, told from ids by the pages that they give.

A token's *place* is a parameter's name or a position in the path. When URLs that differ only at one place give the
same page, for several different pages, the values at that place mean nothing.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.shapes import looks_like_token, split_url

WITNESSES = 3  # different pages: one alone may be the "not found" page of many ids
ODDS = 4  # copies needed for each pair that differed, since a page may also change between two visits
MOST = 0.5
MAX_PAGES = 50_000  # remembered; a forgotten page is at worst fetched once more
MAX_PLACES = 5_000


@dataclass
class _TokenPlace:
    witnesses: set[int] = field(default_factory=set)
    copies: int = 0
    differences: int = 0
    optional: bool = False  # the page came without the token too


class Tokens:
    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        self.meaningless: dict[str, dict[str, bool]] = saved or {}  # by site: whether each such place may be left out
        self._places: dict[tuple[str, str], _TokenPlace] = {}
        self._pages: dict[int, tuple[int, int]] = {}  # by URL without one token: that token and the content, hashed
        self._older: dict[int, tuple[int, int]] = {}

    def is_copy(self, key: str, content: int, links: Collection[str], *, news: bool) -> bool:
        """Learn from a fetched page. True if it came before under another token, or under none.

        A session hands its token on in links; pages that don't may be shells that scripts fill by their id. With a
        rotating advert no two copies are the same, so a page without `news` that hands a parameter on in most of its
        links is evidence too. In a path, ids are as common as that.
        """
        copy, site = False, site_of(key)
        for place, token, rest in _tokens_in(key):
            if (earlier := self._recall(rest)) is None:
                self._remember(rest, token, content)
            elif earlier[0] != hash(token):
                same = earlier[1] == content and _share_with(place, links) > 0
                alike = not news and not place.startswith("/") and _share_with(place, links) > MOST
                self._weigh(site, place, content if same else hash(rest) if alike else None, bare=not earlier[0])
                copy |= same or place in self.meaningless.get(site, ())
        earlier = self._recall(key)
        self._remember(key, "", content)
        return copy or (earlier is not None and earlier[0] != 0 and earlier[1] == content)

    def note(self, key: str) -> None:
        """Note that an earlier run fetched this URL."""
        for _, token, rest in _tokens_in(key):
            self._remember(rest, token, 0)
        self._remember(key, "", 0)

    def repeats(self, key: str) -> str | None:
        """Return the place of a meaningless token, if a URL that differs from this one only there has been fetched."""
        places = self.meaningless and self.meaningless.get(site_of(key))
        if not places:
            return None
        for place, token, rest in _tokens_in(key):
            if place in places and (earlier := self._recall(rest)) and earlier[0] != hash(token):
                return place
        earlier = self._recall(key)
        return next(iter(places)) if earlier and earlier[0] else None

    def without(self, url: str) -> str:
        """Return the URL without the tokens that its site has been seen to do without."""
        places = self.meaningless and self.meaningless.get(site_of(url))
        if not places:
            return url
        return next((self.without(rest) for place, _, rest in _tokens_in(url) if places.get(place)), url)

    def _weigh(self, site: str, name: str, witness: int | None, *, bare: bool) -> None:
        if len(self._places) >= MAX_PLACES:
            self._places.clear()
        place = self._places.setdefault((site, name), _TokenPlace())
        if witness is None:
            place.differences += 1
            return
        place.copies += 1
        place.optional |= bare
        if len(place.witnesses) < WITNESSES:
            place.witnesses.add(witness)
        if len(place.witnesses) >= WITNESSES and place.copies >= ODDS * place.differences:
            self.meaningless.setdefault(site, {})[name] = place.optional

    def _recall(self, url: str) -> tuple[int, int] | None:
        return self._pages.get(hash(url)) or self._older.get(hash(url))

    def _remember(self, url: str, token: str, content: int) -> None:
        if len(self._pages) >= MAX_PAGES // 2:
            self._older, self._pages = self._pages, {}
        self._pages[hash(url)] = hash(token), content  # no token hashes to 0


def _share_with(place: str, links: Collection[str]) -> float:
    return sum(any(found == place for found, _, _ in _tokens_in(link)) for link in links) / (len(links) or 1)


def _tokens_in(url: str) -> Iterator[tuple[str, str, str]]:
    """Yield each token's place, the token, and the URL without it.

    >>> list(_tokens_in("http://a.example/s/9f86d081884c/x?id=7&k=1718000000"))  # doctest: +NORMALIZE_WHITESPACE
    [('/2', '9f86d081884c', 'http://a.example/s/*/x?id=7&k=1718000000'),
     ('?k', '1718000000', 'http://a.example/s/9f86d081884c/x?id=7')]
    """
    address, mark, query = url.partition("?")
    _, segments, pairs = split_url(url)
    for number, segment in enumerate(segments, 1):
        stem, _, parameter = segment.partition(";")
        name, _, value = parameter.partition("=")
        if looks_like_token(value):
            yield f";{name}", value, address.replace(f";{parameter}", "", 1) + mark + query
        elif looks_like_token(stem):
            yield f"/{number}", stem, address.replace(f"/{stem}", "/*", 1) + mark + query
    for pair in pairs:
        name, _, value = pair.partition("=")
        if looks_like_token(value):
            others = "&".join(other for other in pairs if other != pair)
            yield f"?{name}", value, f"{address}?{others}" if others else address
