"""Relates the pages of a crawl: one may repeat another, continue it, lie below it, or share its records."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rrspider.extraction.templates import Role
from rrspider.extraction.things.spool import Spool
from rrspider.parsing.urls import key_of
from rrspider.parsing.urls.modifiers import ancestors, first_page
from rrspider.parsing.urls.shapes import split_url
from rrspider.parsing.values.kinds import kind_of
from rrspider.parsing.values.sameness import disagreements, same_value, values_agree

Data = Mapping[str, Any]

TELLING = 12  # characters that two records must share to be one: more than a price and a rating have
AGREEING = 0.8  # of the shared records, two columns must agree on this share to be one
MAX_COMPARED = 30  # records of one page

MIN_VALUES = 2  # a title alone does not make two pages the same
LONG_TEXT = 100  # characters: a further page with such a text of its own keeps its row


_as_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def texts_in(data: Data) -> dict[str, str]:
    """Return the filled fields that are no lists."""
    return {name: value for name, value in data.items() if isinstance(value, str) and value}


def records_in(data: Data) -> dict[str, list[Data]]:
    """Return the filled lists of records."""
    lists = {name: value for name, value in data.items() if isinstance(value, list) and value}
    return {name: value for name, value in lists.items() if isinstance(value[0], Mapping)}


def digest(value: object) -> str:
    return hashlib.blake2b(_as_json(value).encode(), digest_size=12).hexdigest()


def same_records(ours: Sequence[Data], theirs: Sequence[Data]) -> list[tuple[Data, Data]]:
    """Return the pairs of records that share most of their wording, under whatever names."""
    others = [(record, _wording(record)) for record in theirs[:MAX_COMPARED]]
    pairs = []
    for record in ours[:MAX_COMPARED] if others else ():
        own = _wording(record)
        twin, wording = max(others, key=lambda other: _length(own & other[1]))
        if _length(own & wording) >= max(TELLING, AGREEING * min(_length(own), _length(wording))):
            pairs.append((record, twin))
    return pairs


def matching_columns(pairs: Iterable[tuple[Data, Data]]) -> dict[str, str]:
    """Return, for each column of the first records, the column of the second that has the same values.

    >>> matching_columns([({"by": "Ann", "says": "Good", "votes": "1"}, {"author": "Ann", "text": "Good"})])
    {'by': 'author', 'says': 'text'}
    """
    agreed: Counter[tuple[str, str]] = Counter()
    filled: Counter[tuple[bool, str]] = Counter()
    for ours, theirs in ((texts_in(one), texts_in(other)) for one, other in pairs):
        filled.update([*((True, name) for name in ours), *((False, name) for name in theirs)])
        agreed.update((name, other) for name in ours for other in theirs if same_value(ours[name], theirs[other]))
    columns: dict[str, str] = {}
    for (name, other), count in sorted(agreed.items(), key=lambda item: (-item[1], item[0][0] != item[0][1])):
        is_free = name not in columns and other not in columns.values()
        if is_free and count >= AGREEING * max(filled[True, name], filled[False, other]):
            columns[name] = other
    return columns


def renamed(record: Data, columns: Mapping[str, str]) -> dict[str, Any]:
    """Return the record under the other list's names. A column that has no match keeps its name, if that is free."""
    taken = set(columns.values())
    return {columns.get(name, f"{name}_2" if name in taken else name): value for name, value in record.items()}


def _wording(record: Data) -> set[str]:
    return {text for text in texts_in(record).values() if not text.startswith("http") and kind_of(text) != "price"}


def _length(texts: set[str]) -> int:
    return sum(map(len, texts))


class PageSource(NamedTuple):
    """The page that some data is from."""

    id: str
    url: str
    fetched_at: str
    template: str
    language: str = ""
    role: str | None = None  # of its template
    stated: Sequence[str] = ()  # see `Fixed.stated`
    is_unindexed: bool = False  # it asks search engines to pass it over


class PageData(NamedTuple):
    source: PageSource
    data: Data


class PageIndex:
    """Add all pages before asking about any."""

    def __init__(self, spool: Spool) -> None:
        self.roles: dict[str, str | None] = {}  # by template
        self.counts: dict[str, int] = {}
        self._spool = spool
        self._queues: dict[str, int] = {}

    def add(self, source: PageSource, data: Data) -> None:
        template, key = source.template, key_of(source.url)
        if template not in self._queues:
            self._queues[template], self.roles[template] = self._spool.new_queue(), source.role
        self.counts[template] = self.counts.get(template, 0) + 1
        self._spool.put(self._queues[template], key)
        self._spool.remember(f"page {key}", (data, *source))
        if source.role == Role.THING and len(texts_in(data)) >= MIN_VALUES:
            if not source.is_unindexed:
                self._spool.remember(_title_of(PageData(source, data)), key)
            name = _name_and_values(PageData(source, data))
            self._spool.remember(name, min(key, self._spool.recall(name) or key, key=lambda url: (len(url), url)))

    def of(self, template: str, *, is_paged: bool | None = None) -> Iterator[PageData]:
        """Return the template's pages, or only those whose URLs have a page number, or lack one."""
        keys = (key for key in self._spool.rows(self._queues[template]) if is_paged in (None, first_page(key) != key))
        return filter(None, map(self.at, keys))

    def at(self, url: str) -> PageData | None:
        found = self._spool.recall(f"page {key_of(url)}")
        return PageData(PageSource._make(found[1:]), found[0]) if found else None

    def row_of(self, url: str) -> str | None:
        """Return the id of the row that stands for the page at a URL. See `original`."""
        known: str | None = self._spool.recall(f"row {key_of(url)}")
        return known or (self.original(page).source.id if (page := self.at(url)) else None)

    def original(self, page: PageData) -> PageData:
        """Return the page whose row stands for this one: itself, unless it repeats or continues another."""
        original = self._find_original(page)
        self._spool.remember(f"row {key_of(page.source.url)}", original.source.id)
        return original

    def _find_original(self, page: PageData) -> PageData:
        if page.source.role != Role.THING:
            return page
        key, texts = key_of(page.source.url), texts_in(page.data)
        if first_page(key) != key and (first := self._sibling(page, first_page(key))) and _continues(page, first):
            return self.original(first)
        if len(texts) >= MIN_VALUES:
            for url in [*ancestors(key), self._spool.recall(_name_and_values(page))]:
                if url != key and (other := self._sibling(page, url)) and texts_in(other.data) == texts:
                    return self.original(other)
            indexed = self._spool.recall(_title_of(page)) if page.source.is_unindexed else None
            if indexed and (other := self._sibling(page, indexed)) and not disagreements(texts, other.data):
                return other  # as an article is for the permalink of its latest revision
        return page

    def parent(self, page: PageData, passed_over: Container[str]) -> PageData | None:
        """Return the nearest page above this one that shows a thing of another kind, apart from these templates."""
        for other in filter(None, map(self.at, ancestors(key_of(page.source.url)))):
            template = other.source.template
            if other.source.role == Role.THING and template != page.source.template and template not in passed_over:
                return self.original(other)
        return None

    def _sibling(self, page: PageData, url: str) -> PageData | None:
        others = (self.at(one) for one in (url, f"{url}/", url.removesuffix("/")))
        return next(
            (
                one
                for one in others
                if one and one.source.id != page.source.id and one.source.template == page.source.template
            ),
            None,
        )


def _name_and_values(page: PageData) -> str:
    """Return what `/tea/kettle` and `/sale/kettle` share if they show the same thing."""
    _, segments, pairs = split_url(key_of(page.source.url))
    return f"same {hash((page.source.template, *segments[-1:], *pairs, frozenset(texts_in(page.data).items())))}"


def _title_of(page: PageData) -> str:
    return f"titled {hash((page.source.template, str(page.data.get('title') or page.source.url)))}"


def _continues(page: PageData, first: PageData) -> bool:
    """Return whether a page only adds records to the first, as a thread's second page does."""
    own, theirs = texts_in(page.data), texts_in(first.data)
    different = [text for name, text in own.items() if not values_agree(text, theirs.get(name, ""))]
    return bool(records_in(page.data)) and 2 * len(different) <= len(own) and sum(map(len, different)) < LONG_TEXT
