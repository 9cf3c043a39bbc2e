"""Finds the next page of a JSON endpoint: by its link, or by its page, offset or cursor parameter."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from w3lib.url import add_or_replace_parameter

from rrspider.parsing.documents.json_documents import (
    PAGE,
    PAGES,
    JsonPage,
    Leaf,
    leaves_of,
    number_in,
    total_in,
    words_of_key,
)
from rrspider.parsing.urls import key_of, resolve

MAX_REMEMBERED = 20_000
UNREACHED = "the rest of a JSON list (put its page, offset or cursor parameter into the seed)"

_LINK = re.compile(r"<([^<>]*)>([^<]*)")  # requests' and httpx's parsers cut a URL at its first semicolon
_REL_NEXT = re.compile(r"""rel\s*=\s*["']?(?:[\w-]+ )*next\b""", re.IGNORECASE)
_OFFSET = re.compile(r"(?:page )?(?:offset|skip|start|start index|start at|from)")
_CURSOR = re.compile(
    r"(?:.* )?(?:cursor|after|continuation|continue|marker|scroll id)(?: token)?|(?:next|page).* token"
)
_MORE = re.compile(r"more|(?:has|is) (?:more|next)(?: \w+)?")
_LAST = re.compile(r"(?:is )?last(?: page)?")


class Onward(NamedTuple):
    url: str | None = None
    is_copy: bool = False  # another page had the same records
    unreached: bool = False  # there are more records, and no known way to them


class EndpointPager:
    def __init__(self) -> None:
        self._pages: dict[int, str] = {}  # a key for each list of records
        self._made_up: set[str] = set()  # the keys of the URLs that no page named

    def onward(self, url: str, page: JsonPage, link_header: str) -> Onward:
        if page.records is None:
            return Onward()
        if len(self._pages) > MAX_REMEMBERED:
            self._pages.clear()
            self._made_up.clear()
        key, leaves = key_of(url), list(leaves_of(page.envelope))
        if page.records and self._pages.setdefault(hash((url.partition("?")[0], repr(page.records))), key) != key:
            return Onward(is_copy=True, unreached=key in self._made_up and _says_more(leaves, len(page.records)))
        if any(leaf.value is False and _MORE.fullmatch(leaf.words) for leaf in leaves):
            return Onward()
        if href := _link(link_header, leaves):
            return Onward(resolve(url, href))
        if not page.records or _is_paged(link_header) or _is_last(leaves):
            return Onward()
        query = {
            words_of_key(name): (name, value) for name, value in parse_qsl(urlsplit(url).query, keep_blank_values=True)
        }
        step = _named_step(leaves, query) or _counted_step(leaves, query, len(page.records))
        if step is None:
            return Onward(unreached=_says_more(leaves, len(page.records)))
        if step == _END:
            return Onward()
        target = add_or_replace_parameter(url, *step)
        self._made_up.add(key_of(target))
        return Onward(target)


_END = ("", "")
Query = dict[str, tuple[str, str]]  # each parameter's name and value, by its words


def _is_next(leaf: Leaf) -> bool:
    return "next" in leaf.words.split() and not isinstance(leaf.value, bool)


def _link(header: str, leaves: list[Leaf]) -> str | None:
    named = [href for href, parameters in _LINK.findall(header) if _REL_NEXT.search(parameters)]
    named += [one.value for one in leaves if _is_next(one) and re.match(r"https?://|[/?]|\S+\?\w+=", one.value or "")]
    return next(iter(named), None)


def _is_paged(header: str) -> bool:
    return bool(re.search(r"""rel\s*=\s*["']?(?:prev|first|last)""", header, re.IGNORECASE))


def _is_last(leaves: list[Leaf]) -> bool:
    onward = [leaf.value for leaf in leaves if _is_next(leaf)]
    says_last = any(leaf.value is True and _LAST.fullmatch(leaf.words) for leaf in leaves)
    return says_last or (bool(onward) and all(value in (None, "", "0", "-1") for value in onward))


def _says_more(leaves: list[Leaf], count: int) -> bool:
    pages = number_in(leaves, PAGES)
    flagged = any(leaf.value is True and _MORE.fullmatch(leaf.words) for leaf in leaves)
    return flagged or total_in(leaves) > count or (pages is not None and pages[1] > 1)


def _parameter(query: Query, *names: re.Pattern[str]) -> tuple[str, str] | None:
    return next((pair for name in names for words, pair in query.items() if name.fullmatch(words)), None)


def _named_step(leaves: list[Leaf], query: Query) -> tuple[str, str] | None:
    """Return the parameter for a value that the page gives: `next_cursor`, `nextPage`, `endCursor`."""
    cursors = [one for one in leaves if _CURSOR.fullmatch(one.words) and not re.search("start|prev", one.words)]
    named = [*filter(_is_next, leaves), *cursors]
    leaf = next((one for one in named if isinstance(one.value, str) and one.value), None)
    if leaf is None:
        return _END if named else None
    bare = re.sub(r"^next[_-]?(.?)", lambda found: found[1].lower(), leaf.key, flags=re.IGNORECASE)
    kinds = [kind for kind in (PAGE, _OFFSET, _CURSOR) if kind.fullmatch(words_of_key(bare))]
    known = query.get(words_of_key(bare)) or _parameter(query, *(kinds or (_CURSOR, PAGE, _OFFSET)))
    usual = {"end cursor": "after", "": "page" if leaf.value in ("1", "2") else "cursor"}.get(words_of_key(bare), bare)
    return known[0] if known else usual, leaf.value


def _counted_step(leaves: list[Leaf], query: Query, count: int) -> tuple[str, str] | None:
    """Return the next offset or page number, if the URL or the page states its own."""
    asked = [Leaf(name, words, value) for words, (name, value) in query.items()]
    for source in (asked, leaves):
        if page := number_in(source, PAGE):
            pages = number_in(leaves, PAGES)
            name = page[0] if source is asked or page[0].lower().startswith("page") else "page"
            return _END if pages and page[1] >= pages[1] else (name, str(page[1] + 1))
        if offset := number_in(source, _OFFSET):
            following = offset[1] + count  # `count` may be this page's own, and offsets may start at 1
            return _END if count < total_in(leaves) < following else (offset[0], str(following))
    return None
