"""Chooses the column of a table that holds the seeds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum

from rrspider.crawl.seed_text import UnclearLine, is_address, is_certain, is_media
from rrspider.parsing.words import split_words

_SITE_WORDS = {"website", "websites", "homepage", "webseite", "web", "www", "internet"}
_ADDRESS_WORDS = {
    "url",
    "urls",
    "link",
    "links",
    "site",
    "sites",
    "domain",
    "domains",
    "host",
    "hosts",
    "seed",
    "seeds",
}
_FILLERS = {"start", "home", "page", "address", "main", "official"}
_OTHER_THINGS = {
    *("logo", "image", "img", "photo", "picture", "icon", "favicon", "thumbnail", "avatar", "screenshot", "video"),
    *("facebook", "twitter", "linkedin", "instagram", "youtube", "tiktok", "wikipedia", "social", "map", "maps"),
    *("login", "signin", "email", "mail", "source", "profile", "old", "note", "notes", "comment", "comments"),
    "like",
}


class Heading(IntEnum):
    """How surely a heading names the column of seeds."""

    OTHER_THING = 0  # Logo URL
    UNKNOWN = 1  # Name
    SOME_ADDRESS = 2  # Shop link
    ADDRESS = 3  # Link
    WEBSITE = 4  # Company website
    URL = 5
    SEEDS = 6

    @classmethod
    def of(cls, text: str) -> Heading:
        words = set(split_words(text.replace("URLs", "URL"))) if not is_address(text) else set()
        if words & _OTHER_THINGS:
            return cls.OTHER_THING
        if words and words <= _ADDRESS_WORDS | _FILLERS and words & {"seed", "seeds", "url", "urls"}:
            return cls.SEEDS if words & {"seed", "seeds"} else cls.URL
        if words & _SITE_WORDS or words == {"home", "page"}:
            return cls.WEBSITE
        if words & _ADDRESS_WORDS:
            return cls.ADDRESS if words <= _ADDRESS_WORDS | _FILLERS else cls.SOME_ADDRESS
        return cls.UNKNOWN


def column_name(header: Sequence[str], index: int) -> str:
    return repr(header[index][:60]) if index < len(header) and header[index] else str(index + 1)


def choose_column(header: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[int, list[int]]:
    """Return the column of seeds, and the other columns of URLs. Raises `UnclearLine` if two could be meant."""
    addresses: dict[int, list[str]] = defaultdict(list)
    for row in rows:
        for index, cell in enumerate(row):
            if is_address(cell):
                addresses[index].append(cell)
    ranks = {index: _rank(header[index] if index < len(header) else "", cells) for index, cells in addresses.items()}
    named = {index: rank for index, text in enumerate(header) if (rank := Heading.of(text)) >= Heading.WEBSITE}
    if named and max(ranks.values()) <= Heading.UNKNOWN:
        ranks |= named  # its cells are all empty or mistyped, which is then said
    best = max(ranks.values())
    least = best if best >= Heading.ADDRESS else min(best, Heading.UNKNOWN)
    rivals = [index for index in sorted(ranks) if ranks[index] >= least]
    with_urls = [index for index in sorted(addresses) if any(map(is_certain, addresses[index]))]
    if full := [index for index in rivals if index in with_urls]:  # "Shop.com" beside a URL is a name
        rivals = [index for index in rivals if index in full or ranks[index] > max(map(ranks.__getitem__, full))]
    if len(rivals) > 1:
        names = " and ".join(column_name(header, index) for index in rivals)
        raise UnclearLine(f"the columns {names} have URLs: give the right one the heading 'seeds'")
    return rivals[0], [index for index in with_urls if index != rivals[0]]


def _rank(heading: str, addresses: list[str]) -> Heading:
    rank = Heading.of(heading)
    return Heading.OTHER_THING if rank < Heading.SEEDS and all(map(is_media, addresses)) else rank
